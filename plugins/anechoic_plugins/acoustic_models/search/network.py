"""Words as chains of states, and networks of such chains."""

import functools
import itertools
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from anechoic import FRAME_RATE, AnechoicError, Floats, Parameters, Word

Indices = NDArray[np.int32]

SILENCE = ""
"""The name of the first entry of every lexicon."""


class Graph(NamedTuple):
    """Left-to-right chains of nodes that run from one junction to another, as flat arrays.

    Paths start at the first junction and end at the last. Weights are log probabilities.
    """

    state: Indices
    """For each node, the state that scores it."""
    stay: Floats
    leave: Floats
    bounds: Indices
    """Chain ``c`` holds the nodes from ``bounds[c]`` up to ``bounds[c + 1]``."""
    source: Indices
    target: Indices
    entry: Floats


@dataclass(frozen=True, eq=False)
class Network:
    """The word sequences that a search may find."""

    graph: Graph
    labels: tuple[str, ...]
    """The word of each chain."""

    def states(self, path: Indices) -> Indices:
        """The state of each frame of a path of nodes."""
        return self.graph.state[path]

    def spans(self, path: Indices) -> list[tuple[str, int, int]]:
        """Each word or silence of a path, with its first frame and the frame after its last."""
        chains = np.searchsorted(self.graph.bounds, path, side="right") - 1
        entered = path == self.graph.bounds[chains]
        entered[1:] &= path[1:] != path[:-1]
        entered[:1] = True
        edges = [*np.flatnonzero(entered).tolist(), len(path)]
        return [(self.labels[chains[a]], a, b) for a, b in itertools.pairwise(edges)]

    def words(self, path: Indices) -> list[Word]:
        """The words of a path."""
        return [
            Word(label, start / FRAME_RATE, stop / FRAME_RATE)
            for label, start, stop in self.spans(path)
            if label != SILENCE
        ]


@dataclass(frozen=True, eq=False)
class Lexicon:
    """Silence and the words, each a left-to-right chain of two or more states."""

    words: tuple[str, ...]
    """`SILENCE`, then the words. States are numbered through them in this order."""
    lengths: Indices
    """The number of states of each."""
    self_loops: Floats
    """For each state, the probability of staying in it."""

    @classmethod
    def load(cls, parameters: Parameters) -> Self:
        """The inverse of `parameters`."""
        words = tuple(parameters["words"].tolist())
        lexicon = cls(words, parameters["lengths"], parameters["self_loops"])
        lengths, states = lexicon.lengths, len(lexicon.self_loops)
        # The compiled search trusts these sizes.
        if len(words) != len(lengths) or lengths.min() < 2 or lengths.sum() != states:
            raise AnechoicError("the model is damaged: its words and states do not match")
        return lexicon

    def parameters(self) -> Parameters:
        """The arrays to store."""
        words = np.array(self.words)
        return {"words": words, "lengths": self.lengths, "self_loops": self.self_loops}

    @functools.cached_property
    def _states(self) -> dict[str, Indices]:
        states = np.arange(len(self.self_loops), dtype=np.int32)
        return dict(zip(self.words, np.split(states, np.cumsum(self.lengths)[:-1]), strict=True))

    def states(self, words: Sequence[str]) -> Indices:
        """The states of `words`, one word after another."""
        return np.concatenate([self._states[word] for word in words])

    def subset(self, words: Sequence[str]) -> tuple["Lexicon", Indices]:
        """The lexicon of silence and `words` alone, and the states of this one that it keeps."""
        kept = (SILENCE, *words)
        states = self.states(kept)
        lengths = np.array([len(self._states[word]) for word in kept], np.int32)
        return Lexicon(kept, lengths, self.self_loops[states]), states

    def spans(self, states: Indices) -> list[tuple[str, int, int]]:
        """As `Network.spans`, for an alignment of frames to states."""
        return self._plain_loop.spans(states)

    @functools.cached_property
    def _plain_loop(self) -> Network:
        return self.loop(0)  # Its nodes are the states, in their order.

    def loop(self, word_penalty: float) -> Network:
        """Any words in any order; each costs `word_penalty` nats."""
        return self._network([(w, 0, 0, 0 if w == SILENCE else -word_penalty) for w in self.words])

    def sentence(self, words: Sequence[str]) -> Network:
        """Just `words`, with or without silence around each: the network for aligning."""
        spoken = [(word, place, place + 1, 0.0) for place, word in enumerate(words)]
        pauses = [(SILENCE, place, place, 0.0) for place in range(len(words) + 1)]
        return self._network(spoken + pauses)

    def _network(self, chains: Sequence[tuple[str, int, int, float]]) -> Network:
        labels, source, target, entry = zip(*chains, strict=True)
        states = self.states(labels)
        self_loops = self.self_loops[states].astype(np.float32)
        graph = Graph(
            state=states,
            stay=np.log(self_loops),
            leave=np.log1p(-self_loops),
            bounds=np.cumsum([0, *(len(self._states[w]) for w in labels)], dtype=np.int32),
            source=np.array(source, np.int32),
            target=np.array(target, np.int32),
            entry=np.array(entry, np.float32),
        )
        return Network(graph, labels)
