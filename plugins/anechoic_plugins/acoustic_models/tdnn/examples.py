"""An endless supply of labelled speech, made from a small aligned corpus."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from anechoic import FRAME_RATE, Samples
from anechoic_plugins.acoustic_models.search import Indices
from anechoic_plugins.acoustic_models.tdnn.wordless import wordless_sound
from anechoic_plugins.features.mel import HOP

PAUSE = 0
"""The label of everything that is not a word."""

_SPLICED_SHARE = 0.62
_EXTRA_SHARE = 0.25
_SINGLE_WORD_SHARE = 0.3
_WORDLESS_SHARE = 0.06
_DISTURBED_SHARE = 0.12
_SAME_SPEAKER_SHARE = 0.8
_NEIGHBOUR_SHARE = 0.4
_LONGEST_WHOLE = 8 * FRAME_RATE
_FADE = np.linspace(0, 1, 48, dtype=np.float32)


@dataclass(frozen=True, eq=False)
class Example:
    """Samples, with a label for every `HOP` of them."""

    samples: Samples
    labels: Indices

    def cut(self, start: int, stop: int) -> "Example":
        """The part between two frames."""
        return Example(self.samples[start * HOP : stop * HOP], self.labels[start:stop])


@dataclass(frozen=True, eq=False)
class Aligned:
    """An utterance, with the first frame and the frame after the last of each word."""

    speaker: str
    example: Example
    words: Sequence[tuple[str, int, int]]


Token = tuple[Aligned, int]
"""An utterance, and the place of one of its words."""


class Examples:
    """Draws utterances as they were spoken, new strings of their words, and wordless sounds.

    The new strings draw on every word of the vocabulary equally, in any order, so that
    the network cannot lean on what a small corpus happens to say.
    """

    def __init__(
        self, utterances: Sequence[Aligned], vocabulary: Sequence[str], rng: np.random.Generator
    ) -> None:
        self._utterances = utterances
        self._rng = rng
        self._by_word: dict[str, list[Token]] = defaultdict(list)
        self._by_speaker: dict[tuple[str, str], list[Token]] = defaultdict(list)
        for utterance in utterances:
            for place, (word, _, _) in enumerate(utterance.words):
                self._by_word[word].append((utterance, place))
                self._by_speaker[utterance.speaker, word].append((utterance, place))
        self._vocabulary = [word for word in vocabulary if word in self._by_word]

    def __iter__(self) -> Iterator[Example]:
        while True:
            kind = self._rng.random()
            utterance = self._utterances[int(self._rng.integers(len(self._utterances)))]
            if kind < _WORDLESS_SHARE:
                length = int(self._rng.integers(20, 200)) * HOP
                yield _unlabelled(wordless_sound(length, self._rng))
            elif kind < _WORDLESS_SHARE + _SPLICED_SHARE:
                yield self._spliced(utterance)
            else:
                spare = max(len(utterance.example.labels) - _LONGEST_WHOLE, 0)
                start = int(self._rng.integers(spare + 1))
                yield utterance.example.cut(start, start + _LONGEST_WHOLE)

    def _spliced(self, model: Aligned) -> Example:
        """A new string, mostly in the voice of `model` and with its background in the pauses."""
        rng = self._rng
        background = model.example.samples.reshape(-1, HOP)[model.example.labels == PAUSE].ravel()
        pause_chance = rng.random() ** 1.5
        parts = [self._pause(background)] if rng.random() < 0.7 else []
        single = rng.random() < _SINGLE_WORD_SHARE
        for _ in range(1 if single else rng.integers(2, 6)):
            word = self._vocabulary[rng.integers(len(self._vocabulary))]
            own = self._by_speaker.get((model.speaker, word))
            tokens = own if own and rng.random() < _SAME_SPEAKER_SHARE else self._by_word[word]
            parts.append(self._around(*tokens[rng.integers(len(tokens))], joined=not single))
            if rng.random() < pause_chance:
                parts.append(self._pause(background))
        samples = np.concatenate([_faded(part.samples) * _gain(rng, -4, 4) for part in parts])
        if rng.random() < _DISTURBED_SHARE:
            samples += wordless_sound(len(samples), rng) * samples.std() * _gain(rng, -20, 0)
        return Example(samples, np.concatenate([part.labels for part in parts]))

    def _around(self, utterance: Aligned, place: int, joined: bool) -> Example:
        """A word, and if `joined` maybe its neighbours too, which keep its natural joints."""
        words, ends = utterance.words, [place, place]
        for side, step in enumerate((-1, 1)):
            beside = place + step
            usable = 0 <= beside < len(words) and words[beside][0] in self._vocabulary
            if joined and usable and self._rng.random() < _NEIGHBOUR_SHARE:
                ends[side] = beside
        return utterance.example.cut(words[ends[0]][1], words[ends[1]][2])

    def _pause(self, background: Samples) -> Example:
        rng = self._rng
        length = int(2 + 70 * rng.random() ** 3) * HOP
        samples = np.resize(background, length) * np.float32(rng.random() < 0.8)
        if rng.random() < 0.1:
            samples += wordless_sound(length, rng) * _gain(rng, -30, -5)
        return _unlabelled(samples)


def mixed(
    usual: Iterable[Example], extra: Iterable[Example], rng: np.random.Generator
) -> Iterator[Example]:
    """Draw from two endless supplies, less often from the second."""
    sources = iter(usual), iter(extra)
    while True:
        yield next(sources[rng.random() < _EXTRA_SHARE])


def _unlabelled(samples: Samples) -> Example:
    return Example(samples, np.full(len(samples) // HOP, PAUSE, np.int32))


def _gain(rng: np.random.Generator, lowest_db: float, highest_db: float) -> np.float32:
    return np.float32(10 ** (rng.uniform(lowest_db, highest_db) / 20))


def _faded(samples: Samples) -> Samples:
    """Without this, each joint would click, and the click would give the word's edge away."""
    faded = samples.copy()
    faded[: len(_FADE)] *= _FADE
    faded[-len(_FADE) :] *= _FADE[::-1]
    return faded
