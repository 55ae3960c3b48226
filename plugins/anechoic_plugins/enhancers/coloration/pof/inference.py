"""The fast optimiser of the paper's bound: Newton's method on all frames at once.

With m the activations' means and v their variances, the paper's product of moment-generating
functions is ``exp(-U m + U² v / 2)`` to second order, so a round is two matrix products and a few
small Cholesky factorisations a frame. docs/pof.md derives the steps.
"""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from . import kernels
from .kernels import LANES
from .model import Posterior, Prior, Singles

Indices = NDArray[np.intp]

_BANDS = 6
_RELAXED_ROUNDS = 3
_MAX_ROUNDS = 30
_MAX_E_ROUNDS = 5
_STEPS_PER_ROUND = 4
_MAX_SHIFT = 0.5
_SHIFT_RIDGE = 0.001
_OVERSHOOT = 1.4  # The Hessian's safeguards make a plain step too short.
_FRAMES_AT_ONCE = 512  # Their spectra stay in the processor's cache.
_SETTLED_NATS = 0.15


@dataclass(frozen=True, eq=False)
class _Quadratic:
    """The data term around each frame's means. `kernels` describes the parts."""

    matrices: Singles
    weights: Singles
    slope: Singles

    def descend(self, alpha: Singles, start: Singles) -> tuple[Posterior, Singles]:
        """A better posterior than the means at the `start`, and the nats that it promises."""
        mean = _blocked(start)
        shape, gains = np.empty_like(mean), np.zeros_like(mean[:, :1])
        parts = self.matrices, _blocked(self.weights), _blocked(self.slope)
        kernels.descend(alpha, *parts, mean, shape, gains, _STEPS_PER_ROUND)
        return Posterior(_unblocked(mean), _unblocked(shape)), gains.ravel()

    def joint_step(
        self, alpha: Singles, start: Singles, shares: Singles
    ) -> tuple[Posterior, Singles]:
        """Newton's step in the means and in δ, where h moves by U δ and every mean by -δ.

        That move leaves the data term as it is, which is why plain EM crawls along it.
        """
        mean, data = _blocked(start), (self.matrices, _blocked(self.weights))
        shape, bend, step = np.empty((3, *mean.shape), np.float32)
        factor = np.empty((len(mean), len(self.matrices), LANES), np.float32)
        packed, vector = np.zeros_like(factor[0]), np.zeros_like(mean[0])
        frames = _blocked(self.slope), mean, shape, _blocked(shares[None])
        kernels.eliminate(alpha, *data, *frames, bend, factor, step, packed, vector)

        lower = np.tri(len(alpha), dtype=bool)
        schur = np.empty(lower.shape)
        schur[lower] = schur.T[lower] = packed.sum(axis=1)
        shift = np.linalg.solve(schur + _SHIFT_RIDGE * np.eye(len(alpha)), vector.sum(axis=1))
        shift *= min(_OVERSHOOT, _MAX_SHIFT / (np.abs(shift).max() + 1e-30))
        delta = shift.astype(np.float32)
        kernels.move(*data, bend, factor, step, delta, mean)
        return Posterior(_unblocked(mean), _unblocked(shape)), delta


