"""The model's parameters, its variational posterior, and the bound that links them."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from anechoic import Floats

Singles = NDArray[np.float32]
Indices = NDArray[np.intp]


@dataclass(frozen=True, eq=False)
class Prior:
    """Clean speech: ``a ~ Gamma(α, α)`` and ``W ~ Gamma(γ, γ / exp(h + U a))``."""

    filters: Singles
    """U, ``(bins, filters)``."""
    alpha: Singles
    """α: the smaller, the rarer the filter."""
    gamma: Singles
    """γ: the precision of each bin."""


@dataclass(frozen=True, eq=False)
class Posterior:
    """A gamma distribution for each activation, ``(filters, frames)``."""

    mean: Singles
    shape: Singles
    """The paper's ν. Its rate ρ is ``shape / mean``."""


def log_expectation(prior: Prior, posterior: Posterior) -> Floats:
    """The exact ``log E[exp(-U a)]`` of each frame and bin: equation (6)."""
    filters = prior.filters.astype(float)
    frames = zip(posterior.shape.T, (posterior.shape / posterior.mean).T, strict=True)
    with np.errstate(divide="ignore"):  # Past U = -ρ the expectation is infinite.
        return np.array([-np.log1p(np.maximum(filters / rho, -1)) @ nu for nu, rho in frames])


def bound(spectra: Singles, prior: Prior, posterior: Posterior) -> Floats:
    """The exact lower bound on each frame's log density, in nats. Take h from `spectra` first."""
    from scipy.special import digamma, gammaln

    filters, alpha, gamma = (x.astype(float) for x in (prior.filters, prior.alpha, prior.gamma))
    mean, shape = posterior.mean.T.astype(float), posterior.shape.T.astype(float)
    rate = shape / mean

    misfit = np.exp(spectra + log_expectation(prior, posterior))
    likelihood = (
        gamma * (np.log(gamma) - mean @ filters.T - misfit) + (gamma - 1) * spectra - gammaln(gamma)
    )
    expected_log = digamma(shape) - np.log(rate)
    log_prior = alpha * (np.log(alpha) - mean) - gammaln(alpha) + (alpha - 1) * expected_log
    entropy = shape - np.log(rate) + gammaln(shape) + (1 - shape) * digamma(shape)
    return np.asarray(likelihood.sum(axis=1) + (log_prior + entropy).sum(axis=1))
