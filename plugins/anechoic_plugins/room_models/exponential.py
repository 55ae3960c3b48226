"""Rooms whose responses are unknown: a direct sound, and a tail that decays exponentially."""

import functools

import numpy as np
from numpy.typing import ArrayLike
from pydantic import Field

from anechoic import (
    FRAME_RATE,
    SAMPLE_RATE,
    BandEnergies,
    Floats,
    Parameters,
    Reverberation,
    RoomModel,
    Samples,
)
from anechoic_plugins.decay import REGIONS_HZ, estimate_decay
from anechoic_plugins.room_models.gains import DELAYS, from_gains

_DOUBT = 0.2
_TAIL_PER_SECOND = 1.0
"""The tail's energy against the direct sound's, for each second of T60, at a usual distance."""


class T60(RoomModel):
    """A typical room with a given reverberation time."""

    name = "t60"

    seconds: float = Field(0.5, ge=0, le=10)
    """The time in which the reverberation falls by 60 dB."""

    def reverberation(
        self, parameters: Parameters, features: BandEnergies, samples: Samples
    ) -> Reverberation:
        return decaying(features, self.seconds, _TAIL_PER_SECOND * self.seconds)


class Blind(RoomModel):
    """The decay that a small network hears in each recording. It needs nothing of the room."""

    name = "blind"

    def reverberation(
        self, parameters: Parameters, features: BandEnergies, samples: Samples
    ) -> Reverberation:
        decay = estimate_decay([samples])
        if decay is None:
            return decaying(features, 0, 0)
        return decaying(features, decay.region_t60, 10 ** (decay.region_tail_db / 10))


def decaying(features: BandEnergies, t60: ArrayLike, tail_energy: ArrayLike) -> Reverberation:
    """The model of a decay, given as one number or as one for each of `REGIONS_HZ`.

    `tail_energy` is what arrives after the first frame shift, against what arrives within it.
    """
    regions, shares = np.ones(len(REGIONS_HZ)), _region_shares(features)
    t60, tail_energy = (regions * t60) @ shares, (regions * tail_energy) @ shares
    step = 10 ** (-6 / (FRAME_RATE * np.maximum(t60, 1 / FRAME_RATE)))
    tail = tail_energy * (1 - step) * step ** np.arange(DELAYS - 1)[:, None]
    gains = np.vstack([np.ones_like(step), tail]) / (1 + tail_energy)
    return from_gains(gains[None].astype(np.float32), doubt=_DOUBT)


@functools.cache
def _region_shares(features: BandEnergies) -> Floats:
    """How much of each band lies in each region. Shape ``(regions, bands)``."""
    taps = SAMPLE_RATE // FRAME_RATE
    octaves = np.log2(np.fft.rfftfreq(taps, 1 / SAMPLE_RATE).clip(min=1))
    powers = [np.interp(octaves, np.log2(REGIONS_HZ), row) for row in np.eye(len(REGIONS_HZ))]
    filters = np.fft.fftshift(np.fft.irfft(np.sqrt(powers)), axes=1)
    gains = features.power_gains(filters.astype(np.float32))
    return np.asarray(gains / gains.sum(axis=0))
