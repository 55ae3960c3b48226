"""The two recursive filter banks of SRMR, compiled to work on all bands at once."""

import numpy as np

from anechoic import Floats, Samples
from anechoic_plugins.compiled import kernel
from anechoic_plugins.rows import load, store

COLUMNS = 24
"""The bands of every array here: a number that fills vector registers."""

_WIDTH = (0,) * COLUMNS
_HUM = 1e-9  # It keeps the filters out of the slow subnormal numbers.


@kernel
def gammatone(signal: Samples, coefficients: Floats) -> Floats:
    """Filter `signal` by four biquads in cascade, which share their poles: ``(samples, bands)``."""
    zero_a, zero_b = load(coefficients, (0,), _WIDTH), load(coefficients, (1,), _WIDTH)
    zero_c, zero_d = load(coefficients, (2,), _WIDTH), load(coefficients, (3,), _WIDTH)
    first, second = load(coefficients, (4,), _WIDTH), load(coefficients, (5,), _WIDTH)
    gain = load(coefficients, (6,), _WIDTH)
    bands = np.empty((len(signal), COLUMNS), np.float32)
    x1 = a1 = a2 = b1 = b2 = c1 = c2 = d1 = d2 = gain * 0
    for t in range(len(signal)):
        x = gain * (signal[t] + _HUM)
        a = x - zero_a * x1 - second * a2 - first * a1
        b = a - zero_b * a1 - second * b2 - first * b1
        c = b - zero_c * b1 - second * c2 - first * c1
        d = c - zero_d * c1 - second * d2 - first * d1
        x1, a2, a1, b2, b1, c2, c1, d2, d1 = x, a1, a, b1, b, c1, c, d1, d
        store(bands, (t,), d)
    return bands


@kernel
def band_pass_energies(
    envelopes: Floats, weights: Floats, warped: float, quality: float, state: Floats
) -> Floats:
    """The weighted energy of each of the ``(samples, bands)`` `envelopes` after a band-pass filter.

    It is the bilinear biquad in state-variable form, which stays accurate at 4 Hz in single
    precision. `state`, of the shape ``(2, bands)``, carries it from one call to the next.
    """
    scale = 1 / (1 + warped / quality + warped**2)
    band, low = load(state, (0,), _WIDTH), load(state, (1,), _WIDTH)
    energy = band * 0
    loss = 1 - scale
    for t in range(len(envelopes)):
        step = (load(envelopes, (t,), _WIDTH) - low) * (warped * scale) - band * loss
        output = band + step
        band, low = output + step, low + output * (2 * warped)
        energy = energy + output * output * weights[t]
    store(state, (0,), band)
    store(state, (1,), low)
    energies = np.empty(COLUMNS, np.float32)
    store(energies, (0,), energy * quality**-2)
    return energies