class Optimiser:
    """Infers activations and colorations under one prior."""

    def __init__(self, prior: Prior) -> None:
        self._filters, self._alpha = prior.filters, prior.alpha
        filters, gamma = prior.filters, prior.gamma
        self._moments = np.vstack([filters.T, filters.T**2])
        self._weighted_sum: Singles = (gamma @ filters)[:, None]

        # H changes slowly with frequency, so a few bands' matrices span every frame's.
        edges = np.linspace(0, len(gamma), min(_BANDS, len(gamma)) + 1).astype(int)
        bands = [slice(*edge) for edge in pairwise(edges)]
        lower = np.tril_indices(filters.shape[1])
        weighted = filters.T * gamma
        self._band_hessians = np.stack([(weighted[:, b] @ filters[b])[lower] for b in bands], 1)
        averages = np.zeros((len(bands), len(gamma)), np.float32)
        for average, band in zip(averages, bands, strict=True):
            average[band] = gamma[band] / gamma[band].sum()
        self._summaries: Singles = np.vstack([weighted, averages])

        # The relaxation takes log W for Gaussian, of the mean and variance of a gamma's logarithm.
        self._log_bias = np.asarray(-1 / (2 * gamma) - 1 / (12 * gamma**2), np.float32)
        log_variance = 1 / gamma + 1 / (2 * gamma**2) + 1 / (6 * gamma**3)
        self._log_weighted = np.asarray(filters.T / log_variance, np.float32)
        self._log_hessian = self._log_weighted @ filters
        self._log_packed = self._log_hessian[lower].reshape(-1, 1)

    def posterior(self, spectra: Singles, start: Posterior | None = None) -> Posterior:
        """The E-step for `spectra`, from which h has been taken."""
        live = np.arange(len(spectra))
        found = _take(start or self._flat(len(spectra)), live)
        if start is None:
            for frames in _chunks(live):
                mean = found.mean.take(frames, axis=1)
                projected = self._projected(spectra[frames], self._log_bias)
                _put(found, frames, self._relaxed(projected, mean).descend(self._alpha, mean)[0])

        for _ in range(_MAX_E_ROUNDS):
            unsettled = np.zeros(len(spectra), bool)
            for frames in _chunks(live):
                part = _take(found, frames)
                quadratic = self._exact(self.misfit(spectra[frames], part), part)
                better, gains = quadratic.descend(self._alpha, part.mean)
                _put(found, frames, better)
                unsettled[frames] = gains > _SETTLED_NATS
            live = np.flatnonzero(unsettled)
            if len(live) == 0:
                break
        return found

    def coloration(self, spectra: Singles, tolerance: float = 0.001) -> Singles:
        """The h that maximises the bound on `spectra`, once a round moves it by `tolerance`."""
        filters, alpha = self._filters, self._alpha
        frames = _whole_blocks(np.arange(len(spectra)))
        shares = np.zeros(len(frames), np.float32)
        shares[: len(spectra)] = 1 / len(spectra)
        centre = spectra.mean(axis=0)
        spectra = spectra[frames]

        posterior = self._flat(len(spectra))
        projected = self._projected(spectra, centre)
        for _ in range(_RELAXED_ROUNDS):
            usual = self._log_hessian @ (posterior.mean @ shares)
            quadratic = self._relaxed(projected + usual[:, None], posterior.mean)
            posterior, _ = quadratic.joint_step(alpha, posterior.mean, shares)
        coloration: Singles = centre - self._log_bias - filters @ (posterior.mean @ shares)

        for _ in range(_MAX_ROUNDS):
            misfit = self.misfit(spectra - coloration, posterior)
            usual_misfit = shares @ misfit
            misfit /= usual_misfit  # The paper's M-step, equation (8).
            quadratic = self._exact(misfit, posterior)
            posterior, shift = quadratic.joint_step(alpha, posterior.mean, shares)
            change = np.log(usual_misfit) + filters @ shift
            coloration += change
            if change.std() < tolerance:
                break
        return coloration

    def misfit(self, spectra: Singles, posterior: Posterior) -> Singles:
        """The expectation of ``W / exp(U a)`` in each frame and bin."""
        mean = posterior.mean
        moments = np.vstack([-mean, mean * mean / (2 * posterior.shape)])
        exponent: Singles = moments.T @ self._moments
        kernels.add_capped(exponent, spectra)
        return np.exp(exponent, out=exponent)

    def _flat(self, frames: int) -> Posterior:
        ones = np.ones((len(self._alpha), frames), np.float32)
        return Posterior(ones, ones.copy())

    def _projected(self, spectra: Singles, offset: Singles) -> Singles:
        return np.asarray(self._log_weighted @ spectra.T - (self._log_weighted @ offset)[:, None])

    def _relaxed(self, projected: Singles, mean: Singles) -> _Quadratic:
        slope = self._log_hessian @ mean - projected
        return _Quadratic(self._log_packed, np.ones_like(mean[:1]), slope)

    def _exact(self, misfit: Singles, posterior: Posterior) -> _Quadratic:
        sums, count = self._summaries @ misfit.T, len(posterior.mean)
        return _Quadratic(self._band_hessians, sums[count:], self._weighted_sum - sums[:count])


def _blocked(rows: Singles) -> Singles:
    return rows.reshape(len(rows), -1, LANES).swapaxes(0, 1).copy()


def _unblocked(blocks: Singles) -> Singles:
    return blocks.swapaxes(0, 1).reshape(blocks.shape[1], -1)


def _take(posterior: Posterior, frames: Indices) -> Posterior:
    return Posterior(posterior.mean.take(frames, axis=1), posterior.shape.take(frames, axis=1))


def _put(posterior: Posterior, frames: Indices, part: Posterior) -> None:
    posterior.mean[:, frames], posterior.shape[:, frames] = part.mean, part.shape


def _whole_blocks(frames: Indices) -> Indices:
    """`frames`, with the last one repeated to fill its block."""
    return frames.take(np.arange(-(-len(frames) // LANES) * LANES), mode="clip")


def _chunks(frames: Indices) -> list[Indices]:
    starts = range(0, len(frames), _FRAMES_AT_ONCE)
    return [_whole_blocks(frames[start : start + _FRAMES_AT_ONCE]) for start in starts]
