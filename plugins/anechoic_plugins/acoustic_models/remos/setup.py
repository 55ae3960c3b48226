"""All that a REMOS search needs besides the recording."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from anechoic import AnechoicError, BandEnergies, Floats, Reverberation, Samples, Solver
from anechoic_plugins.acoustic_models.remos.kernels import Scoring
from anechoic_plugins.acoustic_models.remos.microphone import Microphone
from anechoic_plugins.acoustic_models.search import Network, Pruning

_QUIET_SHARE = 0.1


@dataclass(frozen=True, eq=False)
class Setup:
    """A `remos` component's options, joined with its parameters."""

    network: Network
    pruning: Pruning
    scoring: Scoring
    solver: Solver
    exact_delays: int
    features: BandEnergies
    room: Callable[[Samples], Reverberation]
    noise: bool
    microphone: Microphone | None

    def surroundings(self, room: Reverberation, frames: Floats) -> Floats:
        """What was added to the speech, in a recording with the features `frames`."""
        bands = len(self.scoring.bands)
        if not len(room.direct_mean) == frames.shape[1] == bands:
            raise AnechoicError(f"the word models have {bands} bands; the features or room do not")
        floor = self._floor(frames)
        if self.microphone:
            room = self.microphone.added_to(room, frames, floor)
        return _rows(room, floor, self.exact_delays)

    def _floor(self, frames: Floats) -> Floats:
        """The energy in each band that is there without any echo."""
        least = np.full(frames.shape[1], self.features.floor_energy, np.float32)
        if not self.noise:
            return least
        # Digital silence says nothing of the noise under the speech.
        frames = frames[(frames > np.log(least) + 0.01).any(axis=1)]
        if len(frames) == 0:
            return least
        quietest = np.argsort(frames.sum(axis=1))[: 1 + int(_QUIET_SHARE * len(frames))]
        return np.asarray(np.exp(frames[quietest].mean(axis=0)))


def _rows(room: Reverberation, floor: Floats, exact: int) -> Floats:
    """A room as the kernels read it.

    Beyond the `exact` delays, a decaying exponential with the same energy and mean delay stands in
    for the tail. That shrinks a token's history from dozens of rows to a few.
    """
    tail = np.zeros((max(len(room.tail), exact + 1), len(floor)))
    tail[: len(room.tail)] = room.tail
    energy = tail[exact:].sum(axis=0)
    delay = np.arange(len(tail) - exact) @ tail[exact:] / (energy + 1e-30)
    decay = delay / (1 + delay)
    gaussians = [room.direct_mean, room.direct_var, room.correction_mean, room.correction_var]
    return np.array([*gaussians, floor, decay, *tail[:exact], energy * (1 - decay)], np.float32)
