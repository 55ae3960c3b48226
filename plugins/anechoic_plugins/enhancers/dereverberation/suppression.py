"""Spectral subtraction of the late reverberation that a blind estimate of the decay predicts."""

import functools

import numpy as np
from pydantic import Field

from anechoic import Parameters, Training
from anechoic_plugins.decay import REGIONS_HZ, Decay
from anechoic_plugins.decay.blind import bundled_estimator, train_estimator
from anechoic_plugins.decay.levels import FRAMES_PER_SECOND, band_energies, band_shares, centres_hz
from anechoic_plugins.neural import Neural
from anechoic_plugins.stft import Spectra

from .dereverberator import Dereverberation, Dereverberator

_BANDS = 64
_EARLY_FRAMES = 6  # 48 ms
_LEAST_POWER_GAIN = 0.1


class LateSuppression(Dereverberator, Neural):
    """Subtracts an exponential tail. Its parameters are those of the blind decay estimator."""

    name = "late-suppression"

    steps: int = Field(default=2500, ge=1)
    """Training steps of the decay estimator, each on 32 examples of 3 s."""

    def fit(self, training: Training) -> Parameters:
        self.check_trainable()
        return train_estimator(training, self.steps)

    def bundled(self) -> Parameters:
        return bundled_estimator()

    def estimator(self, parameters: Parameters) -> Parameters:
        return parameters

    def correction(self, decay: Decay, parameters: Parameters) -> Dereverberation:
        return Dereverberation(decay, functools.partial(_suppress, decay), FRAMES_PER_SECOND)


def _suppress(decay: Decay, frames: Spectra, rate: int) -> Spectra:
    """Habets's model: the reverberation follows the signal by one pole in each band."""
    octaves, regions = np.log2(centres_hz(_BANDS).clip(min=1)), np.log2(REGIONS_HZ)
    t60 = np.interp(octaves, regions, decay.region_t60)
    kept = 1e-6 ** (1 / (FRAMES_PER_SECOND * t60))
    tail = 10 ** (np.interp(octaves, regions, decay.region_tail_db) / 10)
    fed = np.minimum(tail * (1 - kept) / kept, 1)

    energies = band_energies(frames, _BANDS, rate)
    reverberation = np.zeros((len(energies) + _EARLY_FRAMES, _BANDS))
    state = np.zeros(_BANDS)
    for index, energy in enumerate(energies):
        state = state + fed * (energy - state)
        reverberation[index + _EARLY_FRAMES] = state
        state = kept * state
    late = kept**_EARLY_FRAMES * reverberation[: len(energies)]
    power_gains = np.maximum(1 - late / (energies + np.finfo(np.float32).tiny), _LEAST_POWER_GAIN)
    gains = np.sqrt(power_gains, dtype=np.float32) @ band_shares(_BANDS, rate).T
    return np.asarray(frames * gains[:, None])
