"""REMOS from samples to words."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from anechoic import BandEnergies, Floats, Recognizer, Reverberation, Samples, Word
from anechoic_plugins.acoustic_models.hmm.recognizer import HmmRecognizer
from anechoic_plugins.acoustic_models.remos.decoder import Decoder
from anechoic_plugins.acoustic_models.remos.scorer import Scoring, Surroundings
from anechoic_plugins.acoustic_models.search import Network
from anechoic_plugins.features.logmel import MelFeatures

_LANES = 16
"""Utterances that are decoded side by side, to share the cost of calling the solver."""
_QUIET_SHARE = 10


@dataclass(frozen=True, eq=False)
class SecondPass:
    """A recogniser of clean speech, and its features."""

    features: MelFeatures
    recognizer: HmmRecognizer

    def frames(self, clean: Floats) -> Floats:
        """Its features, of log band energies."""
        return self.features.from_energies(np.exp(clean))


@dataclass(eq=False)
class RemosRecognizer(Recognizer):
    """Finds the words in reverberant speech, and estimates the clean speech's features."""

    network: Network
    beam: float
    scoring: Scoring
    features: BandEnergies
    room: Callable[[Samples], Reverberation]
    noise: bool
    second_pass: SecondPass | None

    def __post_init__(self) -> None:
        self.vocabulary = self.network.labels[1:]

    def recognize(self, signals: Sequence[Samples]) -> list[list[Word]]:
        if self.second_pass is not None:
            cepstra = map(self.second_pass.frames, self.clean_features(signals))
            return [self.second_pass.recognizer.decode(frames) for frames in cepstra]
        paths = {}
        for places, decoder in self._decoders(signals):
            paths |= zip(places, decoder.best_paths(), strict=True)
        return [self.network.words(paths[place]) for place in range(len(signals))]

    def clean_features(self, signals: Sequence[Samples]) -> list[Floats]:
        """Estimate the features that each signal would have without the room."""
        estimates: dict[int, Floats] = {}
        for places, decoder in self._decoders(signals):
            estimates |= zip(places, decoder.clean_estimates(), strict=True)
        return [estimates[place] for place in range(len(signals))]

    def surroundings(self, samples: Samples, frames: Floats) -> Surroundings:
        """The room and the noise of a recording with the features `frames`."""
        floor = np.full(frames.shape[1], self.features.floor_energy, np.float32)
        if self.noise and len(frames):
            quiet = np.argsort(frames.sum(axis=1))[: 1 + len(frames) // _QUIET_SHARE]
            floor = np.exp(frames[quiet].mean(axis=0))
        return Surroundings(self.room(samples), floor)

    def _decoders(self, signals: Sequence[Samples]) -> Iterator[tuple[list[int], Decoder]]:
        by_length = sorted(range(len(signals)), key=lambda place: -len(signals[place]))
        for start in range(0, len(signals), _LANES):
            places = by_length[start : start + _LANES]
            frames = [self.features.extract(signals[place]) for place in places]
            around = [self.surroundings(signals[p], f) for p, f in zip(places, frames, strict=True)]
            yield places, Decoder(self.network, self.beam, self.scoring, frames, around)
