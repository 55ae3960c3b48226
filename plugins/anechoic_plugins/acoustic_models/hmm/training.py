"""Viterbi training of word models from transcripts alone."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from anechoic import AnechoicError, Floats
from anechoic_plugins.acoustic_models.hmm.mixtures import fit_mixtures
from anechoic_plugins.acoustic_models.hmm.word_models import WordModels
from anechoic_plugins.acoustic_models.search import SILENCE, Indices, Lexicon

SILENCE_STATES = 3
SELF_LOOP_RANGE = (0.05, 0.98)


@dataclass(frozen=True, eq=False)
class Example:
    """A transcribed utterance, with the state that each of its frames is thought to be in."""

    words: tuple[str, ...]
    frames: Floats
    states: Indices


def untrained_lexicon(transcripts: Sequence[Sequence[str]], states: int) -> Lexicon:
    """Silence, and a chain of `states` states for every word of the transcripts."""
    words = sorted({word for transcript in transcripts for word in transcript})
    if not words:
        raise AnechoicError("nothing to train on: no utterance has words and is long enough")
    lengths = np.array([SILENCE_STATES] + [states] * len(words), np.int32)
    return Lexicon((SILENCE, *words), lengths, np.full(lengths.sum(), 0.5, np.float32))


def flat_alignment(lexicon: Lexicon, words: Sequence[str], loudness: Floats) -> Indices:
    """A first guess: quiet frames are silence, and the words' states share the others evenly."""
    quiet, loud = np.percentile(loudness, [5, 95])
    speech = loudness >= quiet + 0.25 * (loud - quiet)
    states = np.arange(len(loudness), dtype=np.int32) % SILENCE_STATES
    if words:
        spoken = lexicon.states(words)
        states[speech] = spoken[np.arange(speech.sum()) * len(spoken) // speech.sum()]
    return states


def estimate(
    lexicon: Lexicon, examples: Sequence[Example], *, gaussians: int, variance_floor: float
) -> WordModels:
    """The models that fit the examples' alignments best."""
    states = np.concatenate([example.states for example in examples])
    frames = np.concatenate([example.frames for example in examples])
    count = len(lexicon.self_loops)
    stays = np.bincount(states[1:][states[1:] == states[:-1]], minlength=count)
    self_loops = np.clip((stays + 1) / (np.bincount(states, minlength=count) + 2), *SELF_LOOP_RANGE)
    return WordModels(
        Lexicon(lexicon.words, lexicon.lengths, self_loops.astype(np.float32)),
        fit_mixtures(frames, states, count, gaussians=gaussians, variance_floor=variance_floor),
    )


def realign(models: WordModels, examples: Sequence[Example]) -> list[Example]:
    """The examples, with the alignments that fit the models best."""
    aligned = [(example, models.align(example.frames, example.words)) for example in examples]
    return [Example(e.words, e.frames, states) for e, states in aligned if states is not None]
