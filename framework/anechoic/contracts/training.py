"""How components learn, and what they may learn from."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from anechoic.audio import Samples
from anechoic.component import Component
from anechoic.contracts.charts import Chart
from anechoic.contracts.data import Degradation, Draw, Response, Utterance, degrade
from anechoic.errors import AnechoicError

Parameters = Mapping[str, Any]
"""What training yields: NumPy arrays of numbers or text by name, or mappings of the same."""


class Trainable(Component):
    """A component that may learn parameters before it is used."""

    @property
    def needs_condition(self) -> bool:
        """Whether training uses the condition's training degradations, and so differs by room."""
        return False

    @property
    def learns(self) -> bool:
        """Whether there is anything to train."""
        return type(self).fit is not Trainable.fit

    def check_trainable(self) -> None:
        """As `check_installed`, for what only `fit` needs."""

    def fit(self, training: "Training") -> Parameters:
        """Learn the parameters. Train other components through `training.fit`, which caches.

        Log a warning for whatever is left out: a run lists it among its notes.
        """
        return {}

    def bundled(self) -> Parameters:
        """The parameters to use when there is no training data."""
        if self.learns:
            raise AnechoicError(f"{self.label} comes with no trained model: train it in a recipe")
        return {}

    def charts(self, parameters: Parameters) -> Sequence[Chart]:
        """Figures of what was learnt, for the report."""
        return ()


@dataclass(frozen=True, eq=False)
class Training:
    """All that a component may learn from. It holds nothing of the test."""

    utterances: Sequence[Utterance]
    """Clean speech."""
    vocabulary: tuple[str, ...] = ()
    """The words to recognise. Empty means every word of the transcripts."""
    degradations: tuple[Degradation, ...] = ()
    """The condition's training side, for components whose `needs_condition` is true."""
    data: Path = field(default_factory=Path)
    seed: int = 0

    def fit(self, component: Trainable) -> Parameters:
        """Train `component` on this data. In a recipe, the result is cached."""
        return component.fit(self)

    def degraded(self) -> Iterator[Samples]:
        """Each utterance in turn, as the condition's training degradations leave it."""
        for index, utterance in enumerate(self.utterances):
            draw = Draw(utterance.id, index, np.random.default_rng([self.seed, index]), self.data)
            yield degrade(utterance.load(), self.degradations, draw)

    def responses(self) -> list[Response]:
        """The impulse responses of the condition's training side."""
        return [r for step in self.degradations for r in step.impulse_responses(self.data)]
