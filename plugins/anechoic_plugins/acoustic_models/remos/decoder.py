"""The extended Viterbi search of REMOS over whole utterances, several side by side."""

from collections.abc import Iterator, Sequence

import numpy as np

from anechoic import Floats, Reverberation
from anechoic_plugins.acoustic_models.remos.scorer import Scorer, Scoring
from anechoic_plugins.acoustic_models.search import Indices, Network, Search, Tokens


def best_paths(
    network: Network,
    beam: float,
    scoring: Scoring,
    utterances: Sequence[Floats],
    rooms: Sequence[Reverberation],
) -> list[Indices]:
    """The best path of nodes through each utterance's features. The longest must come first."""
    search, scorer = Search(network, lanes=len(utterances), beam=beam), Scorer(scoring, rooms)
    for frames in _side_by_side(utterances):
        search.accept(scorer.score(frames, search.propose(len(frames)))[0])
    return [search.path(lane, len(frames)) for lane, frames in enumerate(utterances)]


def clean_estimates(
    scorer: Scorer, utterances: Sequence[Floats], states: Sequence[Indices]
) -> list[Floats]:
    """The clean features along given states. The longest utterance must come first.

    Scoring the best path again costs far less than storing the estimates of every token.
    """
    lanes = np.arange(len(utterances), dtype=np.int32)
    clean = np.empty((len(utterances), *utterances[0].shape), np.float32)
    steps = zip(_side_by_side(utterances), _side_by_side(states), strict=True)
    for index, (frames, state) in enumerate(steps):
        live = lanes[: len(frames)]
        clean[: len(frames), index] = scorer.score(frames, Tokens(live, state, live))[1]
    return [estimate[: len(frames)] for estimate, frames in zip(clean, utterances, strict=True)]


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
