"""The fast optimiser of the paper's bound: Newton's method on all frames at once.

With m the activations' means and v their variances, the paper's product of moment-generating
functions is ``exp(-U m + U² v / 2)`` to second order, so a round is a few matrix products and
small Cholesky factorisations a frame. docs/pof.md derives the steps.
"""

from itertools import pairwise

import numpy as np

from . import newton
from .blocks import gather, in_blocks, scatter
from .model import Indices, Posterior, Prior, Singles
from .newton import DataTerm
from .products import misfits, product

_BANDS = 6
_LOG_BIAS = -0.17  # E ln W − ln E W, for the Rayleigh magnitudes of a Gaussian signal.

# The E-step.
_BLOCKS_AT_ONCE = 10  # Their misfits and Hessians stay in the processor's cache.
_LEAST_START = 0.1
_RELAXED_STEPS = 2
_MAX_E_ROUNDS = 5
_STEPS_PER_ROUND = 4
_SETTLED_NATS = 0.3

# The coloration.
_RELAXED_ROUNDS = 3
_MAX_ROUNDS = 30
_MAX_SHIFT = 0.5
_SHIFT_RIDGE = 0.001
_OVERSHOOT = 1.4  # The Hessian's safeguards make a plain step too short.


class Optimiser:
    """Infers activations and colorations under one prior."""

    def __init__(self, prior: Prior) -> None:
        filters, gamma = prior.filters, prior.gamma
        self._filters, self._alpha = filters, prior.alpha
        self._weighted: Singles = np.ascontiguousarray(filters.T * gamma)
        self._weighted_squares: Singles = np.ascontiguousarray(filters.T**2 * gamma)
        self._weighted_sum: Singles = self._weighted.sum(axis=1, keepdims=True)
        self._hessian: Singles = self._weighted @ filters  # H where the misfit is 1.
        self._lower = np.tri(len(prior.alpha), dtype=bool)

        # The misfit changes slowly with frequency, so a few bands' matrices span every frame's H.
        edges = np.linspace(0, len(gamma), _BANDS + 1).astype(int)
        bands = [slice(*edge) for edge in pairwise(edges)]
        self._band_hessians = np.stack(
            [(self._weighted[:, band] @ filters[band])[self._lower] for band in bands], axis=1
        )
        self._band_averages = np.zeros((_BANDS, len(gamma)), np.float32)
        for average, band in zip(self._band_averages, bands, strict=True):
            average[band] = gamma[band] / gamma[band].sum()

    def posterior(self, spectra: Singles, start: Posterior | None = None) -> Posterior:
        """The E-step for `spectra`, from which h has been taken."""
        start = start or self._relaxed_posterior(spectra)
        found = Posterior(start.mean.copy(), start.shape.copy())
        gains = np.full(len(spectra), np.inf, np.float32)
        for _ in range(_MAX_E_ROUNDS):
            for frames in _chunks(np.flatnonzero(gains > _SETTLED_NATS)):
                mean, shape = gather(found.mean, frames), gather(found.shape, frames)
                data = self._data_term(self._misfits(spectra, frames, mean, shape))
                gains[frames] = newton.descend(self._alpha, data, mean, shape, _STEPS_PER_ROUND)
                scatter(found.mean, frames, mean)
                scatter(found.shape, frames, shape)
        return found

    def coloration(self, spectra: Singles, tolerance: float = 0.001) -> Singles:
        """The h that maximises the bound on `spectra`, once a round moves it by `tolerance`."""
        frames = in_blocks(np.arange(len(spectra)))
        shares = np.zeros(frames.shape, np.float32)  # The repeats in the last block have none.
        shares.flat[: len(spectra)] = 1 / len(spectra)
        centre = spectra.mean(axis=0)

        projected = gather(self._weighted @ (spectra - centre).T, frames)
        mean, shape = np.ones((2, *projected.shape), np.float32)
        for _ in range(_RELAXED_ROUNDS):
            usual = self._hessian @ _average(mean, shares)
            data = self._relaxed_term(projected + usual[:, None], mean)
            self._joint_step(data, mean, shape, shares)
        coloration: Singles = centre - _LOG_BIAS - self._filters @ _average(mean, shares)

        for _ in range(_MAX_ROUNDS):
            misfit = self._misfits(spectra - coloration, frames, mean, shape)
            usual_misfit = _average(misfit, shares)
            misfit /= usual_misfit[:, None]  # The paper's M-step, equation (8).
            shift = self._joint_step(self._data_term(misfit), mean, shape, shares)
            change = np.log(usual_misfit) + self._filters @ shift
            coloration += change
            if change.std() < tolerance:
                break
        return coloration

    def misfit(self, spectra: Singles, posterior: Posterior) -> Singles:
        """The expectation of ``W / exp(U a)`` in each frame and bin."""
        frames = in_blocks(np.arange(len(spectra)))
        mean, shape = gather(posterior.mean, frames), gather(posterior.shape, frames)
        misfit = self._misfits(spectra, frames, mean, shape)
        return misfit.swapaxes(1, 2).reshape(frames.size, -1)[: len(spectra)]

    def _misfits(self, spectra: Singles, frames: Indices, mean: Singles, shape: Singles) -> Singles:
        return misfits(self._filters, spectra, frames, mean, shape)

    def _data_term(self, misfit: Singles) -> DataTerm:
        """The data term around the means that have this `misfit`."""
        return DataTerm(
            hessian=product(self._band_hessians, product(self._band_averages, misfit)),
            slope=self._weighted_sum - product(self._weighted, misfit),
            precision=product(self._weighted_squares, misfit),
        )

    def _relaxed_term(self, projected: Singles, mean: Singles) -> DataTerm:
        """The data term with ln W taken for Gaussian. `projected` is Uᵀγ ln W."""
        ones = np.ones_like(mean[:, :1])
        return DataTerm(
            hessian=product(self._hessian[self._lower][:, None].copy(), ones),
            slope=product(self._hessian, mean) - projected,
            precision=self._hessian.diagonal()[:, None] * ones,
        )

    def _relaxed_posterior(self, spectra: Singles) -> Posterior:
        """Least squares with the prior too taken for Gaussian, then steps under the true prior."""
        alpha = self._alpha
        projected = self._weighted @ spectra.T - _LOG_BIAS * self._weighted_sum
        fitted = np.linalg.inv(self._hessian + np.diag(alpha)) @ (projected + alpha[:, None])
        found = Posterior(np.maximum(fitted, _LEAST_START), np.empty_like(fitted))
        for frames in _chunks(np.arange(len(spectra))):
            mean = gather(found.mean, frames)
            data, shape = self._relaxed_term(gather(projected, frames), mean), np.empty_like(mean)
            newton.descend(alpha, data, mean, shape, _RELAXED_STEPS)
            scatter(found.mean, frames, mean)
            scatter(found.shape, frames, shape)
        return found

    def _joint_step(
        self, data: DataTerm, mean: Singles, shape: Singles, shares: Singles
    ) -> Singles:
        """Newton's step in `mean` and `shape`, in place, and in the δ that is returned.

        h is to move by U δ and every mean moves by −δ. That leaves the data term as it is, which
        is why plain EM crawls along it.
        """
        alpha, lower = self._alpha, self._lower
        bend, step, factor = np.empty_like(mean), np.empty_like(mean), np.empty_like(data.hessian)
        packed, vector = np.zeros_like(factor[0]), np.zeros_like(mean[0])
        newton.eliminate(alpha, data, mean, shape, shares, bend, factor, step, packed, vector)

        schur = np.empty(lower.shape)
        schur[lower] = schur.T[lower] = packed.sum(axis=1)
        shift = np.linalg.solve(schur + _SHIFT_RIDGE * np.eye(len(alpha)), vector.sum(axis=1))
        shift *= min(_OVERSHOOT, _MAX_SHIFT / (np.abs(shift).max() + 1e-30))
        delta = shift.astype(np.float32)
        newton.move(data, bend, factor, step, delta, mean)
        return delta


def _average(blocks: Singles, shares: Singles) -> Singles:
    """Each row's mean over the frames."""
    return np.asarray((blocks @ shares[..., None]).sum(axis=(0, 2)))


def _chunks(frames: Indices) -> list[Indices]:
    blocks = in_blocks(frames)
    return [blocks[at : at + _BLOCKS_AT_ONCE] for at in range(0, len(blocks), _BLOCKS_AT_ONCE)]
