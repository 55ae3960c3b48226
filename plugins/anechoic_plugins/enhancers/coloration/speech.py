"""Telling speech from sounds that have no coloration to estimate."""

import numpy as np

from anechoic import SAMPLE_RATE, Samples

from .spectra import DECIBELS, HOP

_FEWEST_FRAMES = round(0.4 * SAMPLE_RATE / HOP)
_VOICE = slice(4, 260)  # 60 Hz to 4 kHz, in 16 bands of 16 bins.
_BANDS = 16
_TONE_BINS = 8
_BESIDE_TONES = 1e-3  # Speech has more of its power than this outside its strongest bins.
_STEADY_DB = 2.6


def why_not_speech(spectra: Samples) -> str | None:
    """Say why the log `spectra` that `speech_spectra` gave cannot be speech, if that is so."""
    if len(spectra) == 0:
        return "it is silent, or shorter than 64 ms"
    if len(spectra) < _FEWEST_FRAMES:
        return "it has under 0.4 s of sound"
    voice = spectra[:, _VOICE]
    power = np.exp(2 * voice)
    energy = power.sum(axis=1)

    loud = np.sort(power[energy >= np.quantile(energy, 0.7)], axis=1)
    if np.quantile(loud[:, :-_TONE_BINS].sum(axis=1) / loud.sum(axis=1), 0.75) < _BESIDE_TONES:
        return "it holds tones, not speech"

    # From one sound to the next, speech changes the shape of its spectrum; noise and hum do not.
    louder_half = voice[energy >= np.median(energy)]
    bands = louder_half.reshape(len(louder_half), _BANDS, -1).mean(axis=2)
    shapes = bands - np.median(bands, axis=1, keepdims=True)
    if DECIBELS * np.abs(shapes - np.median(shapes, axis=0)).mean(axis=0).max() < _STEADY_DB:
        return "it holds a steady sound, not speech"
    return None
