"""How near a solver comes to the constraint and to the global optimum, and how fast."""

import time
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from anechoic.contracts.recognition import Floats, Solver
from anechoic.errors import AnechoicError
from anechoic.solver_bench.optimum import Doubles, cost, curve, minima
from anechoic.solver_bench.problems import Problems

_TIMED_SECONDS = 0.05
_MISS = 0.01
"""A local minimum that costs less than this above the global one is as good."""


@dataclass(frozen=True)
class SolverMeasures:
    """How well and how fast a solver solved some problems."""

    solver: str
    problems: int
    channels: int
    """Of all the problems together."""
    missed_problems: int
    missed_channels: int
    """How many ended in the basin of a worse local minimum than the global one."""
    gap: float
    """The mean absolute difference between a problem's cost and that of its global optimum."""
    mean_distance: float
    max_distance: float
    """The distance from the constraint is ``|ln(exp(u) + exp(v))|``, channel by channel."""
    per_second: float
    """Problems per second of processor time, in calls of the decoder's size."""

    EXPLAINED: ClassVar[str] = (
        "A channel is missed if it ends in the basin of a worse local minimum than the global one, "
        "and a problem if any of its channels is. Gap: the mean absolute difference between a "
        "problem's cost and its global optimum's. Distance: |ln(exp(u) + exp(v))|, which is 0 on "
        "the constraint."
    )

    def texts(self) -> dict[str, str]:
        """The measures as a table shows them, by column."""
        return {
            "missed problems": _share(self.missed_problems, self.problems),
            "missed channels": _share(self.missed_channels, self.channels),
            "gap": f"{self.gap:.3f}",
            "mean distance": f"{self.mean_distance:.4f}",
            "max distance": f"{self.max_distance:.4f}",
            "problems/s": f"{float(f'{self.per_second:.3g}'):,.0f}",
        }


def measure_solver(solver: Solver, problems: Problems) -> SolverMeasures:
    """Solve `problems`, and compare the solutions with the global optima."""
    arrays = problems.arrays
    count = arrays.shape[1]
    calls = np.array_split(arrays, max(round(count / problems.per_call), 1), axis=1)
    _solve(solver, arrays[:, :1])  # Compiling and importing are not timed.
    start, rounds = time.process_time(), 1
    u, v = np.concatenate([_solve(solver, call) for call in calls], axis=1)
    if time.process_time() - start < 10 * _TIMED_SECONDS:  # The checks of `_solve` would show.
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
        problems=count,
        channels=missed.size,
        missed_problems=int(missed.any(axis=1).sum()),
        missed_channels=int(missed.sum()),
        gap=float(np.abs((cost(arrays, u, v) - best).sum(axis=1)).mean()),
        mean_distance=float(distance.mean()),
        max_distance=float(distance.max()),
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


def _share(part: int, whole: int) -> str:
    return f"{part:,} ({100 * part / whole:.2f} %)"


def _solve(solver: Solver, arrays: Floats) -> Doubles:
    try:
        solution = np.array(solver.solve(*arrays.copy()), np.float64)
    except Exception as error:
        raise AnechoicError(f"the solver {solver.label} failed: {error!r}") from error
    if solution.shape != (2, *arrays.shape[1:]) or not np.isfinite(solution).all():
        raise AnechoicError(f"the solver {solver.label} returned NaN or a wrong shape")
    return solution
