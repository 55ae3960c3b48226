"""Learning U, α and γ from clean speech, by variational EM on the same bound."""

import warnings
from collections.abc import Sequence

import numpy as np
from scipy.special import digamma, polygamma
from sklearn.decomposition import PCA, FastICA
from sklearn.exceptions import ConvergenceWarning

from .inference import Optimiser
from .model import Posterior, Prior, Singles

# Below this α the posterior has several modes, and an E-step no single answer.
_ALPHA_RANGE = (0.4, 50.0)
_GAMMA_RANGE = (0.2, 1000.0)
_STARTS = 6
_FRAMES = 4096
_ROUNDS = 40
_JUDGING_CLIPS = 128


def train(clips: Sequence[Singles], filters: int, *, seed: int = 0) -> tuple[Prior, Singles]:
    """Fit a prior to the spectra of `clips`, and return it with the average speaker's h.

    The bound has many maxima of about the same height. Of several, this keeps the one under which
    clean clips agree best on h.
    """
    rng = np.random.default_rng(seed)
    spectra = np.concatenate(clips)
    judges = [clips[i] for i in rng.permutation(len(clips))[:_JUDGING_CLIPS]]
    priors = [
        fit(spectra[rng.permutation(len(spectra))[:_FRAMES]], filters, seed=seed)[0]
        for _ in range(_STARTS)
    ]
    best = min(priors, key=lambda prior: _disagreement(Optimiser(prior), judges))
    optimiser = Optimiser(best)
    return best, np.mean([optimiser.coloration(clip) for clip in clips], axis=0)


def fit(
    spectra: Singles, filters: int, *, rounds: int = _ROUNDS, seed: int = 0
) -> tuple[Prior, Singles]:
    """One run of EM: a prior, and the bias that is the h of all `spectra` together."""
    prior, bias = _independent_components(spectra, filters, seed)
    posterior = None
    for _ in range(rounds):
        optimiser = Optimiser(prior)
        centred = spectra - bias
        posterior = optimiser.posterior(centred, posterior)
        prior, bias_step, posterior = _maximise(centred, optimiser, prior, posterior)
        bias += bias_step
    return prior, bias


def _disagreement(optimiser: Optimiser, clips: Sequence[Singles]) -> float:
    colorations = np.array([optimiser.coloration(clip[::2], tolerance=0.02) for clip in clips])
    return float((colorations - colorations.mean(axis=0)).std(axis=1).mean())


def _independent_components(spectra: Singles, count: int, seed: int) -> tuple[Prior, Singles]:
    """A start from the spectra's independent components, each signed to be skewed upwards.

    Its activations are sparse. From dense ones, EM ends with a prior that pins h down less well.
    """
    principal = PCA(count, whiten=True, svd_solver="covariance_eigh")
    whitened = principal.fit_transform(np.float64(spectra))
    independent = FastICA(whiten=False, max_iter=100, random_state=seed)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        sources = independent.fit_transform(whitened)
    skewness = (sources**3).mean(axis=0)
    alpha = np.full(count, _ALPHA_RANGE[0])
    mixing = (spectra - principal.mean_).T @ sources / len(spectra)
    filters = mixing * np.sign(skewness) * np.sqrt(alpha)
    variance = (spectra - principal.inverse_transform(whitened)).var(axis=0)
    gamma = np.clip(1 / np.maximum(variance, 1e-6) + 0.5, *_GAMMA_RANGE)
    bias = principal.mean_ - filters.sum(axis=1) + np.log(gamma) - digamma(gamma)
    return Prior(*(x.astype(np.float32) for x in (filters, alpha, gamma))), bias.astype(np.float32)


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
