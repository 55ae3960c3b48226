"""The two recursive filter banks of SRMR, compiled."""

import numpy as np
from numpy.typing import NDArray

from anechoic_plugins.compiled import kernel

Doubles = NDArray[np.float64]


@kernel
def gammatone(signal: Doubles, coefficients: Doubles) -> Doubles:
    """Filter `signal` by four biquads in cascade, which share their poles."""
    zero_a, zero_b, zero_c, zero_d, first, second, gain = coefficients
    band = np.empty(len(signal))
    x1 = a1 = a2 = b1 = b2 = c1 = c2 = d1 = d2 = 0.0
    for t in range(len(signal)):
        x = signal[t]
        a = x - zero_a * x1 - second * a2 - first * a1
        b = a - zero_b * a1 - second * b2 - first * b1
        c = b - zero_c * b1 - second * c2 - first * c1
        d = c - zero_d * c1 - second * d2 - first * d1
        x1, a2, a1, b2, b1, c2, c1, d2, d1 = x, a1, a, b1, b, c1, c, d1, d
        band[t] = gain * d
    return band


@kernel
def modulation_energies(
    real: Doubles, imaginary: Doubles, filters: Doubles, weights: Doubles
) -> Doubles:
    """The weighted energy of an analytic signal's envelope after each of the `filters`."""
    envelope = np.zeros(len(weights) + 2)
    for t in range(len(weights)):
        envelope[t + 2] = np.sqrt(real[t] ** 2 + imaginary[t] ** 2)
    gains, firsts, seconds = filters[0], filters[1], filters[2]
    energies = np.empty(len(gains))
    # Each sample waits for the last, so four filters together take hardly longer than one.
    for i in range(0, len(gains), 4):
        a1 = a2 = b1 = b2 = c1 = c2 = d1 = d2 = 0.0
        energy_a = energy_b = energy_c = energy_d = 0.0
        for t in range(len(weights)):
            change = envelope[t + 2] - envelope[t]
            a1, a2 = change - seconds[i] * a2 - firsts[i] * a1, a1
            b1, b2 = change - seconds[i + 1] * b2 - firsts[i + 1] * b1, b1
            c1, c2 = change - seconds[i + 2] * c2 - firsts[i + 2] * c1, c1
            d1, d2 = change - seconds[i + 3] * d2 - firsts[i + 3] * d1, d1
            energy_a += weights[t] * a1 * a1
            energy_b += weights[t] * b1 * b1
            energy_c += weights[t] * c1 * c1
            energy_d += weights[t] * d1 * d1
        energies[i : i + 4] = energy_a, energy_b, energy_c, energy_d
    return gains**2 * energies
