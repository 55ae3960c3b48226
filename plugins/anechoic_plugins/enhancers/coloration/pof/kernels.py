"""The optimiser's compiled loops. Activations have frames as their last axis, to vectorise."""

import numpy as np

from anechoic_plugins.compiled import inline, kernel

from .model import Singles

_ONE, _TWO, _HALF, _ZERO = np.float32([1, 2, 0.5, 0])
_MAX_EXPONENT = np.float32(8)
_RIDGE = np.float32(0.01)
_TRIGAMMA_SERIES = tuple(np.float32([1 / 2, 1 / 6, -1 / 30, 1 / 42]))


@kernel
def add_capped(exponent: Singles, spectra: Singles) -> None:
    """Add `spectra` to `exponent`, but let no outlier swamp the sums that follow."""
    for t in range(exponent.shape[0]):
        for f in range(exponent.shape[1]):
            exponent[t, f] = min(exponent[t, f] + spectra[t, f], _MAX_EXPONENT)


@inline
def _excess(shape: np.float32) -> np.float32:
    """ν²ψ′(ν) − ν, which falls from 1 to ½: two steps of ψ′'s recurrence, then its series."""
    a, b, c, d = _TRIGAMMA_SERIES
    near, inverse = shape / (shape + _ONE), _ONE / (shape + _TWO)
    far, square = shape * inverse, inverse * inverse
    series = a + inverse * (b + square * (c + square * d))
    return _ONE + near * near - _TWO * far + far * far * series


@kernel
def add_prior(
    alpha: Singles, mean: Singles, precision: Singles, slope: Singles, shape: Singles, bend: Singles
) -> None:
    """Find the best `shape` for `mean`, given the `precision` that the data lend each activation.

    `slope` comes in as the data term's gradient in `mean` and leaves as the negative bound's.
    `bend` receives what the prior and the entropy add to the Hessian's diagonal, kept positive.
    """
    for i in range(len(alpha)):
        a = alpha[i]
        for t in range(mean.shape[1]):
            m = mean[i, t]
            pull = _HALF * precision[i, t] * m * m
            nu = a + pull / _excess(a + pull / _excess(a + pull / _excess(a + pull)))
            share = _ONE - a / nu
            gradient = slope[i, t] + precision[i, t] * m / nu - a / m + a
            curvature = (a + _TWO * _excess(nu) * share * (_ONE - _TWO * share)) / (m * m)
            shape[i, t] = nu
            slope[i, t] = gradient
            bend[i, t] = max(curvature, _ZERO) + max(gradient, _ZERO) / m + _RIDGE


@inline
def _at(row: int, column: int) -> int:
    """The place of an element in a packed lower triangle."""
    return row * (row + 1) // 2 + column


@kernel
def factorise(packed: Singles, diagonal: Singles) -> None:
    """Replace each packed matrix, plus its `diagonal`, by its Cholesky factor.

    The factor's own diagonal is stored inverted.
    """
    size, frames = diagonal.shape
    total = np.empty(frames, np.float32)
    for i in range(size):
        for j in range(i + 1):
            here, row, column = _at(i, j), _at(i, 0), _at(j, 0)
            for t in range(frames):
                total[t] = packed[here, t]
            for k in range(j):
                left, right = packed[row + k], packed[column + k]
                for t in range(frames):
                    total[t] -= left[t] * right[t]
            target, pivot = packed[here], packed[_at(j, j)]
            if j < i:
                for t in range(frames):
                    target[t] = total[t] * pivot[t]
            else:
                for t in range(frames):
                    target[t] = _ONE / np.sqrt(max(total[t], _ZERO) + diagonal[i, t])


@kernel
def substitute(factor: Singles, vectors: Singles, zeros: int, transposed: bool) -> None:
    """Solve in place with each factor, or its transpose, for `vectors`: ``(size, frames)``.

    The first `zeros` elements to be solved for are known to be zero.
    """
    size, frames = vectors.shape
    for step in range(zeros, size):
        i = size - 1 - step if transposed else step
        target = vectors[i]
        for known in range(zeros, step):
            k = size - 1 - known if transposed else known
            weight, solved = factor[_at(max(i, k), min(i, k))], vectors[k]
            for t in range(frames):
                target[t] -= weight[t] * solved[t]
        pivot = factor[_at(i, i)]
        for t in range(frames):
            target[t] *= pivot[t]
