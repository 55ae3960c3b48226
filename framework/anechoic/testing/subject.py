"""What every check is given, and the ways in which it can end."""

import functools
import logging
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Generic, TypeVar

import numpy as np

from anechoic.component import Component
from anechoic.contracts.training import Parameters, Trainable
from anechoic.errors import AnechoicError
from anechoic.model_file import Model, load_model
from anechoic.testing import toys

Kind = TypeVar("Kind", bound=Component)

logger = logging.getLogger(__name__)


class BreachError(Exception):
    """The component breaks its contract."""


class NotApplicableError(Exception):
    """The check is about something that the contract leaves optional."""


@dataclass
class Subject(Generic[Kind]):
    """A component under test."""

    component: Kind
    data: Path
    given: Parameters | None

    @functools.cached_property
    def trained(self) -> Parameters | None:
        """The given parameters, or else the bundled ones, if there are any."""
        assert isinstance(self.component, Trainable)
        if self.given is not None:
            return self.given
        if self.component.needs_condition:  # Nothing bundled can know the toy room.
            return None
        try:
            return self.component.bundled()
        except AnechoicError:
            if not self.component.learns:
                raise
            return None

    @functools.cached_property
    def parameters(self) -> Parameters:
        """The `trained` parameters, or else those learnt from toy speech."""
        assert isinstance(self.component, Trainable)
        if self.trained is not None:
            return self.trained
        logger.warning("%s needs training: it gets toy speech", self.component.label)
        return self.component.fit(toys.training())

    def reloaded(self, kind: type[Trainable]) -> Parameters:
        """The parameters, after a trip through a model file."""
        assert isinstance(self.component, kind)
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "model.npz")
            Model(self.component, self.parameters).save(path)
            return load_model(path, kind).parameters


def require(holds: object, otherwise: str) -> None:
    if not holds:
        raise BreachError(otherwise)


def require_array(value: Any, what: str, shape: tuple[int | None, ...]) -> None:
    """Demand finite float32 numbers in this shape, where None stands for any size."""
    require(isinstance(value, np.ndarray), f"{what}: a {type(value).__name__}, not an array")
    fits = value.ndim == len(shape) and all(
        wanted in (None, size) for wanted, size in zip(shape, value.shape, strict=True)
    )
    require(fits, f"{what}: shape {value.shape}, not {str(shape).replace('None', 'any')}")
    require(value.dtype == np.float32, f"{what}: {value.dtype}, not float32")
    require(np.isfinite(value).all(), f"{what}: NaN or infinity")


def require_pure(function: Callable[..., Any], *arrays: np.ndarray) -> None:
    """Demand that `function` spares its arguments, and gives the same numbers twice."""
    copies = [array.copy() for array in arrays]
    first = np.array(function(*copies))
    require(all(map(np.array_equal, arrays, copies)), "it wrote into its input")
    same = np.allclose(first, function(*copies), rtol=1e-5, atol=1e-6, equal_nan=True)
    require(same, "a second call gave another result")
