"""Measuring long-term spectra, block by block."""

from collections.abc import Iterable, Iterator

import numpy as np
from numpy.typing import NDArray

from anechoic.audio import Samples

_EDGES = np.geomspace(50, 24_000, 215)
BANDS_HZ = np.sqrt(_EDGES[:-1] * _EDGES[1:])
"""The centres of the bands of a long-term spectrum, 24 to the octave."""

_FRAME_SECONDS = 0.064
_FLOOR = 1e-12


class SpectrumMeter:
    """Measures the mean spectrum of all channels of the blocks that it is given."""

    def __init__(self, rate: int) -> None:
        size = 1 << (round(_FRAME_SECONDS * rate) - 1).bit_length()
        self._hertz = np.fft.rfftfreq(size, 1 / rate)
        self._window = np.hanning(size).astype(np.float32)
        self._power = np.zeros(len(self._hertz))
        self._frames = 0
        self._rest: Samples | None = None

    def add(self, block: Samples) -> None:
        """Take the next ``(samples, channels)``."""
        samples = block if self._rest is None else np.concatenate([self._rest, block])
        size, channels = len(self._window), samples.shape[1]
        count = len(samples) // size
        frames = samples[: count * size].T.reshape(channels, count, size)
        spectra = np.fft.rfft(np.multiply(frames, self._window, order="C"), norm="ortho")
        self._power += (np.abs(spectra) ** 2).sum(axis=(0, 1))
        self._frames += count * channels
        self._rest = samples[count * size :]

    def passing(self, blocks: Iterable[Samples]) -> Iterator[Samples]:
        """Yield `blocks` as they are, and `add` each."""
        for block in blocks:
            self.add(block)
            yield block

    def levels(self) -> NDArray[np.float64]:
        """The mean power in dB in each of `BANDS_HZ`."""
        if not self._power.any():
            return np.full(len(BANDS_HZ), np.nan)
        power = self._power / self._frames
        # Summed from the top, so that the strong bass does not round the weak treble away.
        above = np.maximum(power, _FLOOR * power.max())[::-1].cumsum()[::-1]
        step = self._hertz[1]
        in_bands = -np.diff(np.interp(_EDGES, self._hertz - step / 2, above, right=np.nan))
        return np.asarray(10 * np.log10(in_bands * step / np.diff(_EDGES)))
