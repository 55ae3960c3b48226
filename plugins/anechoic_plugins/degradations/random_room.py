"""A statistical room, cheap enough to draw a new one for every training example."""

import functools
from typing import Annotated

import numpy as np
from pydantic import Field

from anechoic import SAMPLE_RATE, Draw, Samples, default
from anechoic_plugins.degradations.chance import Decibels, Occasional, Range, log_uniform
from anechoic_plugins.degradations.filtering import convolve

_LONGEST_T60 = 4
_BAND_OCTAVES = np.arange(-3, 4)  # From 1 kHz.
_BANK_LENGTH = 1 << 18
_MOST_REFLECTIONS = 12
_MILLISECOND = SAMPLE_RATE // 1000


class RandomRoom(Occasional):
    """Puts each utterance in a new room: a direct path, early reflections and decaying noise."""

    name = "random-room"

    t60: Range[Annotated[float, Field(ge=0.05, le=_LONGEST_T60)]] = default([0.15, 1.2])
    """The reverberation time at 1 kHz in seconds; or a range, drawn from on a log scale."""
    drr: Range[Decibels] = default([-10, 10])
    """The direct-to-reverberant ratio in dB; or a range."""
    damping: Range[Annotated[float, Field(ge=-0.5, le=0.5)]] = default([-0.05, 0.25])
    """How T60 falls with frequency: it goes as ``frequency ** -damping``; or a range."""

    def spoil(self, samples: Samples, draw: Draw) -> Samples:
        return convolve(samples, self.response(draw.rng), delay=0)

    def response(self, rng: np.random.Generator) -> Samples:
        """Draw a room's impulse response. It has unit energy, and its direct path at sample 0."""
        t60 = log_uniform(rng, self.t60)
        late = _decaying_noise(t60, rng.uniform(*self.damping), rng)
        onset = rng.integers(2 * _MILLISECOND, 25 * _MILLISECOND)
        late[:onset] *= np.linspace(0, 1, onset, dtype=np.float32)
        early = _reflections(t60, len(late), rng)
        early_share = rng.uniform(0.05, 0.5)
        response = _at_energy(early, early_share) + _at_energy(late, 1 - early_share)
        response[0] = np.linalg.norm(response) * 10 ** (rng.uniform(*self.drr) / 20)
        return _at_energy(response, 1)


def _at_energy(signal: Samples, energy: float) -> Samples:
    return signal * np.float32(np.sqrt(energy) / np.linalg.norm(signal))


def _decaying_noise(t60: float, damping: float, rng: np.random.Generator) -> Samples:
    spread = rng.normal(0, 0.1, len(_BAND_OCTAVES)) * np.abs(_BAND_OCTAVES).clip(max=1)
    band_t60 = (t60 * 2 ** (spread - damping * _BAND_OCTAVES)).clip(max=_LONGEST_T60)
    length = int(SAMPLE_RATE * band_t60.max())
    start = rng.integers(_BANK_LENGTH - length)
    rates = (np.log(1e-3) / (SAMPLE_RATE * band_t60)).astype(np.float32)
    # The floor keeps the envelopes out of the slow subnormal numbers.
    envelopes = np.exp(np.outer(rates, np.arange(length, dtype=np.float32)).clip(min=-30))
    noise: Samples = np.einsum("bt,bt->t", envelopes, _noise_bank()[:, start : start + length])
    return noise


def _reflections(t60: float, length: int, rng: np.random.Generator) -> Samples:
    count = rng.integers(2, _MOST_REFLECTIONS + 1)
    delays = rng.integers(_MILLISECOND, 50 * _MILLISECOND, count)
    early = np.zeros(length, np.float32)
    early[delays] = rng.standard_normal(count) * 1e-3 ** (delays / (SAMPLE_RATE * t60))
    return early


@functools.cache
def _noise_bank() -> Samples:
    """White noise split into octave bands that sum to it; each room takes a random stretch."""
    spectrum = np.fft.rfft(np.random.default_rng(0).standard_normal(_BANK_LENGTH, np.float32))
    octaves = np.log2(np.fft.rfftfreq(_BANK_LENGTH, 1 / SAMPLE_RATE).clip(min=1) / 1000)
    shares = [np.interp(octaves, _BAND_OCTAVES, band) for band in np.eye(len(_BAND_OCTAVES))]
    return np.asarray(np.fft.irfft(spectrum * np.array(shares, np.float32)), np.float32)
