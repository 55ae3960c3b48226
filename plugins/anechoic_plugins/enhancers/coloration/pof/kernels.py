"""Newton's steps on the negative bound, for `LANES` frames side by side in vector registers.

Arrays are ``(blocks, rows, LANES)``. A frame's Hessian is H + D. H, from the data, is the sum of
the packed `matrices`, each times the frame's `weights`; D, the `bend`, is the diagonal that the
prior and the entropy add. `slope` is the gradient of the data term.
"""

import numpy as np

from anechoic_plugins.compiled import inline, kernel
from anechoic_plugins.rows import Row, load, store, total, where_less

from .model import Singles

LANES = 16

_WIDTH = (0,) * LANES
_MAX_EXPONENT = np.float32(8)
_RIDGE = 0.01
_LEAST_SHARE = 0.25  # Of a mean, after one step.
_SETTLED_NATS = 0.02
_MAX_PINNINGS = 4
_STIFFNESS = 100
_TOLERATED_MISFIT = 1


@kernel
def add_capped(exponent: Singles, spectra: Singles) -> None:
    """Add `spectra` to `exponent`, but let no outlier swamp the sums that follow."""
    for t in range(exponent.shape[0]):
        for f in range(exponent.shape[1]):
            exponent[t, f] = min(exponent[t, f] + spectra[t, f], _MAX_EXPONENT)


@kernel
def descend(
    alpha: Singles,
    matrices: Singles,
    weights: Singles,
    slope: Singles,
    mean: Singles,
    shape: Singles,
    gains: Singles,
    rounds: int,
) -> None:
    """Improve `mean` and `shape` in place, with the data term taken for quadratic.

    The nats that the steps promise are added to `gains`.
    """
    size = len(alpha)
    hessian, factor = _scratch(len(matrices)), _scratch(len(matrices))
    gradient, bend, step = _scratch(size), _scratch(size), _scratch(size)
    for block in range(len(mean)):
        means, slopes = mean[block], slope[block]
        _mix(matrices, weights[block], hessian)
        for left in range(rounds - 1, -1, -1):
            _newton(alpha, hessian, slopes, means, shape[block], gradient, bend, factor, step)
            gain = _get(means, 0) * 0
            for i in range(size):
                gain = gain + _get(step, i) * _get(gradient, i) * 0.5
                _set(step, i, min(_get(step, i), _get(means, i) * (1 - _LEAST_SHARE)))
                _set(means, i, _get(means, i) - _get(step, i))
            _set(gains[block], 0, _get(gains[block], 0) + gain)
            if left == 0 or total(max(gain - _SETTLED_NATS, 0)) == 0:
                break
            for i in range(size):
                row, taken = _at(i, 0), _get(step, i)
                rest = _get(slopes, i) - _get(hessian, row + i) * taken
                for j in range(i):
                    rest = rest - _get(hessian, row + j) * _get(step, j)
                    _set(slopes, j, _get(slopes, j) - _get(hessian, row + j) * taken)
                _set(slopes, i, rest)


@kernel
def eliminate(
    alpha: Singles,
    matrices: Singles,
    weights: Singles,
    slope: Singles,
    mean: Singles,
    shape: Singles,
    shares: Singles,
    bend: Singles,
    factor: Singles,
    step: Singles,
    matrix: Singles,
    vector: Singles,
) -> None:
    """Add each frame, times its `shares`, to the packed system for a shift of all means.

    Also fills `shape`, `bend`, the `factor` of H + D, and the `step` that would go with no shift.
    """
    size = len(alpha)
    hessian, gradient, column = _scratch(len(matrices)), _scratch(size), _scratch(size)
    for block in range(len(mean)):
        slopes, bends, factors, steps = slope[block], bend[block], factor[block], step[block]
        _mix(matrices, weights[block], hessian)
        _newton(alpha, hessian, slopes, mean[block], shape[block], gradient, bends, factors, steps)
        share = _get(shares[block], 0)
        for i in range(size):
            pull = _get(gradient, i) - _get(bends, i) * _get(steps, i)
            _set(vector, i, _get(vector, i) + share * pull)
            for j in range(i, size):
                _set(column, j, _get(bends, i) * int(j == i))
            _solve(factors, column, i)
            for j in range(i, size):
                entry = _get(bends, j) * (int(j == i) - _get(column, j))
                _set(matrix, _at(i, j), _get(matrix, _at(i, j)) + share * entry)


@kernel
def move(
    matrices: Singles,
    weights: Singles,
    bend: Singles,
    factor: Singles,
    step: Singles,
    shift: Singles,
    mean: Singles,
) -> None:
    """Take the `step` and the `shift`. A mean stops short of zero, and the others make up."""
    size = len(shift)
    hessian, stiffer = _scratch(len(matrices)), _scratch(len(matrices))
    least, springs, push = _scratch(size), _scratch(size), _scratch(size)
    for block in range(len(mean)):
        means, bends = mean[block], bend[block]
        for i in range(size):
            _set(least, i, _get(means, i) * _LEAST_SHARE)
            _set(springs, i, _get(bends, i))
            _set(push, i, _get(bends, i) * shift[i])
        _solve(factor[block], push, 0)
        for i in range(size):
            _set(means, i, _get(means, i) - _get(step[block], i) - shift[i] + _get(push, i))

        _mix(matrices, weights[block], hessian)
        for _ in range(_MAX_PINNINGS):
            misfit = _get(means, 0) * 0
            for i in range(size):
                shortfall = max(_get(least, i) - _get(means, i), 0)
                spring = _get(hessian, _at(i, i)) * _STIFFNESS
                misfit = misfit + _get(hessian, _at(i, i)) * shortfall * shortfall
                pinned = where_less(0, shortfall, _get(bends, i) + spring, _get(springs, i))
                _set(springs, i, pinned)
                _set(push, i, spring * shortfall)
            if total(max(misfit - _TOLERATED_MISFIT, 0)) == 0:
                break
            _factorise(hessian, springs, stiffer)
            _solve(stiffer, push, 0)
            needed = where_less(_TOLERATED_MISFIT, misfit, 1, 0)
            for i in range(size):
                _set(means, i, _get(means, i) + needed * _get(push, i))
        for i in range(size):
            _set(means, i, max(_get(means, i), _get(least, i)))


