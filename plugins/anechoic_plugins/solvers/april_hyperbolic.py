"""APRIL-h: the constraint as a hyperbola between two rays."""

import math

import numpy as np

from anechoic import Floats, Solver
from anechoic_plugins.compiled import inline, kernel
from anechoic_plugins.solvers.channelwise import solve_channels

REACH = 4.0
"""The hyperbola ``(u - Q)(v - Q) = P`` runs from (-REACH, 0) to (0, -REACH)."""
# The paper prints 4 - ln 2 as the denominator, which misses its own point (-ln 2, -ln 2).
Q = math.log(2) ** 2 / (REACH - 2 * math.log(2))
P = Q * (REACH + Q)

_BLOCK = 512  # Channels at a time, so that the passes stay in the first-level cache.


class AprilHyperbolic(Solver):
    """The global optimum on a hyperbolic constraint, from the roots of a quartic."""

    name = "april-h"
    borrows = True

    def solve(
        self, mean_u: Floats, var_u: Floats, mean_v: Floats, var_v: Floats
    ) -> tuple[Floats, Floats]:
        return solve_channels(_project, mean_u, var_u, mean_v, var_v)


@inline
def _cube_root(x: float) -> float:
    """For x > 0. The C library's would keep the loop from vectorising."""
    root = np.int64(np.int64(np.float64(x).view(np.int64) / 3) + (682 << 52)).view(np.float64)
    root *= (root**3 + 2 * x) / (2 * root**3 + x)
    return float(root * (root**3 + 2 * x) / (2 * root**3 + x))


@inline
def _cubic_root(p: float, q: float) -> float:
    """The real root of ``z³ + p z + q`` that is furthest from zero."""
    third, half = p / 3, abs(q) / 2
    discriminant = half * half + third**3
    radical = math.sqrt(abs(discriminant) if discriminant > 0 else abs(third)) + 1e-30
    cube = _cube_root(half + radical)
    # With three real roots it is 2 √(-p/3) cos(arccos(x) / 3), where 0 ≤ x ≤ 1.
    x = half / radical**3
    cosine = 0.866025 + x * (0.166192 + x * (-0.043672 + x * 0.011455))
    z = cube - third / cube if discriminant > 0 else 2 * radical * cosine
    z -= (z**3 + p * z - 2 * half) / (3 * z * z + p + 1e-30)
    z -= (z**3 + p * z - 2 * half) / (3 * z * z + p + 1e-30)
    return -z if q > 0 else z


@inline
def _quartic_roots(a: float, b: float, z: float) -> tuple[float, float, float]:
    """The positive roots of ``y⁴ - a y³ + b y - 1``, given a root z of its resolvent cubic.

    It factors into two quadratics whose constants sum to z and multiply to -1. The one with the
    negative constant has one positive root; the other has two or none, and then any values serve.
    """
    gap = math.sqrt(z * z + 4)
    large = (gap + abs(z)) / 2
    small = 1 / large
    positive, negative = (large, small) if z > 0 else (small, large)
    centre = (a * negative - b) / (2 * gap)
    far = abs(centre) + math.sqrt(centre * centre + negative)
    single = far if centre > 0 else negative / far
    centre = abs(a * positive + b) / (2 * gap)
    far = centre + math.sqrt(max(centre * centre - positive, 0.0)) + 1e-30
    return single, far, positive / far


@inline
def _better(
    u: np.float32,
    best: tuple[np.float32, np.float32, np.float32],
    mean_u: np.float32,
    mean_v: np.float32,
    ratio: np.float32,
) -> tuple[np.float32, np.float32, np.float32]:
    """The hyperbola's point at `u` or `best`, whichever costs less, as (cost, u, v)."""
    u = min(max(u, np.float32(-REACH)), np.float32(0))
    v = np.float32(Q) + np.float32(P) / (u - np.float32(Q))
    cost = (u - mean_u) ** 2 + ratio * (v - mean_v) ** 2
    return (cost, u, v) if cost < best[0] else best


@kernel
def _project(
    mean_u: Floats, var_u: Floats, mean_v: Floats, var_v: Floats, u: Floats, v: Floats
) -> None:
    """With ``Q - u = scale * y``, the cost is stationary at the roots of `_quartic_roots`.

    Short passes let the processor overlap the square roots and divisions of many channels.
    """
    scale, a, b, z = np.empty(_BLOCK), np.empty(_BLOCK), np.empty(_BLOCK), np.empty(_BLOCK)
    roots = np.empty((3, _BLOCK), np.float32)
    zero, end = np.float32(0), np.float32(-REACH)
    for start in range(0, len(u), _BLOCK):
        first, size = np.uint64(start), np.uint64(min(_BLOCK, len(u) - start))
        for n in range(size):
            i = first + n
            scale[n] = np.sqrt(np.float32(P) * np.sqrt(var_u[i] / var_v[i]))
            a[n], b[n] = (Q - mean_u[i]) / scale[n], (Q - mean_v[i]) * scale[n] / P
        for n in range(size):
            z[n] = _cubic_root(4 - a[n] * b[n], a[n] ** 2 - b[n] ** 2)
        for n in range(size):
            y = _quartic_roots(a[n], b[n], z[n])
            roots[0, n], roots[1, n] = Q - scale[n] * y[0], Q - scale[n] * y[1]
            roots[2, n] = Q - scale[n] * y[2]
        for n in range(size):
            i = first + n
            mu, mv, ratio = mean_u[i], mean_v[i], var_u[i] / var_v[i]
            # The paper swaps the solutions of these two rays.
            along_u = ((min(mu, end) - mu) ** 2 + ratio * mv**2, min(mu, end), zero)
            along_v = (mu**2 + ratio * (min(mv, end) - mv) ** 2, zero, min(mv, end))
            best = along_u if along_u[0] < along_v[0] else along_v
            best = _better(roots[0, n], best, mu, mv, ratio)
            best = _better(roots[1, n], best, mu, mv, ratio)
            _, u[i], v[i] = _better(roots[2, n], best, mu, mv, ratio)
