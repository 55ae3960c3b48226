"""APRIL-N: the constraint as straight segments between N nodes."""

import functools

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from anechoic import Floats, Solver
from anechoic_plugins.compiled import kernel
from anechoic_plugins.rows import load, store, where_less
from anechoic_plugins.solvers.channelwise import row_at, solve_channels

Doubles = NDArray[np.float64]

_ROW = tuple(range(32))


class AprilLinear(Solver):
    """The global optimum on a piecewise linear constraint with N nodes, as in `april-5`."""

    name = "april-N"
    number_option = "nodes"
    borrows = True

    nodes: int = Field(5, ge=1, le=200)
    """The number of corners of the constraint."""

    def solve(
        self, mean_u: Floats, var_u: Floats, mean_v: Floats, var_v: Floats
    ) -> tuple[Floats, Floats]:
        return solve_channels(_project, mean_u, var_u, mean_v, var_v, fit_nodes(self.nodes))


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
    for start in range(0, len(u), len(_ROW)):
        at = row_at(start, u, _ROW)
        mu, mv = load(mean_u, at, _ROW), load(mean_v, at, _ROW)
        ratio = load(var_u, at, _ROW) / load(var_v, at, _ROW)
        # Points are kept as offsets from the means. First come the two rays along the axes.
        ray_u, ray_v = min(nodes[0, 0] - mu, 0), min(nodes[0, 0] - mv, 0)
        along_u, along_v = ray_u * ray_u + ratio * mv * mv, mu * mu + ratio * ray_v * ray_v
        best_u = where_less(along_u, along_v, ray_u, 0 - mu)
        best_v = where_less(along_u, along_v, 0 - mv, ray_v)
        least = min(along_u, along_v)
        for node in range(len(nodes) - 1):
            off_u, off_v = nodes[node, 0] - mu, nodes[node, 1] - mv
            back_u, back_v = (
                nodes[node, 0] - nodes[node + 1, 0],
                nodes[node, 1] - nodes[node + 1, 1],
            )
            weighted = ratio * back_v
            way = (off_u * back_u + off_v * weighted) / (weighted * back_v + back_u * back_u)
            way = min(max(way, 0), 1)
            off_u, off_v = off_u - way * back_u, off_v - way * back_v
            cost = off_u * off_u + ratio * off_v * off_v
            best_u = where_less(cost, least, off_u, best_u)
            best_v = where_less(cost, least, off_v, best_v)
            least = min(cost, least)
        store(u, at, mu + best_u)
        store(v, at, mv + best_v)
