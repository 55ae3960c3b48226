"""The default enhancer."""

from collections.abc import Sequence
from typing import Annotated

from pydantic import Field

from anechoic import (
    AfterTraining,
    Correction,
    Enhancer,
    Parameters,
    Recording,
    Training,
    Unchanged,
    default,
)
from anechoic_plugins.enhancers.coloration.equaliser import depth
from anechoic_plugins.enhancers.coloration.spectra import speech_spectra, why_not_speech

from .chain import Corrected, both
from .excerpt import excerpt


class Auto(Enhancer):
    """Removes long reverberation and then coloration, each only if the recording has it."""

    name = "auto"

    dereverberation: Annotated[Enhancer, AfterTraining] = default("dereverb")
    """The first step. It always takes its bundled parameters."""
    decoloration: Enhancer = default("pof-refined")
    """The second step, and the one that training trains."""
    least_coloration: Annotated[float, AfterTraining] = Field(default=1.5, ge=0)
    """A weaker coloration than this, in dB, is left alone."""

    def fit(self, training: Training) -> Parameters:
        return training.fit(self.decoloration)

    def bundled(self) -> Parameters:
        return self.decoloration.bundled()

    def analyse(
        self,
        recordings: Sequence[Recording],
        parameters: Parameters,
        clean: Sequence[Recording] = (),
    ) -> Correction:
        heard = excerpt(recordings)
        if reason := why_not_speech(speech_spectra(heard)):
            return Unchanged(reason)
        first = self.dereverberation.analyse(heard, self.dereverberation.bundled())
        between = Corrected.each(heard, first)
        second = self.decoloration.analyse(between, parameters)
        if second.coloration is not None and depth(second.coloration) < self.least_coloration:
            found = {"coloration": second.findings["coloration"]}
            second = Unchanged("the coloration is too slight to matter", found)
        return both(first, second, between)
