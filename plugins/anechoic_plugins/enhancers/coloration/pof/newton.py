"""Newton's steps on the negative bound, in the layout of `blocks`.

A frame's Hessian is H + D. H comes from the `DataTerm`; D, the `bend`, is the diagonal that the
prior and the entropy add. Symmetric matrices are packed: the lower triangle, row by row.
"""

from typing import NamedTuple

import numpy as np

from anechoic_plugins.compiled import inline, kernel
from anechoic_plugins.rows import Row, total, where_less

from .blocks import empty, get, put
from .model import Singles

Pair = tuple[Row, Row]

_RIDGE = 0.01
_LEAST_SHARE = 0.25  # Of a mean, after one step.
_SETTLED_NATS = 0.02
# A spring this many times as stiff as the data holds a mean that would fall below that share.
_STIFFNESS = 100
_MAX_PINNINGS = 4
_TOLERATED_MISFIT = 1


class DataTerm(NamedTuple):
    """The likelihood's part of the negative bound, as a quadratic around each frame's means."""

    hessian: Singles
    """H, which need not be exact."""
    slope: Singles
    """The gradient in the means."""
    precision: Singles
    """The exact diagonal of H: what an activation's variance costs."""


@kernel
def descend(alpha: Singles, data: DataTerm, mean: Singles, shape: Singles, steps: int) -> Singles:
    """Improve `mean` and `shape` in place, and return the nats that each frame was promised.

    The slope in `data` follows the means.
    """
    size, gains = len(alpha), empty(len(mean))
    gradient, bend, step = empty(size), empty(size), empty(size)
    factor = empty(data.hessian.shape[1])
    for block in range(len(mean)):
        means, slopes, hessian = mean[block], data.slope[block], data.hessian[block]
        promised = get(means, 0) * 0
        for left in range(steps - 1, -1, -1):
            _differentiate(alpha, data, block, means, shape[block], gradient, bend)
            _newton(hessian, bend, gradient, factor, step)
            gain = get(means, 0) * 0
            for i in range(size):
                gain = gain + get(step, i) * get(gradient, i) * 0.5
                put(step, i, min(get(step, i), get(means, i) * (1 - _LEAST_SHARE)))
                put(means, i, get(means, i) - get(step, i))
            promised = promised + gain
            if left == 0 or total(max(gain - _SETTLED_NATS, 0)) == 0:
                break
            for i in range(size):
                row, taken = _at(i, 0), get(step, i)
                rest = get(slopes, i) - get(hessian, row + i) * taken
                for j in range(i):
                    rest = rest - get(hessian, row + j) * get(step, j)
                    put(slopes, j, get(slopes, j) - get(hessian, row + j) * taken)
                put(slopes, i, rest)
        put(gains, block, promised)
    return gains


