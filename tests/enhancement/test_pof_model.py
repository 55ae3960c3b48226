"""The bound, the fast optimiser and training, against samples of a known model."""

import numpy as np
import pytest
from scipy import stats
from scipy.special import logsumexp

from anechoic import Enhancer
from anechoic_plugins.enhancers.coloration.clips import clip_spectra
from anechoic_plugins.enhancers.coloration.pof import reference, training
from anechoic_plugins.enhancers.coloration.pof.inference import Optimiser
from anechoic_plugins.enhancers.coloration.pof.model import Posterior, Prior, bound, log_expectation
from anechoic_plugins.enhancers.coloration.product_of_filters import prior_of
from anechoic_plugins.enhancers.coloration.spectra import DECIBELS


def random_prior(rng, bins=96, count=4):
    centres = rng.permutation(np.linspace(0.1, 0.9, count))
    humps = np.exp(-(((np.linspace(0, 1, bins)[:, None] - centres) / 0.12) ** 2))
    parts = humps + 0.1 * rng.normal(size=humps.shape), rng.uniform(0.8, 4, count)
    return Prior(*(np.float32(x) for x in (*parts, rng.uniform(3, 6, bins))))


def sample(prior, frames, rng):
    activations = rng.gamma(prior.alpha, 1 / prior.alpha, (frames, len(prior.alpha)))
    scale = np.exp(activations @ prior.filters.T) / prior.gamma
    return np.log(rng.gamma(prior.gamma, scale)).astype(np.float32)


def best_bound(spectra, prior, coloration=0):
    centred = np.float32(spectra - coloration)
    return bound(centred, prior, Optimiser(prior).posterior(centred)).mean() - np.sum(coloration)


def test_the_bound_equals_its_integral_and_lies_under_the_likelihood():
    rng = np.random.default_rng(0)
    prior = random_prior(rng, bins=6, count=2)
    spectra = sample(prior, 1, rng)
    posterior = Posterior(np.array([[0.8], [1.4]]), np.array([[9.0], [14.0]]))

    axis, step = np.linspace(0.005, 8, 400, retstep=True)
    grid = np.stack(np.meshgrid(axis, axis), axis=-1).reshape(-1, 2)
    scale = np.exp(grid @ prior.filters.T) / prior.gamma
    joint = stats.gamma.logpdf(np.exp(spectra), prior.gamma, scale=scale).sum(axis=1)
    joint += stats.gamma.logpdf(grid, prior.alpha, scale=1 / prior.alpha).sum(axis=1)
    shape, mean = posterior.shape[:, 0], posterior.mean[:, 0]
    log_q = stats.gamma.logpdf(grid, shape, scale=mean / shape).sum(axis=1)

    integral = np.exp(log_q) @ (joint - log_q) * step**2
    assert bound(spectra, prior, posterior)[0] == pytest.approx(integral, abs=1e-3)
    likelihood = logsumexp(joint) + 2 * np.log(step)
    best = bound(spectra, prior, reference.posterior(spectra, prior))[0]
    assert integral < best < likelihood < best + 0.2


# The compiled loops take bins, rows and columns several at a time, and must handle what is left.
@pytest.mark.parametrize(("bins", "count"), [(96, 4), (97, 1), (98, 2), (99, 7), (5, 3)])
def test_the_fast_e_step_reaches_the_bound_of_lbfgs(bins, count):
    rng = np.random.default_rng(count)
    prior = random_prior(rng, bins, count)
    spectra = sample(prior, 12, rng)
    slow = bound(spectra, prior, reference.posterior(spectra, prior)).mean()
    assert best_bound(spectra, prior) == pytest.approx(slow, abs=0.02)


def test_it_does_so_on_speech_with_the_bundled_prior(real_speech):
    prior = prior_of(Enhancer.create("pof").bundled())
    spectra = clip_spectra(real_speech[0])
    spectra = (spectra - Optimiser(prior).coloration(spectra))[::50]
    slow = bound(spectra, prior, reference.posterior(spectra, prior)).mean()
    assert best_bound(spectra, prior) == pytest.approx(slow, abs=0.05)


def test_a_frame_does_not_depend_on_the_others():
    rng = np.random.default_rng(0)
    prior = random_prior(rng)
    spectra, optimiser = sample(prior, 700, rng), Optimiser(prior)
    together, alone = optimiser.posterior(spectra), optimiser.posterior(spectra[600:601])
    np.testing.assert_allclose(alone.mean[:, 0], together.mean[:, 600], atol=0.01)


@pytest.mark.parametrize("level", [-5, 0, 5])
def test_a_known_coloration_is_recovered_at_any_level(level):
    rng = np.random.default_rng(1)
    prior = random_prior(rng)
    truth = np.float32(np.sin(np.arange(96) / 5) + 0.3 * rng.normal(size=96) + level)
    found = Optimiser(prior).coloration(sample(prior, 3000, rng) + truth)
    assert DECIBELS * (found - truth).std() < 0.3 < 5 < DECIBELS * truth.std()


def test_the_papers_em_stays_at_the_fast_optimum_and_climbs_towards_it():
    rng = np.random.default_rng(2)
    prior = random_prior(rng, count=3)
    spectra = sample(prior, 30, rng)
    fast = Optimiser(prior).coloration(spectra)
    assert DECIBELS * (reference.coloration(spectra, prior, fast, 3) - fast).std() < 0.02
    crawled = [reference.coloration(spectra, prior, fast + 0.5, rounds) for rounds in (1, 3)]
    first, third, best = (best_bound(spectra, prior, h) for h in (*crawled, fast))
    assert first < third < best


def test_the_second_order_expectation_is_close_to_equation_6():
    rng = np.random.default_rng(3)
    prior = random_prior(rng)
    spectra, optimiser = sample(prior, 50, rng), Optimiser(prior)
    posterior = optimiser.posterior(spectra)
    exact = np.exp(spectra + log_expectation(prior, posterior))
    np.testing.assert_allclose(optimiser.misfit(spectra, posterior), exact, rtol=0.01)


def test_training_recovers_the_likelihood_of_a_known_model():
    rng = np.random.default_rng(4)
    truth = random_prior(rng)
    seen, unseen = sample(truth, 3000, rng), sample(truth, 1000, rng)
    scores = []
    for rounds in (0, 3, 25):
        prior, bias = training.fit(seen + 2, 4, rounds=rounds)
        scores.append(best_bound(unseen + 2, prior, bias))
    assert scores == sorted(scores)
    assert scores[-1] == pytest.approx(best_bound(unseen + 2, truth, np.full(96, 2)), abs=0.3)
    np.testing.assert_allclose(prior.gamma, truth.gamma, rtol=0.15)
