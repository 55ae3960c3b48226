import numpy as np
import pytest
from hmmlearn.hmm import GaussianHMM
from scipy.special import logsumexp
from scipy.stats import norm

from anechoic import AcousticModel, AnechoicError, Features
from anechoic.testing import toys
from anechoic_plugins.acoustic_models.hmm.hmmlearn_bridge import (
    baum_welch,
    from_hmmlearn,
    to_hmmlearn,
)
from anechoic_plugins.acoustic_models.hmm.mixtures import fit_mixtures
from anechoic_plugins.acoustic_models.hmm.training import Example, estimate, stretch
from anechoic_plugins.acoustic_models.search import Lexicon


def test_likelihoods_equal_hmmlearns(trained):
    models = trained("hmm").models
    frames = Features.create("logmel").extract(toys.speech())
    ours = models.mixtures.log_likelihoods(frames)
    for word, theirs in to_hmmlearn(models).items():
        expected = theirs._compute_log_likelihood(frames.astype(float))
        np.testing.assert_allclose(ours[:, models.lexicon.states([word])], expected, atol=0.02)


def test_mixture_likelihoods_equal_scipys(trained):
    mixtures = trained("hmm", gaussians=2).models.mixtures
    frames = Features.create("logmel").extract(toys.speech())[::10]
    each = norm.logpdf(frames[:, None, None], mixtures.means, np.sqrt(mixtures.variances)).sum(-1)
    expected = logsumexp(each + mixtures.log_weights, axis=-1)
    np.testing.assert_allclose(mixtures.log_likelihoods(frames), expected, atol=0.02, rtol=1e-4)


def test_a_known_mixture_is_recovered():
    rng = np.random.default_rng(0)
    means, weights = np.array([[-4.0, 0], [0, 3], [5, 1]]), [0.2, 0.5, 0.3]
    frames = rng.normal(means[rng.choice(3, 6000, p=weights)], 0.7).astype(np.float32)
    fitted = fit_mixtures(frames, np.zeros(6000, np.int32), 1, gaussians=3, variance_floor=0)
    order = fitted.means[0, :, 0].argsort()
    np.testing.assert_allclose(fitted.means[0, order], means, atol=0.1)
    np.testing.assert_allclose(np.exp(fitted.log_weights[0, order]), weights, atol=0.02)
    np.testing.assert_allclose(fitted.variances, 0.49, rtol=0.2)


def test_baum_welch_recovers_a_known_word_from_a_poor_alignment():
    rng = np.random.default_rng(0)
    lexicon = Lexicon(("", "a"), np.array([2, 3], np.int32), np.full(5, 0.5))
    means, loops, examples = np.array([[-3.0], [0], [3]]), np.array([0.6, 0.85, 0.7]), []
    for _ in range(300):
        frames = rng.normal(means.repeat(rng.geometric(1 - loops), axis=0), 0.5)
        states = stretch(lexicon.states(["a"]), len(frames))
        examples.append(Example(("a",), frames.astype(np.float32), states))
    models = estimate(lexicon, examples, gaussians=1, variance_floor=0)
    assert np.abs(models.mixtures.means[2:, 0] - means).max() > 0.5
    for _ in range(3):
        models = baum_welch(models, examples, ["a"])
    np.testing.assert_allclose(models.mixtures.means[2:, 0], means, atol=0.15)
    np.testing.assert_allclose(models.lexicon.self_loops[2:], loops, atol=0.05)


def test_word_times_are_where_the_words_are(trained):
    utterance = toys.utterance(102)
    [words] = trained("hmm").recognize([utterance.load()])
    loud = np.abs(utterance.load()) > 0.003
    assert tuple(word.text for word in words) == utterance.words
    assert words[0].start == pytest.approx(loud.argmax() / 16000, abs=0.06)
    assert words[-1].end == pytest.approx((len(loud) - loud[::-1].argmax()) / 16000, abs=0.06)


def test_hmmlearn_models_decode_inside_remos(trained):
    theirs = to_hmmlearn(trained("hmm").models)
    remos = AcousticModel.create("remos", room={"name": "t60", "seconds": toys.T60})
    recognizer = remos.recognizer({"clean": from_hmmlearn(theirs).parameters()})
    [words] = recognizer.recognize([toys.reverberate(toys.utterance(102).load())])
    assert tuple(word.text for word in words) == toys.utterance(102).words


def test_an_ergodic_hmmlearn_model_is_refused(trained):
    ergodic = GaussianHMM(3, random_state=0).fit(np.random.default_rng(0).normal(size=(99, 24)))
    with pytest.raises(AnechoicError, match="'you' is not a chain"):
        from_hmmlearn(to_hmmlearn(trained("hmm").models) | {"you": ergodic})
