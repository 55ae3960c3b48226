"""The extended Viterbi search of REMOS, for whole utterances and for streams alike."""

from collections import deque
from typing import NamedTuple

import numpy as np

from anechoic import Floats
from anechoic_plugins.acoustic_models.remos import kernels
from anechoic_plugins.acoustic_models.remos.lockstep import Steps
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
        nodes, _, bands = setup.scoring.means.shape
        self._echoes = np.zeros((2, nodes, setup.exact_delays + 1, bands), np.float32)
        self._echoes[0, :, kernels.DUE] = np.log(surroundings[kernels.FLOOR])
        self._candidates: deque[tuple[Indices, Floats]] = deque()

    def decode(
        self, frames: Floats, sheet: kernels.Sheet, *, patience: int, last: bool
    ) -> Steps[Settled]:
        """Search the next frames, and settle the path to within `patience` frames of their end."""
        setup, frames = self._setup, np.ascontiguousarray(frames, np.float32)
        trellis, room = self._search.extend(len(frames)), self.surroundings
        nodes, _, bands = setup.scoring.means.shape
        tokens, clean = np.empty((nodes, 2), np.int32), np.empty((nodes, bands), np.float32)
        steps = kernels.search(
            *(trellis, setup.pruning, setup.scoring, room, frames, sheet, tokens, clean),
            *(self._echoes[0], self._echoes[1], self._estimating),
        )
        for count in steps:
            yield
            if self._estimating:
                next(steps)
                self._candidates.append((tokens[:count, NODE].copy(), clean[:count].copy()))
        if len(frames) % 2:
            self._echoes = self._echoes[::-1]
        path = self._search.path() if last else self._search.settle(patience)
        chosen = [self._oldest_estimate(node) for node in path] if self._estimating else []
        return Settled(path, np.array(chosen, np.float32).reshape(-1, bands))

    def _oldest_estimate(self, node: np.int32) -> Floats:
        nodes, clean = self._candidates.popleft()
        estimate: Floats = clean[nodes.searchsorted(node)]
        return estimate
