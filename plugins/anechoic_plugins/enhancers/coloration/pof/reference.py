"""The paper's own optimiser, L-BFGS on each frame and plain EM: slow, and the yardstick."""

import numpy as np
from scipy.optimize import minimize
from scipy.special import digamma, gammaln, polygamma

from anechoic import Floats

from .model import Posterior, Prior, Singles, log_expectation

_MAX_STARTS = 10


def posterior(spectra: Singles, prior: Prior, start: Posterior | None = None) -> Posterior:
    """The E-step for `spectra`, from which h has been taken."""
    filters, alpha, gamma = (x.astype(float) for x in (prior.filters, prior.alpha, prior.gamma))
    # The bound is infinite up to this rate; optimising the excess over it cannot get there.
    least_rate = np.maximum(-filters.min(axis=0), 0)

    def negative_bound(point: Floats, spectrum: Floats) -> tuple[float, Floats]:
        shape, excess = np.exp(point).reshape(2, -1)
        rate = least_rate + excess
        logs = np.log1p(filters / rate)
        misfit = gamma * np.exp(spectrum - logs @ shape)
        linear = gamma @ filters + alpha
        value = misfit.sum() + np.sum(
            linear * shape / rate
            + alpha * np.log(rate)
            + (shape - alpha) * digamma(shape)
            - shape
            - gammaln(shape)
        )
        by_shape = linear / rate - misfit @ logs + (shape - alpha) * polygamma(1, shape) - 1
        by_rate = (shape * (misfit @ (filters / (rate + filters)) - linear / rate) + alpha) / rate
        return value, np.concatenate([by_shape * shape, by_rate * excess])

    found = []
    for t, spectrum in enumerate(spectra):
        shape = rate = 100 + least_rate
        if start is not None:
            shape, rate = start.shape[:, t], start.shape[:, t] / start.mean[:, t]
        point = np.log(np.concatenate([shape, rate - least_rate]))
        for _ in range(_MAX_STARTS):
            with np.errstate(all="ignore"):
                best = minimize(negative_bound, point, (spectrum,), jac=True, method="L-BFGS-B")
            point = best.x
            # After a trial step that overflows, L-BFGS stops far from the top and reports success.
            if np.abs(best.jac).max() < 1:
                break
        shape, excess = np.exp(point).reshape(2, -1)
        found.append([shape / (least_rate + excess), shape])
    return Posterior(*np.transpose(found, (1, 2, 0)))


def coloration(spectra: Singles, prior: Prior, start: Singles, rounds: int) -> Singles:
    """Plain EM on h: an E-step and equation (8), `rounds` times over."""
    found, inferred = start, None
    for _ in range(rounds):
        inferred = posterior(spectra - found, prior, inferred)
        found = np.log(np.exp(spectra + log_expectation(prior, inferred)).mean(axis=0))
    return found
