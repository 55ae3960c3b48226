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


class Tokens(NamedTuple):
    """The live hypotheses of one frame, lane after lane."""

    lane: Indices
    state: Indices
    parent: Indices
    """The place of each one's best predecessor among the tokens of the frame before."""


class Pruning(NamedTuple):
    """Which hypotheses of a lane stay alive."""

    beam: float
    """Those within this many nats of the best,"""
    most_tokens: int
    """and of them about this many at most, in a search by `propose` and `accept`."""


class Search:
    """Viterbi search through a network, for one utterance or several side by side in lanes.

    States whose scores do not depend on the path go through `advance`. Otherwise each frame
    is a call of `propose`, which picks every node's best predecessor, and one of `accept`.
    """

    def __init__(self, network: Network, *, lanes: int = 1, pruning: Pruning | None = None) -> None:
        self._graph = network.graph
        self._beam = np.float32(min(pruning.beam if pruning else np.inf, 1e30))
        self._most_tokens = pruning.most_tokens if pruning else len(self._graph.state)
        nodes, junctions = len(self._graph.state), self._graph.target.max() + 1
        self._scores = np.full((lanes, nodes), _DEAD)
        # Before the first frame, each lane has one token.
        self._places = np.arange(lanes, dtype=np.int32)[:, None].repeat(nodes, axis=1)
        self._tokens = np.empty((4, lanes * nodes), np.int32)
        self._started = False
        # Per frame and lane: whether each node was just entered; each junction's best chain end.
        self._moves = np.empty((0, lanes, nodes), np.uint8)
        self._exits = np.empty((0, lanes, junctions), np.int32)
        self.pending = 0
        """The number of frames searched and not yet settled."""

    def advance(self, scores: Floats) -> None:
        """Search the frames of ``(frames, states)`` log-likelihoods, in a search of one lane."""
        if len(scores) == 0:
            return
        if scores.shape[1] <= self._graph.state.max():
            raise ValueError(f"scores for {scores.shape[1]} states are too few for the network")
        frames = self._reserve(len(scores))
        _advance(
            self._graph,
            self._beam,
            self._started,
            np.ascontiguousarray(scores, np.float32),
            self._scores[0],
            self._moves[frames, 0],
            self._exits[frames, 0],
        )
        self._started = True

    def propose(self, lanes: int) -> Tokens:
        """Start a frame in the first `lanes` lanes; the others have ended."""
        frame = self._reserve(1).start
        count = _propose(
            self._graph,
            self._beam,
            self._most_tokens,
            self._started,
            self._scores[:lanes],
            self._moves[frame],
            self._exits[frame],
            self._places,
            self._tokens,
        )
        self._started = True
        return Tokens(self._tokens[0, :count], self._tokens[1, :count], self._tokens[2, :count])

    def accept(self, log_likelihoods: Floats) -> None:
        """End the frame with a score for each proposed token."""
        _accept(self._scores, self._tokens, log_likelihoods)

    def totals(self, count: int) -> Floats:
        """The score of the path through each of the `count` tokens that were just accepted."""
        return self._scores[self._tokens[0, :count], self._tokens[3, :count]]

    def path(self, lane: int = 0, frames: int | None = None) -> Indices:
        """The best path of nodes through the pending frames, or through a lane's first `frames`.

        It ends at the network's last junction, unless no live path does.
        """
        graph, scores = self._graph, self._scores[lane]
        ends = graph.bounds[1:][graph.target == self._exits.shape[2] - 1] - 1
        closing = scores[ends] + graph.leave[ends]
        last = ends[closing.argmax()] if closing.max() > _DEAD else scores.argmax()
        return self._trace(lane, self.pending if frames is None else frames, last[None]).ravel()

    def settle(self, patience: int) -> Indices:
        """Return and forget the start of the path, as far as all live hypotheses of lane 0 agree.

        Those that parted from the best one more than `patience` frames ago are dropped first.
        """
        scores = self._scores[0]
        live = np.flatnonzero(scores > _DEAD)
        paths = self._trace(0, self.pending, live[np.argsort(-scores[live], kind="stable")])
        kept = (paths == paths[:1])[:, : max(0, self.pending - patience)].all(axis=1)
        scores[paths[~kept, -1:]] = _DEAD
        agreed = int((paths[kept] == paths[:1]).all(axis=0).sum())
        for history in (self._moves, self._exits):
            history[: self.pending - agreed] = history[agreed : self.pending]
        self.pending -= agreed
        return paths[0, :agreed] if agreed else np.empty(0, np.int32)

    def _trace(self, lane: int, frames: int, last_nodes: NDArray[np.intp]) -> Indices:
        paths = np.empty((len(last_nodes), frames), np.int32)
        _trace(self._graph, self._moves, self._exits, lane, last_nodes.astype(np.int32), paths)
        return paths

    def _reserve(self, frames: int) -> slice:
        start, self.pending = self.pending, self.pending + frames
        if self.pending > len(self._moves):
            size = max(self.pending, 2 * start)
            self._moves = _grown(self._moves, size)
            self._exits = _grown(self._exits, size)
        return slice(start, self.pending)


