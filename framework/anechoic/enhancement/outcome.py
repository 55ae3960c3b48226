"""What enhancing a recording gives."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from anechoic.audio import Samples
from anechoic.contracts.recognition import Floats
from anechoic.enhancement.meter import BANDS_HZ

_SPEECH_BAND = (BANDS_HZ >= 100) & (BANDS_HZ <= 7000)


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
