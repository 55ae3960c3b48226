"""REMOS from samples to words."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from anechoic import FRAME_RATE, Floats, Recognizer, Samples, Stream, Word
from anechoic_plugins.acoustic_models.hmm.recognizer import HmmRecognizer
from anechoic_plugins.acoustic_models.hmm.streaming import MelStream, mel_based
from anechoic_plugins.acoustic_models.remos.decoder import Decoder, Settled
from anechoic_plugins.acoustic_models.remos.kernels import Sheet
from anechoic_plugins.acoustic_models.remos.lockstep import Steps, in_lockstep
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
        return in_lockstep(self._setup, [partial(self._words, each) for each in signals])

    def clean_features(self, signals: Sequence[Samples]) -> list[Floats]:
        """Estimate the ``(frames, bands)`` features that each signal would have in a dry room."""
        searches = [partial(self._decode, each, estimating=True) for each in signals]
        return [settled.clean for settled in in_lockstep(self._setup, searches)]

    def stream(self) -> Stream:
        second_pass = self._second_pass.running_pass() if self._second_pass else None
        return MelStream(mel_based(self._setup.features).bands, RemosPass(self._setup, second_pass))

    def _words(self, samples: Samples, sheet: Sheet) -> Steps[list[Word]]:
        second = self._second_pass
        path, clean = yield from self._decode(samples, sheet, estimating=second is not None)
        words = self._setup.network.words(path)
        # Features take their level from the speech, so a second pass would make words of silence.
        if second is None or not words:
            return words
        return second.decode(mel_based(second.features).from_energies(np.exp(clean)))

    def _decode(self, samples: Samples, sheet: Sheet, *, estimating: bool) -> Steps[Settled]:
        setup = self._setup
        frames = setup.features.extract(samples)
        surroundings = setup.surroundings(setup.room(samples), frames)
        decoder = Decoder(setup, surroundings, estimating=estimating)
        blocks = np.split(frames, range(_PATIENCE, len(frames), _PATIENCE))
        pieces = []
        for block in blocks:
            last = block is blocks[-1]
            pieces.append((yield from decoder.decode(block, sheet, patience=_PATIENCE, last=last)))
        return Settled(*map(np.concatenate, zip(*pieces, strict=True)))
