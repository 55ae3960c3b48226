"""Viterbi training of word models from transcripts alone."""

import itertools
from collections import defaultdict
from collections.abc import Mapping, Sequence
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


def flat_start(
    transcripts: Sequence[tuple[str, ...]], cepstra: Sequence[Floats], states: int
) -> tuple[Lexicon, list[Example]]:
    """A first guess: quiet frames are silence, and the words' states share the others evenly."""
    lexicon = _untrained({word: states for transcript in transcripts for word in transcript})
    examples = []
    for words, frames in zip(transcripts, cepstra, strict=True):
        quiet, loud = np.percentile(frames[:, 0], [5, 95])
        speech = frames[:, 0] >= 0.6 * quiet + 0.4 * loud - 1e-3
        guess = np.arange(len(frames), dtype=np.int32) % SILENCE_STATES
        if words:
            guess[speech] = stretch(lexicon.states(words), speech.sum())
        examples.append(Example(words, frames, guess))
    return lexicon, examples


def size_words(
    lexicon: Lexicon, examples: Sequence[Example], most_states: int
) -> tuple[Lexicon, list[Example]]:
    """Give each word a state for every two frames that it typically lasts."""
    spans = [lexicon.spans(example.states) for example in examples]
    durations = defaultdict(list)
    for word, start, stop in itertools.chain(*spans):
        if word != SILENCE:
            durations[word].append(stop - start)
    sized = _untrained({w: np.clip(np.median(d) / 2, 2, most_states) for w, d in durations.items()})
    resized = [Example(e.words, e.frames, e.states.copy()) for e in examples]
    for example, words in zip(resized, spans, strict=True):
        for word, start, stop in words:
            if word != SILENCE:
                example.states[start:stop] = stretch(sized.states([word]), stop - start)
    return sized, resized


def stretch(states: Indices, frames: int) -> Indices:
    """Spread `states` evenly over a number of frames."""
    return states[np.arange(frames) * len(states) // frames]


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


def realign(
    lexicon: Lexicon, examples: Sequence[Example], *, rounds: int, variance_floor: float
) -> list[Example]:
    """Alternate estimating and aligning. Examples that are too short for their states drop out."""
    kept = list(examples)
    for _ in range(rounds):
        models = estimate(lexicon, kept, gaussians=1, variance_floor=variance_floor)
        aligned = [(example, models.align(example.frames, example.words)) for example in kept]
        kept = [Example(e.words, e.frames, states) for e, states in aligned if states is not None]
    return kept


def _untrained(states: Mapping[str, float]) -> Lexicon:
    if not states:
        raise AnechoicError("nothing to train on: no utterance has words and is long enough")
    words = sorted(states)
    lengths = np.array([SILENCE_STATES, *(round(states[word]) for word in words)], np.int32)
    return Lexicon((SILENCE, *words), lengths, np.full(lengths.sum(), 0.5, np.float32))
