"""The inverse of a coloration: its limits, its phase, and its application at any sample rate."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from anechoic import SAMPLE_RATE, Correction, Enhancer, Floats, Model, Recording, Samples
from anechoic_plugins.stft import convolved

from .spectra import DECIBELS, FREQUENCIES, SPEECH_BAND, smoothed

Phase = Literal["minimum", "zero"]
Doubles = NDArray[np.float64]

_FILTER_SECONDS = 0.128
_RUMBLE_HZ = (30, 80)
# Towards half the sample rate, an estimate sees the resampler and not the channel.
_EDGE = 0.45
_FADE_OCTAVES = 0.75
_NOISE_MARGIN_DB = 9  # Steady noise alone spans 5 dB.
_LOUDEST_NOISE_DB = -30
# For each bin, the first and last within half an octave, short of the recorder's own roll-off.
_NEIGHBOURS = np.searchsorted(
    FREQUENCIES, np.outer(FREQUENCIES, (1 / 1.4, 1.4)).clip(max=7600)
).ravel()


@dataclass(frozen=True, eq=False)
class Equalisation(Correction):
    """One fixed filter for all channels."""

    estimate: Floats
    gains: Doubles
    """In dB, at `FREQUENCIES`."""
    phase: Phase
    replay: Enhancer
    """The enhancer that makes the same correction from a saved `estimate`."""

    @property
    def coloration(self) -> Floats:
        return self.estimate

    @property
    def findings(self) -> Mapping[str, str]:
        gains = self.gains[SPEECH_BAND]
        return {
            "coloration": f"{depth(self.estimate):.1f} dB",
            "filter": f"{gains.min():+.0f} to {gains.max():+.0f} dB",
        }

    def apply(self, recording: Recording) -> Iterator[Samples]:
        size = 1 << (round(_FILTER_SECONDS * recording.rate) - 1).bit_length()
        log_gains = _at_rate(self.gains, recording.rate, 2 * size) / DECIBELS
        if self.phase == "zero":
            taps, delay = _zero_phase(log_gains, size), size // 2
        else:
            taps, delay = _minimum_phase(log_gains, size), 0
        return convolved(recording.blocks(), taps, delay=delay, length=recording.length)

    def as_model(self) -> Model[Enhancer]:
        return Model(self.replay, {"coloration": self.estimate})


def depth(coloration: Floats) -> float:
    """The RMS of a coloration from 100 Hz to 7 kHz, whatever its level."""
    return float(coloration[SPEECH_BAND].std())


def inverse_gains(
    coloration: Floats, spectra: Samples, max_gain: float, *, spare_noise: bool
) -> Doubles:
    """The gains in dB that undo `coloration` within the limits, and keep the power of `spectra`."""
    audible = np.interp(FREQUENCIES, _RUMBLE_HZ, (0, 1))
    power = np.exp(2 * spectra).mean(axis=0, dtype=float)
    ceiling = _headroom(spectra, power.mean()).clip(0, max_gain) if spare_noise else max_gain
    low, high = float(coloration.min()) - max_gain, float(coloration.max()) + max_gain
    for _ in range(16):  # The limits depend on the level, so bisection finds it.
        level = (low + high) / 2
        gains: Doubles = audible * np.clip(level - coloration, -max_gain, ceiling)
        low, high = (low, level) if power @ 10 ** (gains / 10) > power.sum() else (level, high)
    return gains


def _headroom(spectra: Samples, mean_power: float) -> Floats:
    """By how many dB each band can be raised before its noise is what one hears."""
    bands = np.sort(smoothed(spectra, 8), axis=0)
    quiet, loud = DECIBELS * bands[[int(0.1 * len(bands)), int(0.9 * len(bands))]]
    # Raising the slope into a dead band, such as a telephone's, would only make its edge ring.
    dynamics = np.minimum.reduceat(loud - quiet, _NEIGHBOURS)[::2]
    loudest_noise = 10 * np.log10(mean_power) + _LOUDEST_NOISE_DB
    return np.asarray(np.minimum(dynamics - _NOISE_MARGIN_DB, loudest_noise - quiet))


def _at_rate(gains: Doubles, rate: int, size: int) -> Doubles:
    """The gains for an FFT of `size`. Above the analysed band they glide to 0 dB."""
    hertz = np.fft.rfftfreq(size, 1 / rate)
    if rate == SAMPLE_RATE:
        return np.asarray(np.interp(hertz, FREQUENCIES, gains))
    edge = _EDGE * min(rate, SAMPLE_RATE)
    known = edge > FREQUENCIES
    usual = gains[known][-32:].mean()
    # The last gains' mean holds across the edge, so that there is no step at 8 kHz.
    corners = [*FREQUENCIES[known], 1.03 * edge, 1.2 * edge, 1.2 * edge * 2**_FADE_OCTAVES]
    return np.asarray(np.interp(hertz, corners, [*gains[known], usual, usual, 0]))


def _zero_phase(log_gains: Doubles, size: int) -> Samples:
    response = np.roll(np.fft.irfft(np.exp(log_gains)), size // 2)[:size]
    fade = _fade_out(size // 2)
    return np.asarray(response * np.concatenate([fade[::-1], fade]), np.float32)


def _minimum_phase(log_gains: Doubles, size: int) -> Samples:
    cepstrum = np.fft.irfft(log_gains)
    cepstrum[1:size] *= 2
    cepstrum[size + 1 :] = 0
    response = np.fft.irfft(np.exp(np.fft.rfft(cepstrum)))[:size]
    return (response * _fade_out(size)).astype(np.float32)


def _fade_out(size: int) -> Doubles:
    """One for the first half, then half a cosine."""
    return np.sin(np.pi / 2 * np.minimum(np.linspace(2, 0, size), 1)) ** 2
