"""The extended Viterbi search of REMOS over whole utterances, several side by side."""

import copy
from collections.abc import Iterator, Sequence

import numpy as np

from anechoic import Floats, Samples
from anechoic_plugins.acoustic_models.remos import kernels
from anechoic_plugins.acoustic_models.remos.scorer import Scorer
from anechoic_plugins.acoustic_models.remos.setup import Setup
from anechoic_plugins.acoustic_models.search import Indices, Search, Tokens


class Decoder:
    """One search through signals, of which the longest must come first."""

    def __init__(self, setup: Setup, signals: Sequence[Samples]) -> None:
        self._network = setup.network
        self._utterances = [setup.features.extract(samples) for samples in signals]
        self._search = Search(setup.network, lanes=len(signals), pruning=setup.pruning)
        surroundings = map(setup.surroundings, map(setup.room, signals), self._utterances)
        self._scorer = Scorer(setup.scoring, list(surroundings))

    def best_paths(self) -> list[Indices]:
        """Search for the best path of nodes through each signal."""
        for frames in _side_by_side(self._utterances):
            tokens = self._search.propose(len(frames))
            self._search.accept(self._scorer.score(frames, tokens)[0])
        return self.paths()

    def clean_estimates(self) -> list[Floats]:
        """Search, and estimate the clean features of each signal."""
        utterances, replay = self._utterances, copy.copy(self._scorer)
        clean = np.empty((len(utterances[0]), len(utterances), utterances[0].shape[1]), np.float32)
        for index, frames in enumerate(_side_by_side(utterances)):
            clean[index, : len(frames)] = consensus(self._search, self._scorer, frames)
        states = _side_by_side([self._network.states(path) for path in self.paths()])
        for index, frames in enumerate(_side_by_side(utterances)):
            live = clean[index, : len(frames)]
            live[:] = with_hindsight(replay, frames, next(states), live)
        return [clean[: len(frames), lane].copy() for lane, frames in enumerate(utterances)]

    def paths(self) -> list[Indices]:
        """The best paths of the search that has run."""
        return [self._search.path(lane, len(each)) for lane, each in enumerate(self._utterances)]


def consensus(search: Search, scorer: Scorer, frames: Floats) -> Floats:
    """Search a frame of each lane, and average its clean estimates by how good their paths are."""
    tokens = search.propose(len(frames))
    scores, clean = scorer.score(frames, tokens)
    search.accept(scores)
    average = np.empty_like(frames)
    kernels.average(scorer.bands, tokens.lane, search.totals(len(scores)), clean, average)
    return average


def with_hindsight(replay: Scorer, frames: Floats, states: Indices, average: Floats) -> Floats:
    """The mean of the `consensus` and the clean estimate in the best path's `states`.

    The best path alone would lead a second pass into its own errors, and the consensus alone
    knows nothing of later frames. Scoring the path again costs less than storing all estimates.
    """
    lanes = np.arange(len(frames), dtype=np.int32)
    return np.float32(0.5) * (average + replay.score(frames, Tokens(lanes, states, lanes))[1])


def _side_by_side(sequences: Sequence[np.ndarray]) -> Iterator[np.ndarray]:
    """For each frame, the values of the sequences that have not ended."""
    first = sequences[0]
    table = np.empty((len(first), len(sequences), *first.shape[1:]), first.dtype)
    for lane, sequence in enumerate(sequences):
        table[: len(sequence), lane] = sequence
    start = 0
    for lanes in range(len(sequences), 0, -1):
        stop = len(sequences[lanes - 1])
        yield from table[start:stop, :lanes]
        start = stop
