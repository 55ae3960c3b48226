"""REMOS from samples to words."""

from collections.abc import Callable, Sequence
from typing import TypeVar

import numpy as np

from anechoic import Floats, Recognizer, Samples, Stream, Word
from anechoic_plugins.acoustic_models.hmm.recognizer import HmmRecognizer
from anechoic_plugins.acoustic_models.hmm.streaming import MelStream, mel_based
from anechoic_plugins.acoustic_models.remos.decoder import Decoder
from anechoic_plugins.acoustic_models.remos.setup import Setup
from anechoic_plugins.acoustic_models.remos.streaming import RemosPass

Result = TypeVar("Result")

_LANES = 16
"""Utterances that are decoded side by side, to share the cost of calling the solver."""


class RemosRecognizer(Recognizer):
    """Finds the words in reverberant speech, and estimates the clean speech's features."""

    def __init__(self, setup: Setup, second_pass: HmmRecognizer | None) -> None:
        self.vocabulary = setup.network.labels[1:]
        self._setup, self._second_pass = setup, second_pass

    def recognize(self, signals: Sequence[Samples]) -> list[list[Word]]:
        return self._decode(signals, self._words)

    def clean_features(self, signals: Sequence[Samples]) -> list[Floats]:
        """Estimate the ``(frames, bands)`` features that each signal would have in a dry room."""
        return self._decode(signals, Decoder.clean_estimates)

    def stream(self) -> Stream:
        second_pass = self._second_pass.running_pass() if self._second_pass else None
        return MelStream(mel_based(self._setup.features).bands, RemosPass(self._setup, second_pass))

    def _words(self, decoder: Decoder) -> list[list[Word]]:
        words_of, second = self._setup.network.words, self._second_pass
        if second is None:
            return [words_of(path) for path in decoder.best_paths()]
        features = mel_based(second.features)
        clean = decoder.clean_estimates()
        # Features take their level from the speech, so a second pass would make words of silence.
        return [
            second.decode(features.from_energies(np.exp(frames))) if words_of(path) else []
            for frames, path in zip(clean, decoder.paths(), strict=True)
        ]

    def _decode(
        self, signals: Sequence[Samples], job: Callable[[Decoder], list[Result]]
    ) -> list[Result]:
        by_length = sorted(range(len(signals)), key=lambda place: -len(signals[place]))
        results: dict[int, Result] = {}
        for start in range(0, len(signals), _LANES):
            places = by_length[start : start + _LANES]
            decoder = Decoder(self._setup, [signals[place] for place in places])
            results |= zip(places, job(decoder), strict=True)
        return [results[place] for place in range(len(signals))]
