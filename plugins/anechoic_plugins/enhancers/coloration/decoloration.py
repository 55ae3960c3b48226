"""What all enhancers share that estimate one fixed filter, and the one that applies a saved one."""

import functools
from abc import abstractmethod
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import numpy as np
from pydantic import Field

from anechoic import (
    AfterTraining,
    AnechoicError,
    Correction,
    Enhancer,
    Floats,
    Model,
    Parameters,
    Recording,
    Samples,
    Unchanged,
    load_model,
)

from .inverse_filter import Equalisation, Phase, inverse_gains
from .spectra import SPEECH_BAND, speech_spectra
from .speech import why_not_speech

BUNDLED = Path(__file__).with_name("bundled")


class Equaliser(Enhancer):
    """An enhancer that applies the inverse of a coloration."""

    phase: Annotated[Phase, AfterTraining] = "minimum"
    """The phase of the inverse filter. The paper's is zero; most devices have minimum phase."""
    max_gain: Annotated[float, AfterTraining] = Field(default=15, ge=0, le=60)
    """The most by which a band is raised or lowered, in dB."""
    spare_noise: Annotated[bool, AfterTraining] = True
    """Whether noisy and dead bands are raised less, or not at all. The paper raises them all."""

    def inverse(self, coloration: Floats, spectra: Samples) -> Correction:
        """The correction for a `coloration` in dB, of the speech whose log `spectra` are given."""
        centred = np.asarray(coloration - coloration[SPEECH_BAND].mean(), np.float32)
        gains = inverse_gains(centred, spectra, self.max_gain, spare_noise=self.spare_noise)
        options = {name: getattr(self, name) for name in Equaliser.model_fields}
        return Equalisation(centred, gains, self.phase, SavedFilter(**options))


class Decoloration(Equaliser):
    """An equaliser that needs only the spoilt speech."""

    def analyse(
        self,
        recordings: Sequence[Recording],
        parameters: Parameters,
        clean: Sequence[Recording] = (),
    ) -> Correction:
        spectra = speech_spectra(recordings)
        if reason := why_not_speech(spectra):
            return Unchanged(reason)
        return self.inverse(self.estimate(spectra, parameters), spectra)

    @abstractmethod
    def estimate(self, spectra: Samples, parameters: Parameters) -> Floats:
        """The coloration in dB, from the ``(frames, bins)`` log `spectra` of speech."""

    def bundled(self) -> Parameters:
        saved = _bundled(self.name)
        trained = type(self).model_fields.keys() - Equaliser.model_fields.keys()
        if any(getattr(self, name) != getattr(saved.component, name) for name in trained):
            raise AnechoicError(f"{self.name} is bundled with its default training options only")
        return saved.parameters


class SavedFilter(Decoloration):
    """Undoes a coloration that `enhance --save-filter` found in other recordings."""

    name = "filter"

    def estimate(self, spectra: Samples, parameters: Parameters) -> Floats:
        return np.asarray(parameters["coloration"])

    def bundled(self) -> Parameters:
        raise AnechoicError("filter needs a file that `enhance --save-filter` wrote: name that")


@functools.cache
def _bundled(name: str) -> Model[Enhancer]:
    return load_model(BUNDLED / f"{name}.npz", Enhancer)
