"""Every local minimum of the solvers' problem, found without any solver.

The constraint is the curve u = -softplus(-t), v = -softplus(t), so each channel is a search in t.
"""

import numpy as np
from numpy.typing import NDArray

from anechoic.contracts.recognition import Floats

Doubles = NDArray[np.float64]

# Fine where the curve bends, and longer than any mean that a decoder gives.
_GRID = np.sinh(np.linspace(-10, 10, 801))
_BLOCK = 1024


def cost(arrays: Floats, u: Doubles, v: Doubles) -> Doubles:
    """The cost of each channel, for the stacked means and variances in `arrays`."""
    mean_u, var_u, mean_v, var_v = arrays
    return np.asarray((u - mean_u) ** 2 / var_u + (v - mean_v) ** 2 / var_v)


def minima(arrays: Floats, start: Doubles) -> tuple[Doubles, Doubles]:
    """Each channel's least cost, and that of the minimum which lies downhill from t = `start`."""
    count = start.size // _BLOCK + 1
    channels = np.array_split(arrays.reshape(4, -1), count, axis=1)
    blocks = map(_block_minima, channels, np.array_split(start.ravel(), count))
    best, nearest = np.hstack(list(blocks)).reshape(2, *start.shape)
    return best, nearest


def _block_minima(channels: Floats, start: Doubles) -> Doubles:
    mean_u, var_u, mean_v, var_v = channels.astype(np.float64)
    weights = np.array([1 / var_u, mean_u / var_u, 1 / var_v, mean_v / var_v])
    rising = weights.T @ _slope_terms(_GRID) > 0
    rising[:, 0], rising[:, -1] = False, True

    # The slope turns upwards once in each basin: bisect every such step of the grid.
    owner, step = np.nonzero(~rising[:, :-1] & rising[:, 1:])
    low, high = _GRID[step], _GRID[step + 1]
    for _ in range(24):
        middle = (low + high) / 2
        past = (weights[:, owner] * _slope_terms(middle)).sum(axis=0) > 0
        low, high = np.where(past, low, middle), np.where(past, middle, high)
    costs = cost(channels[:, owner], *curve(low))

    first = np.searchsorted(owner, np.arange(len(rising)))
    ridges = rising[:, :-1] & ~rising[:, 1:]
    basin = (ridges & (start.reshape(-1, 1) > _GRID[:-1])).sum(axis=1)
    return np.array([np.minimum.reduceat(costs, first), costs[first + basin]])


def curve(t: Doubles) -> tuple[Doubles, Doubles]:
    return -np.logaddexp(0, -t), -np.logaddexp(0, t)


def _slope_terms(t: Doubles) -> Doubles:
    """The cost's slope in t is a weighted sum of these, with weights that t does not change."""
    u, v = curve(t)
    return np.array([u * np.exp(v), -np.exp(v), -v * np.exp(u), np.exp(u)])
