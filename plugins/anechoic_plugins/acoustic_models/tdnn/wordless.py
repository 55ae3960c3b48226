"""Sounds in which the network must learn to hear no word."""

import numpy as np
from numpy.typing import NDArray

from anechoic import SAMPLE_RATE, Samples


def wordless_sound(length: int, rng: np.random.Generator) -> Samples:
    """Noise, tones or clicks with a peak of 1: steady, dying away, switched or swelling."""
    time = np.arange(length) / SAMPLE_RATE
    period = rng.uniform(0.15, 1)
    phase = time % period
    kind = rng.choice(["noise", "tones", "clicks"], p=[0.45, 0.4, 0.15])
    if kind == "clicks":
        clicks = np.zeros(length, np.float32)
        clicks[rng.integers(length, size=rng.integers(1, 6))] = 1
        return clicks
    if kind == "noise":
        sound = np.convolve(rng.standard_normal(length), np.hanning(rng.integers(3, 30)), "same")
    else:
        sound = _tones(time, rng)
    envelopes = [
        np.ones(length),
        np.exp(-phase * rng.uniform(5, 40)),
        phase < rng.uniform(0.05, 0.4),
        np.sin(np.pi * phase / period) ** 2,
    ]
    sound = sound * envelopes[rng.integers(len(envelopes))]
    return np.asarray(sound / np.abs(sound).max(), np.float32)


def _tones(time: NDArray[np.float64], rng: np.random.Generator) -> NDArray[np.float64]:
    """A chord or a buzz, whose pitch may glide or waver."""
    hertz = 50 * 80 ** rng.random(rng.integers(1, 4))
    if rng.random() < 0.3:
        hertz = hertz.min() * np.arange(1, 9)
    glide = rng.uniform(-1.5, 1.5) * time + rng.uniform(0, 0.2) * np.sin(rng.uniform(2, 40) * time)
    clock = np.cumsum(np.exp(glide)) / SAMPLE_RATE if rng.random() < 0.4 else time
    waves = np.sin(np.outer(2 * np.pi * hertz, clock).astype(np.float32))
    return np.asarray(waves.sum(axis=0), np.float64)
