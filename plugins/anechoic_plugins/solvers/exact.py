"""The global optimum on the true constraint.

The curve is ``u = -softplus(-t)``, ``v = -softplus(t)``. With ``r = exp(t)`` and
``k = var_u / var_v``, the cost's slope in t has the sign of

    phi = (u - mean_u) - k r (v - mean_v).

As a function of r, phi is concave up to the corner ``k r² (2 + r) = 1 + 2 r`` and convex after
it, so each side of the corner holds at most one minimum. Newton's method finds the left one;
swapping u and v makes the right one the left.
"""

from anechoic import Floats, Solver
from anechoic_plugins.compiled import inline, kernel
from anechoic_plugins.rows import Row, exp, load, log, store, total, where_less
from anechoic_plugins.solvers.channelwise import WIDEST, row_at, solve_channels

_TOLERANCE = 0.03  # Of the last step in t; the error after it is about its square.
_MOST_STEPS = 40
_ROW = tuple(range(WIDEST))  # So wide that the processor can overlap its long divisions.


class Exact(Solver):
    """The global optimum on the true constraint: Newton's method in each of its two basins."""

    name = "exact"
    borrows = True

    def solve(
        self, mean_u: Floats, var_u: Floats, mean_v: Floats, var_v: Floats
    ) -> tuple[Floats, Floats]:
        return solve_channels(_project, mean_u, var_u, mean_v, var_v)


@inline
def _log1p(x: Row) -> Row:
    """For 0 ≤ x ≤ 1, with a small relative error."""
    y = x / (2 + x)
    z = y * y
    return y * (2 + z * (2 / 3 + z * (2 / 5 + z * (2 / 7 + z * (2 / 9 + z * (2.5 / 11))))))


@inline
def _point(t: Row) -> tuple[Row, Row, Row]:
    """u and v at t, and ``exp(-|t|)``."""
    small = exp(min(t, 0 - t))
    bend = _log1p(small)
    return min(t, 0) - bend, min(0 - t, 0) - bend, small


@inline
def _start(mean_u: Row, mean_v: Row, k: Row, corner: Row) -> Row:
    """Near the left basin's minimum, going by the asymptote ``u = t``, ``v = 0``."""
    wall = 0 - log(k * max(mean_v, 1e-20))
    return min(min(mean_u, corner), wall + log(1 + max(mean_u - wall, 0)))


@inline
def _newton(t: Row, mean_u: Row, mean_v: Row, k: Row, corner: Row) -> Row:
    """The next t. Where phi falls again without having reached zero, the basin is empty."""
    u, v, small = _point(t)
    # phi and its slope are scaled by b (a + b), where a : b = exp(u) : exp(v), to save divisions.
    a, b = where_less(t, 0, small, 1), where_less(t, 0, 1, small)
    phi = (a + b) * (b * (u - mean_u) - k * a * (v - mean_v))
    slope = b * b + k * a * (a + (a + b) * (mean_v - v))
    step = where_less(0, slope, min(max(phi / slope, -2), 2), where_less(0, phi, 1, 0))
    return min(t - step, corner)


@kernel
def _project(
    mean_u: Floats, var_u: Floats, mean_v: Floats, var_v: Floats, u: Floats, v: Floats
) -> None:
    for start in range(0, len(u), len(_ROW)):
        at = row_at(start, u, _ROW)
        mu, mv = load(mean_u, at, _ROW), load(mean_v, at, _ROW)
        k = load(var_u, at, _ROW) / load(var_v, at, _ROW)
        r = exp(-0.5 * log(k))
        corner = 0.5 * log((1 + 2 * r) / (k * (2 + r)))
        left, right = _start(mu, mv, k, corner), _start(mv, mu, 1 / k, 0 - corner)
        # 1 until a basin's own step is small, so that no channel depends on its neighbours.
        left_open = right_open = k * 0 + 1
        for _ in range(_MOST_STEPS):
            left_step = left_open * (_newton(left, mu, mv, k, corner) - left)
            right_step = right_open * (_newton(right, mv, mu, 1 / k, 0 - corner) - right)
            left, right = left + left_step, right + right_step
            left_open = where_less(left_step * left_step, _TOLERANCE**2, 0, 1)
            right_open = where_less(right_step * right_step, _TOLERANCE**2, 0, 1)
            if total(left_open + right_open) == 0:
                break
        (left_u, left_v, _), (right_v, right_u, _) = _point(left), _point(right)
        left = (left_u - mu) * (left_u - mu) + k * (left_v - mv) * (left_v - mv)
        right = (right_u - mu) * (right_u - mu) + k * (right_v - mv) * (right_v - mv)
        store(u, at, where_less(left, right, left_u, right_u))
        store(v, at, where_less(left, right, left_v, right_v))
