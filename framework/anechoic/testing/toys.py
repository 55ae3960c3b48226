"""Stand-ins for speech and rooms, so that the checks need no data."""

import functools
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from anechoic.audio import SAMPLE_RATE, Samples
from anechoic.contracts.data import Degradation, Draw, Response, Utterance
from anechoic.contracts.training import Training

T60 = 0.5
"""The toy room's reverberation time in seconds."""

# Each word glides between vowels, given by three formants in hertz.
_WORDS = {
    "why": [(320, 650, 2300), (750, 1150, 2500), (380, 2000, 2700)],
    "you": [(280, 2300, 3100), (320, 1500, 2300), (320, 850, 2250)],
    "air": [(600, 1850, 2600), (580, 1700, 2500), (480, 1300, 1650)],
}


def _word(text: str, pitch: float, rng: np.random.Generator) -> Samples:
    progress = np.linspace(0, 1, int(SAMPLE_RATE * rng.uniform(0.35, 0.5)))
    pitches = pitch * (1.1 - 0.2 * progress)
    harmonics = np.arange(1, int(7000 / pitches[0]))[:, None]
    frequencies = harmonics * pitches
    gains = np.full_like(frequencies, 0.003)
    for strength, track in zip((1, 0.5, 0.2), np.transpose(_WORDS[text]), strict=True):
        formant = np.interp(progress, (0, 0.5, 1), track)
        gains += strength / (1 + ((frequencies - formant) / 90) ** 2)
    phases = harmonics * np.cumsum(pitches) * 2 * np.pi / SAMPLE_RATE
    voice = (gains * np.sin(phases.astype(np.float32))).sum(axis=0)
    return np.asarray(0.1 * voice * np.sin(np.pi * progress) ** 0.5, np.float32)


@functools.cache
def utterance(seed: int, length: int = 3) -> Utterance:
    """`length` vowel-like words by one of four voices, over faint noise."""
    rng = np.random.default_rng(seed)
    words = tuple(map(str, rng.choice(list(_WORDS), length)))
    pause = np.zeros(SAMPLE_RATE // 8)
    spoken = [part for word in words for part in (_word(word, 110 + seed % 4 * 30, rng), pause)]
    samples = np.concatenate([pause, pause, *spoken, pause], dtype=np.float64)
    noisy = np.asarray(rng.normal(samples, 2e-4), np.float32)
    return Utterance(f"toy-{seed}", f"voice-{seed % 4}", noisy, words)


def speech() -> Samples:
    """About three seconds that the training set lacks."""
    return utterance(103, 5).load().copy()


def silence(seconds: float = 1.0) -> Samples:
    return np.zeros(round(seconds * SAMPLE_RATE), np.float32)


def response(seed: int = 0) -> Samples:
    """A direct path, then noise that decays by 60 dB in `T60`."""
    length = round(T60 * SAMPLE_RATE)
    samples = np.random.default_rng(seed).normal(0, 0.04, length) * np.logspace(0, -3, length)
    samples[0] = 1
    return samples.astype(np.float32)


def reverberate(samples: Samples, seed: int = 0) -> Samples:
    size = len(samples) + SAMPLE_RATE
    size += -size % 4096  # Spares the transform a large prime factor.
    spectrum = np.fft.rfft(samples, size) * np.fft.rfft(response(seed), size)
    return np.fft.irfft(spectrum, size)[: len(samples)].astype(np.float32)


class _Room(Degradation):
    name = "toy-room"

    def apply(self, samples: Samples, draw: Draw) -> Samples:
        return reverberate(samples, seed=1 + draw.index % 3)

    def impulse_responses(self, data: Path) -> Sequence[Response]:
        return [Response(f"toy-{seed}", response(seed)) for seed in (1, 2, 3)]


def training() -> Training:
    """Half a minute of the three words, and a room."""
    utterances = [utterance(seed) for seed in range(16)]
    return Training(utterances, vocabulary=tuple(_WORDS), degradations=(_Room(),))
