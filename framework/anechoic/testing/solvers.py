"""Measures a solver, through its contract alone, on the problems of a real decode."""

import time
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
from anechoic.testing import toys
from anechoic.testing.optimum import Doubles, cost, curve, minima

_TIMED_SECONDS = 0.1
_MISS = 0.01
"""A local minimum that costs less than this above the global one is as good."""

MEASURES_HEADER = (
    "solver",
    "mean distance",
    "max distance",
    "gap",
    "missed problems",
    "missed channels",
    "problems/s",
)
MEASURES_EXPLAINED = (
    "Distance is |ln(exp(u) + exp(v))|, which the constraint sets to zero. Gap is the mean "
    "absolute difference between a problem's cost and that of its global optimum. A channel is "
    "missed if it ends in the basin of a worse local minimum, and a problem if any of its "
    "channels is."
)


@dataclass(frozen=True, eq=False)
class Problems:
    """A random sample of what a decoder asked its solver."""

    arrays: Floats
    """``mean_u, var_u, mean_v, var_v``, stacked: ``(4, problems, channels)``."""
    per_call: int
    """How many problems the decoder passed at once, on average."""


@dataclass(frozen=True)
class SolverMeasures:
    """How well and how fast a solver solved some problems."""

    solver: str
    problems: int
    mean_distance: float
    max_distance: float
    """The distance from the constraint is ``|ln(exp(u) + exp(v))|``, channel by channel."""
    gap: float
    """The mean absolute difference between a problem's cost and that of its global optimum."""
    missed_problems: float
    missed_channels: float
    """The percentages that ended in the basin of a worse local minimum than the global one."""
    per_second: float
    """Problems per second of processor time, in calls of the decoder's size."""

    def texts(self) -> tuple[str, ...]:
        """A row under `MEASURES_HEADER`."""
        return (
            self.solver,
            *(f"{value:.4f}" for value in (self.mean_distance, self.max_distance, self.gap)),
            *(f"{share:.2f} %" for share in (self.missed_problems, self.missed_channels)),
            f"{self.per_second:,.0f}",
        )


class _Reservoir:
    """Keeps the problems that drew the lowest lots: a uniform sample, in bounded memory."""

    def __init__(self, size: int) -> None:
        self.size = size
        self.calls = self.seen = 0
        self.kept: Floats | None = None
        self._lots: NDArray[np.float64] = np.zeros(0)
        self._rng = np.random.default_rng(0)

    def add(self, arrays: Floats) -> None:
        self.calls += 1
        self.seen += arrays.shape[1]
        lots = np.concatenate([self._lots, self._rng.random(arrays.shape[1])])
        lowest = np.argsort(lots, kind="stable")[: self.size]
        pool = arrays if self.kept is None else np.concatenate([self.kept, arrays], axis=1)
        self._lots, self.kept = lots[lowest], pool[:, lowest]


class _Recorder(Solver):
    name = "recorder"
    solver: Solver
    reservoir: InstanceOf[_Reservoir]

    def solve(
        self, mean_u: Floats, var_u: Floats, mean_v: Floats, var_v: Floats
    ) -> tuple[Floats, Floats]:
        self.reservoir.add(np.stack([mean_u, var_u, mean_v, var_v]))
        return self.solver.solve(mean_u, var_u, mean_v, var_v)


def solver_of(component: Component | None) -> Solver | None:
    """The solver among a component's options, if there is one."""
    return next((value for _, value in component or () if isinstance(value, Solver)), None)


def capture_problems(
    model: Model[AcousticModel] | None = None,
    signals: Sequence[Samples] = (),
    *,
    count: int = 500,
) -> Problems:
    """Decode, and keep a sample of the problems that reach the solver.

    Parameters
    ----------
    model
        A model with a solver among its options. The default is the bundled REMOS.
    signals
        Mono audio at `SAMPLE_RATE`. The default is toy speech in a toy room.
    count
        The most problems to keep.
    """
    if model is None:
        remos = AcousticModel.create("remos")
        model = Model(remos, remos.bundled())
    solver = solver_of(model.component)
    if solver is None:
        raise AnechoicError(f"the model {model.component.label} uses no solver")
    reservoir = _Reservoir(count)
    recorder = _Recorder(solver=solver, reservoir=reservoir)
    options = {option: recorder for option, value in model.component if value is solver}
    recognizer = model.component.model_copy(update=options).recognizer(model.parameters)
    for samples in signals or [toys.reverberate(toys.speech())]:
        recognizer.recognize([samples])
    if reservoir.kept is None:
        raise AnechoicError("the decoder never called its solver: the audio holds no speech")
    return Problems(np.ascontiguousarray(reservoir.kept), max(reservoir.seen // reservoir.calls, 1))


def measure_solver(solver: Solver, problems: Problems) -> SolverMeasures:
    """Solve `problems`, and compare the solutions with the global optima."""
    arrays = problems.arrays
    count = arrays.shape[1]
    calls = np.array_split(arrays, max(round(count / problems.per_call), 1), axis=1)
    _solve(solver, arrays[:, :1])  # Compiling and importing are not timed.
    start, rounds = time.process_time(), 1
    u, v = np.concatenate([_solve(solver, call) for call in calls], axis=1)
    if time.process_time() - start < _TIMED_SECONDS:
        arguments = [tuple(call.copy()) for call in calls]
        start, rounds = time.process_time(), 0
        while time.process_time() - start < _TIMED_SECONDS:
            for call in arguments:
                solver.solve(*call)
            rounds += 1
    seconds = time.process_time() - start

    best, nearest = minima(arrays, start=u - v)
    missed = nearest - best > _MISS
    distance = np.abs(np.logaddexp(u, v))
    return SolverMeasures(
        solver.label,
        count,
        mean_distance=float(distance.mean()),
        max_distance=float(distance.max()),
        gap=float(np.abs((cost(arrays, u, v) - best).sum(axis=1)).mean()),
        missed_problems=100 * float(missed.any(axis=1).mean()),
        missed_channels=100 * float(missed.mean()),
        per_second=rounds * count / seconds,
    )


def trace_constraint(solver: Solver) -> tuple[Doubles, Doubles]:
    """Find points ``u, v`` along the constraint that a solver really uses.

    The constraint bounds a convex set, so a point outside it has just one nearest point on it,
    and that is the solution when the variances are equal.
    """
    u, v = curve(np.linspace(-6, 6, 240))
    normal = np.exp([u, v]) / np.hypot(np.exp(u), np.exp(v))
    mean_u, mean_v = np.array([u, v]) + 1.5 * normal
    arrays = np.array([mean_u, np.ones_like(u), mean_v, np.ones_like(u)], np.float32)
    traced = _solve(solver, arrays.reshape(4, -1, 24))
    return traced[0].ravel(), traced[1].ravel()


def _solve(solver: Solver, arrays: Floats) -> Doubles:
    try:
        solution = np.array(solver.solve(*arrays.copy()), np.float64)
    except Exception as error:
        raise AnechoicError(f"the solver {solver.label} failed: {error!r}") from error
    if solution.shape != (2, *arrays.shape[1:]) or not np.isfinite(solution).all():
        raise AnechoicError(f"the solver {solver.label} returned NaN or a wrong shape")
    return solution
