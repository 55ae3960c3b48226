"""Intervals and paired tests."""

import functools
import math

import numpy as np
from numpy.typing import NDArray

Numbers = NDArray[np.float64]

RESAMPLES = 2_000
LEVEL = 0.05
_EXACT_UP_TO = 28
_WEIGHTS_AT_ONCE = 2_000_000


def bootstrap_interval(totals: Numbers, counts: Numbers) -> tuple[float, float] | None:
    """The 95 % percentile interval of ``sum(totals) / sum(counts)``, resampling their places."""
    if np.count_nonzero(counts) < 2:
        return None
    rows = min(RESAMPLES, max(1, _WEIGHTS_AT_ONCE // len(totals)))
    both = np.stack([totals, counts], axis=1)
    blocks = range(math.ceil(RESAMPLES / rows))
    sums = np.concatenate([_resamples(len(totals), rows, block) @ both for block in blocks])
    sums = sums[sums[:, 1] > 0]
    low, high = np.quantile(sums[:, 0] / sums[:, 1], [LEVEL / 2, 1 - LEVEL / 2])
    return float(low), float(high)


def sign_flip_test(differences: Numbers) -> float:
    """The two-sided p-value of paired differences: how often random signs sum to as much.

    It is exact for up to 28 differences that are not zero, and a normal approximation beyond.
    """
    differences = differences[differences != 0]
    observed = abs(differences.sum())
    if len(differences) > _EXACT_UP_TO:
        return math.erfc(observed / math.sqrt(2 * (differences**2).sum()))
    # Every sum of all signs is a sum of one half's and the other's.
    left, right = (np.sort(_signed_sums(half)) for half in np.array_split(differences, 2))
    smaller = np.searchsorted(right, observed - 1e-9 * np.abs(differences).sum() - left).sum()
    return min(1.0, 2 * (1 - float(smaller) / 2 ** len(differences)))


def wilcoxon_test(differences: Numbers) -> float:
    """The p-value of Wilcoxon's signed-rank test, without zeros and with mean ranks."""
    differences = differences[differences != 0]
    _, group, sizes = np.unique(np.abs(differences), return_inverse=True, return_counts=True)
    ranks = np.cumsum(sizes) - (sizes - 1) / 2
    return sign_flip_test(np.sign(differences) * ranks[group])


def holm(p_values: Numbers) -> Numbers:
    """Correct p-values for their number, by Holm's method."""
    order = np.argsort(p_values, kind="stable")
    corrected = np.empty_like(p_values)
    corrected[order] = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return np.minimum(corrected, 1.0)


@functools.lru_cache(maxsize=4)
def _resamples(size: int, rows: int, block: int) -> Numbers:
    """How often each of `size` places is drawn, in each of `rows` resamples."""
    rng = np.random.default_rng(block)
    return rng.multinomial(size, np.full(size, 1 / size), rows).astype(np.float64)


def _signed_sums(values: Numbers) -> Numbers:
    sums = np.zeros(1)
    for value in values:
        sums = np.concatenate([sums + value, sums - value])
    return sums
