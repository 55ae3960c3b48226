"""What the product of filters is measured against: two averages, and the truth."""

from collections.abc import Sequence

import numpy as np

from anechoic import (
    SAMPLE_RATE,
    AnechoicError,
    Correction,
    Floats,
    Parameters,
    Recording,
    Samples,
    Training,
    Unchanged,
    log_spectral_difference,
)

from .clips import clip_spectra, training_clips
from .decoloration import Decoloration, Equaliser
from .spectra import DECIBELS, speech_spectra
from .speech import why_not_speech

_ORACLE_SECONDS = 60


class SpectralAverage(Decoloration):
    """The paper's baseline: the mean magnitude spectrum over that of clean speech."""

    name = "spectral-average"

    def fit(self, training: Training) -> Parameters:
        averages = [self._average(clip_spectra(clip)) for clip in training_clips(training)]
        return {"average": self._average(np.array(averages))}

    def estimate(self, spectra: Samples, parameters: Parameters) -> Floats:
        return np.asarray(DECIBELS * (self._average(spectra) - parameters["average"]))

    @staticmethod
    def _average(spectra: Samples) -> Samples:
        return np.asarray(np.log(np.exp(spectra).mean(axis=0)))


class MeanLog(SpectralAverage):
    """A stronger baseline: the mean log spectrum less that of clean speech."""

    name = "mean-log"

    @staticmethod
    def _average(spectra: Samples) -> Samples:
        return np.asarray(spectra.mean(axis=0))


class Oracle(Equaliser):
    """The paper's average coloration: the mean log-spectral difference from the clean signal."""

    name = "oracle"
    oracle = True

    def analyse(
        self,
        recordings: Sequence[Recording],
        parameters: Parameters,
        clean: Sequence[Recording] = (),
    ) -> Correction:
        if len(clean) != len(recordings):
            raise AnechoicError("the oracle needs the clean twin of each recording")
        spectra = speech_spectra(recordings)
        if reason := why_not_speech(spectra):
            return Unchanged(reason)
        pairs = zip(map(_opening, recordings), map(_opening, clean), strict=True)
        found = [d for pair in pairs if (d := log_spectral_difference(*pair)) is not None]
        if not found:
            return Unchanged("its clean twin is silent")
        return self.inverse(np.mean(found, axis=0), spectra)


def _opening(recording: Recording) -> Samples:
    blocks, wanted = [np.zeros(0, np.float32)], _ORACLE_SECONDS * SAMPLE_RATE
    for block in recording.speech_blocks():
        blocks.append(block)
        if sum(map(len, blocks)) >= wanted:
            break
    return np.concatenate(blocks)[:wanted]
