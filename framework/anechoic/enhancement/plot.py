"""The picture of an enhancement."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from anechoic.audio import SAMPLE_RATE
from anechoic.enhancement.meter import BANDS_HZ
from anechoic.enhancement.outcome import Enhanced
from anechoic.errors import AnechoicError
from anechoic.files import atomically

_X_LABEL = "Frequency, Hz"


def plot_enhancement(results: Enhanced | Sequence[Enhanced], path: Path | str) -> None:
    """Draw the estimated filter and the spectra before and after, as a PNG or PDF file.

    Of several results it draws the means.
    """
    from anechoic.report.drawing import draw
    from anechoic.report.figure import Figure, Panel, Series

    def curve(label: str, hertz: np.ndarray, levels: Sequence[np.ndarray]) -> Series:
        mean = np.ma.masked_invalid(np.reshape(levels, (-1, len(hertz)))).mean(axis=0)
        shown = hertz >= BANDS_HZ[0]
        return Series.curve(label, hertz[shown], mean.filled(np.nan)[shown])

    kind = picture_format(Path(path))
    results = [results] if isinstance(results, Enhanced) else results
    before = [each.spectrum_before for each in results]
    after = [each.spectrum_after for each in results]
    filters = [curve("change", BANDS_HZ, [a - b for a, b in zip(after, before, strict=True)])]
    if estimates := [each.coloration for each in results if each.coloration is not None]:
        hertz = np.linspace(0, SAMPLE_RATE / 2, len(estimates[0]))
        filters.append(curve("estimated coloration", hertz, estimates))
    spectra = [curve("before", BANDS_HZ, before), curve("after", BANDS_HZ, after)]
    panels = [
        Panel("Long-term spectrum", _X_LABEL, "Level, dB", spectra, log_x=True),
        Panel("Filter" if estimates else "Net effect", _X_LABEL, "Gain, dB", filters, log_x=True),
    ]
    with atomically(Path(path)) as partial:
        partial.write_bytes(draw(Figure("enhancement", "", panels))[kind])


def picture_format(path: Path) -> str:
    """The format that the name of a picture asks for."""
    kind = path.suffix.lower().removeprefix(".")
    if kind not in ("png", "pdf"):
        raise AnechoicError(f"{path}: end the name of the picture in .png or .pdf")
    return kind
