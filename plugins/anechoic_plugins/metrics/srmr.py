"""The speech-to-reverberation modulation energy ratio, as the SRMR toolbox defines it."""

import math

import numpy as np
from numpy.typing import NDArray

from anechoic import Metric, Samples, Score, Trial

Doubles = NDArray[np.float64]

_BANDS = 23
_LOWEST_BAND_HZ = 125
_EAR_Q = 9.26449
_NARROWEST_ERB_HZ = 24.7
_MODULATION_HZ = np.geomspace(4, 128, 8)
_MODULATION_Q = 2
_SPEECH_MODULATIONS = 4
_FRAME_SECONDS = 0.256
_SHIFT_SECONDS = 0.064
_RINGING_SECONDS = 0.128  # The narrowest gammatone has died away by then.


class Srmr(Metric):
    """Slow over fast modulation energy, which reverberation lowers. It needs no clean signal."""

    name = "srmr"
    higher_is_better = True

    def score(self, trial: Trial) -> Score | None:
        value = srmr(trial.processed, trial.rate)
        return None if value is None else Score(value)


def srmr(samples: Samples, rate: int) -> float | None:
    """The SRMR of mono `samples`, or None if they hold less than one frame shift of sound."""
    speech = _active_part(samples, rate)
    if len(speech) < _SHIFT_SECONDS * rate:
        return None
    corner = _EAR_Q * _NARROWEST_ERB_HZ
    centres = np.geomspace(_LOWEST_BAND_HZ + corner, rate / 2 + corner, _BANDS + 1)[:-1] - corner
    widths = centres / _EAR_Q + _NARROWEST_ERB_HZ
    energies = _modulation_energies(speech, _gammatones(centres, widths, rate), rate)

    shares = energies.sum(axis=1).cumsum() / energies.sum()
    bandwidth = widths[np.argmax(shares > 0.9)]
    half_widths = np.tan(np.pi * _MODULATION_HZ / rate) / _MODULATION_Q * rate / (2 * np.pi)
    carried = max(np.sum(_MODULATION_HZ - half_widths <= bandwidth), _SPEECH_MODULATIONS + 1)
    by_modulation = energies.sum(axis=0)
    slow, fast = by_modulation[:_SPEECH_MODULATIONS], by_modulation[_SPEECH_MODULATIONS:carried]
    return float(slow.sum() / fast.sum())


def _active_part(samples: Samples, rate: int) -> Doubles:
    """The signal at a peak of one, less its silent ends and its silent gaps of over 50 ms."""
    if not samples.any():
        return np.zeros(0)
    signal = samples.astype(float) / np.abs(samples).max()
    active = np.flatnonzero(signal**2 > 1e-5)
    gaps = np.flatnonzero(np.diff(active) > 0.05 * rate)
    starts, ends = active[np.r_[0, gaps + 1]], active[np.r_[gaps, -1]] + 1
    if len(gaps) == 1:  # The toolbox keeps a lone gap, and repeats the sample before it.
        starts[1] = ends[0] - 1
    return np.concatenate([signal[start:end] for start, end in zip(starts, ends, strict=True)])


def _gammatones(centres: Doubles, widths: Doubles, rate: int) -> Doubles:
    """Each band's four zeros, its two feedback coefficients and its gain: ``(bands, 7)``."""
    angle = 2 * np.pi * centres[:, None] / rate
    radius = np.exp(-2 * np.pi * 1.019 * widths[:, None] / rate)
    slopes = np.array([1, -1, 1, -1]) * (np.sqrt(2) + np.array([1, 1, -1, -1]))
    zeros = radius * (np.cos(angle) + slopes * np.sin(angle))
    first, second = -2 * radius * np.cos(angle), radius**2
    delay = np.exp(-1j * angle)
    sections = (1 - zeros * delay) / (1 + first * delay + second * delay**2)
    return np.hstack([zeros, first, second, 1 / np.abs(sections.prod(axis=1, keepdims=True))])


def _modulation_filters(rate: int) -> Doubles:
    """The gain and the two feedback coefficients of each band-pass filter: ``(3, filters)``."""
    warped = np.tan(np.pi * _MODULATION_HZ / rate)
    width = warped / _MODULATION_Q
    terms = np.array([width, 2 * warped**2 - 2, 1 - width + warped**2])
    return np.asarray(terms / (1 + width + warped**2))


def _modulation_energies(speech: Doubles, gammatones: Doubles, rate: int) -> Doubles:
    """The energy of each band's envelope in each modulation band: ``(bands, filters)``."""
    from anechoic_plugins.metrics.srmr_filters import gammatone, modulation_energies

    # Filtering and the circular Hilbert transform commute, so one long FFT serves all the bands.
    # Only the ringing that is cut off after the last sample has to be taken out again.
    length, ringing = len(speech), math.ceil(_RINGING_SECONDS * rate)
    pair = np.stack([np.pad(speech, ringing), np.pad(_hilbert(speech), ringing, mode="wrap")])
    near = min(length, 4 * ringing)
    around_the_start = np.fft.ifftshift(np.arange(near) - near // 2)
    weights, filters = _frame_weights(length, rate), _modulation_filters(rate)
    energies = []
    for coefficients in gammatones:
        real, imaginary = (gammatone(signal, coefficients)[ringing:] for signal in pair)
        cut_off = np.bincount(np.arange(ringing) % near, real[length:], near)
        imaginary[:length][around_the_start] -= _hilbert(cut_off)
        energies.append(modulation_energies(real, imaginary, filters, weights))
    return np.array(energies)


def _hilbert(signal: NDArray[np.floating]) -> Doubles:
    return np.fft.irfft(-1j * np.fft.rfft(signal), len(signal))


def _frame_weights(length: int, rate: int) -> Doubles:
    """Each sample's squared windows, summed over the frames that hold it."""
    size, shift = math.ceil(_FRAME_SECONDS * rate), math.ceil(_SHIFT_SECONDS * rate)
    squares = np.hamming(size) ** 2
    weights = np.zeros(length + size)
    for start in range(0, length, shift):
        weights[start : start + size] += squares
    return weights[size - shift :][:length]
