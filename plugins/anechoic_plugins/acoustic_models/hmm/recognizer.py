"""Word models from samples to words."""

from collections.abc import Sequence

from anechoic import Features, Floats, Recognizer, Samples, Word
from anechoic_plugins.acoustic_models.hmm.word_models import WordModels
from anechoic_plugins.acoustic_models.search import best_path


class HmmRecognizer(Recognizer):
    """Connected-word Viterbi decoding."""

    def __init__(self, models: WordModels, features: Features, word_penalty: float) -> None:
        self.vocabulary = models.vocabulary
        self.models = models
        self.network = models.lexicon.loop(word_penalty)
        self._features = features

    def recognize(self, signals: Sequence[Samples]) -> list[list[Word]]:
        return [self.decode(self._features.extract(signal)) for signal in signals]

    def decode(self, frames: Floats) -> list[Word]:
        """Find the words in ``(frames, bins)`` features."""
        scores = self.models.mixtures.log_likelihoods(frames)
        return self.network.words(best_path(self.network, scores))
