"""Enhancers one after the other, and none at all."""

from collections.abc import Sequence
from typing import Annotated

from pydantic import Field, field_validator

from anechoic import Correction, Enhancer, Parameters, Recording, Training, Unchanged

from .corrections import Corrected, in_turn


class Nothing(Enhancer):
    """Leaves the recording as it is."""

    name = "none"

    def analyse(
        self,
        recordings: Sequence[Recording],
        parameters: Parameters,
        clean: Sequence[Recording] = (),
    ) -> Correction:
        return Unchanged("the method is none")


class Chain(Enhancer):
    """Enhancers in turn: each analyses what those before it leave."""

    name = "chain"

    steps: Annotated[tuple[Enhancer, ...], Field(min_length=1, max_length=10)]
    """The enhancers, in order."""

    @field_validator("steps")
    @classmethod
    def _refuse_oracles(cls, steps: tuple[Enhancer, ...]) -> tuple[Enhancer, ...]:
        if oracles := [step.label for step in steps if step.oracle]:
            raise ValueError(f"{oracles[0]} needs the clean signal, which a chain is not given")
        return steps

    @property
    def learns(self) -> bool:
        return any(step.learns for step in self.steps)

    @property
    def needs_condition(self) -> bool:
        return any(step.needs_condition for step in self.steps)

    def check_installed(self) -> None:
        for step in self.steps:
            step.check_installed()

    def check_trainable(self) -> None:
        for step in self.steps:
            step.check_trainable()

    def fit(self, training: Training) -> Parameters:
        return {str(place): training.fit(step) for place, step in enumerate(self.steps)}

    def bundled(self) -> Parameters:
        return {str(place): step.bundled() for place, step in enumerate(self.steps)}

    def analyse(
        self,
        recordings: Sequence[Recording],
        parameters: Parameters,
        clean: Sequence[Recording] = (),
    ) -> Correction:
        first, *others = self.steps
        correction = first.analyse(recordings, parameters["0"] if first.learns else {})
        for place, step in enumerate(others, 1):
            own = parameters[str(place)] if step.learns else {}
            between = Corrected.each(recordings, correction)
            correction = in_turn(correction, step.analyse(between, own), between)
        return correction
