"""The combined acoustic model of REMOS: clean word models inside a reverberation model."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from anechoic import AnechoicError, Floats, Reverberation, Solver
from anechoic_plugins.acoustic_models.hmm.mixtures import Mixtures
from anechoic_plugins.acoustic_models.remos import kernels
from anechoic_plugins.acoustic_models.search import Tokens


@dataclass(frozen=True, eq=False)
class Scoring:
    """What stays the same from one utterance to the next."""

    mixtures: Mixtures
    solver: Solver
    exact_delays: int
    summed: bool

    @cached_property
    def gaussians(self) -> Floats:
        return np.stack([self.mixtures.means, self.mixtures.variances], axis=2, dtype=np.float32)


@dataclass(frozen=True, eq=False)
class Surroundings:
    """What one recording adds to its speech."""

    room: Reverberation
    floor: Floats
    """The energy in each band that is there without any echo."""


class Scorer:
    """Scores tokens frame by frame, and keeps the echoes of each one's clean-speech history."""

    def __init__(self, scoring: Scoring, surroundings: Sequence[Surroundings]) -> None:
        self._scoring = scoring
        self.bands = tuple(range(scoring.mixtures.means.shape[2]))
        self._log_weights = np.ascontiguousarray(scoring.mixtures.log_weights, np.float32)
        self.enter(surroundings)
        shape = (len(surroundings), scoring.exact_delays + 1, len(self.bands))
        self._echoes = np.zeros(shape, np.float32)
        self._echoes[:, kernels.DUE] = np.log(self._rooms[:, kernels.FLOOR])

    def enter(self, surroundings: Sequence[Surroundings]) -> None:
        """From now on, each lane is in the surroundings of its place."""
        self._rooms = np.stack([_rows(each, self._scoring.exact_delays) for each in surroundings])

    def score(self, frames: Floats, tokens: Tokens) -> tuple[Floats, Floats]:
        """Take the next frame of each lane. Return each token's log score and clean frame."""
        scoring, rooms, echoes = self._scoring, self._rooms, self._echoes
        bands, gaussians, count = self.bands, scoring.gaussians, len(tokens.lane)
        problems = np.empty((4, count * gaussians.shape[1], len(bands)), np.float32)
        kernels.pose(bands, gaussians, rooms, frames, *tokens, echoes, problems)
        u, v = _solve(scoring.solver, problems)
        scores, clean = np.empty(count, np.float32), np.empty((count, len(bands)), np.float32)
        self._echoes = np.empty((count, scoring.exact_delays + 1, len(bands)), np.float32)
        total = kernels.judge(
            *(bands, gaussians, self._log_weights, rooms, frames, *tokens, echoes),
            *(u, v, scoring.summed, scores, clean, self._echoes),
        )
        if not math.isfinite(total):
            raise AnechoicError(f"the solver {scoring.solver.label} returned NaN or infinity")
        return scores, clean


def _solve(solver: Solver, problems: Floats) -> tuple[Floats, Floats]:
    try:
        u, v = solver.solve(problems[0], problems[1], problems[2], problems[3])
        u, v = np.ascontiguousarray(u, np.float32), np.ascontiguousarray(v, np.float32)
    except AnechoicError as error:
        raise AnechoicError(f"the solver {solver.label} declined: {error}") from error
    except Exception as error:
        raise AnechoicError(f"the solver {solver.label} failed: {error!r}") from error
    if not u.shape == v.shape == problems.shape[1:]:
        shapes = f"{u.shape} and {v.shape}, not {problems.shape[1:]}"
        raise AnechoicError(f"the solver {solver.label} returned the shapes {shapes}")
    return u, v


def _rows(surroundings: Surroundings, exact: int) -> Floats:
    """A room as the kernels read it.

    Beyond the `exact` delays, a decaying exponential with the same energy and mean delay stands in
    for the tail. That shrinks a token's history from dozens of rows to a few.
    """
    room = surroundings.room
    tail = np.zeros((max(len(room.tail), exact + 1), len(surroundings.floor)))
    tail[: len(room.tail)] = room.tail
    energy = tail[exact:].sum(axis=0)
    delay = np.arange(len(tail) - exact) @ tail[exact:] / (energy + 1e-30)
    decay = delay / (1 + delay)
    gaussians = [room.direct_mean, room.direct_var, room.correction_mean, room.correction_var]
    return np.array(
        [*gaussians, surroundings.floor, decay, *tail[:exact], energy * (1 - decay)], np.float32
    )
