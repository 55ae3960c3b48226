"""The `hmm` component."""

from collections.abc import Sequence
from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from anechoic import (
    AcousticModel,
    AfterTraining,
    AnechoicError,
    Features,
    Floats,
    Parameters,
    Recognizer,
    Samples,
    Training,
    Word,
    default,
)
from anechoic_plugins.acoustic_models.hmm.training import (
    Example,
    estimate,
    flat_alignment,
    realign,
    untrained_lexicon,
)
from anechoic_plugins.acoustic_models.hmm.word_models import WordModels
from anechoic_plugins.acoustic_models.search import Indices, Lexicon, best_path

_FLAT_START_ROUNDS = 8
_ROUNDS = 2


class Hmm(AcousticModel):
    """Left-to-right word models with Gaussian mixtures, trained from transcripts alone."""

    name = "hmm"

    features: Features = default("logmel")
    """What the states model."""
    speech: Literal["clean", "reverberant"] = "clean"
    """Train on clean speech, or on speech spoilt by the condition's training side."""
    states: int = Field(12, ge=2, le=100)
    """States per word. No word can be shorter than this many frames."""
    gaussians: int = Field(1, ge=1, le=64)
    """Gaussians per state. A state gets at most one for every 20 frames of training."""
    variance_floor: float = Field(0.01, ge=0, le=1)
    """The least variance of a Gaussian, as a share of the variance of all frames."""
    word_penalty: Annotated[float, AfterTraining] = 10.0
    """The cost of each word in nats. Raise it against insertions."""

    @property
    def needs_condition(self) -> bool:
        return self.speech == "reverberant"

    def fit(self, training: Training) -> Parameters:
        lexicon, examples = self._first_examples(training)
        flat_start = self == self._aligner()
        for _ in range(_FLAT_START_ROUNDS if flat_start else _ROUNDS):
            models = estimate(lexicon, examples, gaussians=1, variance_floor=self.variance_floor)
            examples = realign(models, examples)
        models = estimate(
            lexicon, examples, gaussians=self.gaussians, variance_floor=self.variance_floor
        )
        vocabulary = [w for w in training.vocabulary or models.vocabulary if w in models.vocabulary]
        if not vocabulary:
            raise AnechoicError("no word of the vocabulary occurs in the training transcripts")
        if self.gaussians == 1 and not flat_start:
            from anechoic_plugins.acoustic_models.hmm.hmmlearn_bridge import baum_welch

            floor = models.mixtures.variances.min(axis=(0, 1))
            models = baum_welch(models, examples, vocabulary, floor=floor)
        return {**models.parameters(), "vocabulary": np.array(vocabulary)}

    def recognizer(self, parameters: Parameters) -> "HmmRecognizer":
        models = WordModels.load(parameters).subset(parameters["vocabulary"].tolist())
        return HmmRecognizer(models, self.features, self.word_penalty)

    def _aligner(self) -> "Hmm":
        """The model that starts flat, and whose alignment every other one starts from."""
        return Hmm(features=Features.create("mfcc"), states=self.states)

    def _first_examples(self, training: Training) -> tuple[Lexicon, list[Example]]:
        aligner = self._aligner()
        start = None if self == aligner else WordModels.load(training.fit(aligner))
        spoilt = training.degraded() if self.needs_condition else None
        usable: list[tuple[tuple[str, ...], Floats, Floats]] = []
        for utterance in training.utterances:
            samples = utterance.load()
            heard = next(spoilt) if spoilt else samples
            cepstra = aligner.features.extract(samples)
            if utterance.words is not None and len(cepstra) > self.states * len(utterance.words):
                frames = self.features.extract(heard) if start else cepstra
                usable.append((utterance.words, cepstra, frames))
        lexicon = untrained_lexicon([words for words, _, _ in usable], self.states)
        examples = []
        for words, cepstra, frames in usable:
            states: Indices | None
            if start:
                states = start.align(cepstra, words)
            else:
                states = flat_alignment(lexicon, words, loudness=cepstra[:, 0])
            if states is not None:
                # Other features may frame a signal into a few more or fewer frames.
                stretch = np.arange(len(frames)) * len(states) // len(frames)
                examples.append(Example(words, frames, states[stretch]))
        return lexicon, examples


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