@kernel
def _newton(
    alpha: Singles,
    hessian: Singles,
    slope: Singles,
    mean: Singles,
    shape: Singles,
    gradient: Singles,
    bend: Singles,
    factor: Singles,
    step: Singles,
) -> None:
    """Find the best `shape` for `mean`, and fill the arguments after it."""
    for i in range(len(alpha)):
        a, m, precision = alpha[i], _get(mean, i), _get(hessian, _at(i, i))
        pull = precision * m * m * 0.5
        nu = a + pull
        for _ in range(3):
            nu = a + pull / _excess(nu)
        share = 1 - a / nu
        rise = _get(slope, i) + precision * m / nu - a / m + a
        curvature = (a + 2 * _excess(nu) * share * (1 - 2 * share)) / (m * m)
        _set(shape, i, nu)
        _set(gradient, i, rise)
        _set(step, i, rise)
        _set(bend, i, max(curvature, 0) + max(rise, 0) / m + _RIDGE)
    _factorise(hessian, bend, factor)
    _solve(factor, step, 0)


@inline
def _excess(shape: Row) -> Row:
    """ν²ψ′(ν) − ν, which falls from 1 to ½: two steps of ψ′'s recurrence, then its series."""
    near, inverse = shape / (shape + 1), 1 / (shape + 2)
    far, square = shape * inverse, inverse * inverse
    series = 0.5 + inverse * (1 / 6 + square * (square * (1 / 42) - 1 / 30))
    return 1 + near * near - 2 * far + far * far * series


@kernel
def _mix(matrices: Singles, weights: Singles, hessian: Singles) -> None:
    for place in range(len(matrices)):
        mixed = _get(weights, 0) * matrices[place, 0]
        for band in range(1, len(weights)):
            mixed = mixed + _get(weights, band) * matrices[place, band]
        _set(hessian, place, mixed)


@kernel
def _factorise(hessian: Singles, diagonal: Singles, factor: Singles) -> None:
    """The Cholesky `factor` of `hessian` plus `diagonal`, with its own diagonal inverted."""
    last = len(diagonal) - 1
    for j in range(len(diagonal)):
        own = _at(j, 0)
        rest = _get(hessian, own + j)
        for k in range(j):
            rest = rest - _get(factor, own + k) * _get(factor, own + k)
        _set(factor, own + j, 1 / (max(rest, 0) + _get(diagonal, j)))
        for lane in range(LANES):
            factor[own + j, lane] = np.sqrt(factor[own + j, lane])
        pivot = _get(factor, own + j)
        for i in range(j + 1, len(diagonal), 3):  # Three rows share each load of row j.
            a, b, c = _at(i, 0), _at(min(i + 1, last), 0), _at(min(i + 2, last), 0)
            x, y, z = _get(hessian, a + j), _get(hessian, b + j), _get(hessian, c + j)
            for k in range(j):
                known = _get(factor, own + k)
                x = x - _get(factor, a + k) * known
                y = y - _get(factor, b + k) * known
                z = z - _get(factor, c + k) * known
            _set(factor, a + j, x * pivot)
            _set(factor, b + j, y * pivot)
            _set(factor, c + j, z * pivot)


@kernel
def _solve(factor: Singles, vector: Singles, first: int) -> None:
    """Solve in place. The rows before `first` count as zero, and are not solved for."""
    for i in range(first, len(vector)):
        row, rest = _at(i, 0), _get(vector, i)
        for k in range(first, i):
            rest = rest - _get(factor, row + k) * _get(vector, k)
        _set(vector, i, rest * _get(factor, row + i))
    for i in range(len(vector) - 1, first - 1, -1):
        row = _at(i, 0)
        solved = _get(vector, i) * _get(factor, row + i)
        _set(vector, i, solved)
        for k in range(first, i):
            _set(vector, k, _get(vector, k) - _get(factor, row + k) * solved)


@inline
def _at(i: int, j: int) -> int:
    """The place of an element of a symmetric matrix in its packed lower triangle."""
    return (max(i, j) * (max(i, j) + 1) >> 1) + min(i, j)


@inline
def _get(rows: Singles, i: int) -> Row:
    return load(rows, (i,), _WIDTH)


@inline
def _set(rows: Singles, i: int, row: Row) -> None:
    store(rows, (i,), row)


@inline
def _scratch(rows: int) -> Singles:
    """Uninitialised rows, each on one cache line."""
    spare = np.empty((rows + 1) * LANES, np.float32)
    start = np.int64(-spare.ctypes.data % 64 // 4)
    return spare[start : start + rows * LANES].reshape(rows, LANES)
