"""Audio in memory, in the forms that Python users have it."""

import numbers
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from anechoic.audio.recording import Recording, Samples, block_length, check_limits, peak_of
from anechoic.errors import AnechoicError


class ArrayRecording(Recording):
    """Floats or integers, in an array or in lists, with the channels on the shorter axis."""

    def __init__(self, samples: ArrayLike, rate: float) -> None:
        if not isinstance(rate, numbers.Real) or not float(rate).is_integer():
            raise AnechoicError(f"the sample rate must be a whole number of Hz, not {rate!r}")
        array = _with_channels_last(_as_numbers(samples))
        self.rate = int(rate)
        self.length, self.channels = array.shape
        check_limits(self)
        self._samples: Samples = _as_floats(array, self.name)

    def part(self, start: int, stop: int) -> "ArrayRecording":
        """The samples from `start` to `stop`, as a recording of their own."""
        return ArrayRecording(self._samples[start:stop], self.rate)

    def blocks(self) -> Iterator[Samples]:
        step = block_length(self.channels)
        for start in range(0, self.length, step):
            yield self._samples[start : start + step]


def _as_numbers(samples: ArrayLike) -> NDArray[Any]:
    try:
        array = np.asarray(samples)
    except (ValueError, TypeError, RuntimeError) as error:
        raise AnechoicError(f"audio must be a path or one array of samples: {error}") from None
    if array.dtype.kind not in "fiu":
        found = f"{type(samples).__name__} of {array.dtype.name}"
        raise AnechoicError(f"audio must be a path or an array of real numbers, not {found}")
    return array


def _with_channels_last(array: NDArray[Any]) -> NDArray[Any]:
    if array.ndim == 1:
        return array[:, None]
    if array.ndim != 2:
        raise AnechoicError(f"audio must be (samples,) or (samples, channels), not {array.shape}")
    rows, columns = array.shape
    return array.T if 0 < rows < columns or columns == 0 else array


def _as_floats(array: NDArray[Any], name: str) -> Samples:
    if array.dtype.kind == "f":
        peak_of(array, name)
        return np.ascontiguousarray(array, np.float32)
    floats = np.ascontiguousarray(array, np.float32)
    bits = 8 * array.itemsize
    if array.dtype.kind == "u":
        floats -= 2.0 ** (bits - 1)
    elif bits > 16:  # Lists and arithmetic widen 16-bit samples without scaling them.
        bits = 16 if peak_of(floats, name) <= 2**15 else 32
    floats /= 2.0 ** (bits - 1)
    return floats
