"""The fast optimiser of the paper's bound: Newton's method on all frames at once.

With m the activations' means and v their variances, the paper's product of moment-generating
functions is ``exp(-U m + U² v / 2)`` to second order, so a round is a few matrix products and one
small Cholesky factorisation a frame. docs/pof.md derives the steps.
"""

from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from . import kernels
from .model import Posterior, Prior, Singles

Indices = NDArray[np.intp]

_BANDS = 12
_RELAXED_ROUNDS = 3
_MAX_ROUNDS = 30
_MAX_SHRINKAGE = np.float32(0.25)
_MAX_SHIFT = 0.5
_OVERSHOOT = 1.4  # The Hessian's safeguards make a plain step too short.
_MAX_PINNINGS = 4
_STIFFNESS = np.float32(100)
_TOLERATED_MISFIT = 1.0
_FRAMES_AT_ONCE = 512  # Their matrices stay in the processor's cache.
_SETTLED_NATS = 0.05


class _Quadratic:
    """The negative bound around each frame's means: gradient G and Hessian H + D.

    H, from the data, is `matrices` (packed, side by side) times each frame's `weights`. D is the
    diagonal that the prior and the entropy add.
    """

    def __init__(
        self,
        alpha: Singles,
        mean: Singles,
        data_slope: Singles,
        precision: Singles,
        matrices: Singles,
        weights: Singles,
    ) -> None:
        self._mean, self._precision = mean, precision
        self._matrices, self._weights = matrices, weights
        self._slope = data_slope.copy()
        self._shape, self._bend = np.empty_like(mean), np.empty_like(mean)
        kernels.add_prior(alpha, mean, precision, self._slope, self._shape, self._bend)
        self._prior_slope = self._slope - data_slope
        self._factor = _factorised(_mixed(matrices, weights), self._bend)
        self._step = _solved(self._factor, self._slope)

    def promised_gain(self) -> Singles:
        """The nats that Newton's step expects to gain in each frame."""
        return np.asarray(np.einsum("lt,lt->t", self._step, self._slope) / 2)

    def newton(self) -> Posterior:
        """The posterior after Newton's step, with each mean stopped short of zero."""
        mean = np.maximum(self._mean - self._step, _MAX_SHRINKAGE * self._mean)
        return Posterior(mean, self._shape)

    def joint_newton(self) -> tuple[Posterior, Singles]:
        """Newton's step in the means and in δ, where h moves by U δ and every mean by -δ.

        That move leaves the data term as it is, which is why plain EM crawls along it.
        """
        bend = self._bend
        count, frames = bend.shape
        whitened = np.zeros((count, count, frames), np.float32)
        whitened[np.diag_indices(count)] = bend
        for first, column in enumerate(whitened):
            kernels.substitute(self._factor, column, first, False)
        whitened = whitened.reshape(count, -1)
        schur = np.diag(bend.sum(axis=1) + 0.001 * frames) - whitened @ whitened.T

        shift = np.linalg.solve(schur, (self._prior_slope - bend * self._step).sum(axis=1))
        shift *= _OVERSHOOT
        shift *= _MAX_SHIFT / max(np.abs(shift).max(), _MAX_SHIFT)
        response = shift[:, None] - _solved(self._factor, bend * shift[:, None])
        return self._moved(self._step + response), shift

    def _moved(self, step: Singles) -> Posterior:
        """Take `step`, but stop each mean short of zero and let the others make up for it."""
        least = _MAX_SHRINKAGE * self._mean
        mean = self._mean - step
        pinned = np.zeros_like(mean)
        for _ in range(_MAX_PINNINGS):
            shortfall = np.maximum(least - mean, 0)
            misfit = np.einsum("lt,lt,lt->t", self._precision, shortfall, shortfall)
            frames = np.flatnonzero(misfit > _TOLERATED_MISFIT)
            if len(frames) == 0:
                break
            np.copyto(pinned, _STIFFNESS * self._precision, where=shortfall > 0)
            springs = pinned.take(frames, axis=1)
            hessian = _mixed(self._matrices, self._weights[:, frames])
            factor = _factorised(hessian, self._bend.take(frames, axis=1) + springs)
            mean[:, frames] += _solved(factor, springs * shortfall.take(frames, axis=1))
        return Posterior(np.maximum(mean, least), self._shape)


