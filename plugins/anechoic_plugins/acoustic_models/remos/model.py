"""The `remos` and `remos-plus` components."""

import functools
from pathlib import Path
from typing import Annotated, Self

from pydantic import Field, model_validator

from anechoic import (
    AcousticModel,
    AfterTraining,
    AnechoicError,
    BandEnergies,
    Parameters,
    RoomModel,
    Solver,
    Training,
    default,
    load_model,
)
from anechoic_plugins.acoustic_models.hmm import GaussianWords, Hmm, WordModels
from anechoic_plugins.acoustic_models.remos.kernels import Scoring
from anechoic_plugins.acoustic_models.remos.microphone import Microphone
from anechoic_plugins.acoustic_models.remos.recognizer import RemosRecognizer
from anechoic_plugins.acoustic_models.remos.setup import Setup
from anechoic_plugins.acoustic_models.search import Pruning
from anechoic_plugins.features.logmel import MelFeatures


class Remos(GaussianWords):
    """Clean word models inside a model of the room. The defaults are the paper's."""

    name = "remos"

    room: RoomModel = default("measured")
    """What is known of the reverberation."""
    solver: Annotated[Solver, AfterTraining] = default("april-5")
    """Splits each frame into direct sound and echo, for every live state."""
    summed: Annotated[bool, AfterTraining] = False
    """Whether to sum the likelihood over all splits, where the paper takes the best one's."""
    noise: Annotated[bool, AfterTraining] = False
    """Whether the recording's steady noise is added to the echo."""
    microphone: Annotated[bool, AfterTraining] = False
    """Whether the room model is corrected by the spectrum of each recording."""
    second_pass: Hmm | None = None
    """The options of an `hmm` that decodes the estimate of the clean speech again."""
    word_penalty: Annotated[float, AfterTraining] = 22.0
    """The cost of each word in nats. Raise it against insertions."""
    beam: Annotated[float, AfterTraining] = Field(default=400.0, gt=0)
    """Paths this many nats behind the best are dropped."""
    live_states: Annotated[int, AfterTraining] = Field(default=300, ge=10, le=1_000_000)
    """About the most states that a frame keeps. It bounds the cost of a large vocabulary."""
    exact_delays: Annotated[int, AfterTraining] = Field(default=3, ge=1, le=200)
    """Frames of the room's tail that are used as they are. An exponential stands for the rest."""

    @model_validator(mode="after")
    def _check_features(self) -> Self:
        if not isinstance(self.features, BandEnergies):
            raise ValueError(
                f"REMOS needs log band energies such as logmel, not {self.features.label}; "
                "cepstra go into `second_pass`"
            )
        if self.second_pass is not None:
            both = (self.features, self.second_pass.features)
            bands = {each.bands if isinstance(each, MelFeatures) else None for each in both}
            if len(bands) > 1 or None in bands:
                raise ValueError("the two passes need logmel or mfcc, with equal `bands`")
        return self

    @property
    def needs_condition(self) -> bool:
        return self.room.needs_condition or bool(
            self.second_pass and self.second_pass.needs_condition
        )

    def fit(self, training: Training) -> Parameters:
        assert isinstance(self.features, BandEnergies)
        second = self.second_pass
        return {
            "clean": _vocabulary_only(training.fit(self._clean)),
            "room": self.room.fit(training, self.features),
            "second_pass": _vocabulary_only(training.fit(second)) if second else {},
        }

    def bundled(self) -> Parameters:
        saved = load_model(Path(__file__).with_name(f"{self.name}.npz"), AcousticModel)
        assert isinstance(saved.component, Remos)
        trained = saved.component
        if self._clean != trained._clean or self.second_pass not in (trained.second_pass, None):
            raise AnechoicError(f"{self.name} is bundled with its default word models only")
        return saved.parameters

    def recognizer(self, parameters: Parameters) -> RemosRecognizer:
        features = self.features
        assert isinstance(features, BandEnergies)
        models = WordModels.for_decoding(parameters["clean"])
        network, second = models.lexicon.loop(self.word_penalty), self.second_pass
        setup = Setup(
            network=network,
            pruning=Pruning(self.beam, self.live_states),
            scoring=Scoring.of(models.mixtures[network.graph.state], self.summed),
            solver=self.solver,
            exact_delays=self.exact_delays,
            features=features,
            room=functools.partial(self.room.reverberation, parameters.get("room", {}), features),
            noise=self.noise,
            microphone=Microphone(models) if self.microphone else None,
        )
        return RemosRecognizer(
            setup, second.recognizer(parameters["second_pass"]) if second else None
        )

    @property
    def _clean(self) -> Hmm:
        return Hmm(**{option: getattr(self, option) for option in GaussianWords.model_fields})


def _vocabulary_only(hmm: Parameters) -> Parameters:
    return WordModels.for_decoding(hmm).parameters()


class RemosPlus(Remos):
    """`remos` with the defaults that make the fewest errors: mixtures, and a pass on cepstra."""

    name = "remos-plus"

    gaussians: int = Field(default=4, ge=1, le=64)
    summed: Annotated[bool, AfterTraining] = True
    noise: Annotated[bool, AfterTraining] = True
    microphone: Annotated[bool, AfterTraining] = True
    second_pass: Hmm | None = default({"features": "mfcc", "gaussians": 4, "word_penalty": 15})
    word_penalty: Annotated[float, AfterTraining] = 15.0
    beam: Annotated[float, AfterTraining] = Field(default=200.0, gt=0)
