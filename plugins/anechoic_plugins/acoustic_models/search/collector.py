"""Words from a path that is settled piece by piece."""

import numpy as np

from anechoic import FRAME_RATE, Word
from anechoic_plugins.acoustic_models.search.network import SILENCE, Indices, Network


class WordCollector:
    """Gives each word as soon as the path has left it."""

    def __init__(self, network: Network) -> None:
        self._network = network
        self._last_node = np.zeros(0, np.int32)
        self._frames = self._entered = 0

    def extend(self, path: Indices, *, offset: int, last: bool) -> list[Word]:
        """Take the next nodes of a path that began at the frame `offset`."""
        first = self._frames - len(self._last_node)
        joined = np.concatenate([self._last_node, path])
        self._last_node, self._frames = joined[-1:], self._frames + len(path)
        words = []
        for label, _, stop in self._network.spans(joined)[: None if last else -1]:
            start, self._entered = self._entered, first + stop
            if label != SILENCE:
                times = ((offset + frame) / FRAME_RATE for frame in (start, self._entered))
                words.append(Word(label, *times))
        return words
