"""Captures what a decoder asks its solver."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from pydantic import InstanceOf

from anechoic.audio import Samples
from anechoic.component import Component
from anechoic.contracts.recognition import AcousticModel, Floats, Solver
from anechoic.errors import AnechoicError
from anechoic.model_file import Model


@dataclass(frozen=True, eq=False)
class Problems:
    """A random sample of what a decoder asked its solver."""

    arrays: Floats
    """``mean_u, var_u, mean_v, var_v``, stacked: ``(4, problems, channels)``."""
    per_call: int
    """How many problems the decoder passed at once, on average."""


def solver_of(component: Component | None) -> Solver | None:
    """The solver among a component's options, if there is one."""
    return next((value for _, value in component or () if isinstance(value, Solver)), None)


class Sampler:
    """Keeps the problems that drew the lowest lots: a uniform sample, in bounded memory."""

    def __init__(self, size: int) -> None:
        self._size = size
        self._rng = np.random.default_rng(0)
        self._calls = self._seen = self._held = 0
        self._highest_lot = 1.0
        self._lots: list[NDArray[np.float64]] = []
        self._arrays: list[Floats] = []

    def decode(self, model: Model[AcousticModel], signals: Sequence[Samples]) -> None:
        """Recognise `signals`, and draw among the problems that reach the model's solver."""
        solver = solver_of(model.component)
        if solver is None:
            raise AnechoicError(f"the model {model.component.label} uses no solver")
        recorder = _Recorder(solver=solver, sampler=self)
        options = {option: recorder for option, value in model.component if value is solver}
        model.component.model_copy(update=options).recognizer(model.parameters).recognize(signals)

    def draw(self, arrays: Sequence[Floats]) -> None:
        """Draw among the problems of one call."""
        lots = self._rng.random(len(arrays[0]))
        low = lots < self._highest_lot
        self._lots.append(lots[low])
        self._arrays.append(np.stack([array[low] for array in arrays]))
        self._calls += 1
        self._seen += len(lots)
        self._held += len(self._lots[-1])
        if self._held > 2 * self._size:
            self._highest_lot = self._keep_lowest()

    def problems(self) -> Problems:
        """The sample so far."""
        if not self._seen:
            raise AnechoicError("the decoder never called its solver: the audio holds no speech")
        self._keep_lowest()
        return Problems(np.ascontiguousarray(self._arrays[0]), max(self._seen // self._calls, 1))

    def _keep_lowest(self) -> float:
        lots = np.concatenate(self._lots)
        lowest = np.argsort(lots)[: self._size]
        self._lots, self._held = [lots[lowest]], len(lowest)
        self._arrays = [np.concatenate(self._arrays, axis=1)[:, lowest]]
        return float(lots[lowest[-1]])


class _Recorder(Solver):
    name = "recorder"
    solver: Solver
    sampler: InstanceOf[Sampler]

    @property
    def label(self) -> str:
        return self.solver.label

    def solve(
        self, mean_u: Floats, var_u: Floats, mean_v: Floats, var_v: Floats
    ) -> tuple[Floats, Floats]:
        self.sampler.draw([mean_u, var_u, mean_v, var_v])
        return self.solver.solve(mean_u, var_u, mean_v, var_v)