class Optimiser:
    """Infers activations and colorations under one prior."""

    def __init__(self, prior: Prior) -> None:
        self._filters, self._alpha = prior.filters, prior.alpha
        filters, gamma = prior.filters, prior.gamma
        self._moments = np.vstack([filters.T, filters.T**2])
        self._weighted_sum = (gamma @ filters)[:, None]

        # H changes slowly with frequency, so a few bands' matrices span every frame's.
        edges = np.linspace(0, len(gamma), min(_BANDS, len(gamma)) + 1).astype(int)
        bands = [slice(*edge) for edge in pairwise(edges)]
        lower = np.tril_indices(filters.shape[1])
        weighted = filters.T * gamma
        self._band_hessians = np.stack([(weighted[:, b] @ filters[b])[lower] for b in bands], 1)
        self._band_precisions = self._band_hessians[lower[0] == lower[1]]
        averages = np.zeros((len(bands), len(gamma)), np.float32)
        for average, band in zip(averages, bands, strict=True):
            average[band] = gamma[band] / gamma[band].sum()
        self._summaries = np.vstack([weighted, averages])

        # The relaxation takes log W for Gaussian, of the mean and variance of a gamma's logarithm.
        self._log_bias = -1 / (2 * gamma) - 1 / (12 * gamma**2)
        self._log_weighted = filters.T / (1 / gamma + 1 / (2 * gamma**2) + 1 / (6 * gamma**3))
        self._log_hessian = self._log_weighted @ filters
        self._log_packed = self._log_hessian[lower][:, None]

    def posterior(self, spectra: Singles, start: Posterior | None = None) -> Posterior:
        """The E-step for `spectra`, from which h has been taken."""
        live = np.arange(len(spectra))
        found = self._flat(len(spectra)) if start is None else _take(start, live)
        if start is None:
            for frames in _chunks(live):
                projected = self._log_weighted @ (spectra[frames] - self._log_bias).T
                part = _take(found, frames)
                for _ in range(_RELAXED_ROUNDS):
                    part = self._relaxed(projected, part).newton()
                _put(found, frames, part)

        for _ in range(_MAX_ROUNDS):
            unsettled = []
            for frames in _chunks(live):
                part = _take(found, frames)
                quadratic = self._exact(self.misfit(spectra[frames], part), part)
                _put(found, frames, quadratic.newton())
                unsettled.append(frames[quadratic.promised_gain() > _SETTLED_NATS])
            live = np.concatenate(unsettled)
            if len(live) == 0:
                break
        return found

    def coloration(self, spectra: Singles, tolerance: float = 0.001) -> Singles:
        """The h that maximises the bound on `spectra`, once a round moves it by `tolerance`."""
        filters = self._filters
        centre = spectra.mean(axis=0)
        posterior = self._flat(len(spectra))
        projected = self._log_weighted @ (spectra - centre).T
        for _ in range(_RELAXED_ROUNDS):
            usual = self._log_hessian @ posterior.mean.mean(axis=1, keepdims=True)
            posterior, _ = self._relaxed(projected + usual, posterior).joint_newton()
        coloration = centre - self._log_bias - filters @ posterior.mean.mean(axis=1)

        for _ in range(_MAX_ROUNDS):
            misfit = self.misfit(spectra - coloration, posterior)
            usual_misfit = misfit.mean(axis=0)
            misfit /= usual_misfit  # The paper's M-step, equation (8).
            posterior, shift = self._exact(misfit, posterior).joint_newton()
            change = np.log(usual_misfit) + filters @ shift
            coloration += change
            if change.std() < tolerance:
                break
        return coloration

    def misfit(self, spectra: Singles, posterior: Posterior) -> Singles:
        """The expectation of ``W / exp(U a)`` in each frame and bin."""
        mean = posterior.mean
        exponent = np.vstack([-mean, mean * mean / (2 * posterior.shape)]).T @ self._moments
        kernels.add_capped(exponent, spectra)
        return np.exp(exponent, out=exponent)

    def _flat(self, frames: int) -> Posterior:
        ones = np.ones((len(self._alpha), frames), np.float32)
        return Posterior(ones, ones.copy())

    def _relaxed(self, projected: Singles, posterior: Posterior) -> _Quadratic:
        ones = np.ones_like(projected[:1])
        slope = self._log_hessian @ posterior.mean - projected
        precision = self._log_hessian.diagonal()[:, None] * ones
        return _Quadratic(self._alpha, posterior.mean, slope, precision, self._log_packed, ones)

    def _exact(self, misfit: Singles, posterior: Posterior) -> _Quadratic:
        summaries = self._summaries @ misfit.T
        slope = self._weighted_sum - summaries[: len(self._alpha)]
        bands = summaries[len(self._alpha) :]
        precision = self._band_precisions @ bands
        return _Quadratic(self._alpha, posterior.mean, slope, precision, self._band_hessians, bands)


def _mixed(matrices: Singles, weights: Singles) -> Singles:
    return matrices * weights if len(weights) == 1 else matrices @ weights


def _factorised(packed: Singles, diagonal: Singles) -> Singles:
    kernels.factorise(packed, diagonal)
    return packed


def _solved(factor: Singles, vectors: Singles) -> Singles:
    solution = vectors.copy()
    kernels.substitute(factor, solution, 0, False)
    kernels.substitute(factor, solution, 0, True)
    return solution


def _take(posterior: Posterior, frames: Indices) -> Posterior:
    return Posterior(posterior.mean.take(frames, axis=1), posterior.shape.take(frames, axis=1))


def _put(posterior: Posterior, frames: Indices, part: Posterior) -> None:
    posterior.mean[:, frames], posterior.shape[:, frames] = part.mean, part.shape


def _chunks(frames: Indices) -> list[Indices]:
    return np.array_split(frames, -(-len(frames) // _FRAMES_AT_ONCE))
