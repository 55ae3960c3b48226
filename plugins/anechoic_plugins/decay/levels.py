"""What the networks that listen to a room are given: band levels against their surroundings.

No gain and no fixed filter changes such levels.
"""

import functools

import numpy as np
from numpy.typing import NDArray

from anechoic import SAMPLE_RATE, Floats, Samples
from anechoic_plugins.stft import Spectra, Stft

STFT = Stft(512, 128)
FRAMES_PER_SECOND = SAMPLE_RATE // STFT.hop

SPEECH_BINS = slice(2, STFT.size // 2 + 1)
"""The bins up to 8 kHz at any sample rate, but for the two that a DC offset falls in."""

_BOX_REACH = FRAMES_PER_SECOND
LEVEL_CONTEXT = 2 * _BOX_REACH
"""The reach of `surroundings`, in frames."""

_WARP_HZ = 1000  # Bands are evenly spaced below about this frequency, and by octaves above.
_DEAD_BAND = 1e-6  # Of the strongest band: rounding errors in an empty one must not look loud.
_FLOOR = 1e-6
_TYPICAL_LEVEL, _TYPICAL_SPREAD = -3.0, 3.0


def centres_hz(bands: int) -> NDArray[np.float64]:
    """The centre of each band, from 0 to 8 kHz."""
    return _WARP_HZ * (np.geomspace(1, 1 + SAMPLE_RATE / 2 / _WARP_HZ, bands) - 1)


@functools.cache
def band_shares(bands: int, rate: int = SAMPLE_RATE) -> Floats:
    """Each band's share in each bin of `STFT` at `rate`: ``(bins, bands)``, with rows of sum 1.

    The bands end at 8 kHz. Bins above that belong to the last.
    """
    hertz, centres = STFT.at(rate).frequencies(rate), centres_hz(bands)
    return np.array([np.interp(hertz, centres, band) for band in np.eye(bands)], np.float32).T


def power_of(spectra: Spectra) -> Floats:
    """The power of all channels together: ``(frames, bins)``."""
    return np.asarray(np.square(np.abs(spectra)).sum(axis=1))


def band_energies(spectra: Spectra, bands: int, rate: int = SAMPLE_RATE) -> Floats:
    """The energy in the `SPEECH_BINS` of all channels together: ``(frames, bands)``."""
    return np.asarray(power_of(spectra[..., SPEECH_BINS]) @ band_shares(bands, rate)[SPEECH_BINS])


def energies_of(samples: Samples, bands: int) -> Floats:
    """The `band_energies` of a whole mono signal at `SAMPLE_RATE`."""
    return np.concatenate([band_energies(s, bands) for s in STFT.forward([samples[:, None]])])


def surroundings(energies: Floats) -> Floats:
    """Each band's mean energy over the two seconds on either side. It is never zero."""
    means = moving_mean(moving_mean(energies))
    means += _DEAD_BAND * means.max(axis=1, keepdims=True) + np.finfo(np.float32).tiny
    return means


def levels(relative: Floats) -> Floats:
    """A network's input, of about unit spread, from energies divided by their `surroundings`."""
    logs: Floats = np.log(relative + np.float32(_FLOOR))
    return (logs - _TYPICAL_LEVEL) / _TYPICAL_SPREAD


def moving_mean(values: Floats) -> Floats:
    """The mean of each column over the second on either side."""
    sums = np.zeros((len(values) + 1, values.shape[1]))
    np.cumsum(values, axis=0, dtype=float, out=sums[1:])
    frames = np.arange(len(values))
    first = np.maximum(frames - _BOX_REACH, 0)
    last = np.minimum(frames + _BOX_REACH + 1, len(values))
    return np.asarray((sums[last] - sums[first]) / (last - first)[:, None], np.float32)
