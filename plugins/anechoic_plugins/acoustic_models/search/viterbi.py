"""The frame-synchronous Viterbi search."""

from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from anechoic import Floats
from anechoic_plugins.acoustic_models.search.network import Graph, Indices, Network
from anechoic_plugins.compiled import inline, kernel

Number = TypeVar("Number", bound=np.generic)

_DEAD = np.float32(-np.inf)
_BISECTIONS = 6

NODE, PARENT = range(2)
"""The columns of a frame's *tokens*: each live node, in order, and its best predecessor."""


class Pruning(NamedTuple):
    """Which nodes stay alive."""

    beam: float
    """Those within this many nats of the best,"""
    most_tokens: int
    """and of them about this many at most."""


class Trellis(NamedTuple):
    """The part of a search that a kernel fills in, for some frames."""

    graph: Graph
    scores: Floats
    """For each node, the score of the best path into it so far."""
    arrivals: Floats
    """The same for each junction, while a frame is searched and before the first."""
    moves: NDArray[np.uint8]
    """For each frame and node, whether it was just entered."""
    exits: Indices
    """For each frame and junction, the end of the best chain into it."""


class Search:
    """Viterbi search of one signal through a network.

    States whose scores do not depend on the path go through `advance`. Otherwise a kernel takes
    the trellis of `extend`, and for each frame calls `propose` and adds to the tokens' scores.
    """

    def __init__(self, network: Network) -> None:
        self._graph = network.graph
        nodes, junctions = len(self._graph.state), self._graph.target.max() + 1
        self._scores = np.full(nodes, _DEAD)
        self._arrivals = np.full(junctions, _DEAD)
        self._arrivals[0] = 0
        self._moves = np.empty((0, nodes), np.uint8)
        self._exits = np.empty((0, junctions), np.int32)
        self.pending = 0
        """The number of frames searched and not yet settled."""

    def advance(self, scores: Floats) -> None:
        """Search the frames of ``(frames, states)`` log-likelihoods, without pruning."""
        if scores.shape[1] <= self._graph.state.max():
            raise ValueError(f"scores for {scores.shape[1]} states are too few for the network")
        _advance(self.extend(len(scores)), np.ascontiguousarray(scores, np.float32))

    def extend(self, frames: int) -> Trellis:
        """Make room for the next frames."""
        first, self.pending = self.pending, self.pending + frames
        if self.pending > len(self._moves):
            size = max(self.pending, 2 * first)
            self._moves, self._exits = _grown(self._moves, size), _grown(self._exits, size)
        history = self._moves[first : self.pending], self._exits[first : self.pending]
        return Trellis(self._graph, self._scores, self._arrivals, *history)

    def path(self) -> Indices:
        """The best path of nodes through the pending frames.

        It ends at the network's last junction, unless no live path does.
        """
        graph = self._graph
        ends = graph.bounds[1:][graph.target == self._exits.shape[1] - 1] - 1
        closing = self._scores[ends] + graph.leave[ends]
        last = ends[closing.argmax()] if closing.max() > _DEAD else self._scores.argmax()
        return self._trace(np.array([last])).ravel()

    def settle(self, patience: int) -> Indices:
        """Return and forget the start of the path, as far as all live hypotheses agree.

        Those that parted from the best one more than `patience` frames ago are dropped first.
        """
        live = np.flatnonzero(self._scores > _DEAD)
        paths = self._trace(live[np.argsort(-self._scores[live], kind="stable")])
        kept = (paths == paths[:1])[:, : max(0, self.pending - patience)].all(axis=1)
        self._scores[paths[~kept, -1:]] = _DEAD
        agreed = int((paths[kept] == paths[:1]).all(axis=0).sum())
        for history in (self._moves, self._exits):
            history[: self.pending - agreed] = history[agreed : self.pending]
        self.pending -= agreed
        return paths[0, :agreed] if agreed else np.empty(0, np.int32)

    def _trace(self, last_nodes: NDArray[np.intp]) -> Indices:
        paths = np.empty((len(last_nodes), self.pending), np.int32)
        _trace(self._graph, self._moves, self._exits, last_nodes.astype(np.int32), paths)
        return paths


