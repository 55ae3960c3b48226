"""Real speech to time things on, and files of it."""

import functools
import itertools
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import numpy as np
import soundfile
import soxr

import anechoic
from anechoic import SAMPLE_RATE, Samples, Utterance
from anechoic_plugins.acoustic_models.peers.pretrained import DIGITS

DATA = anechoic.data_folder().resolve()

# The digit benchmark's positions: for training, and for testing.
ROOMS = {"meeting": ([1, 3, 5], [2, 4]), "office": ([1, 3], [2]), "lecture": ([1, 3, 5], [2, 4])}

# No benchmark of recognition uses these, and none at all uses the first.
FAR_HALL = {"name": "air", "room": "lecture", "positions": [6]}
BOOTH = {"name": "air", "room": "booth"}


@functools.cache
def digit_strings() -> list[Utterance]:
    utterances = anechoic.Corpus.create("an4").utterances(DATA)
    return [each for each in utterances if each.words and set(each.words) <= set(DIGITS)]


@functools.cache
def readings() -> list[Utterance]:
    """LibriSpeech's test speakers, whom no bundled model has heard."""
    return anechoic.Corpus.create("librispeech").utterances(DATA)[::4]


def heard(
    utterances: Sequence[Utterance], responses: object, *, one: bool = False
) -> list[Samples]:
    """The utterances through each of the responses in turn, or through just `one`."""
    spoil, rng = (
        anechoic.Degradation.create("convolve", responses=responses),
        np.random.default_rng(0),
    )
    signals = [
        spoil.apply(each.load(), anechoic.Draw("", 0 if one else index, rng, DATA))
        for index, each in enumerate(utterances)
    ]
    return [0.5 * samples / np.abs(samples).max() for samples in signals]


def lasting(signals: Sequence[Samples], seconds: float) -> Iterator[Samples]:
    """The signals over and over, the last one cut short."""
    left = round(seconds * SAMPLE_RATE)
    for samples in itertools.cycle(signals):
        yield samples[:left]
        if (left := left - len(samples)) <= 0:
            return


def write(path: Path, signals: Iterable[Samples], rate: int, gains: Sequence[float] = (1,)) -> Path:
    """Write the signals one after another, with a channel for each of `gains`."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with soundfile.SoundFile(path, "w", rate, len(gains)) as file:
        for samples in signals:
            file.write(np.outer(soxr.resample(samples, SAMPLE_RATE, rate), np.float32(gains)))
    return path
