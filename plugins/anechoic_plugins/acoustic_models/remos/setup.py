"""All that a REMOS search needs besides the recording."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from anechoic import AnechoicError, BandEnergies, Floats, Reverberation, Samples
from anechoic_plugins.acoustic_models.remos.microphone import Microphone
from anechoic_plugins.acoustic_models.remos.scorer import Scoring, Surroundings
from anechoic_plugins.acoustic_models.search import Network, Pruning

_QUIET_SHARE = 0.1


@dataclass(frozen=True, eq=False)
class Setup:
    """A `remos` component's options, joined with its parameters."""

    network: Network
    pruning: Pruning
    scoring: Scoring
    features: BandEnergies
    room: Callable[[Samples], Reverberation]
    noise: bool
    microphone: Microphone | None

    def surroundings(self, room: Reverberation, frames: Floats) -> Surroundings:
        """What was added to the speech, in a recording with the features `frames`."""
        bands = self.scoring.mixtures.means.shape[2]
        if not len(room.direct_mean) == frames.shape[1] == bands:
            raise AnechoicError(f"the word models have {bands} bands; the features or room do not")
        floor = self._floor(frames)
        if self.microphone:
            room = self.microphone.added_to(room, frames, floor)
        return Surroundings(room, floor)

    def _floor(self, frames: Floats) -> Floats:
        least = np.full(frames.shape[1], self.features.floor_energy, np.float32)
        if not self.noise:
            return least
        # Digital silence says nothing of the noise under the speech.
        frames = frames[(frames > np.log(least) + 0.01).any(axis=1)]
        if len(frames) == 0:
            return least
        quietest = np.argsort(frames.sum(axis=1))[: 1 + int(_QUIET_SHARE * len(frames))]
        return np.asarray(np.exp(frames[quietest].mean(axis=0)))
