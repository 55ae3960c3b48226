"""Mel cepstra with their first and second differences."""

import functools
from typing import Self

import numpy as np
from pydantic import Field, model_validator

from anechoic import Floats
from anechoic_plugins.features.logmel import LogMel, MelFeatures, activity


class Mfcc(MelFeatures):
    """Mel cepstra without their mean over the speech, followed by their deltas."""

    name = "mfcc"

    coefficients: int = Field(default=13, ge=1)
    """The number of cepstra, the zeroth included."""
    deltas: int = Field(default=2, ge=0, le=3)
    """How many orders of differences follow the cepstra."""

    @model_validator(mode="after")
    def _check_sizes(self) -> Self:
        if self.coefficients > self.bands:
            raise ValueError(f"{self.bands} bands give at most {self.bands} coefficients")
        return self

    def from_energies(self, energies: Floats) -> Floats:
        log_mel = LogMel(bands=self.bands, floor=self.floor).from_energies(energies)
        orders = [log_mel @ _cosines(self.bands, self.coefficients)]
        orders[0] -= activity(energies) @ orders[0]
        for _ in range(self.deltas):
            orders.append(_slopes(orders[-1]))
        return np.concatenate(orders, axis=1)


@functools.cache
def _cosines(bands: int, coefficients: int) -> Floats:
    angles = np.outer(np.arange(bands) + 0.5, np.arange(coefficients)) * np.pi / bands
    return np.asarray(np.cos(angles) * np.sqrt(2 / bands), np.float32)


def _slopes(frames: Floats) -> Floats:
    """The slope of a line through five frames; the first and last frames repeat."""
    padded = np.concatenate([frames[:1], frames[:1], frames, frames[-1:], frames[-1:]])
    return np.asarray(0.1 * (padded[3:-1] - padded[1:-3] + 2 * (padded[4:] - padded[:-4])))
