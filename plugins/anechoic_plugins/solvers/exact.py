"""The global optimum on the true constraint.

The curve is ``u = -softplus(-t)``, ``v = -softplus(t)``. With ``r = exp(t)`` and
``k = var_u / var_v``, the cost's slope in t has the sign of

    phi = (u - mean_u) - k r (v - mean_v).

As a function of r, phi is concave up to the corner ``k r² (2 + r) = 1 + 2 r`` and convex after
it, so each side of the corner holds at most one minimum. Newton's method finds the left one;
swapping u and v makes the right one the left.
"""

import numpy as np

from anechoic import Floats, Solver
from anechoic_plugins.compiled import inline, kernel
from anechoic_plugins.solvers.channelwise import BLOCK, solve_channels

f32 = np.float32

_TOLERANCE = f32(2e-2)  # Of the last step in t; the error after it is about its square.
_MOST_STEPS = 40


class Exact(Solver):
    """The global optimum on the true constraint: Newton's method in each of its two basins."""

    name = "exact"

    def solve(
        self, mean_u: Floats, var_u: Floats, mean_v: Floats, var_v: Floats
    ) -> tuple[Floats, Floats]:
        return solve_channels(_project, (mean_u, var_u, mean_v, var_v))


# numba's exp and log call the C library once per number. These polynomials vectorise.
@inline
def _exp(x: f32) -> f32:
    x = min(max(x, f32(-40)), f32(40)) * f32(1.442695041)
    whole = np.floor(x + f32(0.5))
    y = (x - whole) * f32(0.693147181)
    series = f32(1 / 24) + y * (f32(1 / 120) + y * f32(1 / 720))
    series = f32(1) + y * (f32(1) + y * (f32(1 / 2) + y * (f32(1 / 6) + y * series)))
    return f32(series * np.int32((np.int32(whole) + 127) << 23).view(f32))


@inline
def _log1p(x: f32) -> f32:
    """For 0 ≤ x ≤ 1, with a small relative error."""
    y = x / (f32(2) + x)
    z = y * y
    series = f32(2 / 7) + z * (f32(2 / 9) + z * f32(2.5 / 11))
    return y * (f32(2) + z * (f32(2 / 3) + z * (f32(2 / 5) + z * series)))


@inline
def _rough_log(x: f32) -> f32:
    """Within 0.03, from the bits of the number."""
    return f32(f32(x).view(np.int32)) * f32(0.693147181 / 2**23) - f32(126.957 * 0.693147181)


@inline
def _point(t: f32) -> tuple[f32, f32]:
    bend = _log1p(_exp(-abs(t)))
    return min(t, f32(0)) - bend, min(-t, f32(0)) - bend


@inline
def _start(mean_u: f32, mean_v: f32, k: f32, corner: f32) -> f32:
    """Near the left basin's minimum, going by the asymptote ``u = t``, ``v = 0``."""
    wall = -_rough_log(k * max(mean_v, f32(1e-20)))
    return min(min(mean_u, corner), wall + _rough_log(f32(1) + max(mean_u - wall, f32(0))))


@inline
def _newton(t: f32, mean_u: f32, mean_v: f32, k: f32, corner: f32) -> f32:
    """The next t. Where phi falls again without having reached zero, the basin is empty."""
    small = _exp(-abs(t))
    bend, share = _log1p(small), f32(1) / (f32(1) + small)
    u, v = min(t, f32(0)) - bend, min(-t, f32(0)) - bend
    r = small if t < 0 else f32(1) / small
    exp_u, exp_v = (small * share, share) if t < 0 else (share, small * share)
    phi = u - mean_u - k * r * (v - mean_v)
    slope = exp_v + k * r * (exp_u + mean_v - v)
    step = min(max(-phi / slope, f32(-2)), f32(2)) if slope > 0 else f32(-1 if phi > 0 else 0)
    return min(t + step, corner)


@kernel
def _project(
    mean_u: Floats, var_u: Floats, mean_v: Floats, var_v: Floats, u: Floats, v: Floats
) -> None:
    # The first half of each holds the left basins, the second half the mirrored right ones.
    own, other, k = np.empty(2 * BLOCK, f32), np.empty(2 * BLOCK, f32), np.empty(2 * BLOCK, f32)
    corner, t = np.empty(2 * BLOCK, f32), np.empty(2 * BLOCK, f32)
    for start in range(0, len(u), BLOCK):
        first, size = np.uint64(start), np.uint64(min(BLOCK, len(u) - start))
        for n in range(size):
            own[n], other[n] = mean_u[first + n], mean_v[first + n]
            k[n] = var_u[first + n] / var_v[first + n]
            r = f32(1) / np.sqrt(k[n])
            corner[n] = f32(0.5) * _rough_log((f32(1) + f32(2) * r) / (k[n] * (f32(2) + r)))
        for n in range(size):
            own[size + n], other[size + n] = mean_v[first + n], mean_u[first + n]
        for n in range(size):
            k[size + n], corner[size + n] = f32(1) / k[n], -corner[n]
        for n in range(size + size):
            t[n] = _start(own[n], other[n], k[n], corner[n])
        for _ in range(_MOST_STEPS):
            moving = False
            for n in range(size + size):
                before, t[n] = t[n], _newton(t[n], own[n], other[n], k[n], corner[n])
                moving |= abs(t[n] - before) > _TOLERANCE
            if not moving:
                break
        for n in range(size):
            (left_u, left_v), (right_v, right_u) = _point(t[n]), _point(t[size + n])
            left = (left_u - own[n]) ** 2 + k[n] * (left_v - other[n]) ** 2
            right = (right_u - own[n]) ** 2 + k[n] * (right_v - other[n]) ** 2
            u[first + n] = left_u if left < right else right_u
            v[first + n] = left_v if left < right else right_v
