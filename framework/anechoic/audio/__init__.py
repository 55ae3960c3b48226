"""Reading audio."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import soundfile
import soxr
from numpy.typing import NDArray

Samples = NDArray[np.float32]

SAMPLE_RATE = 16_000
"""The rate at which corpora, degradations and recognisers work."""

BLOCK = 1 << 18


class Recording(ABC):
    """Audio of any length that can be read block by block, any number of times."""

    rate: int
    channels: int
    length: int

    @abstractmethod
    def blocks(self) -> Iterator[Samples]:
        """Yield the audio from its start, as ``(samples, channels)`` blocks."""

    def speech_blocks(self) -> Iterator[Samples]:
        """Yield the audio from its start, mono and at `SAMPLE_RATE`."""
        resampler = soxr.ResampleStream(self.rate, SAMPLE_RATE, 1)
        for block in self.blocks():
            mono = block.mean(axis=1)
            yield mono if self.rate == SAMPLE_RATE else resampler.resample_chunk(mono)
        if self.rate != SAMPLE_RATE:
            yield resampler.resample_chunk(np.zeros(0, np.float32), last=True)


class _Array(Recording):
    def __init__(self, samples: Samples, rate: int) -> None:
        self._samples = samples[:, None] if samples.ndim == 1 else samples
        self.rate = rate
        self.length, self.channels = self._samples.shape

    def blocks(self) -> Iterator[Samples]:
        for start in range(0, self.length, BLOCK):
            yield self._samples[start : start + BLOCK]


def open_audio(source: Path | str | Samples, rate: int = SAMPLE_RATE) -> Recording:
    """Open a file, or wrap an array whose sample rate is `rate`."""
    if isinstance(source, Path | str):
        return _Array(*soundfile.read(source, dtype="float32"))
    return _Array(np.asarray(source, np.float32), rate)


def read_speech(path: Path, *, start: float = 0.0, end: float | None = None) -> Samples:
    """Read a file, or the part between two times in seconds, mono and at `SAMPLE_RATE`."""
    samples = np.concatenate(list(open_audio(path).speech_blocks()))
    return samples[round(start * SAMPLE_RATE) : None if end is None else round(end * SAMPLE_RATE)]
