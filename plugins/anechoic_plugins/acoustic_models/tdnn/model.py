"""The `tdnn` component."""

import functools
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

import numpy as np
from pydantic import Field

from anechoic import (
    AcousticModel,
    AfterTraining,
    AnechoicError,
    Corpus,
    Degradation,
    Features,
    Parameters,
    Recognizer,
    Training,
    default,
    load_model,
)
from anechoic_plugins.neural import Neural

_BUNDLED = Path(__file__).with_name("digits.npz")
_STRIDE = 3
_STATES = 4
_FRONT = (16, 32)
_RATE = 6e-3


class Tdnn(AcousticModel, Neural):
    """A small time-delay network, trained in simulated rooms so that it needs no room model."""

    name = "tdnn"

    features: Features = default({"name": "logmel", "bands": 40, "floor": 55})
    """What the network sees."""
    augmentation: tuple[Degradation, ...] = default(
        [
            {"name": "random-room", "t60": [0.2, 1.3], "drr": [-12, 10], "probability": 0.7},
            {"name": "noise", "snr": [5, 40], "slope": [-6, 1], "probability": 0.6},
            {"name": "random-eq", "depth": [1, 7], "probability": 0.7},
            {"name": "resample", "rate": 8000, "probability": 0.3},
        ]
    )
    """What is done to each training example, in this order."""
    extra_speech: tuple[Corpus, ...] = ()
    """Other voices, such as synthetic ones, that give a quarter of the training examples."""
    homophones: dict[str, str] = default({"o": "oh"})
    """Words outside the vocabulary that sound like one inside, and so are more examples of it."""
    width: int = Field(default=128, ge=1, le=2048)
    """The channels of each layer."""
    dilations: tuple[Annotated[int, Field(ge=1, le=64)], ...] = (1, 2, 3, 4, 2, 1)
    """One layer for each: how many 30 ms frames it looks ahead and back."""
    steps: int = Field(default=4000, ge=1)
    """Steps of training, each on 38 s of speech."""
    word_penalty: Annotated[float, AfterTraining] = 0.0
    """The cost of each word in nats. Raise it against insertions."""

    def fit(self, training: Training) -> Parameters:
        self.check_trainable()
        from anechoic_plugins.acoustic_models.tdnn.batches import batches, spoilt, varied
        from anechoic_plugins.acoustic_models.tdnn.criterion import loss
        from anechoic_plugins.acoustic_models.tdnn.examples import Example, Examples, mixed
        from anechoic_plugins.acoustic_models.tdnn.targets import Targets
        from anechoic_plugins.neural.network import Layout
        from anechoic_plugins.neural.training import train

        rng = np.random.default_rng(training.seed)
        targets = Targets(training, _STATES, self.homophones)
        spoken = list(targets.align(training.utterances))
        examples: Iterable[Example] = Examples(spoken, targets.vocabulary, rng)
        if self.extra_speech:
            listed = (u for corpus in self.extra_speech for u in corpus.utterances(training.data))
            if not (extra := list(targets.align(listed))):
                raise AnechoicError("extra_speech has no utterance made of the corpus's words")
            examples = mixed(examples, Examples(extra, targets.vocabulary, rng), rng)
        frames = spoilt(examples, self.augmentation, self.features, training, rng)
        bins = next(frames)[0].shape[1]
        network = train(
            Layout(bins, targets.labels, self.width, self.dilations, _STRIDE, _FRONT),
            batches(varied(frames, self.features, rng), _STRIDE),
            functools.partial(loss, states=_STATES, stride=_STRIDE),
            steps=self.steps,
            seed=training.seed,
            rate=_RATE,
            half=True,
        )
        return {
            "vocabulary": np.array(targets.vocabulary),
            "states": np.array(_STATES),
            "network": network,
        }

    def bundled(self) -> Parameters:
        if self != Tdnn(word_penalty=self.word_penalty):
            raise AnechoicError("tdnn is bundled with its default training options only")
        return load_model(_BUNDLED, AcousticModel).parameters

    def recognizer(self, parameters: Parameters) -> Recognizer:
        from anechoic_plugins.acoustic_models.tdnn.recognizer import TdnnRecognizer

        return TdnnRecognizer(parameters, self.features, self.word_penalty)
