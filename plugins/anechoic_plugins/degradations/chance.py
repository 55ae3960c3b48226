"""What lets one degradation serve a fixed test and random training alike."""

from abc import abstractmethod
from typing import Annotated, Any, TypeVar

import numpy as np
from pydantic import AfterValidator, BeforeValidator, Field

from anechoic import Degradation, Draw, Samples

Number = TypeVar("Number")


def _as_pair(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else (value, value)


def _check_order(bounds: tuple[float, float]) -> tuple[float, float]:
    if bounds[0] > bounds[1]:
        raise ValueError("a range is [lowest, highest]")
    return bounds


Range = Annotated[
    tuple[Number, Number],
    BeforeValidator(_as_pair, json_schema_input_type=float | tuple[float, float]),
    AfterValidator(_check_order),
]
"""An option that is one number, or ``[lowest, highest]`` to draw from for each utterance."""

Decibels = Annotated[float, Field(ge=-100, le=200)]


def log_uniform(rng: np.random.Generator, bounds: tuple[float, float]) -> float:
    """Draw a positive number, each octave of `bounds` being equally likely."""
    lowest, highest = bounds
    return float(lowest * (highest / lowest) ** rng.random())


class Occasional(Degradation):
    """A degradation that may spare some of the utterances."""

    probability: float = Field(default=1.0, ge=0, le=1)
    """The share of utterances that it spoils."""

    def apply(self, samples: Samples, draw: Draw) -> Samples:
        if len(samples) == 0 or draw.rng.random() >= self.probability:
            return samples
        return self.spoil(samples, draw)

    @abstractmethod
    def spoil(self, samples: Samples, draw: Draw) -> Samples:
        """As `apply`, for an utterance that has samples and is not spared."""