@kernel
def eliminate(
    alpha: Singles,
    data: DataTerm,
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
    gradient, column = empty(size), empty(size)
    for block in range(len(mean)):
        bends, factors, steps = bend[block], factor[block], step[block]
        _differentiate(alpha, data, block, mean[block], shape[block], gradient, bends)
        _newton(data.hessian[block], bends, gradient, factors, steps)
        share = get(shares, block)
        for i in range(size):
            pull = get(gradient, i) - get(bends, i) * get(steps, i)
            put(vector, i, get(vector, i) + share * pull)
            for j in range(i, size):
                put(column, j, get(bends, i) * int(j == i))
            _solve(factors, column, i)
            for j in range(i, size):
                entry = get(bends, j) * (int(j == i) - get(column, j))
                put(matrix, _at(i, j), get(matrix, _at(i, j)) + share * entry)


@kernel
def move(
    data: DataTerm,
    bend: Singles,
    factor: Singles,
    step: Singles,
    shift: Singles,
    mean: Singles,
) -> None:
    """Take the `step` and the `shift`. A mean stops short of zero, and the others make up."""
    size = len(shift)
    stiffer = empty(data.hessian.shape[1])
    least, springs, push = empty(size), empty(size), empty(size)
    for block in range(len(mean)):
        means, bends, hessian = mean[block], bend[block], data.hessian[block]
        for i in range(size):
            put(least, i, get(means, i) * _LEAST_SHARE)
            put(springs, i, get(bends, i))
            put(push, i, get(bends, i) * shift[i])
        _solve(factor[block], push, 0)
        for i in range(size):
            put(means, i, get(means, i) - get(step[block], i) - shift[i] + get(push, i))

        for _ in range(_MAX_PINNINGS):
            misfit = get(means, 0) * 0
            for i in range(size):
                shortfall = max(get(least, i) - get(means, i), 0)
                spring = get(hessian, _at(i, i)) * _STIFFNESS
                misfit = misfit + get(hessian, _at(i, i)) * shortfall * shortfall
                pinned = where_less(0, shortfall, get(bends, i) + spring, get(springs, i))
                put(springs, i, pinned)
                put(push, i, spring * shortfall)
            if total(max(misfit - _TOLERATED_MISFIT, 0)) == 0:
                break
            _factorise(hessian, springs, stiffer)
            _solve(stiffer, push, 0)
            needed = where_less(_TOLERATED_MISFIT, misfit, 1, 0)
            for i in range(size):
                put(means, i, get(means, i) + needed * get(push, i))
        for i in range(size):
            put(means, i, max(get(means, i), get(least, i)))


@kernel
def _differentiate(
    alpha: Singles,
    data: DataTerm,
    block: int,
    mean: Singles,
    shape: Singles,
    gradient: Singles,
    bend: Singles,
) -> None:
    """Find the best `shape` for `mean`, and fill the arguments after it."""
    slope, precisions = data.slope[block], data.precision[block]
    for i in range(len(alpha)):
        a, m, precision = alpha[i], get(mean, i), get(precisions, i)
        pull = precision * m * m * 0.5
        nu = a + pull
        for _ in range(3):
            nu = a + pull / _excess(nu)
        share = 1 - a / nu
        rise = get(slope, i) + precision * m / nu - a / m + a
        curvature = (a + 2 * _excess(nu) * share * (1 - 2 * share)) / (m * m)
        put(shape, i, nu)
        put(gradient, i, rise)
        put(bend, i, max(curvature, 0) + max(rise, 0) / m + _RIDGE)


@inline
def _newton(
    hessian: Singles, bend: Singles, gradient: Singles, factor: Singles, step: Singles
) -> None:
    """Fill the `factor` of H + D, and the `step` to subtract."""
    for i in range(len(step)):
        put(step, i, get(gradient, i))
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
def _factorise(hessian: Singles, diagonal: Singles, factor: Singles) -> None:
    """The Cholesky `factor` of `hessian` plus `diagonal`, with its own diagonal inverted.

    It takes two columns and four rows at a time, so that six loads feed eight products.
    """
    last = len(diagonal) - 1
    for j in range(0, len(diagonal), 2):
        second = min(j + 1, last)
        p, q = _at(j, 0), _at(second, 0)
        own, shared, other = get(hessian, p + j), get(hessian, q + j), get(hessian, q + second)
        for k in range(j):
            left, right = get(factor, p + k), get(factor, q + k)
            own, shared, other = own - left * left, shared - left * right, other - right * right
        own = _pivot(factor, p + j, own, get(diagonal, j))
        if j == last:
            break
        shared = shared * own
        put(factor, q + j, shared)
        other = _pivot(factor, q + second, other - shared * shared, get(diagonal, second))

        for i in range(j + 2, len(diagonal), 4):
            a, b = _at(i, 0), _at(min(i + 1, last), 0)
            c, d = _at(min(i + 2, last), 0), _at(min(i + 3, last), 0)
            w, x = _pair(hessian, a + j), _pair(hessian, b + j)
            y, z = _pair(hessian, c + j), _pair(hessian, d + j)
            for k in range(j):
                known = get(factor, p + k), get(factor, q + k)
                w, x = _less(w, get(factor, a + k), known), _less(x, get(factor, b + k), known)
                y, z = _less(y, get(factor, c + k), known), _less(z, get(factor, d + k), known)
            for row, pair in ((a, w), (b, x), (c, y), (d, z)):
                first = pair[0] * own
                put(factor, row + j, first)
                put(factor, row + second, (pair[1] - first * shared) * other)


@inline
def _pivot(factor: Singles, place: int, rest: Row, addition: Row) -> Row:
    """Set an element of the factor's inverted diagonal. Rounding can make `rest` negative."""
    put(factor, place, 1 / (max(rest, 0) + addition))
    for lane in range(factor.shape[1]):  # A fixed count is unrolled, not vectorised.
        factor[place, lane] = np.sqrt(factor[place, lane])
    return get(factor, place)


@inline
def _pair(rows: Singles, i: int) -> Pair:
    return get(rows, i), get(rows, i + 1)


@inline
def _less(pair: Pair, times: Row, known: Pair) -> Pair:
    return pair[0] - times * known[0], pair[1] - times * known[1]


@kernel
def _solve(factor: Singles, vector: Singles, first: int) -> None:
    """Solve in place. The rows before `first` count as zero, and are not solved for."""
    for i in range(first, len(vector)):
        row, rest = _at(i, 0), get(vector, i)
        for k in range(first, i):
            rest = rest - get(factor, row + k) * get(vector, k)
        put(vector, i, rest * get(factor, row + i))
    for i in range(len(vector) - 1, first - 1, -1):
        row = _at(i, 0)
        solved = get(vector, i) * get(factor, row + i)
        put(vector, i, solved)
        for k in range(first, i):
            put(vector, k, get(vector, k) - get(factor, row + k) * solved)


@inline
def _at(i: int, j: int) -> int:
    """The place of an element of a symmetric matrix in its packed lower triangle."""
    return (max(i, j) * (max(i, j) + 1) >> 1) + min(i, j)
