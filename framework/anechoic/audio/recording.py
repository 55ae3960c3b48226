"""What all audio looks like once opened, and the limits on it."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from functools import cached_property
from types import MappingProxyType

import numpy as np
import soxr
from numpy.typing import NDArray

from anechoic.audio.mixing import mono_weights
from anechoic.errors import AnechoicError

Samples = NDArray[np.float32]

SAMPLE_RATE = 16_000
"""The rate at which corpora, degradations and recognisers work."""

BLOCK = 1 << 18
"""The most samples in a block. With more than two channels, blocks are shorter."""

# Once glibc has freed an array this large, it keeps the memory of smaller ones. Until then it
# hands each block's back to the system, and faulting it in again takes a tenth of the time.
np.empty(64 * BLOCK, np.uint8)

MIN_RATE, MAX_RATE = 4_000, 384_000
MAX_CHANNELS = 64
MAX_HOURS = 48
MAX_SAMPLE = 1e10
"""Above any integer format's full scale, and low enough for spectra to fit in 32-bit floats."""


class Recording(ABC):
    """Audio of any length that can be read block by block, any number of times."""

    rate: int
    channels: int
    length: int
    """Samples per channel."""
    name: str = "the audio"
    """What messages call it."""
    tags: Mapping[str, str] = MappingProxyType({})

    @abstractmethod
    def blocks(self) -> Iterator[Samples]:
        """Yield the audio from its start, as ``(samples, channels)`` blocks."""

    def speech_blocks(self, rate: int = SAMPLE_RATE) -> Iterator[Samples]:
        """Yield the audio from its start at `rate`, mixed to mono in a way that cancels nothing."""
        mono = (b[:, 0] if self.channels == 1 else b @ self._mono_weights for b in self.blocks())
        if self.rate == rate:
            yield from mono
            return
        resampler = soxr.ResampleStream(self.rate, rate, 1)
        yield from map(resampler.resample_chunk, mono)
        yield resampler.resample_chunk(np.zeros(0, np.float32), last=True)

    @cached_property
    def _mono_weights(self) -> Samples:
        return mono_weights(self.blocks(), self.channels, self.rate)


def block_length(channels: int) -> int:
    """The samples per block that keep its size the same for any number of channels."""
    return 2 * BLOCK // max(2, channels)


def check_limits(recording: Recording) -> None:
    """Refuse a rate, a number of channels or a length that no real recording has."""
    if not MIN_RATE <= recording.rate <= MAX_RATE:
        fault = f"a sample rate of {recording.rate} Hz; the limits are {MIN_RATE} and {MAX_RATE}"
    elif not 1 <= recording.channels <= MAX_CHANNELS:
        fault = f"{recording.channels} channels; the limit is {MAX_CHANNELS}"
    elif (hours := recording.length / recording.rate / 3600) > MAX_HOURS:
        fault = f"a length of {hours:.0f} hours; the limit is {MAX_HOURS}"
    else:
        return
    raise AnechoicError(f"{recording.name}: has {fault}")


def peak_of(samples: NDArray[np.floating], name: str) -> float:
    """The greatest magnitude in `samples`. Refuses NaN and numbers that cannot be sound."""
    peak = max(float(samples.max(initial=0)), -float(samples.min(initial=0)))
    if not np.isfinite(peak):
        raise AnechoicError(f"{name}: has samples that are NaN or infinite")
    if peak > MAX_SAMPLE:
        raise AnechoicError(f"{name}: has a sample of {peak:.3g}; the limit is {MAX_SAMPLE:.0e}")
    return peak


def cut_off(name: str) -> AnechoicError:
    """The error for a file that holds less audio than it promises."""
    return AnechoicError(f"{name}: is cut off: it holds less audio than its header says")
