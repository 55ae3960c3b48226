"""The error of an estimated coloration."""

import numpy as np

from anechoic import SAMPLE_RATE, Metric, Score, Trial, log_spectral_difference

_LOWEST_HZ = 100
_HIGHEST_HZ = 7000


class FilterError(Metric):
    """The RMS error of the estimated coloration from 100 Hz to 7 kHz, whatever its level.

    For an enhancer that is not one fixed filter, the estimate is what it did to the mean spectrum.
    """

    name = "filter_error"
    unit = "dB"

    def score(self, trial: Trial) -> Score | None:
        if trial.degraded is None or trial.noise_free is None or trial.rate != SAMPLE_RATE:
            return None
        truth = log_spectral_difference(trial.noise_free, trial.clean)
        estimate = trial.coloration
        if estimate is None:
            estimate = log_spectral_difference(trial.degraded, trial.processed)
        if truth is None or estimate is None:
            return None
        hertz = np.linspace(0, SAMPLE_RATE / 2, len(truth))
        return Score(
            float((estimate - truth)[(hertz >= _LOWEST_HZ) & (hertz <= _HIGHEST_HZ)].std())
        )