def best_path(network: Network, scores: Floats) -> Indices:
    """The most likely node for each frame of ``(frames, states)`` log-likelihoods."""
    search = Search(network)
    search.advance(scores)
    return search.path()


def _grown(history: NDArray[Number], frames: int) -> NDArray[Number]:
    grown = np.empty((frames, *history.shape[1:]), history.dtype)
    grown[: len(history)] = history
    return grown


@inline
def _step(
    graph: Graph,
    beam: np.float32,
    started: bool,
    scores: Floats,
    moves: NDArray[np.uint8],
    exits: Indices,
    arrivals: Floats,
) -> None:
    """Move one lane's scores along the best transition into each node, and prune them."""
    for junction in range(len(arrivals)):
        arrivals[junction] = _DEAD
        exits[junction] = 0
    if not started:
        arrivals[0] = 0
    for chain in range(len(graph.target)):
        last, junction = graph.bounds[chain + 1] - 1, graph.target[chain]
        if scores[last] + graph.leave[last] > arrivals[junction]:
            arrivals[junction] = scores[last] + graph.leave[last]
            exits[junction] = last
    best = _DEAD
    for chain in range(len(graph.source)):
        moving = arrivals[graph.source[chain]] + graph.entry[chain]
        for node in range(np.uint32(graph.bounds[chain]), np.uint32(graph.bounds[chain + 1])):
            staying, leaving = scores[node] + graph.stay[node], scores[node] + graph.leave[node]
            moves[node] = moving > staying
            scores[node] = max(moving, staying)
            best = max(best, scores[node])
            moving = leaving
    # Scores are kept relative to the best, so that hours of audio lose no precision.
    for node in range(len(scores)):
        scores[node] = scores[node] - best if scores[node] - best >= -beam else _DEAD


@inline
def _thin_out(scores: Floats, most: int) -> None:
    """Narrow the beam by bisection, until it holds about `most` of the scores, whose best is 0."""
    worst, live = np.float32(0), 0
    for score in scores:
        worst, live = min(worst, score if score > _DEAD else np.float32(0)), live + (score > _DEAD)
    if live <= most:
        return
    limit = step = worst / np.float32(2)
    for _ in range(_BISECTIONS):
        live, step = 0, step / np.float32(2)
        for node in range(len(scores)):
            live += scores[node] >= limit
        limit += step if live < most else -step
    for node in range(len(scores)):
        scores[node] = scores[node] if scores[node] >= limit else _DEAD


@kernel
def _advance(
    graph: Graph,
    beam: np.float32,
    started: bool,
    frames: Floats,
    scores: Floats,
    moves: NDArray[np.uint8],
    exits: Indices,
) -> None:
    arrivals = np.empty(exits.shape[1], np.float32)
    for frame in range(len(frames)):
        _step(graph, beam, started or frame > 0, scores, moves[frame], exits[frame], arrivals)
        for node in range(len(scores)):
            scores[node] += frames[frame, np.uint32(graph.state[node])]


@kernel
def _propose(
    graph: Graph,
    beam: np.float32,
    most_tokens: int,
    started: bool,
    scores: Floats,
    moves: NDArray[np.uint8],
    exits: Indices,
    places: Indices,
    tokens: Indices,
) -> int:
    arrivals = np.empty(exits.shape[1], np.float32)
    count = 0
    for lane in range(len(scores)):
        _step(graph, beam, started, scores[lane], moves[lane], exits[lane], arrivals)
        if scores.shape[1] > most_tokens:
            _thin_out(scores[lane], most_tokens)
        first_token = count
        for chain in range(len(graph.source)):
            before = places[lane, exits[lane, graph.source[chain]]]
            for node in range(np.uint32(graph.bounds[chain]), np.uint32(graph.bounds[chain + 1])):
                # Written for every node and kept for the live ones: a branch would mispredict.
                tokens[2, np.uint32(count)] = before if moves[lane, node] else places[lane, node]
                tokens[3, np.uint32(count)] = node
                count += scores[lane, node] > _DEAD
                before = places[lane, node]
        for token in range(np.uint32(first_token), np.uint32(count)):
            live = np.uint32(tokens[3, token])
            tokens[0, token], tokens[1, token] = lane, graph.state[live]
            places[lane, live] = token
    return count


@kernel
def _accept(scores: Floats, tokens: Indices, log_likelihoods: Floats) -> None:
    for token in range(len(log_likelihoods)):
        scores[np.uint32(tokens[0, token]), np.uint32(tokens[3, token])] += log_likelihoods[token]


@kernel
def _trace(
    graph: Graph,
    moves: NDArray[np.uint8],
    exits: Indices,
    lane: int,
    last_nodes: Indices,
    paths: Indices,
) -> None:
    for row in range(len(paths)):
        node, chain = int(last_nodes[row]), -1
        for frame in range(paths.shape[1] - 1, -1, -1):
            if chain < 0:
                chain = 0
                while graph.bounds[chain + 1] <= node:
                    chain += 1
            paths[row, frame] = node
            if moves[frame, lane, node] and node == graph.bounds[chain]:
                node, chain = int(exits[frame, lane, graph.source[chain]]), -1
            elif moves[frame, lane, node]:
                node -= 1
