"""Keeping what cannot be speech from recognisers, most of which find a word in anything."""

import numpy as np

from anechoic.audio import SAMPLE_RATE, Samples

_FRAME = 512
_TAPER = np.hanning(_FRAME).astype(np.float32)
_BAND_EDGES = np.array([200, 1200, 2400, 4000]) * _FRAME // SAMPLE_RATE
_FEWEST_FRAMES = 3
_SILENT = 1e-9
_LEAKAGE = 1e-3
# By the number of frames: a short word that is trimmed tightly is almost steady too.
_LEAST_SWING = {7: 1, 20: 10 ** (6 / 10)}


def may_be_speech(samples: Samples) -> bool:
    """False for silence, for a blip, and for sound that is steady while it lasts."""
    frames = samples[: len(samples) // _FRAME * _FRAME].reshape(-1, _FRAME)
    power = frames.var(axis=1, dtype=np.float64)
    sounding = np.pad(power > _SILENT * power.max(initial=0), 1, constant_values=True)
    # A frame beside a silent one may be partly silent itself.
    frames = frames[sounding[:-2] & sounding[1:-1] & sounding[2:]]
    if len(frames) < _FEWEST_FRAMES:
        return False
    spectra = np.fft.rfft((frames - frames.mean(axis=1, keepdims=True)) * _TAPER, norm="forward")
    powers = np.square(np.abs(spectra), dtype=np.float64)
    bands = np.add.reduceat(powers, _BAND_EDGES, axis=1) + _LEAKAGE * powers.sum(axis=1).mean()
    levels = np.sort(bands[:-2] + bands[1:-1] + bands[2:], axis=0)
    swing = np.interp(len(frames), list(_LEAST_SWING), list(_LEAST_SWING.values()))
    return bool((levels[-1] >= swing * levels[len(levels) // 10]).any())
