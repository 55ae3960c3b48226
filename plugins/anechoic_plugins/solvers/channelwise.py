"""What the compiled solvers share: to them, every channel is a problem of its own."""

from collections.abc import Callable

import numpy as np

from anechoic import Floats
from anechoic_plugins.compiled import inline
from anechoic_plugins.rows import Width

WIDEST = 48
"""The longest row that a kernel may load. Its arrays are padded to at least this many channels."""


def solve_channels(
    kernel: Callable[..., None],
    mean_u: Floats,
    var_u: Floats,
    mean_v: Floats,
    var_v: Floats,
    *constants: object,
) -> tuple[Floats, Floats]:
    """Call ``kernel(mean_u, var_u, mean_v, var_v, u, v, *constants)`` on flat arrays.

    The four are spelt out: this runs once a frame, where even a loop over them is felt.
    """
    shape = mean_u.shape
    if not shape == var_u.shape == mean_v.shape == var_v.shape:
        shapes = [array.shape for array in (mean_u, var_u, mean_v, var_v)]
        raise ValueError(f"the means and variances differ in shape: {shapes}")
    if 0 < mean_u.size < WIDEST:
        padded = (np.resize(array, WIDEST) for array in (mean_u, var_u, mean_v, var_v))
        u, v = solve_channels(kernel, *padded, *constants)
        return np.resize(u, shape), np.resize(v, shape)
    u, v = np.empty(shape, np.float32), np.empty(shape, np.float32)
    kernel(
        np.ascontiguousarray(mean_u, np.float32).ravel(),
        np.ascontiguousarray(var_u, np.float32).ravel(),
        np.ascontiguousarray(mean_v, np.float32).ravel(),
        np.ascontiguousarray(var_v, np.float32).ravel(),
        u.ravel(),
        v.ravel(),
        *constants,
    )
    return u, v


@inline
def row_at(start: int, channels: Floats, width: Width) -> tuple[int]:
    """The index of a row. The last one moves back to fit, and solves some channels again."""
    return (min(start, len(channels) - len(width)),)
