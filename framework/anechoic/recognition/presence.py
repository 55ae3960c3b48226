"""Keeping what cannot be speech from recognisers, most of which find a word in anything."""

import numpy as np

from anechoic.audio import SAMPLE_RATE, Samples

_FRAME = 512
_TAPER = np.hanning(_FRAME).astype(np.float32)
# For the real and the imaginary part of each bin: its weight in each band.
_BAND_OF = np.digitize(np.fft.rfftfreq(_FRAME, 1 / SAMPLE_RATE), [180, 1180, 2370, 4000]).repeat(2)
_BANDS = np.eye(5, dtype=np.float32)[_BAND_OF]
_FEWEST_FRAMES = 3
_SILENT = 1e-9
_LEAKAGE = 1e-3
# By the number of frames: a short word that is trimmed tightly is almost steady too.
_LEAST_SWING = {7: 1, 20: 10 ** (6 / 10)}


def may_be_speech(samples: Samples) -> bool:
    """False for silence, for a blip, and for sound that is steady while it lasts."""
    frames = samples[: len(samples) // _FRAME * _FRAME].reshape(-1, _FRAME)
    frames = frames - frames.mean(axis=1, keepdims=True)
    power = np.vecdot(frames, frames)
    sounding = np.pad(power > _SILENT * power.max(initial=0), 1, constant_values=True)
    # A frame beside a silent one may be partly silent itself.
    frames = frames[sounding[:-2] & sounding[1:-1] & sounding[2:]]
    if len(frames) < _FEWEST_FRAMES:
        return False
    frames *= _TAPER
    powers = np.square(np.fft.rfft(frames, norm="forward").view(np.float32)) @ _BANDS
    bands = powers[:, 1:] + _LEAKAGE * powers.sum() / len(powers)
    levels = np.sort(bands[:-2] + bands[1:-1] + bands[2:], axis=0)
    swing = np.interp(len(frames), list(_LEAST_SWING), list(_LEAST_SWING.values()))
    return bool((levels[-1] >= swing * levels[len(levels) // 10]).any())
