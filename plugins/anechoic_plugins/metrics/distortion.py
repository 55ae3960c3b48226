"""The REVERB challenge's frame-by-frame comparisons with the clean signal."""

import functools
import math
from abc import abstractmethod
from typing import Literal

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from anechoic import Floats, Metric, Samples, Score, Trial
from anechoic_plugins.stft import rfft

Doubles = NDArray[np.float64]

_FRAME_AND_SHIFT_MS = {"reverb": (25, 10), "pof_paper": (64, 16)}
_CEPSTRAL_ORDER = 24
_PREDICTION_ORDER = 12
_MEL_BANDS = 23
_TINY = np.finfo(np.float32).tiny


class FrameDistortion(Metric):
    """A mean over the frames of the clean and the processed signal, cut to the shorter."""

    preset: Literal["reverb", "pof_paper"] = "reverb"
    """`reverb`: the challenge's 25 ms frames, and `cd` ignores a fixed filter. `pof_paper`: 64 ms
    frames, and `cd` counts it."""

    def score(self, trial: Trial) -> Score | None:
        size, shift = (trial.rate * span // 1000 for span in _FRAME_AND_SHIFT_MS[self.preset])
        length = min(len(trial.clean), len(trial.processed))
        if length < size:
            return None
        window = np.hanning(size + 2)[1:-1].astype(np.float32)
        clean, processed = (
            sliding_window_view(_at_unit_energy(signal[:length]), size)[::shift] * window
            for signal in (trial.clean, trial.processed)
        )
        if not clean.any():
            return None
        return Score(float(self.per_frame(clean, processed, trial.rate).mean()))

    @abstractmethod
    def per_frame(self, clean: Floats, processed: Floats, rate: int) -> NDArray[np.floating]:
        """The values to average, given windowed ``(frames, samples)``."""


class CepstralDistance(FrameDistortion):
    """Cepstral distance: half the RMS difference of the smoothed log spectra."""

    name = "cd"
    unit = "dB"

    def per_frame(self, clean: Floats, processed: Floats, rate: int) -> NDArray[np.floating]:
        difference = _cepstra(clean) - _cepstra(processed)
        if self.preset == "reverb":
            difference -= difference.mean(axis=0)
        squares = 2 * (difference**2).sum(axis=1) - difference[:, 0] ** 2
        return np.asarray(np.minimum(10 / np.log(10) * np.sqrt(squares), 10))


class LogLikelihoodRatio(FrameDistortion):
    """Log-likelihood ratio: how much worse the processed signal's predictor fits clean speech."""

    name = "llr"

    def per_frame(self, clean: Floats, processed: Floats, rate: int) -> NDArray[np.floating]:
        clean_lags, processed_lags = map(_autocorrelation, _without_silence(clean, processed))
        lags = np.arange(_PREDICTION_ORDER + 1)
        toeplitz = clean_lags[:, np.abs(lags[:, None] - lags)]
        with np.errstate(all="ignore"):  # A silent processed frame has no predictor.
            worse, best = (
                np.einsum("ti,tij,tj->t", predictor, toeplitz, predictor)
                for predictor in map(_predictor, (processed_lags, clean_lags))
            )
            ratios = np.nan_to_num(np.log(worse / best), nan=np.inf)
        return np.asarray(np.sort(ratios)[: math.ceil(0.95 * len(ratios))].clip(0, 2))


class WeightedSegmentalSnr(FrameDistortion):
    """Frequency-weighted segmental SNR of the magnitudes in 23 mel bands."""

    name = "fwsegsnr"
    unit = "dB"
    higher_is_better = True

    def per_frame(self, clean: Floats, processed: Floats, rate: int) -> NDArray[np.floating]:
        spectra = [_magnitudes(frames) for frames in _without_silence(clean, processed)]
        triangles = _mel_triangles(spectra[0].shape[1], rate)
        signal, estimate = (np.maximum(s @ triangles, _TINY, dtype=float) for s in spectra)
        snr = 20 * np.log10(signal / np.maximum(np.abs(signal - estimate), _TINY))
        return np.asarray(np.average(snr, axis=1, weights=signal**0.2).clip(-10, 35))


def _at_unit_energy(samples: Samples) -> Samples:
    return (samples / (np.linalg.norm(samples.astype(float)) or 1)).astype(np.float32)


def _without_silence(clean: Floats, processed: Floats) -> tuple[Floats, Floats]:
    """Drop the frames whose clean side is digital silence, where the ratios are 0 / 0."""
    sounding = clean.any(axis=1)
    return clean[sounding], processed[sounding]


def _magnitudes(frames: Floats) -> Floats:
    return np.abs(rfft(frames, 1 << (frames.shape[1] - 1).bit_length()))


def _cepstra(frames: Floats) -> Doubles:
    magnitudes = _magnitudes(frames)
    logs = np.log(np.maximum(magnitudes, max(1e-5 * magnitudes.max(), _TINY)))
    return np.asarray(logs @ _cosines(logs.shape[1]), float)


@functools.cache
def _cosines(bins: int) -> Floats:
    """The first columns of the inverse DFT of a real, even spectrum."""
    return np.fft.irfft(np.eye(bins))[:, : _CEPSTRAL_ORDER + 1].astype(np.float32)


def _autocorrelation(frames: Floats) -> Doubles:
    exact, size = frames.astype(float), frames.shape[1]
    lags = range(_PREDICTION_ORDER + 1)
    return np.stack([np.vecdot(exact[:, lag:], exact[:, : size - lag]) for lag in lags], axis=1)


def _predictor(lags: Doubles) -> Doubles:
    """Each frame's prediction polynomial, by the Levinson-Durbin recursion."""
    polynomial = np.zeros_like(lags)
    polynomial[:, 0] = 1
    error = lags[:, 0].copy()
    for order in range(1, lags.shape[1]):
        reflection = -np.vecdot(polynomial[:, :order], lags[:, order:0:-1]) / error
        polynomial[:, 1 : order + 1] += reflection[:, None] * polynomial[:, order - 1 :: -1]
        error *= 1 - reflection**2
    return polynomial


def _mel_triangles(bins: int, rate: int) -> Floats:
    edges = 700 * (np.geomspace(1, 1 + rate / 2 / 700, _MEL_BANDS + 2) - 1)
    hertz = np.linspace(0, rate / 2, bins)
    bands = [np.interp(hertz, edges[band : band + 3], [0, 1, 0]) for band in range(_MEL_BANDS)]
    return np.array(bands, np.float32).T
