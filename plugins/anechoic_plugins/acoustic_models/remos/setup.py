"""All that a REMOS search needs besides the recording."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from anechoic import BandEnergies, Floats, Reverberation, Samples
from anechoic_plugins.acoustic_models.remos.scorer import Scoring
from anechoic_plugins.acoustic_models.search import Network

_QUIET_SHARE = 0.1


@dataclass(frozen=True, eq=False)
class Setup:
    """A `remos` component's options, joined with its parameters."""

    network: Network
    beam: float
    scoring: Scoring
    features: BandEnergies
    room: Callable[[Samples], Reverberation]
    noise: bool

    def floor(self, frames: Floats) -> Floats:
        """The energy that each band holds without speech, in a recording with these features."""
        if not self.noise or len(frames) == 0:
            return np.full(frames.shape[1], self.features.floor_energy, np.float32)
        quietest = np.argsort(frames.sum(axis=1))[: 1 + int(_QUIET_SHARE * len(frames))]
        return np.asarray(np.exp(frames[quietest].mean(axis=0)))
