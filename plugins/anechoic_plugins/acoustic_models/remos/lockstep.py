"""Runs searches frame by frame beside each other, so that they share each call of the solver."""

import itertools
from collections.abc import Callable, Generator, Sequence
from typing import TypeVar

import numpy as np

from anechoic import AnechoicError, Floats, Solver
from anechoic_plugins.acoustic_models.remos.kernels import Sheet
from anechoic_plugins.acoustic_models.remos.setup import Setup

Result = TypeVar("Result")

Steps = Generator[None, None, Result]
"""A search that pauses whenever it has put a frame's problems on the sheet."""

_AT_ONCE = 4  # More would not fit in the processor's second-level cache.


def in_lockstep(setup: Setup, searches: Sequence[Callable[[Sheet], Steps[Result]]]) -> list[Result]:
    """Run each of `searches` to its result. When one ends, the next takes its place."""
    nodes, gaussians, bands = setup.scoring.means.shape
    rows = np.empty((6, min(_AT_ONCE, len(searches)) * nodes * gaussians, bands), np.float32)
    posed, problems, u, v = sheet = Sheet(np.zeros(1, np.int32), rows[:4], rows[4], rows[5])
    results: dict[int, Result] = {}
    waiting = iter(enumerate(searches))

    def lane() -> Steps[None]:
        for place, search in waiting:
            results[place] = yield from search(sheet)

    try:
        for _ in itertools.zip_longest(*(lane() for _ in range(_AT_ONCE))):
            count, posed[0] = posed.item(), 0
            u[:count], v[:count] = _solve(setup.solver, problems[:, :count])
    except FloatingPointError:
        raise AnechoicError(f"the solver {setup.solver.label} returned NaN or infinity") from None
    return [results[place] for place in range(len(searches))]


def _solve(solver: Solver, problems: Floats) -> tuple[Floats, Floats]:
    if not solver.borrows:
        problems = problems.copy()
    try:
        u, v = solver.solve(problems[0], problems[1], problems[2], problems[3])
        u, v = np.asarray(u, np.float32), np.asarray(v, np.float32)
    except AnechoicError as error:
        raise AnechoicError(f"the solver {solver.label} declined: {error}") from error
    except Exception as error:
        raise AnechoicError(f"the solver {solver.label} failed: {error!r}") from error
    if not u.shape == v.shape == (shape := problems.shape[1:]):
        shapes = f"{u.shape} and {v.shape}, not {shape}"
        raise AnechoicError(f"the solver {solver.label} returned the shapes {shapes}")
    return u, v
