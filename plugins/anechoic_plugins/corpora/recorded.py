"""What a synthetic voice lacks to pass for a recording."""

import numpy as np
from numpy.typing import NDArray

from anechoic import Samples

_LEVEL = 0.05
_NOISE_FLOOR = 10 ** (-50 / 20)


def as_recorded(
    sound: Samples, pauses: int | NDArray[np.int64], rng: np.random.Generator
) -> Samples:
    """Bring `sound` to one level, amid faint noise and pauses of so many samples at each end."""
    padded = np.pad(sound / sound.std(), pauses)
    noise = rng.standard_normal(len(padded), np.float32)
    return np.asarray(_LEVEL * (padded + _NOISE_FLOOR * noise), np.float32)
