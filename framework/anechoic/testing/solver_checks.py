"""The conformance suite of solvers. It allows the coarsest of the paper's constraints."""

import numpy as np

from anechoic.contracts.recognition import Floats, Solver
from anechoic.testing.subject import Subject, require, require_array, require_pure

# How far the corner of max(u, v) = 0 lies from the true constraint, and some rounding.
_COARSEST = np.log(2) + 0.01


def _problems(count: int, channels: int, *, spread: float = 1.0) -> list[Floats]:
    rng = np.random.default_rng(0)
    means = rng.normal(-1, 3 * spread, (2, count, channels)).astype(np.float32)
    variances = np.exp(rng.uniform(-2 * spread, spread, (2, count, channels))).astype(np.float32)
    return [means[0], variances[0], means[1], variances[1]]


def _solve(solver: Solver, problems: list[Floats]) -> tuple[Floats, Floats]:
    solution = solver.solve(*(array.copy() for array in problems))
    require(isinstance(solution, tuple) and len(solution) == 2, "it must return the pair u, v")
    for name, array in zip("uv", solution, strict=True):
        require_array(np.asarray(array, np.float32), name, problems[0].shape)
    return solution


def _require_near_constraint(u: Floats, v: Floats) -> None:
    distance = np.abs(np.logaddexp(u, v)).max()
    require(distance <= _COARSEST, f"|ln(exp(u) + exp(v))| reached {distance:.3g}")


def _shapes(subject: Subject[Solver]) -> None:
    """u and v are finite and shaped like the means, whatever the problems and channels."""
    for shape in [(1, 24), (7, 1), (3, 13)]:
        _solve(subject.component, _problems(*shape))


def _constraint(subject: Subject[Solver]) -> None:
    """The solution is within ln 2 of the constraint."""
    _require_near_constraint(*_solve(subject.component, _problems(8, 24)))


def _extremes(subject: Subject[Solver]) -> None:
    """So it is for means of ±30 and variances from 0.0003 to 50."""
    _require_near_constraint(*_solve(subject.component, _problems(8, 6, spread=4)))


def _feasible_means(subject: Subject[Solver]) -> None:
    """Means that already meet the constraint are the solution."""
    mean_u = np.array([[-5, -8, 0, 0]], np.float32)
    mean_v, ones = mean_u[:, ::-1].copy(), np.ones_like(mean_u)
    u, v = _solve(subject.component, [mean_u, ones, mean_v, ones])
    error = max(np.abs(u - mean_u).max(), np.abs(v - mean_v).max())
    require(error < 0.25, f"it moved them by {error:.3g}")


def _variances(subject: Subject[Solver]) -> None:
    """Of u and v, the less certain one gives way."""
    means, var_u = np.full((1, 2), -3, np.float32), np.array([[0.05, 5]], np.float32)
    u, v = _solve(subject.component, [means, var_u, means, var_u[:, ::-1].copy()])
    require(u[0, 0] < -2 < v[0, 0] and v[0, 1] < -2 < u[0, 1], f"u = {u[0]}, v = {v[0]}")


def _independent(subject: Subject[Solver]) -> None:
    """A problem's solution does not depend on the others in the call."""
    problems = _problems(4, 8)
    together = np.array(_solve(subject.component, problems))
    alone = np.array(_solve(subject.component, [array[2:3] for array in problems]))
    change = np.abs(together[:, 2:3] - alone).max()
    require(change < 0.01, f"it changed by {change:.3g}")


def _pure(subject: Subject[Solver]) -> None:
    """It leaves its input alone, and repeats its result."""
    require_pure(subject.component.solve, *_problems(3, 8))


SOLVER = (_shapes, _constraint, _extremes, _feasible_means, _variances, _independent, _pure)
