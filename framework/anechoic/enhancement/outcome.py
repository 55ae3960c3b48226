"""What enhancing a recording gives, and the measurement of how much it changed."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from anechoic.audio import Samples
from anechoic.contracts.recognition import Floats

_EDGES = np.geomspace(50, 24_000, 215)
BANDS_HZ = np.sqrt(_EDGES[:-1] * _EDGES[1:])
"""The centres of the bands of a long-term spectrum, 24 to the octave."""

_FRAME_SECONDS = 0.064
_SPEECH_BAND = (BANDS_HZ >= 100) & (BANDS_HZ <= 7000)
_FLOOR = 1e-12


@dataclass(frozen=True, eq=False)
class Enhanced:
    """The result of enhancing one recording."""

    samples: Samples | None
    """``(samples,)`` or ``(samples, channels)``; None if they went to a file."""
    rate: int
    path: Path | None
    """The file that was written."""
    findings: Mapping[str, str]
    """What was found and done, for people to read."""
    coloration: Floats | None
    """For one fixed filter: the estimated coloration in dB, at 513 steps from 0 to 8 kHz."""
    spectrum_before: NDArray[np.float64]
    spectrum_after: NDArray[np.float64]
    """Long-term spectra in dB at `BANDS_HZ`; NaN above half the sample rate, and for silence."""

    @property
    def change(self) -> float:
        """The RMS change in dB of the long-term spectrum's shape, from 100 Hz to 7 kHz."""
        difference = (self.spectrum_after - self.spectrum_before)[_SPEECH_BAND]
        difference = difference[np.isfinite(difference)]
        return float(difference.std()) if len(difference) else 0.0

    def summary(self) -> str:
        """The findings and the size of the change, in one line."""
        parts = [f"{name}: {text}" for name, text in self.findings.items()]
        if "unchanged" not in self.findings:
            parts.append(f"spectrum changed by {self.change:.1f} dB")
        return "; ".join(parts)


class SpectrumMeter:
    """Measures the long-term spectrum of the blocks that pass through it."""

    def __init__(self, rate: int) -> None:
        size = 1 << (round(_FRAME_SECONDS * rate) - 1).bit_length()
        self._hertz = np.fft.rfftfreq(size, 1 / rate)
        self._window = np.hanning(size).astype(np.float32)
        self._power = np.zeros(len(self._hertz))
        self._frames = 0

    def passing(self, blocks: Iterable[Samples]) -> Iterator[Samples]:
        """Yield `blocks` as they are."""
        size, rest = len(self._window), None
        for block in blocks:
            rest = block if rest is None else np.concatenate([rest, block])
            count = len(rest) // size
            frames = rest[: count * size].T.reshape(rest.shape[1], count, size)
            spectra = np.fft.rfft(frames * self._window, norm="ortho")
            self._power += (np.abs(spectra) ** 2).sum(axis=(0, 1))
            self._frames += count * rest.shape[1]
            rest = rest[count * size :]
            yield block

    def levels(self) -> NDArray[np.float64]:
        """The mean power in dB in each of `BANDS_HZ`."""
        if not self._power.any():
            return np.full(len(BANDS_HZ), np.nan)
        power = self._power / self._frames
        above = np.maximum(power, _FLOOR * power.max())[::-1].cumsum()[::-1]
        step = self._hertz[1]
        in_bands = -np.diff(np.interp(_EDGES, self._hertz - step / 2, above, right=np.nan))
        return np.asarray(10 * np.log10(in_bands * step / np.diff(_EDGES)))
