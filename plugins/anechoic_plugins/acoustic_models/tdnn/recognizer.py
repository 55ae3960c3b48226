"""Decoding with the network's scores."""

import functools
import statistics
from collections.abc import Iterator, Sequence

import numpy as np

from anechoic import (
    FRAME_RATE,
    SAMPLE_RATE,
    Features,
    Floats,
    Parameters,
    Recognizer,
    Samples,
    Word,
)
from anechoic_plugins.acoustic_models.search import SILENCE, Lexicon, best_path
from anechoic_plugins.acoustic_models.tdnn.examples import PAUSE
from anechoic_plugins.acoustic_models.tdnn.inputs import MARGIN, network_inputs
from anechoic_plugins.neural.network import Network

# Nats a frame. The network knows that pauses are common, which would cost it the faint words.
_PAUSE_PENALTY = 0.8
# Nats a word, by the median seconds a word. Fast speech swallows its short words, while
# slow speech has sounds to spare that would pass for them.
_WORD_BONUS = {0.35: 5.0, 0.5: 0.0}
_HELD = 4  # Output frames. More change no word.


class TdnnRecognizer(Recognizer):
    """Connected-word Viterbi decoding, with a confidence for each word."""

    def __init__(self, parameters: Parameters, features: Features, word_penalty: float) -> None:
        self.vocabulary = tuple(parameters["vocabulary"].tolist())
        self._features = features
        self._network = Network(parameters["network"])
        self._states = int(parameters["states"])
        lengths = np.array([2] + [self._states] * len(self.vocabulary), np.int32)
        self_loops = np.full(lengths.sum(), 0.5, np.float32)
        lexicon = Lexicon((SILENCE, *self.vocabulary), lengths, self_loops)
        self._loop = functools.cache(lambda bonus: lexicon.loop(word_penalty - bonus))
        # Both states of silence share the label of a pause.
        self._labels = np.array([PAUSE, *range(lengths.sum() - 1)])

    def recognize(self, signals: Sequence[Samples]) -> list[list[Word]]:
        return [list(self._decode(samples)) if samples.any() else [] for samples in signals]

    def _decode(self, samples: Samples) -> Iterator[Word]:
        logits = self._logits(samples)
        scores = logits[:, self._labels]
        scores[:, self._labels == PAUSE] -= _PAUSE_PENALTY
        spans = self._search(scores, bonus=0)
        if bonus := self._bonus([stop - start for _, start, stop in spans]):
            spans = self._search(scores, bonus)
        duration = len(samples) / SAMPLE_RATE
        odds = np.exp(logits - logits.max(axis=1, keepdims=True))
        probabilities = odds / odds.sum(axis=1, keepdims=True)
        for word, *span in spans:
            start, end = (
                min(max((frame * self._network.stride - MARGIN) / FRAME_RATE, 0), duration)
                for frame in span
            )
            yield Word(word, start, end, self._confidence(word, probabilities[slice(*span)]))

    def _search(self, scores: Floats, bonus: int) -> list[tuple[str, int, int]]:
        loop = self._loop(bonus)
        return [span for span in loop.spans(best_path(loop, scores)) if span[0] != SILENCE]

    def _bonus(self, lengths: Sequence[int]) -> int:
        """What each word earns at the pace of words of these lengths. One word has no pace."""
        if len(lengths) < 2:
            return 0
        seconds = statistics.median(lengths) * self._network.stride / FRAME_RATE
        return round(np.interp(seconds, list(_WORD_BONUS), list(_WORD_BONUS.values())))

    def _logits(self, samples: Samples) -> Floats:
        # Holding the silent margins makes a signal score as it would amid more silence.
        frames, added = network_inputs(self._features, samples), _HELD * self._network.stride
        held = frames.take(np.arange(-added, len(frames) + added), axis=0, mode="clip")
        return self._network(held)[_HELD:-_HELD]

    def _confidence(self, word: str, probabilities: Floats) -> float:
        """The word's share of the probability that the network gives to all words in its frames."""
        totals = probabilities.sum(axis=0)
        first = 1 + self.vocabulary.index(word) * self._states
        return float(totals[first : first + self._states].sum() / (totals[1:].sum() + 1e-30))
