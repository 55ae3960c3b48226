"""What the compiled solvers share: to them, every channel is a problem of its own."""

from collections.abc import Callable

import numpy as np

from anechoic import Floats

BLOCK = 512
"""Channels that a kernel works on at a time, so that its passes stay in the first-level cache."""

VECTOR = tuple(range(24))
"""The width of the rows that a kernel may load: its arrays are padded to a whole number of them."""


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
    if mean_u.size % len(VECTOR):
        rows = (mean_u.size // len(VECTOR) + 1, len(VECTOR))
        padded = (np.resize(array, rows) for array in (mean_u, var_u, mean_v, var_v))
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
