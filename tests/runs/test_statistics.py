import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from anechoic.experiment.statistics import bootstrap_interval, holm, sign_flip_test, wilcoxon_test


@given(st.lists(st.integers(-6, 9), min_size=2, max_size=10))
def test_the_sign_flip_test_counts_every_choice_of_signs(differences):
    signs = 1 - 2 * (np.arange(2 ** len(differences))[:, None] >> np.arange(len(differences)) & 1)
    expected = np.mean(np.abs(signs @ differences) >= abs(sum(differences)))
    assert sign_flip_test(np.array(differences) / 10) == pytest.approx(expected)


def test_the_sign_flip_test_keeps_its_level_with_many_speakers():
    skewed = np.random.default_rng(0).exponential(size=(2, 3000, 60))
    p_values = np.array([sign_flip_test(each) for each in skewed[0] - skewed[1]])
    assert 0.035 < np.mean(p_values < 0.05) < 0.06


@pytest.mark.parametrize("size", [8, 25, 200])
def test_wilcoxon_agrees_with_scipy(size):
    differences = np.random.default_rng(size).normal(0.3, 1, size)
    differences = differences.round(1) if size > 50 else differences
    assert wilcoxon_test(differences) == pytest.approx(stats.wilcoxon(differences).pvalue)


def test_holm_on_a_worked_example():
    corrected = holm(np.array([0.01, 0.04, 0.03, 0.005, 0.9]))
    assert corrected == pytest.approx([0.04, 0.09, 0.09, 0.025, 0.9])


def test_the_interval_agrees_with_scipy():
    rng = np.random.default_rng(0)
    counts = rng.integers(5, 40, 60).astype(float)
    totals = rng.binomial(counts.astype(int), rng.beta(1, 6, 60)).astype(float)
    expected = stats.bootstrap(
        (totals, counts),
        lambda totals, counts, axis: totals.sum(axis) / counts.sum(axis),
        paired=True,
        method="percentile",
        random_state=rng,
    ).confidence_interval
    assert bootstrap_interval(totals, counts) == pytest.approx(tuple(expected), rel=0.03)


def test_one_speaker_gives_no_interval_and_no_significance():
    assert bootstrap_interval(np.array([3.0]), np.array([10.0])) is None
    assert sign_flip_test(np.array([3.0])) == 1
