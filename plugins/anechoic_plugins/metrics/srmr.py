"""The speech-to-reverberation modulation energy ratio, as the SRMR toolbox defines it."""

import math
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from anechoic import Floats, Metric, Samples, Score, Trial
from anechoic_plugins.stft import rfft

Doubles = NDArray[np.float64]

_BANDS = 23
_LOWEST_BAND_HZ = 125
_EAR_Q = 9.26449
_NARROWEST_ERB_HZ = 24.7
_MODULATION_HZ = np.geomspace(4, 128, 8)
_MODULATION_Q = 2.0
_SPEECH_MODULATIONS = 4
_FRAME_SECONDS = 0.256
_SHIFT_SECONDS = 0.064
_RINGING_SECONDS = 0.128  # The narrowest gammatone has died away by then.
_BLOCK = 4096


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


def _active_part(samples: Samples, rate: int) -> Samples:
    """The signal at a peak of one, less its silent ends and its silent gaps of over 50 ms."""
    if not samples.any():
        return np.zeros(0, np.float32)
    signal = (samples / np.abs(samples).max()).astype(np.float32)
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


def _modulation_energies(speech: Samples, gammatones: Doubles, rate: int) -> Doubles:
    """The energy of each band's envelope in each modulation band: ``(bands, filters)``."""
    from anechoic_plugins.metrics.srmr_filters import COLUMNS, band_pass_energies

    coefficients = np.resize(gammatones, (COLUMNS, gammatones.shape[1])).T
    blocks = _envelopes(speech, np.ascontiguousarray(coefficients, np.float32), rate)
    weights = np.split(_frame_weights(len(speech), rate), range(_BLOCK, len(speech), _BLOCK))
    states = np.zeros((len(_MODULATION_HZ), 2, COLUMNS), np.float32)
    energies = np.zeros((len(_MODULATION_HZ), COLUMNS))
    for envelopes, weight in zip(blocks, weights, strict=True):
        for index, warped in enumerate(np.tan(np.pi * _MODULATION_HZ / rate)):
            energies[index] += band_pass_energies(
                envelopes, weight, warped, _MODULATION_Q, states[index]
            )
    return energies.T[:_BANDS]


def _envelopes(speech: Samples, coefficients: Floats, rate: int) -> Iterator[Floats]:
    """Yield the magnitude of each band's analytic signal in blocks: ``(samples, bands)``.

    Filtering and the circular Hilbert transform commute, so one long transform serves all bands.
    Only the ringing that is cut off after the last sample has to be taken out again.
    """
    from anechoic_plugins.metrics.srmr_filters import gammatone

    length, ringing = len(speech), math.ceil(_RINGING_SECONDS * rate)
    pair = np.pad(speech, ringing), np.pad(_hilbert(speech), (ringing, 0), mode="wrap")
    near = min(length, 4 * ringing)
    cut_off = np.zeros((near, coefficients.shape[1]), np.float32)
    tails = gammatone(pair[0][-2 * ringing :], coefficients)[ringing:]
    np.add.at(cut_off, (np.arange(ringing) + near // 2) % near, tails)
    excess = _hilbert(cut_off.T).T  # Its middle falls on the first sample.
    for start in range(0, length, _BLOCK):
        stop = min(start + _BLOCK, length)
        real, imaginary = (
            gammatone(signal[start : stop + ringing], coefficients)[ringing:] for signal in pair
        )
        places = (np.arange(start, stop) + near // 2) % length
        imaginary[places < near] -= excess[places[places < near]]
        yield np.sqrt(real**2 + imaginary**2)


def _hilbert(signals: Floats) -> Floats:
    """The circular Hilbert transform of the last axis.

    It is a convolution with the closed form: an FFT of an awkward length costs several times more.
    """
    length = signals.shape[-1]
    halves = np.tan(np.pi / 2 * np.arange(1, length) / length)
    odd = np.arange(1, length) % 2 == 1
    taps = np.where(odd, 1 / halves, -halves) if length % 2 else odd * (1 / halves - halves)
    unit = 1 << (length // 4).bit_length()
    size = -(-2 * length // unit) * unit
    response = rfft(np.r_[0, taps / length * size**0.5].astype(np.float32), size)
    linear = np.fft.irfft(rfft(signals, size) * response, size, norm="ortho")
    return np.asarray(linear[..., :length] + linear[..., length : 2 * length])


def _frame_weights(length: int, rate: int) -> Floats:
    """Each sample's squared windows, summed over the frames that hold it."""
    size, shift = math.ceil(_FRAME_SECONDS * rate), math.ceil(_SHIFT_SECONDS * rate)
    squares = np.hamming(size) ** 2
    weights = np.zeros(length + size, np.float32)
    for start in range(0, length, shift):
        weights[start : start + size] += squares
    return weights[size - shift :][:length]
