"""From samples to the energy in each mel band."""

import functools

import numpy as np

from anechoic import FRAME_RATE, SAMPLE_RATE, Floats, Samples
from anechoic_plugins.compiled import kernel

HOP = SAMPLE_RATE // FRAME_RATE
WINDOW = 400
FFT_SIZE = 512
PRE_EMPHASIS = 0.97
LOWEST_HZ = 64.0
_FRAMES_IN_CACHE = 128
# NumPy's unscaled transform leaves single precision, so the scaled one runs and this undoes it.
_TAPER = (np.hamming(WINDOW) * FFT_SIZE).astype(np.float32)


@functools.cache
def filterbank(bands: int) -> Floats:
    """Triangles of height 1, evenly spaced in mel up to 8 kHz. Shape ``(FFT bins, bands)``."""
    mel = np.log1p(np.fft.rfftfreq(FFT_SIZE, 1 / SAMPLE_RATE) / 700)
    edges, step = np.linspace(np.log1p(LOWEST_HZ / 700), mel[-1], bands + 2, retstep=True)
    return np.asarray(np.maximum(0, 1 - np.abs(mel[:, None] - edges[1:-1]) / step), np.float32)


def frame_count(samples: int) -> int:
    """The number of whole windows in a signal."""
    return max(0, (samples - WINDOW) // HOP + 1)


def mel_energies(samples: Samples, bands: int) -> Floats:
    """The energy of each band in each 25 ms frame. Shape ``(frames, bands)``."""
    samples = np.ascontiguousarray(samples, np.float32)
    energies = np.empty((frame_count(len(samples)), bands), np.float32)
    frames = np.zeros((min(len(energies), _FRAMES_IN_CACHE), FFT_SIZE), np.float32)
    for start in range(0, len(energies), _FRAMES_IN_CACHE):
        block = energies[start : start + _FRAMES_IN_CACHE]
        _cut_frames(samples[start * HOP :], _TAPER, frames[: len(block)])
        spectra = np.fft.rfft(frames[: len(block)], norm="forward")
        np.matmul(_power(spectra.view(np.float32)), filterbank(bands), out=block)
    return energies


@kernel
def _cut_frames(samples: Samples, taper: Floats, frames: Floats) -> None:
    """Fill each row with a window of samples: pre-emphasised, free of any offset, and tapered."""
    for index in range(len(frames)):
        window, frame = samples[index * HOP : index * HOP + WINDOW], frames[index]
        total = np.float32(0)
        for n in range(WINDOW):
            total += window[n]
        offset = total * np.float32((1 - PRE_EMPHASIS) / WINDOW)
        frame[0] = (np.float32(1 - PRE_EMPHASIS) * window[0] - offset) * taper[0]
        for n in range(1, WINDOW):
            frame[n] = (window[n] - np.float32(PRE_EMPHASIS) * window[n - 1] - offset) * taper[n]


@kernel
def _power(pairs: Floats) -> Floats:
    """The squared magnitudes of complex numbers that are stored as pairs."""
    power = np.empty((len(pairs), pairs.shape[1] // 2), np.float32)
    for row in range(len(pairs)):
        for k in range(power.shape[1]):
            real, imaginary = pairs[row, 2 * k], pairs[row, 2 * k + 1]
            power[row, k] = real * real + imaginary * imaginary
    return power
