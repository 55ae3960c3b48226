"""The two recursive filter banks of SRMR, compiled."""

import numpy as np
from numpy.typing import NDArray

from anechoic import Floats
from anechoic_plugins.compiled import kernel

Doubles = NDArray[np.float64]


@kernel
def gammatone_bands(signal: Doubles, gammatones: Doubles, size: int) -> Floats:
    """Filter `signal` by four biquads per band, and pad with zeros: ``(bands, size)``."""
    bands = np.zeros((len(gammatones), size), np.float32)
    for band in range(len(gammatones)):
        zero_a, zero_b, zero_c, zero_d, first, second, gain = gammatones[band]
        x1 = a1 = a2 = b1 = b2 = c1 = c2 = d1 = d2 = 0.0
        for t in range(len(signal)):
            x = signal[t]
            a = x - zero_a * x1 - second * a2 - first * a1
            b = a - zero_b * a1 - second * b2 - first * b1
            c = b - zero_c * b1 - second * c2 - first * c1
            d = c - zero_d * c1 - second * d2 - first * d1
            x1, a2, a1, b2, b1, c2, c1, d2, d1 = x, a1, a, b1, b, c1, c, d1, d
            bands[band, t] = gain * d
    return bands


@kernel
def modulation_energies(real: Floats, imaginary: Floats, filters: Doubles, weights: Doubles) -> Doubles:
    """The weighted energy of each band's envelope after each filter: ``(bands, filters)``."""
    energies = np.empty((len(real), filters.shape[1]))
    envelope = np.zeros(len(weights) + 2)
    for band in range(len(real)):
        for t in range(len(weights)):
            envelope[t + 2] = np.sqrt(real[band, t] ** 2 + imaginary[band, t] ** 2)
        # Each sample waits for the last, so two filters together take no longer than one.
        for index in range(0, filters.shape[1], 2):
            gain_a, first_a, second_a = filters[:, index]
            gain_b, first_b, second_b = filters[:, index + 1]
            a1 = a2 = b1 = b2 = energy_a = energy_b = 0.0
            for t in range(len(weights)):
                change = envelope[t + 2] - envelope[t]
                a1, a2 = change - second_a * a2 - first_a * a1, a1
                b1, b2 = change - second_b * b2 - first_b * b1, b1
                energy_a += weights[t] * a1 * a1
                energy_b += weights[t] * b1 * b1
            energies[band, index] = gain_a**2 * energy_a
            energies[band, index + 1] = gain_b**2 * energy_b
    return energies
