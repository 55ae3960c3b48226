"""Room models: what REMOS believes about the reverberation."""

from abc import abstractmethod
from dataclasses import dataclass

from anechoic.audio import Samples
from anechoic.component import Component
from anechoic.contracts.recognition import BandEnergies, Floats
from anechoic.contracts.training import Parameters, Training


@dataclass(frozen=True, eq=False)
class Reverberation:
    """The reverberation model of REMOS, in the units of the features."""

    direct_mean: Floats
    direct_var: Floats
    """With `direct_mean`, the Gaussian H(0): the log gain within one frame. Shape ``(bands,)``."""
    tail: Floats
    """The mean energy that arrives 1, 2, … frames late. Shape ``(delays, bands)``."""
    correction_mean: Floats
    correction_var: Floats
    """With `correction_mean`, the Gaussian A: the log error of the tail. Shape ``(bands,)``."""


class RoomModel(Component):
    """Makes a reverberation model of whatever is known of the room."""

    kind = "room_model"

    @property
    def needs_condition(self) -> bool:
        """Whether `fit` uses the condition's impulse responses."""
        return False

    def fit(self, training: Training, features: BandEnergies) -> Parameters:
        """Learn what can be known before any speech from the room is heard."""
        return {}

    @abstractmethod
    def reverberation(
        self, parameters: Parameters, features: BandEnergies, samples: Samples
    ) -> Reverberation:
        """The model for the room in which the mono `samples` were recorded."""
