"""One round of WPE for speech whose power is already known.

The compiled loops take the real and imaginary `parts` of one bin: ``(channels, 2, frames)``.
"""

import numpy as np
from numpy.typing import NDArray

from anechoic import Floats
from anechoic_plugins.compiled import kernel
from anechoic_plugins.stft import Spectra

from .wpe import affordable_taps

_LOADING = 1e-4  # Of the covariance's diagonal, which equal or dead channels would leave singular.
_WHOLE_VECTORS = 64  # A sum of another length ends in a slow scalar loop.


def guided_wpe(frames: Spectra, power: Floats, *, taps: int, delay: int) -> Spectra:
    """`frames` less what their past predicts, given the positive ``(frames, bins)`` `power`."""
    count, channels, bins = frames.shape
    taps = affordable_taps(taps, frames)
    if taps == 0:
        return frames
    size, span = taps * channels, taps + delay
    length = -(-(span - 1 + count) // _WHOLE_VECTORS) * _WHOLE_VECTORS
    present = slice(span - 1, span - 1 + count)
    parts = np.zeros((bins, channels, 2, length + span), np.float32)
    parts[:, :, 0, present], parts[:, :, 1, present] = frames.real.T, frames.imag.T
    weights = np.zeros((bins, length + span), np.float32)
    weights[:, present] = 1 / power.T

    identity = np.eye(size)
    for index in range(bins):
        moments = _moments(parts[index], weights[index], span).reshape(span * channels, -1)
        covariance, cross = moments[:size, :size], moments[:size, -channels:]
        loading = _LOADING * covariance.trace().real / size + 1e-20
        filters = np.linalg.solve(covariance + loading * identity, cross).astype(np.complex64)
        by_tap = filters.reshape(taps, channels, channels)
        parts[index, ..., present] -= _predicted(parts[index], by_tap, count)
    result = np.empty_like(frames)
    result.real, result.imag = parts[:, :, 0, present].T, parts[:, :, 1, present].T
    return result


@kernel
def _moments(parts: Floats, weights: Floats, span: int) -> NDArray[np.complex128]:
    """The weighted products of each two of the `span` frames up to the present, oldest first.

    Pairs that lie equally far `apart` share their products, and differ only by a shift of the
    real weights. That is a quarter of the arithmetic of a complex matrix product.
    """
    channels, length = len(parts), len(weights) - span
    moments = np.empty((span, channels, span, channels), np.complex128)
    real, imaginary = np.empty(length, np.float32), np.empty(length, np.float32)
    for one, other, apart in np.ndindex(channels, channels, span):
        a, b, c, d = parts[one, 0], parts[one, 1], parts[other, 0, apart:], parts[other, 1, apart:]
        for t in range(length):
            real[t], imaginary[t] = a[t] * c[t] + b[t] * d[t], a[t] * d[t] - b[t] * c[t]
        for tap in range(span - apart):
            shifted = weights[span - 1 - tap :]
            x = y = np.float32(0)
            for t in range(length):
                x += shifted[t] * real[t]
                y += shifted[t] * imaginary[t]
            moments[tap, one, tap + apart, other] = complex(x, y)
            moments[tap + apart, other, tap, one] = complex(x, -y)
    return moments


@kernel
def _predicted(parts: Floats, filters: Spectra, count: int) -> Floats:
    """The parts of the first `count` outputs of the ``(taps, source, target)`` `filters`."""
    predicted = np.zeros((len(parts), 2, count), np.float32)
    for tap, source, target in np.ndindex(filters.shape):
        a, b = parts[source, 0, tap:], parts[source, 1, tap:]
        c, d = filters[tap, source, target].real, filters[tap, source, target].imag
        real, imaginary = predicted[target, 0], predicted[target, 1]
        for t in range(count):
            real[t] += a[t] * c - b[t] * d
            imaginary[t] += a[t] * d + b[t] * c
    return predicted
