"""What the compiled solvers share: to them, every channel is a problem of its own."""

from collections.abc import Callable, Sequence

import numpy as np

from anechoic import Floats

BLOCK = 512
"""Channels that a kernel works on at a time, so that its passes stay in the first-level cache."""

VECTOR = tuple(range(24))
"""The width of the rows that a kernel may load: its arrays are padded to a whole number of them."""


def solve_channels(
    kernel: Callable[..., None], problems: Sequence[Floats], *constants: object
) -> tuple[Floats, Floats]:
    """Call ``kernel(mean_u, var_u, mean_v, var_v, u, v, *constants)`` on flat arrays."""
    mean_u, var_u, mean_v, var_v = problems
    shape, size = mean_u.shape, mean_u.size
    if not shape == var_u.shape == mean_v.shape == var_v.shape:
        raise ValueError(f"the means and variances differ in shape: {[a.shape for a in problems]}")
    flat = [np.asarray(array, np.float32).ravel() for array in problems]
    if size % len(VECTOR):
        flat = [np.resize(array, size + -size % len(VECTOR)) for array in flat]
    u, v = np.empty(len(flat[0]), np.float32), np.empty(len(flat[0]), np.float32)
    kernel(*flat, u, v, *constants)
    return u[:size].reshape(shape), v[:size].reshape(shape)
