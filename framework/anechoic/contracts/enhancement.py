"""Enhancers: analyse a recording, then apply the result block by block."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import ClassVar

from anechoic.audio import Recording, Samples
from anechoic.contracts.recognition import Floats
from anechoic.contracts.training import Parameters, Trainable
from anechoic.errors import AnechoicError
from anechoic.model_file import Model


class Correction(ABC):
    """What an enhancer has decided to do to a recording."""

    @property
    def coloration(self) -> Floats | None:
        """For one fixed filter: the estimated coloration in dB, before any gain limit.

        It has 513 values, evenly spaced from 0 to 8 kHz.
        """
        return None

    @property
    def findings(self) -> Mapping[str, str]:
        """What was found and done, for people to read, such as ``{"coloration": "3.1 dB"}``."""
        return {}

    @abstractmethod
    def apply(self, recording: Recording) -> Iterator[Samples]:
        """Yield ``(samples, channels)`` blocks; rate, length and timing stay the same."""

    def as_model(self) -> "Model[Enhancer]":
        """An enhancer that makes this same correction to whatever it is given, for saving."""
        raise AnechoicError("this method's correction is not one fixed filter: it cannot be saved")


@dataclass(frozen=True, eq=False)
class Unchanged(Correction):
    """The decision to leave a recording alone."""

    reason: str
    found: Mapping[str, str] = field(default_factory=dict)
    """The findings that led to it."""

    @property
    def findings(self) -> Mapping[str, str]:
        return {**self.found, "unchanged": self.reason}

    def apply(self, recording: Recording) -> Iterator[Samples]:
        return recording.blocks()

    def as_model(self) -> "Model[Enhancer]":
        raise AnechoicError(f"there is no filter to save: {self.reason}")


class Enhancer(Trainable):
    """Undoes what a room or a device did to speech."""

    kind = "enhancer"
    oracle: ClassVar[bool] = False
    """Whether it needs the clean signal. Tables mark such systems."""

    @abstractmethod
    def analyse(
        self,
        recordings: Sequence[Recording],
        parameters: Parameters,
        clean: Sequence[Recording] = (),
    ) -> Correction:
        """Find one correction for all `recordings`. Only an oracle is given their `clean` twins."""
