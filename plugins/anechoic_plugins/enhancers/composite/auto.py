"""The default enhancer."""

from collections.abc import Sequence
from typing import Annotated

from pydantic import Field

from anechoic import (
    SAMPLE_RATE,
    AfterTraining,
    Correction,
    Enhancer,
    Parameters,
    Recording,
    Training,
    Unchanged,
    default,
)
from anechoic_plugins.enhancers.coloration.decoloration import Equaliser
from anechoic_plugins.enhancers.coloration.inverse_filter import depth
from anechoic_plugins.enhancers.coloration.spectra import HOP, speech_spectra
from anechoic_plugins.enhancers.coloration.speech import why_not_speech

from .corrections import Corrected, in_turn
from .excerpt import excerpt

_ENOUGH_FRAMES = 6 * SAMPLE_RATE / HOP
# After dereverberation, undoing all of the estimate distorts more than undoing most of it.
_TRUST_IN_ROOMS = 0.8


class Auto(Enhancer):
    """Removes long reverberation and then coloration, each only if the recording has it."""

    name = "auto"

    dereverberation: Annotated[Enhancer, AfterTraining] = default("dereverb")
    """The first step. It always takes its bundled parameters."""
    decoloration: Enhancer = default("pof-refined")
    """The second step, and the one that training trains."""
    least_coloration: Annotated[float, AfterTraining] = Field(default=1.5, ge=0)
    """A weaker coloration than this, in dB, is left alone. Under 6 s of speech it must be more."""

    def check_trainable(self) -> None:
        self.decoloration.check_trainable()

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
        spectra = speech_spectra(heard)
        if reason := why_not_speech(spectra):
            return Unchanged(reason)
        first = self.dereverberation.analyse(heard, self.dereverberation.bundled())
        between = Corrected.each(heard, first)
        # A few syllables have a colour of their own, which is easily taken for the channel's.
        least = self.least_coloration * max(_ENOUGH_FRAMES / len(spectra), 1) ** 0.5
        second = self.decoloration.analyse(between, parameters)
        coloration = second.coloration
        if coloration is None:
            return in_turn(first, second, between)
        if depth(coloration) < least:
            found = {"coloration": f"{depth(coloration):.1f} dB"}
            second = Unchanged("the coloration is too slight to be sure of", found)
        elif isinstance(self.decoloration, Equaliser) and not isinstance(first, Unchanged):
            trusted = _TRUST_IN_ROOMS * coloration
            second = self.decoloration.inverse(trusted, speech_spectra(between))
        return in_turn(first, second, between)
