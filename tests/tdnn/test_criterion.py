"""The forward-backward passes against a sum over every sequence of labels."""

import itertools

import numpy as np
import pytest

from anechoic_plugins.acoustic_models.tdnn.criterion import (
    add_loop_shares,
    add_transcript_shares,
    runs,
)

FRAMES, STATES, LABELS = 5, 2, 5  # A pause, and the words (1, 2) and (3, 4).


def brute_force(probabilities, paths):
    shares = np.zeros(probabilities.shape)
    for path in paths:
        shares[range(FRAMES), path] += probabilities[range(FRAMES), path].prod()
    return shares / shares.sum(axis=1, keepdims=True)


def random_probabilities(seed):
    return np.random.default_rng(seed).dirichlet(np.ones(LABELS), FRAMES).astype(np.float32)


@pytest.mark.parametrize("seed", range(3))
def test_the_loop(seed):
    follows = {0: {0, 1, 3}, 1: {1, 2}, 2: {2, 0, 1, 3}, 3: {3, 4}, 4: {4, 0, 1, 3}}
    paths = [
        path
        for path in itertools.product(range(LABELS), repeat=FRAMES)
        if all(after in follows[before] for before, after in itertools.pairwise(path))
    ]
    probabilities = random_probabilities(seed)
    shares = np.zeros_like(probabilities)
    add_loop_shares(probabilities, STATES, shares)
    np.testing.assert_allclose(shares, brute_force(probabilities, paths), atol=1e-6)


@pytest.mark.parametrize("seed", range(3))
def test_a_transcript_whose_pause_is_optional(seed):
    labels, firsts, lasts = runs(np.repeat(np.int32([1, 2, 0, 3, 4]), [2, 3, 1, 2, 2]), stride=2)
    steps = {(a, b) for a in range(5) for b in (a, a + 1)} | {(1, 3)}
    paths = [
        labels[list(path)]
        for path in itertools.product(range(len(labels)), repeat=FRAMES)
        if set(itertools.pairwise(path)) <= steps
        and all(firsts[run] <= frame <= lasts[run] for frame, run in enumerate(path))
    ]
    probabilities = random_probabilities(seed)
    shares = np.zeros_like(probabilities)
    assert add_transcript_shares(probabilities, labels, firsts, lasts, shares)
    np.testing.assert_allclose(shares, brute_force(probabilities, paths), atol=1e-6)


def test_a_transcript_with_more_labels_than_frames_adds_nothing():
    probabilities = np.tile(random_probabilities(0), (4, 1))
    shares = np.zeros_like(probabilities)
    crowded = runs(np.tile(np.int32([1, 2, 3, 4]), 20), stride=4)
    assert not add_transcript_shares(probabilities, *crowded, shares)
    assert not shares.any()
