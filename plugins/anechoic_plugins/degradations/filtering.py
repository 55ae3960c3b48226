"""Linear filters that keep a signal's length and timing."""

import numpy as np
from numpy.typing import NDArray

from anechoic import SAMPLE_RATE, Samples

_TAPS = 2048

FREQUENCIES = np.fft.rfftfreq(_TAPS, 1 / SAMPLE_RATE).clip(min=1)
"""The frequencies in Hz at which `equalise` takes its gains. The first is 1, to have a log."""

_TAPER = np.hanning(_TAPS + 1)[:-1]


def convolve(samples: Samples, response: Samples, *, delay: int | None = None) -> Samples:
    """Convolve, remove `delay` samples (default: up to the response's peak) and cut to length."""
    from scipy import fft

    if delay is None:
        delay = int(np.abs(response).argmax())
    response = response[: delay + len(samples)]
    # What wraps around lands in the delay, which is dropped.
    needed = len(samples) + max(delay, len(response) - 1 - delay)
    size = fft.next_fast_len(needed, real=True)
    spectrum = fft.rfft(samples, size) * fft.rfft(response, size)
    result: Samples = fft.irfft(spectrum, size)[delay : delay + len(samples)]
    return result


def equalise(samples: Samples, gain_db: NDArray[np.floating]) -> Samples:
    """Apply a gain at each of `FREQUENCIES`, at zero phase."""
    response = np.fft.fftshift(np.fft.irfft(10 ** (gain_db / 20))) * _TAPER
    return convolve(samples, response.astype(np.float32), delay=_TAPS // 2)


def band_gain(low: float, high: float, *, order: float) -> NDArray[np.float64]:
    """The gain in dB of Butterworth filters with edges at `low` and `high` Hz."""
    below = np.log10(1 + (low / FREQUENCIES) ** (2 * order))
    above = np.log10(1 + (FREQUENCIES / high) ** (2 * order)) if high < SAMPLE_RATE / 2 else 0
    return np.asarray(-10 * (below + above))
