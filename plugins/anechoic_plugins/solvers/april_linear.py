"""APRIL-N: the constraint as straight segments between N nodes."""

import functools

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from anechoic import Floats, Solver
from anechoic_plugins.compiled import kernel
from anechoic_plugins.solvers.channelwise import BLOCK, solve_channels

Doubles = NDArray[np.float64]


class AprilLinear(Solver):
    """The global optimum on a piecewise linear constraint with N nodes, as in `april-5`."""

    name = "april-N"
    number_option = "nodes"

    nodes: int = Field(5, ge=1, le=200)
    """The number of corners of the constraint."""

    def solve(
        self, mean_u: Floats, var_u: Floats, mean_v: Floats, var_v: Floats
    ) -> tuple[Floats, Floats]:
        return solve_channels(_project, (mean_u, var_u, mean_v, var_v), fit_nodes(self.nodes))


@functools.cache
def fit_nodes(count: int) -> Floats:
    """The ``(count, 2)`` nodes (u, v) whose polyline is nearest to the curve, by least squares.

    They are symmetric in u and v and run from the u axis to the v axis. Turned by 45°, the curve
    is the even function ``u + v = -2 ln(2 cosh(t / 2))`` of ``t = u - v``; half of it is fitted.
    """
    if count == 1:
        return np.zeros((1, 2), np.float32)
    t = np.linspace(0, 16, 2000 + 20 * count)
    curve, slope = -2 * np.logaddexp(t / 2, -t / 2), np.tanh(t / 2)
    # The weights turn a vertical error into a distance, counted once per unit of the curve.
    weights = (1 + slope**2) ** -0.25
    on_axis = count // 2 - 1

    def half(unknowns: Doubles) -> tuple[Doubles, Doubles]:
        knots = np.cumsum(np.exp(unknowns[: on_axis + 1]))
        return np.append([0.0] * (count % 2), knots), np.append(unknowns[on_axis + 1 :], -knots[-1])

    def errors(unknowns: Doubles) -> Doubles:
        knots, heights = half(unknowns)
        return np.asarray(weights * (np.minimum(np.interp(t, knots, heights), -t) - curve))

    # The best spacing for many nodes follows the curvature to the power 2/5.
    share = np.cumsum((1 - slope**2) ** 0.4)
    start = np.interp(np.arange(1 - count % 2, count, 2) / (count + 1), share / share[-1], t)
    gaps = np.diff(start[count % 2 :], prepend=0)
    unknowns = np.append(np.log(gaps), np.interp(start[:-1], t, curve))
    for _ in range(20):  # Gauss-Newton; SciPy's would cost a recogniser a second of importing.
        nudges = 1e-6 * np.eye(len(unknowns))
        jacobian = np.array([errors(unknowns + d) - errors(unknowns - d) for d in nudges]) / 2e-6
        normal = jacobian @ jacobian.T + 1e-6 * np.eye(len(unknowns))
        step = np.linalg.solve(normal, jacobian @ errors(unknowns))
        unknowns = unknowns - step / max(1, 4 * np.abs(step).max())
    knots, heights = half(unknowns)
    right = np.stack([heights + knots, heights - knots], axis=1) / 2
    return np.concatenate([right[count % 2 :][::-1, ::-1], right], dtype=np.float32)


@kernel
def _project(
    mean_u: Floats,
    var_u: Floats,
    mean_v: Floats,
    var_v: Floats,
    u: Floats,
    v: Floats,
    nodes: Floats,
) -> None:
    zero, one = np.float32(0), np.float32(1)
    ratios, costs = np.empty(BLOCK, np.float32), np.empty(BLOCK, np.float32)
    for start in range(0, len(u), BLOCK):
        first, size = np.uint64(start), np.uint64(min(BLOCK, len(u) - start))
        for n in range(size):  # The two rays along the axes.
            i = first + n
            ratios[n] = var_u[i] / var_v[i]
            ray_u, ray_v = min(mean_u[i], nodes[0, 0]), min(mean_v[i], nodes[0, 0])
            along_u = (ray_u - mean_u[i]) ** 2 + ratios[n] * mean_v[i] ** 2
            along_v = mean_u[i] ** 2 + ratios[n] * (ray_v - mean_v[i]) ** 2
            u[i] = ray_u if along_u < along_v else zero
            v[i] = zero if along_u < along_v else ray_v
            costs[n] = min(along_u, along_v)
        for node in range(len(nodes) - 1):
            from_u, from_v = nodes[node, 0], nodes[node, 1]
            span_u, span_v = nodes[node + 1, 0] - from_u, nodes[node + 1, 1] - from_v
            for n in range(size):
                i = first + n
                off_u, off_v, ratio = mean_u[i] - from_u, mean_v[i] - from_v, ratios[n]
                way = (span_u * off_u + ratio * span_v * off_v) / (span_u**2 + ratio * span_v**2)
                way = min(max(way, zero), one)
                cost = (way * span_u - off_u) ** 2 + ratio * (way * span_v - off_v) ** 2
                better = cost < costs[n]
                u[i] = from_u + way * span_u if better else u[i]
                v[i] = from_v + way * span_v if better else v[i]
                costs[n] = min(cost, costs[n])
