"""Rooms whose responses are unknown: a direct sound, and a tail that decays exponentially."""

import functools

import numpy as np
from pydantic import Field

from anechoic import (
    FRAME_RATE,
    SAMPLE_RATE,
    AnechoicError,
    BandEnergies,
    Floats,
    Parameters,
    Reverberation,
    RoomModel,
    Samples,
    Training,
)
from anechoic_plugins.decay import REGIONS_HZ, estimate_decay, measure_decay
from anechoic_plugins.room_models.gains import DELAYS, from_gains

_DOUBT = 0.35
# For each of `REGIONS_HZ`. Walls and air absorb more of the high frequencies, and a talker sends
# more of them straight ahead.
_TYPICAL_TIMES = np.array([1.2, 1.05, 0.95, 0.75])
_TYPICAL_TAIL_PER_SECOND = np.array([1.7, 0.85, 0.4, 0.2])
_CAUTION = 0.6  # A tail that is too strong costs more words than one that is too weak.


class T60(RoomModel):
    """A typical room with a given reverberation time."""

    name = "t60"

    seconds: float | None = Field(default=None, ge=0, le=10)
    """The time in which sound falls by 60 dB. By default, the mean of the condition's responses."""

    @property
    def needs_condition(self) -> bool:
        return self.seconds is None

    def fit(self, training: Training, features: BandEnergies) -> Parameters:
        responses = [response.samples for response in training.responses()]
        times = [measure_decay(each[np.abs(each).argmax() :]).t60 for each in responses]
        return {"seconds": np.mean(times)} if times else {}

    def reverberation(
        self, parameters: Parameters, features: BandEnergies, samples: Samples
    ) -> Reverberation:
        seconds = parameters.get("seconds") if self.seconds is None else self.seconds
        if seconds is None:
            raise AnechoicError("the room model `t60` needs `seconds`")
        return _typical(features, float(seconds))


class Blind(RoomModel):
    """The decay that a small network hears in each recording. It needs nothing of the room."""

    name = "blind"

    def reverberation(
        self, parameters: Parameters, features: BandEnergies, samples: Samples
    ) -> Reverberation:
        decay = estimate_decay([samples])
        if decay is None:
            return _typical(features, 0)
        return _decaying(features, decay.region_t60, _CAUTION * 10 ** (decay.region_tail_db / 10))


def _typical(features: BandEnergies, t60: float) -> Reverberation:
    return _decaying(features, t60 * _TYPICAL_TIMES, t60 * _TYPICAL_TAIL_PER_SECOND)


def _decaying(features: BandEnergies, t60: np.ndarray, tail_energy: np.ndarray) -> Reverberation:
    """The model of a decay that is given for each of `REGIONS_HZ`.

    `tail_energy` is what arrives after the first frame shift, against what arrives within it.
    """
    t60, tail_energy = np.array([t60, tail_energy]) @ _region_shares(features)
    step = 10 ** (-6 / (FRAME_RATE * np.maximum(t60, 1 / FRAME_RATE)))
    tail = tail_energy * (1 - step) * step ** np.arange(DELAYS - 1)[:, None]
    gains = np.vstack([np.ones_like(step), tail])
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
