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
    Parameters,
    Training,
    default,
)
from anechoic_plugins.acoustic_models.hmm.recognizer import HmmRecognizer
from anechoic_plugins.acoustic_models.hmm.training import (
    Example,
    estimate,
    flat_start,
    realign,
    size_words,
    stretch,
)
from anechoic_plugins.acoustic_models.hmm.word_models import WordModels
from anechoic_plugins.acoustic_models.search import Lexicon

logger = logging.getLogger(__name__)

_FLAT_START_STATES = 8
_FLAT_START_ROUNDS = 6
_ROUNDS = 3


class GaussianWords(AcousticModel):
    """The options of word models, which `hmm` and `remos` share."""

    features: Features = default("logmel")
    """What the states model."""
    states: int = Field(default=16, ge=2, le=100)
    """States per word, at most. A short word gets one for every 20 ms that it typically lasts."""
    gaussians: int = Field(default=1, ge=1, le=64)
    """Gaussians per state. A state gets at most one for every 20 frames of training."""
    variance_floor: float = Field(default=0.01, ge=0, le=1)
    """The least variance of a Gaussian, as a share of the variance of all frames."""


class Hmm(GaussianWords):
    """Left-to-right word models with Gaussian mixtures, trained from transcripts alone."""

    name = "hmm"

    speech: Literal["clean", "reverberant"] = "clean"
    """Train on clean speech, or on speech spoilt by the condition's training side."""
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

    def recognizer(self, parameters: Parameters) -> HmmRecognizer:
        return HmmRecognizer(WordModels.for_decoding(parameters), self.features, self.word_penalty)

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
