"""Word models on a recording that is still arriving."""

from typing import Protocol

import numpy as np

from anechoic import FRAME_RATE, AnechoicError, Features, Floats, Samples, Stream, Word
from anechoic_plugins.acoustic_models.hmm.mixtures import Mixtures
from anechoic_plugins.acoustic_models.search import Network, Search, WordCollector
from anechoic_plugins.features.logmel import MelFeatures
from anechoic_plugins.features.mel import HOP, WINDOW, mel_energies
from anechoic_plugins.features.running import RunningFeatures

PATIENCE = FRAME_RATE // 2
"""The frames after which a search commits to its best path."""

_STEP = HOP * FRAME_RATE // 5


class Pass(Protocol):
    """A search that takes a recording step by step."""

    def hear(self, samples: Samples, energies: Floats, *, last: bool) -> list[Word]:
        """Take a step's samples and their band energies; return the words that became final."""


class MelStream(Stream):
    """Cuts chunks into even steps, so that their sizes cannot change the words."""

    def __init__(self, bands: int, search: Pass) -> None:
        self._bands, self._search = bands, search
        self._samples = np.zeros(0, np.float32)

    def feed(self, samples: Samples) -> list[Word]:
        self._samples = np.concatenate([self._samples, samples], dtype=np.float32)
        words = []
        while len(self._samples) >= _STEP + WINDOW - HOP:
            energies = mel_energies(self._samples[: _STEP + WINDOW - HOP], self._bands)
            words += self._search.hear(self._samples[:_STEP], energies, last=False)
            self._samples = self._samples[_STEP:]
        return words

    def finish(self) -> list[Word]:
        energies = mel_energies(self._samples, self._bands)
        return self._search.hear(self._samples, energies, last=True)


class HmmPass:
    """The Viterbi search, step by step."""

    def __init__(self, features: MelFeatures, mixtures: Mixtures, network: Network) -> None:
        self._features, self._mixtures = RunningFeatures(features), mixtures
        self._search, self._words = Search(network), WordCollector(network)

    def hear(self, samples: Samples, energies: Floats, *, last: bool) -> list[Word]:
        return self.decode(energies, offset=0, last=last)

    def decode(self, energies: Floats, *, offset: int, last: bool) -> list[Word]:
        """Take the next band energies, of which the first ever were at the frame `offset`."""
        frames = self._features.push(energies, last=last)
        self._search.advance(self._mixtures.log_likelihoods(frames))
        path = self._search.path() if last else self._search.settle(PATIENCE)
        return self._words.extend(path, offset=offset + self._features.skipped, last=last)


def mel_based(features: Features) -> MelFeatures:
    """Refuse features that cannot be computed from band energies as these arrive."""
    if not isinstance(features, MelFeatures):
        raise AnechoicError(f"streaming needs logmel or mfcc, not {features.label}")
    return features
