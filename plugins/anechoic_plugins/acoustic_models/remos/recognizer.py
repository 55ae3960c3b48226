"""REMOS from samples to words."""

from collections.abc import Sequence

import numpy as np

from anechoic import FRAME_RATE, Floats, Recognizer, Samples, Stream, Word
from anechoic_plugins.acoustic_models.hmm.recognizer import HmmRecognizer
from anechoic_plugins.acoustic_models.hmm.streaming import MelStream, mel_based
from anechoic_plugins.acoustic_models.remos.decoder import Decoder, Settled
from anechoic_plugins.acoustic_models.remos.setup import Setup
from anechoic_plugins.acoustic_models.remos.streaming import RemosPass

# Frames. Rival paths meet long before, so settling this late only bounds the memory.
_PATIENCE = 10 * FRAME_RATE


class RemosRecognizer(Recognizer):
    """Finds the words in reverberant speech, and estimates the clean speech's features."""

    def __init__(self, setup: Setup, second_pass: HmmRecognizer | None) -> None:
        self.vocabulary = setup.network.labels[1:]
        self._setup, self._second_pass = setup, second_pass

    def recognize(self, signals: Sequence[Samples]) -> list[list[Word]]:
        return [self._words(samples) for samples in signals]

    def clean_features(self, signals: Sequence[Samples]) -> list[Floats]:
        """Estimate the ``(frames, bands)`` features that each signal would have in a dry room."""
        return [self._decode(samples, estimating=True).clean for samples in signals]

    def stream(self) -> Stream:
        second_pass = self._second_pass.running_pass() if self._second_pass else None
        return MelStream(mel_based(self._setup.features).bands, RemosPass(self._setup, second_pass))

    def _words(self, samples: Samples) -> list[Word]:
        second = self._second_pass
        path, clean = self._decode(samples, estimating=second is not None)
        words = self._setup.network.words(path)
        # Features take their level from the speech, so a second pass would make words of silence.
        if second is None or not words:
            return words
        return second.decode(mel_based(second.features).from_energies(np.exp(clean)))

    def _decode(self, samples: Samples, *, estimating: bool) -> Settled:
        setup = self._setup
        frames = setup.features.extract(samples)
        surroundings = setup.surroundings(setup.room(samples), frames)
        decoder = Decoder(setup, surroundings, estimating=estimating)
        blocks = np.split(frames, range(_PATIENCE, len(frames), _PATIENCE))
        pieces = [decoder.decode(b, patience=_PATIENCE, last=b is blocks[-1]) for b in blocks]
        return Settled(*map(np.concatenate, zip(*pieces, strict=True)))