def best_path(network: Network, scores: Floats) -> Indices:
    """The most likely node for each frame of ``(frames, states)`` log-likelihoods."""
    search = Search(network)
    search.advance(scores)
    return search.path()


def _grown(history: NDArray[Number], frames: int) -> NDArray[Number]:
    # Zeros are valid moves, so even the trace of an interrupted search stays within the network.
    grown = np.zeros((frames, *history.shape[1:]), history.dtype)
    grown[: len(history)] = history
    return grown


@inline
def propose(trellis: Trellis, frame: int, pruning: Pruning, tokens: Indices) -> int:
    """Start a frame: put its tokens into the first rows of `tokens`, and return their number."""
    graph, scores, _, moves, exits = trellis
    _step(trellis, frame)
    _prune(scores, pruning)
    count = 0
    for chain in range(len(graph.source)):
        before = exits[frame, graph.source[chain]]
        for node in range(np.uint32(graph.bounds[chain]), np.uint32(graph.bounds[chain + 1])):
            # Written for every node and kept for the live ones: a branch would mispredict.
            tokens[np.uint32(count), NODE] = node
            tokens[np.uint32(count), PARENT] = before if moves[np.uint32(frame), node] else node
            count += scores[node] > _DEAD
            before = node
    return count


@inline
def _step(trellis: Trellis, frame: int) -> None:
    """Move the scores along the best transition into each node."""
    graph, scores, arrivals, moves, exits = trellis
    exits[frame] = 0
    for chain in range(len(graph.target)):
        last, junction = graph.bounds[chain + 1] - 1, graph.target[chain]
        if scores[last] + graph.leave[last] > arrivals[junction]:
            arrivals[junction] = scores[last] + graph.leave[last]
            exits[frame, junction] = last
    best = _DEAD
    for chain in range(len(graph.source)):
        moving = arrivals[graph.source[chain]] + graph.entry[chain]
        for node in range(np.uint32(graph.bounds[chain]), np.uint32(graph.bounds[chain + 1])):
            staying, leaving = scores[node] + graph.stay[node], scores[node] + graph.leave[node]
            moves[np.uint32(frame), node] = moving > staying
            scores[node] = max(moving, staying)
            best = max(best, scores[node])
            moving = leaving
    arrivals[:] = _DEAD
    # Scores are kept relative to the best, so that hours of audio lose no precision.
    for node in range(len(scores)):
        scores[node] -= best


@inline
def _prune(scores: Floats, pruning: Pruning) -> None:
    """Drop scores, whose best is 0. If the beam holds too many, it is narrowed by bisection."""
    limit, most = np.float32(-pruning.beam), pruning.most_tokens
    if len(scores) > most and _count_above(scores, limit) > most:
        worst = np.float32(0)
        for score in scores:
            worst = min(worst, score if score > limit else np.float32(0))
        limit = step = worst / np.float32(2)
        for _ in range(_BISECTIONS):
            step /= np.float32(2)
            limit += step if _count_above(scores, limit) < most else -step
    for node in range(len(scores)):
        scores[node] = scores[node] if scores[node] >= limit else _DEAD


@inline
def _count_above(scores: Floats, limit: np.float32) -> int:
    count = 0
    for node in range(len(scores)):
        count += scores[node] > limit
    return count


@kernel
def _advance(trellis: Trellis, frames: Floats) -> None:
    for frame in range(len(frames)):
        _step(trellis, frame)
        for node in range(len(trellis.scores)):
            trellis.scores[node] += frames[frame, np.uint32(trellis.graph.state[node])]


@kernel
def _trace(
    graph: Graph, moves: NDArray[np.uint8], exits: Indices, last_nodes: Indices, paths: Indices
) -> None:
    for row in range(len(paths)):
        node, chain = int(last_nodes[row]), -1
        for frame in range(paths.shape[1] - 1, -1, -1):
            if chain < 0:
                chain = 0
                while graph.bounds[chain + 1] <= node:
                    chain += 1
            paths[row, frame] = node
            if moves[frame, node] and node == graph.bounds[chain]:
                node, chain = int(exits[frame, graph.source[chain]]), -1
            elif moves[frame, node]:
                node -= 1
