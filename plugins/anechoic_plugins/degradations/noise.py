"""Added noise."""

from typing import Annotated

import numpy as np
from pydantic import Field

from anechoic import Draw, Samples, default
from anechoic_plugins.degradations.chance import Decibels, Occasional, Range
from anechoic_plugins.degradations.filtering import FREQUENCIES, equalise

# Below this the spectrum is flat, or inaudible rumble would use up the noise's power.
_LOWEST_SLOPE_HZ = 100


class Noise(Occasional):
    """Adds steady Gaussian noise."""

    name = "noise"
    additive = True

    snr: Range[Decibels]
    """The power of the whole utterance over that of the noise, in dB; or a range."""
    slope: Range[Annotated[float, Field(ge=-24, le=24)]] = default(0)
    """The noise's colour in dB per octave: 0 is white, -3 pink, -6 brown; or a range."""

    def spoil(self, samples: Samples, draw: Draw) -> Samples:
        noise = draw.rng.standard_normal(len(samples), np.float32)
        if slope := draw.rng.uniform(*self.slope):
            noise = equalise(noise, slope * np.log2(FREQUENCIES.clip(_LOWEST_SLOPE_HZ) / 1000))
        level = 10 ** (-draw.rng.uniform(*self.snr) / 20)
        return samples + noise * np.float32(level * np.linalg.norm(samples) / np.linalg.norm(noise))
