"""Word models from samples to words."""

from collections.abc import Sequence

from anechoic import Features, Floats, Recognizer, Samples, Stream, Word
from anechoic_plugins.acoustic_models.hmm.streaming import HmmPass, MelStream, mel_based
from anechoic_plugins.acoustic_models.hmm.word_models import WordModels
from anechoic_plugins.acoustic_models.search import best_path


class HmmRecognizer(Recognizer):
    """Connected-word Viterbi decoding."""

    def __init__(self, models: WordModels, features: Features, word_penalty: float) -> None:
        self.vocabulary = models.vocabulary
        self.models = models
        self.network = models.lexicon.loop(word_penalty)
        self.features = features

    def recognize(self, signals: Sequence[Samples]) -> list[list[Word]]:
        return [self.decode(self.features.extract(signal)) for signal in signals]

    def stream(self) -> Stream:
        return MelStream(mel_based(self.features).bands, self.running_pass())

    def running_pass(self) -> HmmPass:
        """A search through band energies that are still arriving."""
        return HmmPass(mel_based(self.features), self.models.mixtures, self.network)

    def decode(self, frames: Floats) -> list[Word]:
        """Find the words in ``(frames, bins)`` features."""
        scores = self.models.mixtures.log_likelihoods(frames)
        return self.network.words(best_path(self.network, scores))
