"""The extended Viterbi search of REMOS, for whole utterances and for streams alike."""

from collections import deque
from typing import NamedTuple

import numpy as np

from anechoic import AnechoicError, Floats
from anechoic_plugins.acoustic_models.remos import kernels
from anechoic_plugins.acoustic_models.remos.setup import Setup
from anechoic_plugins.acoustic_models.search import Indices, Search
from anechoic_plugins.acoustic_models.search.viterbi import NODE


class Settled(NamedTuple):
    """Frames about which the search will not change its mind."""

    path: Indices
    clean: Floats
    """Their clean features, ``(frames, bands)``. Empty unless the decoder is `estimating`."""


class Decoder:
    """One search through one recording, whose `surroundings` may be replaced as it goes."""

    def __init__(self, setup: Setup, surroundings: Floats, *, estimating: bool) -> None:
        self.surroundings = surroundings
        self._setup, self._estimating = setup, estimating
        self._search = Search(setup.network)
        nodes, gaussians, bands = setup.scoring.means.shape
        self._echoes = np.zeros((2, nodes, setup.exact_delays + 1, bands), np.float32)
        self._echoes[0, :, kernels.DUE] = np.log(surroundings[kernels.FLOOR])
        self._sheet = kernels.Sheet(
            tokens=np.empty((nodes, 2), np.int32),
            u=np.empty((nodes * gaussians, bands), np.float32),
            v=np.empty((nodes * gaussians, bands), np.float32),
            clean=np.empty((nodes, bands), np.float32),
        )
        self._candidates: deque[tuple[Indices, Floats]] = deque()

    def decode(self, frames: Floats, *, patience: int, last: bool) -> Settled:
        """Search the next frames, and settle the path to within `patience` frames of their end."""
        self._advance(np.ascontiguousarray(frames, np.float32))
        path = self._search.path() if last else self._search.settle(patience)
        chosen = [self._oldest_estimate(node) for node in path] if self._estimating else []
        return Settled(path, np.array(chosen, np.float32).reshape(-1, frames.shape[1]))

    def _advance(self, frames: Floats) -> None:
        setup, sheet, trellis = self._setup, self._sheet, self._search.extend(len(frames))
        steps = kernels.search(
            *(trellis, setup.pruning, setup.scoring, self.surroundings, frames),
            *(self._echoes[0], self._echoes[1], sheet, self._estimating),
        )
        try:
            for problems in steps:
                count = problems.shape[1]
                sheet.u[:count], sheet.v[:count] = self._solve(problems)
                if self._estimating:
                    clean = next(steps)[0]
                    self._candidates.append((sheet.tokens[: len(clean), NODE].copy(), clean))
        except BaseException:
            trellis.scores[:] = np.nan
            list(steps)  # numba frees a generator's arrays only if it runs to its end.
            raise
        if np.isnan(trellis.scores[0]):
            raise self._blame("returned NaN or infinity")
        if len(frames) % 2:
            self._echoes = self._echoes[::-1]

    def _solve(self, problems: Floats) -> tuple[Floats, Floats]:
        try:
            u, v = self._setup.solver.solve(problems[0], problems[1], problems[2], problems[3])
            u, v = np.asarray(u, np.float32), np.asarray(v, np.float32)
        except AnechoicError as error:
            raise self._blame(f"declined: {error}") from error
        except Exception as error:
            raise self._blame(f"failed: {error!r}") from error
        if not u.shape == v.shape == (shape := problems.shape[1:]):
            raise self._blame(f"returned the shapes {u.shape} and {v.shape}, not {shape}")
        return u, v

    def _blame(self, fault: str) -> AnechoicError:
        return AnechoicError(f"the solver {self._setup.solver.label} {fault}")

    def _oldest_estimate(self, node: np.int32) -> Floats:
        nodes, clean = self._candidates.popleft()
        estimate: Floats = clean[nodes.searchsorted(node)]
        return estimate
