"""The frames from which a coloration is estimated: speech and its short pauses, in log spectra."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from anechoic import SAMPLE_RATE, Recording, Samples
from anechoic_plugins.enhancers.stft import framed, hann, rfft

SIZE = 1024
HOP = 512
FREQUENCIES = np.fft.rfftfreq(SIZE, 1 / SAMPLE_RATE)
SPEECH_BAND = (FREQUENCIES >= 100) & (FREQUENCIES <= 7000)
DECIBELS = float(20 / np.log(10))
"""Decibels in one unit of a log spectrum."""

MAX_FRAMES = 2048
"""More frames than these, about a minute's, no longer improve an estimate."""

_WINDOW = hann(SIZE)
_ACTIVE = 10 ** (-35 / 10)
_ABOVE_NOISE = 3
_SILENT = 10 ** (-90 / 10)
_FLOOR = 10 ** (-130 / 20)
_LONG_PAUSE = round(0.9 * SAMPLE_RATE / HOP)
_FEWEST_FRAMES = round(0.4 * SAMPLE_RATE / HOP)


def speech_spectra(recordings: Sequence[Recording]) -> Samples:
    """Up to `MAX_FRAMES` log spectra, spread evenly over the speech in `recordings`.

    Each recording is scaled so that its loud frames have unit energy.
    """
    energies = [_energies(recording) for recording in recordings]
    wanted = [speech_frames(energy) for energy in energies]
    stride = -(-sum(map(len, wanted)) // MAX_FRAMES)
    spectra = [np.zeros((0, len(FREQUENCIES)), np.float32)]
    skipped = 0
    for recording, energy, frames in zip(recordings, energies, wanted, strict=True):
        if len(frames):
            chosen = _picked(recording, frames[skipped::stride])
            spectra += [_logarithm(magnitudes(part), energy) for part in chosen]
            skipped = (skipped - len(frames)) % stride
    return np.concatenate(spectra)


def magnitudes(frames: Samples) -> Samples:
    """The magnitude spectra of `frames`, without any DC offset."""
    centred = frames - frames.mean(axis=-1, keepdims=True)
    centred *= _WINDOW
    return np.abs(rfft(centred))


def smoothed(spectra: Samples, reach: int) -> Samples:
    """The mean of each bin and its `reach` neighbours on either side."""
    edges = [(0, 0)] * (spectra.ndim - 1) + [(reach + 1, reach)]
    sums = np.pad(spectra, edges, "reflect").cumsum(axis=-1)
    return np.asarray((sums[..., 2 * reach + 1 :] - sums[..., : -2 * reach - 1]) / (2 * reach + 1))


def speech_frames(energies: NDArray[np.float64]) -> NDArray[np.intp]:
    """The frames from each stretch of speech, which long pauses end, but for digital silence.

    Short pauses stay, as their quiet frames tell much about the channel.
    """
    if not energies.any():
        return np.zeros(0, np.intp)
    loud = _loud(energies)
    noise = np.quantile(energies[energies > _SILENT * loud], 0.05)
    active = np.flatnonzero(energies > np.clip(_ABOVE_NOISE * noise, _ACTIVE * loud, loud / 4))
    frames = np.arange(active[0], active[-1] + 1)
    after = active[np.searchsorted(active, frames)]
    before = active[np.searchsorted(active, frames, side="right") - 1]
    return frames[(after - before <= _LONG_PAUSE) & (energies[frames] > _SILENT * loud)]


def why_not_speech(spectra: Samples) -> str | None:
    """Say why `spectra` cannot be speech, if that is so."""
    if len(spectra) == 0:
        return "it is silent, or shorter than 64 ms"
    if len(spectra) < _FEWEST_FRAMES:
        return "it has under 0.4 s of sound"
    power = np.exp(2 * spectra[:, 4:260])
    energy = power.sum(axis=1)
    power = power[energy >= np.quantile(energy, 0.7)]
    ordered = np.sort(power, axis=1)
    if np.quantile(ordered[:, :-8].sum(axis=1) / ordered.sum(axis=1), 0.75) < 1e-3:
        return "it holds tones, not speech"
    # From one sound to the next, speech changes the shape of its spectrum; noise and hum do not.
    bands = np.log(power + 1e-5 * ordered[:, -1:]).reshape(len(power), -1, 16).mean(axis=2)
    shapes = bands - np.median(bands, axis=1, keepdims=True)
    if np.abs(shapes - np.median(shapes, axis=0)).mean() * DECIBELS / 2 < 1.7:
        return "it holds a steady sound, not speech"
    return None


def _frames(recording: Recording) -> Iterator[Samples]:
    return framed(recording.speech_blocks(), SIZE, HOP)


def _energies(recording: Recording) -> NDArray[np.float64]:
    parts = (np.float64(magnitudes(frames)[:, SPEECH_BAND]) for frames in _frames(recording))
    return np.concatenate([[], *(np.einsum("tf,tf->t", part, part) for part in parts)])


def _loud(energies: NDArray[np.float64]) -> float:
    """A typical loud frame's energy. Unlike a quantile, it does not move when silence is added."""
    amplitudes = np.sqrt(energies)
    return float(np.exp(2 * np.average(np.log(amplitudes + 1e-300), weights=amplitudes)))


def _picked(recording: Recording, indices: NDArray[np.intp]) -> Iterator[Samples]:
    for frames in _frames(recording):
        yield frames[indices[(indices >= 0) & (indices < len(frames))]]
        indices = indices - len(frames)


def _logarithm(magnitude: Samples, energies: NDArray[np.float64]) -> Samples:
    return np.log(np.maximum(magnitude / _loud(energies) ** 0.5, _FLOOR))
