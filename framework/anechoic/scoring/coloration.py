"""The true coloration of a recording whose clean twin is known."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from anechoic.audio import Samples
from anechoic.contracts.recognition import Floats

_SIZE = 1024
_HOP = 256
# A frame this far below the loudest holds only the rounding errors of filtered silence.
_SILENCE = 1e-6


def log_spectral_difference(coloured: Samples, clean: Samples) -> Floats | None:
    """The mean over frames of the difference of two aligned mono signals' spectra, in dB.

    It has 513 values, from 0 to half the sample rate. Frames in which either signal is digital
    silence are left out; if none remain, the result is None.
    """
    length = min(len(coloured), len(clean))
    if length < _SIZE:
        return None
    frames = sliding_window_view(np.stack([coloured[:length], clean[:length]]), _SIZE, axis=1)
    window = np.hanning(_SIZE + 1)[:-1].astype(np.float32)
    magnitudes = np.abs(np.fft.rfft(frames[:, ::_HOP] * window, norm="ortho"))
    peaks = magnitudes.max(axis=2)
    sounding = (peaks > _SILENCE * peaks.max(axis=1, keepdims=True)).all(axis=0)
    if not sounding.any():
        return None
    floors = _SILENCE**2 * peaks.max(axis=1)[:, None, None]
    levels = 20 * np.log10(np.maximum(magnitudes[:, sounding], floors)).mean(axis=1)
    return np.asarray(levels[0] - levels[1], np.float32)
