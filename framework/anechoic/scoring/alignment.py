"""The delay between two recordings of the same speech."""

import numpy as np

from anechoic.audio import SAMPLE_RATE, Samples

_SHORTEST_DELAY_SECONDS = 0.002
# The peak of unrelated signals stays under about this many times their correlation's local RMS.
_CHANCE_PEAK = 7
_NEIGHBOURHOOD_SECONDS = 0.25


def find_delay(clean: Samples, other: Samples, rate: int = SAMPLE_RATE) -> int:
    """The number of samples by which the mono `other` lags `clean`; negative if it leads.

    The result is 0 for a lag under 2 ms, which is what a filter's phase causes, and for
    signals that do not match at any lag.
    """
    if not (clean.any() and other.any()):
        return 0
    size = 1 << (len(clean) + len(other)).bit_length()
    cross = _spectrum(other, size) * _spectrum(clean, size).conj()
    # Whitening makes the correlation a sketch of the impulse response, without peaks of the pitch.
    magnitudes = np.abs(cross)
    cross /= magnitudes + 1e-4 * magnitudes.mean() + np.finfo(np.float32).tiny
    strength = np.abs(np.roll(np.fft.irfft(cross, size, norm="ortho"), len(clean)))
    peak = int(strength[: len(clean) + len(other)].argmax())

    around = _near(strength, peak, round(_NEIGHBOURHOOD_SECONDS * rate))
    if strength[peak] <= _CHANCE_PEAK * np.sqrt(np.mean(around**2)):
        return 0
    # In a room a reflection can outdo the direct path, so a fair peak at no delay is believed.
    undelayed = _near(strength, len(clean), int(np.ceil(_SHORTEST_DELAY_SECONDS * rate)) - 1)
    return 0 if undelayed.max() >= strength[peak] / 2 else peak - len(clean)


def _spectrum(samples: Samples, size: int) -> np.ndarray:
    centred = samples - samples.mean()
    return np.fft.rfft(centred / (np.abs(centred).max() or 1), size, norm="ortho")


def _near(values: Samples, index: int, reach: int) -> Samples:
    return values[max(index - reach, 0) : index + reach + 1]
