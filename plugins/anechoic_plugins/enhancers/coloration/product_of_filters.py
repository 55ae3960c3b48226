"""The paper's enhancer."""

from collections.abc import Sequence

import numpy as np
from pydantic import Field

from anechoic import Chart, Floats, Parameters, Samples, Training

from .clips import clip_spectra, training_clips
from .decoloration import Decoloration
from .pof.model import Prior
from .spectra import DECIBELS, FREQUENCIES

_SHOWN = 3


class ProductOfFilters(Decoloration):
    """Liang et al.'s decoloration: the fixed filter under which clean speech is likeliest."""

    name = "pof"

    filters: int = Field(default=30, ge=1, le=100)
    """The number of filters in the model of clean speech: the paper's L."""
    bin_weight: float = Field(default=0.35, ge=0.05, le=1)
    """What a bin's evidence counts for, as neighbours are not independent. The paper's is 1."""

    def fit(self, training: Training) -> Parameters:
        from .pof.training import train

        clips = [clip_spectra(clip) for clip in training_clips(training)]
        prior, speaker = train(clips, self.filters, self.bin_weight, seed=training.seed)
        return {**vars(prior), "average_speaker": speaker}

    def estimate(self, spectra: Samples, parameters: Parameters) -> Floats:
        from .pof.inference import Optimiser

        found = Optimiser(prior_of(parameters)).coloration(spectra)
        return np.asarray(DECIBELS * (found - parameters["average_speaker"]))

    def charts(self, parameters: Parameters) -> Sequence[Chart]:
        prior = prior_of(parameters)
        order = np.argsort(prior.alpha, kind="stable")
        panels = {
            f"filter {index + 1}, α = {prior.alpha[index]:.2f}": {
                "": (FREQUENCIES, DECIBELS * prior.filters[:, index])
            }
            for index in [*order[:_SHOWN], *order[::-1][:_SHOWN]]
        }
        caption = "the filters of least α (above) and of greatest α (below)."
        return [Chart("filters", caption, panels, "Frequency, Hz", "Gain, dB")]


def prior_of(parameters: Parameters) -> Prior:
    """The model of clean speech among the parameters of `ProductOfFilters`."""
    return Prior(parameters["filters"], parameters["alpha"], parameters["gamma"])
