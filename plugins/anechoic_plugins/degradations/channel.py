"""What telephones, microphones and loudspeakers do to the spectrum."""

from typing import Annotated, Self

import numpy as np
import soxr
from numpy.typing import NDArray
from pydantic import Field, model_validator

from anechoic import SAMPLE_RATE, Draw, Samples, default
from anechoic_plugins.degradations.chance import Occasional, Range, log_uniform
from anechoic_plugins.degradations.filtering import FREQUENCIES, band_gain, equalise

Hertz = Annotated[float, Field(ge=0, le=SAMPLE_RATE / 2)]
Share = Annotated[float, Field(ge=0, le=1)]

_OCTAVES = np.log2(FREQUENCIES.clip(min=50) / 50)
_COSINES = np.cos(np.pi * np.outer(np.arange(1, 49), _OCTAVES / _OCTAVES[-1]))


class BandLimit(Occasional):
    """Keeps one band, at zero phase. The default is the telephone's."""

    name = "band-limit"

    low: Range[Hertz] = default(300)
    """The lower edge (-3 dB) in Hz, 0 for none; or a range."""
    high: Range[Hertz] = default(3400)
    """The upper edge (-3 dB) in Hz, 8000 for none; or a range."""
    order: Range[Annotated[float, Field(ge=1, le=24)]] = default(8)
    """The order of the Butterworth edges, each 6 dB per octave; or a range."""

    @model_validator(mode="after")
    def _check_edges(self) -> Self:
        if max(self.low) >= min(self.high):
            raise ValueError("low must lie below high")
        return self

    def spoil(self, samples: Samples, draw: Draw) -> Samples:
        low, high, order = (draw.rng.uniform(*span) for span in (self.low, self.high, self.order))
        return equalise(samples, band_gain(low, high, order=order))


class Resample(Occasional):
    """Goes to a lower sample rate and back, as a file recorded at that rate does."""

    name = "resample"

    rate: int = Field(default=8000, ge=1000, le=SAMPLE_RATE)
    """The lower rate in Hz."""

    def spoil(self, samples: Samples, draw: Draw) -> Samples:
        padded = np.pad(samples, (0, SAMPLE_RATE // self.rate + 1))  # Lengths are rounded.
        narrow = soxr.resample(padded, SAMPLE_RATE, self.rate)
        result: Samples = soxr.resample(narrow, self.rate, SAMPLE_RATE)[: len(samples)]
        return result


class RandomEq(Occasional):
    """Colours each utterance with a new random filter, at zero phase, and keeps its power."""

    name = "random-eq"

    depth: Range[Annotated[float, Field(ge=0, le=20)]] = default([1, 6])
    """The standard deviation of the gain over log frequency, in dB; or a range."""
    roughness: Range[Share] = default([0, 1])
    """From 0, a tilt and broad humps, to 1, a small loudspeaker's resonances; or a range."""
    roll_off: Share = 0.3
    """The chance of losing the bass (from 60 to 800 Hz), and that of losing the treble."""

    def spoil(self, samples: Samples, draw: Draw) -> Samples:
        coloured = equalise(samples, self.gain(draw.rng))
        norm = np.linalg.norm(coloured)
        return coloured * np.float32(np.linalg.norm(samples) / norm) if norm else coloured

    def gain(self, rng: np.random.Generator) -> NDArray[np.float64]:
        """Draw a filter: its gain in dB at 1025 frequencies, evenly spaced from 0 to 8 kHz."""
        decay = 2 - 1.5 * rng.uniform(*self.roughness)
        weights = rng.standard_normal(len(_COSINES)) / np.arange(2, len(_COSINES) + 2) ** decay
        weights *= rng.uniform(*self.depth) * np.sqrt(2) / np.linalg.norm(weights)
        low = log_uniform(rng, (60, 800)) if rng.random() < self.roll_off else 0
        high = log_uniform(rng, (2500, 7500)) if rng.random() < self.roll_off else SAMPLE_RATE
        return np.asarray(weights @ _COSINES + band_gain(low, high, order=rng.uniform(1, 4)))
