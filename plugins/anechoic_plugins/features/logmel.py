"""Static log-mel energies, the features of the REMOS paper."""

from abc import abstractmethod

import numpy as np
from pydantic import Field

from anechoic import BandEnergies, Features, Floats, Samples
from anechoic_plugins.features.mel import FFT_SIZE, filterbank, mel_energies

_HALF_ACTIVE = 0.01  # A frame 20 dB below the loud ones counts half.
_TINY = 1e-30


def activity(energies: Floats) -> Floats:
    """Weights over frames, summing to 1, that pauses of any length hardly change."""
    loudness = energies.sum(axis=1, dtype=np.float64) + _TINY
    loud = loudness @ loudness / (loudness.sum() + _TINY)
    weights = 1 / (1 + np.square(_HALF_ACTIVE * loud / loudness))
    return np.asarray(weights / weights.sum(), np.float32)


class MelFeatures(Features):
    """Features that follow from the energies of mel bands."""

    bands: int = Field(default=24, ge=2, le=80)
    """The number of mel bands between 64 Hz and 8 kHz."""
    floor: float = Field(default=45.0, gt=0, le=200)
    """How far below the level of the speech the band energies are floored, in dB."""

    def extract(self, samples: Samples) -> Floats:
        return self.from_energies(mel_energies(samples, self.bands))

    @abstractmethod
    def from_energies(self, energies: Floats) -> Floats:
        """Turn band energies at any level into the features."""


class LogMel(MelFeatures, BandEnergies):
    """Log energies of mel bands in 25 ms frames, relative to the level of the speech."""

    name = "logmel"

    @property
    def floor_energy(self) -> float:
        return float(10 ** (-self.floor / 10))

    def from_energies(self, energies: Floats) -> Floats:
        typical = activity(energies) @ energies
        # Bands that a recording lacks must not drag its level down without end.
        level = np.exp(np.log(typical + (1e-4 * typical.mean() + _TINY)).mean())
        relative: Floats = energies / level
        relative += np.float32(self.floor_energy)
        return np.log(relative, out=relative)

    def power_gains(self, filters: Samples) -> Floats:
        triangles = filterbank(self.bands)
        power = np.abs(np.fft.rfft(filters, FFT_SIZE)) ** 2
        return np.asarray(power @ (triangles / triangles.sum(axis=0)), np.float32)
