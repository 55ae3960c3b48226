"""The paper's reverberation model, estimated from impulse responses."""

import dataclasses
import functools
import logging
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from anechoic import (
    FRAME_RATE,
    SAMPLE_RATE,
    AnechoicError,
    BandEnergies,
    Floats,
    LocalPath,
    Parameters,
    Reverberation,
    RoomModel,
    Samples,
    Training,
)
from anechoic_plugins.responses.folder import Folder
from anechoic_plugins.room_models.gains import DELAYS, from_gains

logger = logging.getLogger(__name__)

_PIECE = SAMPLE_RATE // FRAME_RATE
_BEFORE_PEAK = 16
_DOUBT = 0.01
_MOST_RISE = 1.6  # A fading response has 1, and one with a loud echo a little more.


class Measured(RoomModel):
    """The mean and the spread of impulse responses that were measured in the room."""

    name = "measured"

    files: tuple[LocalPath, ...] = ()
    """Audio files of the responses, or folders of them. Without any, the condition's are used."""

    @property
    def needs_condition(self) -> bool:
        return not self.files

    def fit(self, training: Training, features: BandEnergies) -> Parameters:
        if self.files:
            responses = self._responses_in_files()
        elif not (responses := [response.samples for response in training.responses()]):
            logger.warning("a condition with no responses under `train` counts as a dry room")
            responses = [np.ones(1, np.float32)]
        return dataclasses.asdict(measure(responses, features)) | {"files": self._names}

    def reverberation(
        self, parameters: Parameters, features: BandEnergies, samples: Samples
    ) -> Reverberation:
        if "tail" in parameters and np.array_equal(parameters["files"], self._names):
            return Reverberation(*(parameters[f.name] for f in dataclasses.fields(Reverberation)))
        if not self.files:
            raise AnechoicError("the room model `measured` needs `files` of impulse responses")
        if (key := (self.files, features)) not in self._measured:
            self._measured[key] = measure(self._responses_in_files(), features)
        return self._measured[key]

    @property
    def _names(self) -> np.ndarray:
        return np.array(self.files, str)

    @functools.cached_property
    def _measured(self) -> dict[object, Reverberation]:
        return {}

    def _responses_in_files(self) -> list[Samples]:
        responses = [each for path in self.files for each in Folder(path=path).load(Path())]
        for each in responses:
            if _swells(each.samples):
                fault = "its sound comes back again and again, as speech does"
                raise AnechoicError(f"{each.id}: is not an impulse response: {fault}")
        return [each.samples for each in responses]


def _swells(samples: Samples) -> bool:
    """Whether its energy rises by much more than one climb to its peak takes."""
    energies = np.add.reduceat(np.square(samples), np.arange(0, len(samples), 5 * _PIECE))
    return bool(np.diff(energies, prepend=0).clip(min=0).sum() > _MOST_RISE * energies.max())


def measure(responses: Sequence[Samples], features: BandEnergies) -> Reverberation:
    """The reverberation model of mono impulse responses at `SAMPLE_RATE`."""
    return from_gains(np.stack([_gains(each, features) for each in responses]), doubt=_DOUBT)


def _gains(response: Samples, features: BandEnergies) -> Floats:
    """The power gain of each band at each delay from the direct sound."""
    response = response[max(0, int(np.abs(response).argmax()) - _BEFORE_PEAK) :]
    pieces = np.pad(response, (0, -len(response) % _PIECE)).reshape(-1, _PIECE)
    gains = features.power_gains(pieces)
    if (last_tenth := len(gains) // 10) > 0:  # Only the noise of the measurement is left there.
        gains = np.maximum(gains - gains[-last_tenth:].mean(axis=0), 0)
    return np.pad(gains[:DELAYS], ((0, max(0, DELAYS - len(gains))), (0, 0)))
