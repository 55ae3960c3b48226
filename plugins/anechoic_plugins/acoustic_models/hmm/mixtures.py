"""Mixtures of diagonal Gaussians, one for each state."""

import functools
from dataclasses import dataclass

import numpy as np

from anechoic import Floats
from anechoic_plugins.acoustic_models.search import Indices
from anechoic_plugins.compiled import kernel
from anechoic_plugins.rows import exp, load, log, store

_EM_ROUNDS = 3
_FRAMES_PER_GAUSSIAN = 20
_UNUSED = -1e4  # The log weight of a Gaussian for which a state has too few frames.
_PRIOR_FRAMES = 5.0
_FRAMES_IN_CACHE = 256
_ROW = tuple(range(16))


@dataclass(frozen=True, eq=False)
class Mixtures:
    """Log weights ``(states, gaussians)``; means and variances ``(states, gaussians, bins)``."""

    log_weights: Floats
    means: Floats
    variances: Floats

    def __getitem__(self, states: Indices) -> "Mixtures":
        return Mixtures(self.log_weights[states], self.means[states], self.variances[states])

    def log_likelihoods(self, frames: Floats) -> Floats:
        """The log density of each frame in each state. Shape ``(frames, states)``."""
        (states, gaussians), powers = self.log_weights.shape, _powers(frames)
        if gaussians == 1:
            return np.asarray(powers @ self._polynomials[0, :, :states])
        sums = np.empty((len(frames), self._polynomials.shape[2]), np.float32)
        for start in range(0, len(frames), _FRAMES_IN_CACHE):
            block = slice(start, start + _FRAMES_IN_CACHE)
            _log_sum_exp(powers[block] @ self._polynomials, sums[block])
        return sums[:, :states]

    @functools.cached_property
    def _polynomials(self) -> Floats:
        polynomials = _polynomials(self.log_weights, self.means, self.variances)
        padded = np.pad(polynomials, ((0, -len(polynomials) % len(_ROW)), (0, 0), (0, 0)))
        return np.ascontiguousarray(padded.transpose(1, 2, 0))


@kernel
def _log_sum_exp(joint: Floats, sums: Floats) -> None:
    """Over the first axis."""
    for frame in range(len(sums)):
        for state in range(0, sums.shape[1], len(_ROW)):
            peak = load(joint, (0, frame, state), _ROW)
            for gaussian in range(1, len(joint)):
                peak = max(peak, load(joint, (gaussian, frame, state), _ROW))
            mass = peak * 0
            for gaussian in range(len(joint)):
                mass = mass + exp(load(joint, (gaussian, frame, state), _ROW) - peak)
            store(sums, (frame, state), peak + log(mass))


def fit_mixtures(
    frames: Floats, states: Indices, state_count: int, *, gaussians: int, variance_floor: float
) -> Mixtures:
    """Fit each state to the frames that `states` gives it.

    Variances stay above `variance_floor` times those of all frames, and a state with few frames
    borrows the variance that states have on average.
    """
    order = np.argsort(states, kind="stable")
    groups = np.split(frames[order], np.cumsum(np.bincount(states, minlength=state_count))[:-1])
    floor = variance_floor * frames.var(axis=0, dtype=np.float64) + 1e-4
    pooled = sum(len(group) * group.var(axis=0) for group in groups if len(group)) / len(frames)
    log_weights = np.full((state_count, gaussians), _UNUSED, np.float32)
    means = np.zeros((state_count, gaussians, frames.shape[1]), np.float32)
    variances = np.ones_like(means)
    for state, group in enumerate(groups):
        used = min(gaussians, max(1, len(group) // _FRAMES_PER_GAUSSIAN))
        fitted = _fit_state(group if len(group) else frames, used, np.asarray(pooled), floor)
        log_weights[state, :used], means[state, :used], variances[state, :used] = fitted
    return Mixtures(log_weights, means, variances)


def _fit_state(
    frames: Floats, gaussians: int, pooled: Floats, floor: Floats
) -> tuple[Floats, Floats, Floats]:
    """Grow a mixture by splitting its heaviest Gaussian, with rounds of EM after each split."""
    powers, bins = _powers(frames), frames.shape[1]

    def maximise(shares: Floats) -> tuple[Floats, Floats, Floats]:
        sums = shares @ powers
        counts = sums[:, -1:] + 1e-6
        means = sums[:, bins:-1] / counts
        scatter = sums[:, :bins] - counts * means**2
        variances = (scatter + _PRIOR_FRAMES * pooled) / (counts + _PRIOR_FRAMES)
        return np.log(counts[:, 0] / len(frames)), means, np.maximum(variances, floor)

    shares = np.ones((1, len(frames)), np.float32)
    mixture = maximise(shares)
    while len(shares) < gaussians:
        heaviest = mixture[0].argmax()
        standard = (frames - mixture[1][heaviest]) / np.sqrt(mixture[2][heaviest])
        _, axes = np.linalg.eigh((standard.T * shares[heaviest]) @ standard)
        split = shares[heaviest] * (standard @ axes[:, -1] > 0)
        shares[heaviest] -= split
        shares = np.vstack([shares, split])
        for _ in range(_EM_ROUNDS):
            joint = _polynomials(*maximise(shares)) @ powers.T
            shares = np.exp(np.maximum(joint - joint.max(axis=0), -30))
            shares /= shares.sum(axis=0)
        mixture = maximise(shares)
    return mixture


def _powers(frames: Floats) -> Floats:
    return np.hstack([frames**2, frames, np.ones((len(frames), 1))], dtype=np.float32)


def _polynomials(log_weights: Floats, means: Floats, variances: Floats) -> Floats:
    """The coefficients that turn `_powers` into the log of weight times density."""
    constant = log_weights - 0.5 * (means**2 / variances + np.log(2 * np.pi * variances)).sum(-1)
    terms = [-0.5 / variances, means / variances, constant[..., None]]
    return np.concatenate(terms, axis=-1, dtype=np.float32)
