"""Models of what listeners hear, from their own libraries."""

import math
import warnings

import numpy as np
import soxr

from anechoic import SAMPLE_RATE, Metric, Samples, Score, Trial, import_extra

_NARROW_BAND_RATE = 8000
# PESQ's C code has room for 50 utterances, each at least 0.4 s with its pause, and overruns it.
_LONGEST_PESQ_SECONDS = 19
_SHORTEST_STOI_SECONDS = 0.4


class Pesq(Metric):
    """PESQ, from about 1 to 4.64: wide band (P.862.2), or narrow band at 8 kHz."""

    name = "pesq"
    higher_is_better = True

    def check_installed(self) -> None:
        import_extra("pesq", extra="pesq")

    def score(self, trial: Trial) -> Score | None:
        pesq = import_extra("pesq", extra="pesq")
        narrow = trial.rate <= _NARROW_BAND_RATE
        rate, mode = (_NARROW_BAND_RATE, "nb") if narrow else (SAMPLE_RATE, "wb")
        pair = _pair_at(trial, rate)
        pieces = max(math.ceil(pair.shape[1] / (_LONGEST_PESQ_SECONDS * rate)), 1)
        values = [
            pesq.pesq(rate, clean, processed, mode, on_error=pesq.PesqError.RETURN_VALUES)
            for clean, processed in np.array_split(pair, pieces, axis=1)
            if clean.any() and processed.any()
        ]
        scored = [value for value in values if value > 0]  # Error codes are negative.
        return Score(float(np.mean(scored))) if scored else None


class Stoi(Metric):
    """Short-time objective intelligibility, up to 1."""

    name = "stoi"
    higher_is_better = True

    def score(self, trial: Trial) -> Score | None:
        import pystoi

        clean, processed = _pair_at(trial, trial.rate)
        if len(clean) < _SHORTEST_STOI_SECONDS * trial.rate or not clean.any():
            return None
        with warnings.catch_warnings():
            # With too little speech, pystoi only warns, and returns a value near zero.
            warnings.filterwarnings("error", "Not enough STFT frames")
            try:
                return Score(float(pystoi.stoi(clean, processed, trial.rate)))
            except RuntimeWarning:
                return None


def _pair_at(trial: Trial, rate: int) -> Samples:
    """The clean and the processed signal as two rows, cut to the shorter."""
    length = min(len(trial.clean), len(trial.processed))
    pair = np.stack([trial.clean[:length], trial.processed[:length]], dtype=np.float32)
    return pair if trial.rate == rate else np.asarray(soxr.resample(pair.T, trial.rate, rate).T)
