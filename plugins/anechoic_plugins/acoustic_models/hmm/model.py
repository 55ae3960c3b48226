"""The `hmm` component."""

import logging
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
    flat_start,
    realign,
    size_words,
    stretch,
)
from anechoic_plugins.acoustic_models.hmm.word_models import WordModels
from anechoic_plugins.acoustic_models.search import Lexicon, best_path

logger = logging.getLogger(__name__)

_FLAT_START_STATES = 8
_FLAT_START_ROUNDS = 6
_ROUNDS = 3


class Hmm(AcousticModel):
    """Left-to-right word models with Gaussian mixtures, trained from transcripts alone."""

    name = "hmm"

    features: Features = default("logmel")
    """What the states model."""
    speech: Literal["clean", "reverberant"] = "clean"
    """Train on clean speech, or on speech spoilt by the condition's training side."""
    states: int = Field(16, ge=2, le=100)
    """States per word, at most. A short word gets one for every 20 ms that it typically lasts."""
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
        # One model starts flat, on cepstra, and every other starts from its alignment.
        aligner = Hmm(features=Features.create("mfcc"), states=self.states)
        if self == aligner:
            lexicon, examples = self._start_flat(training)
        else:
            start = WordModels.load(training.fit(aligner))
            lexicon, examples = start.lexicon, self._start_from(start, aligner.features, training)
        floor = self.variance_floor
        examples = realign(lexicon, examples, rounds=_ROUNDS, variance_floor=floor)
        models = estimate(lexicon, examples, gaussians=self.gaussians, variance_floor=floor)
        vocabulary = _trained_vocabulary(training, examples)
        if self.gaussians == 1 and self != aligner:
            from anechoic_plugins.acoustic_models.hmm.hmmlearn_bridge import baum_welch

            models = baum_welch(models, examples, vocabulary)
        return {**models.parameters(), "vocabulary": np.array(vocabulary)}

    def recognizer(self, parameters: Parameters) -> "HmmRecognizer":
        models = WordModels.load(parameters).subset(parameters["vocabulary"].tolist())
        return HmmRecognizer(models, self.features, self.word_penalty)

    def _start_flat(self, training: Training) -> tuple[Lexicon, list[Example]]:
        states = min(self.states, _FLAT_START_STATES)
        transcripts, cepstra = [], []
        for utterance in training.utterances:
            frames = self.features.extract(utterance.load())
            if utterance.words is not None and len(frames) > states * len(utterance.words):
                transcripts.append(utterance.words)
                cepstra.append(frames)
        lexicon, examples = flat_start(transcripts, cepstra, states)
        floor = self.variance_floor
        examples = realign(lexicon, examples, rounds=_FLAT_START_ROUNDS, variance_floor=floor)
        return size_words(lexicon, examples, self.states)

    def _start_from(
        self, start: WordModels, cepstra: Features, training: Training
    ) -> list[Example]:
        spoilt = training.degraded() if self.needs_condition else None
        examples = []
        for utterance in training.utterances:
            clean = utterance.load()
            frames = self.features.extract(next(spoilt) if spoilt else clean)
            if utterance.words is None:
                continue
            states = start.align(cepstra.extract(clean), utterance.words)
            if states is not None:
                # Other features may cut a signal into a few more or fewer frames.
                examples.append(Example(utterance.words, frames, stretch(states, len(frames))))
        return examples


def _trained_vocabulary(training: Training, examples: Sequence[Example]) -> list[str]:
    """The wanted words that have an example. Reports what was left out."""
    if unused := len(training.utterances) - len(examples):
        logger.warning("hmm left out %d utterances: untranscribed, or too short", unused)
    trained = {word for example in examples for word in example.words}
    wanted = training.vocabulary or sorted({w for u in training.utterances for w in u.words or ()})
    if untrained := [word for word in wanted if word not in trained]:
        logger.warning("hmm has no usable example of these words: %s", ", ".join(untrained))
    if len(untrained) == len(wanted):
        raise AnechoicError("no word of the vocabulary has a usable example in the training data")
    return [word for word in wanted if word in trained]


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
