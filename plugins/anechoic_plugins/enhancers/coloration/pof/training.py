"""Learning U, α and γ from clean speech, by variational EM on the same bound."""

import warnings
from collections.abc import Sequence

import numpy as np
from scipy.special import digamma, polygamma
from sklearn.decomposition import NMF
from sklearn.exceptions import ConvergenceWarning

from .inference import Optimiser
from .model import Posterior, Prior, Singles

# Below this α the posterior has several modes, and an E-step no single answer.
_ALPHA_RANGE = (0.4, 50.0)
_GAMMA_RANGE = (0.2, 1000.0)
_FRAMES = 8192
_ROUNDS = 25
_QUIET_QUANTILE = 0.03


def train(
    clips: Sequence[Singles], filters: int, bin_weight: float, *, seed: int = 0
) -> tuple[Prior, Singles]:
    """Fit a prior to the spectra of `clips`, and return it with the average speaker's h.

    Scaling γ by `bin_weight` raises the likelihood of the activations to that power.
    """
    spectra = np.concatenate(clips)
    chosen = np.random.default_rng(seed).permutation(len(spectra))[:_FRAMES]
    prior, _ = fit(spectra[chosen], filters, seed=seed)
    prior = Prior(prior.filters, prior.alpha, prior.gamma * np.float32(bin_weight))
    optimiser = Optimiser(prior)
    return prior, np.mean([optimiser.coloration(clip) for clip in clips], axis=0)


def fit(
    spectra: Singles, filters: int, *, rounds: int = _ROUNDS, seed: int = 0
) -> tuple[Prior, Singles]:
    """A prior, and the bias that is the h of all `spectra` together."""
    prior, bias = _parts_above_quiet(spectra, filters, seed)
    posterior = None
    for _ in range(rounds):
        optimiser = Optimiser(prior)
        centred = spectra - bias
        posterior = optimiser.posterior(centred, posterior)
        prior, bias_step, posterior = _maximise(centred, optimiser, prior, posterior)
        bias += bias_step
    return prior, bias


def _parts_above_quiet(spectra: Singles, count: int, seed: int) -> tuple[Prior, Singles]:
    """A start in which each filter adds something to the quietest spectrum.

    The bound has many maxima. From this start EM finds one in which pauses have activations near
    zero, and that pins h down far better than one reached from principal or independent components.
    """
    raised = np.maximum(spectra - np.quantile(spectra, _QUIET_QUANTILE, axis=0), 0)
    parts = NMF(count, init="nndsvda", max_iter=40, random_state=seed)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        activations = parts.fit_transform(raised)
    usual = activations.mean(axis=0)
    residual = spectra - activations @ parts.components_
    filters = parts.components_.T * usual
    alpha = np.clip(usual**2 / (activations.var(axis=0) + 1e-12), *_ALPHA_RANGE)
    gamma = np.clip(1 / (residual.var(axis=0) + 1e-6) + 0.5, *_GAMMA_RANGE)
    bias = residual.mean(axis=0) + np.log(gamma) - digamma(gamma)
    prior = Prior(*(np.ascontiguousarray(x, np.float32) for x in (filters, alpha, gamma)))
    return prior, bias.astype(np.float32)


def _maximise(
    spectra: Singles, optimiser: Optimiser, prior: Prior, posterior: Posterior
) -> tuple[Prior, Singles, Posterior]:
    """One M-step: the new prior, the change of the bias, and the posterior on the new scale."""
    mean, shape = posterior.mean, posterior.shape
    variance = mean * mean / shape
    frames = mean.shape[1]
    misfit = optimiser.misfit(spectra, posterior).T
    usual = mean.mean(axis=1)
    log_misfit = spectra.mean(axis=0) - prior.filters @ usual
    gamma = _gamma_shape(misfit.mean(axis=1) - log_misfit - 1, _GAMMA_RANGE)

    # Fisher scoring on U and the bias, with one information matrix for all bins.
    regressors = np.vstack([mean, np.ones_like(mean[0])])
    gradient = (misfit - 1) @ regressors.T
    gradient[:, :-1] -= prior.filters * (misfit @ variance.T)
    information = np.float64(regressors) @ regressors.T + np.diag([*variance.sum(axis=1), 0])
    step = np.linalg.solve(information + 1e-6 * frames * np.eye(len(regressors)), gradient.T).T

    # The activations' scale is free; the prior puts their mean at 1.
    filters = (prior.filters + step[:, :-1]) * usual
    mean = mean / usual[:, None]
    alpha = _gamma_shape(-(digamma(shape) + np.log(mean / shape)).mean(axis=1), _ALPHA_RANGE)
    updated = Prior(filters.astype(np.float32), alpha, gamma)
    return updated, step[:, -1].astype(np.float32), Posterior(mean, shape)


def _gamma_shape(gap: Singles, limits: tuple[float, float]) -> Singles:
    """Solve ``log k − ψ(k) = gap``, the likelihood equation of a gamma distribution's shape."""
    target = np.maximum(np.float64(gap), 1e-6)
    shape = 0.5 / target
    for _ in range(8):  # Newton's method rises to the root from this start.
        shape -= (np.log(shape) - digamma(shape) - target) / (1 / shape - polygamma(1, shape))
    return np.asarray(np.clip(shape, *limits), np.float32)
