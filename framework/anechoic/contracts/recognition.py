"""Features, acoustic models, and the two swappable parts of REMOS."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from numpy.typing import NDArray

from anechoic.audio import Samples
from anechoic.component import Component
from anechoic.contracts.training import Parameters, Trainable
from anechoic.errors import AnechoicError

Floats = NDArray[np.float32]

FRAME_RATE = 100
"""Feature frames per second."""


class Features(Component):
    """Turns audio into frames."""

    kind = "features"

    @abstractmethod
    def extract(self, samples: Samples) -> Floats:
        """Map mono samples at `SAMPLE_RATE` to ``(frames, bins)`` at `FRAME_RATE`."""


class BandEnergies(Features):
    """Features whose bins are the log energies of bands, in which a room acts as REMOS assumes.

    Their level is such that the bands' typical energies have a geometric mean of 1.
    """

    @property
    @abstractmethod
    def floor_energy(self) -> float:
        """The energy that is added to every band before the logarithm."""

    @abstractmethod
    def power_gains(self, filters: Samples) -> Floats:
        """Map filters one frame shift long, ``(filters, taps)``, to their gain in each band."""


@dataclass(frozen=True)
class Word:
    """A recognised word, with its times in seconds."""

    text: str
    start: float
    end: float
    confidence: float | None = None
    """From 0 to 1, if the recogniser has a measure of it."""


class Stream(ABC):
    """Recognises one recording while it arrives, in bounded memory."""

    @abstractmethod
    def feed(self, samples: Samples) -> list[Word]:
        """Take the next mono samples at `SAMPLE_RATE`; return the words that became final."""

    @abstractmethod
    def finish(self) -> list[Word]:
        """End the recording and return the remaining words."""


class Recognizer(ABC):
    """An acoustic model with its parameters, ready for use."""

    vocabulary: tuple[str, ...]

    @abstractmethod
    def recognize(self, signals: Sequence[Samples]) -> list[list[Word]]:
        """Find the words in each mono signal at `SAMPLE_RATE`, regardless of the others."""

    def stream(self) -> Stream:
        """Start recognising a recording chunk by chunk."""
        raise AnechoicError(f"{type(self).__name__} cannot stream")


class AcousticModel(Trainable):
    """A way to learn words from transcribed speech, and to find them in audio."""

    kind = "acoustic_model"

    @abstractmethod
    def recognizer(self, parameters: Parameters) -> Recognizer:
        """Make a recogniser of what `fit` returned."""


class Solver(Component):
    """Solves the inner problem of REMOS: how an observation splits into speech and its echo."""

    kind = "solver"

    borrows: ClassVar[bool] = False
    """Set it if `solve` never keeps its arguments. The decoder then lends them without a copy."""

    @abstractmethod
    def solve(
        self, mean_u: Floats, var_u: Floats, mean_v: Floats, var_v: Floats
    ) -> tuple[Floats, Floats]:
        """Minimise ``(u - mean_u)² / var_u + (v - mean_v)² / var_v`` on ``exp(u) + exp(v) = 1``.

        The arguments and the results ``u, v`` all have the shape ``(problems, channels)``.
        The decoder calls this once per frame, with a problem for each live state.
        """
