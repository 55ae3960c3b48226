"""Features of a recording that is still arriving."""

import numpy as np

from anechoic import FRAME_RATE, Floats
from anechoic_plugins.features.logmel import MelFeatures

# Durations are in frames.
_WARM_UP = 3 * FRAME_RATE // 2
_LEAD_IN = FRAME_RATE // 2
_LOOKAHEAD = FRAME_RATE // 4
_RECENT = 2 * FRAME_RATE
_REMEMBERED = 3 * FRAME_RATE
_NEIGHBOURS = 6  # All that the highest order of deltas reaches.

_ABOVE_NOISE = 8
_BELOW_SPEECH = 1e-3


class RunningFeatures:
    """Turns band energies into features, with the level and mean of the latest speech.

    Pauses leave these as they are. Frames are held back until there is enough speech for them,
    and the silence before the first speech is skipped.
    """

    def __init__(self, features: MelFeatures) -> None:
        self._features = features
        self._speech = self._waiting = self._before = np.zeros((0, features.bands), np.float32)
        self._recent = np.zeros(0, np.float32)
        self.skipped = 0
        """The frames before the first that is returned."""
        self.latest_speech = features.from_energies(self._speech)
        """The features of the frames that set the level."""
        self.heard_speech = False
        """Whether the last energies seemed to hold speech."""

    def push(self, energies: Floats, *, last: bool) -> Floats:
        """Take the next ``(frames, bands)`` energies, and return the features that are ready."""
        self._waiting = np.concatenate([self._waiting, energies])
        self._recent = np.concatenate([self._recent, energies.sum(axis=1)])[-_RECENT:]
        # Speech at the very start stands out only against what follows it.
        self._remember_speech(energies if len(self._speech) else self._waiting)
        if len(self._speech) == 0:
            self.skipped += max(0, len(self._waiting) - _LEAD_IN)
            self._waiting = self._waiting[-_LEAD_IN:]
        warm = len(self._before) > 0 or len(self._waiting) >= _LEAD_IN + _WARM_UP
        ready = len(self._waiting) if last else max(0, len(self._waiting) - _LOOKAHEAD) * warm
        if len(self._speech) == 0:
            ready = 0
        # The speech goes first, so that the frames in question lie between their true neighbours.
        before = self._before if len(self._before) else self._waiting[:1].repeat(_NEIGHBOURS, 0)
        context = np.concatenate([self._speech, before, self._waiting])
        features = self._features.from_energies(context)
        self.latest_speech = features[: len(self._speech)]
        self._before = np.concatenate([self._before, self._waiting[:ready]])[-_NEIGHBOURS:]
        self._waiting = self._waiting[ready:]
        return features[len(self._speech) + len(before) :][:ready]

    def _remember_speech(self, energies: Floats) -> None:
        noise = self._recent.min(initial=np.inf)
        peak = self._speech.sum(axis=1).max(initial=0)
        speech = energies[energies.sum(axis=1) > max(_ABOVE_NOISE * noise, _BELOW_SPEECH * peak)]
        self._speech = np.concatenate([self._speech, speech])[-_REMEMBERED:]
        self.heard_speech = len(speech) > 0
