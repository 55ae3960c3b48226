"""What the compiled solvers share: to them, every channel is a problem of its own."""

from collections.abc import Callable, Sequence

import numpy as np

from anechoic import Floats

BLOCK = 512
"""Channels that a kernel works on at a time, so that its passes stay in the first-level cache."""


def solve_channels(
    kernel: Callable[..., None], problems: Sequence[Floats], *constants: object
) -> tuple[Floats, Floats]:
    """Call ``kernel(mean_u, var_u, mean_v, var_v, u, v, *constants)`` on flat arrays."""
    shape = problems[0].shape
    if any(array.shape != shape for array in problems):
        raise ValueError(f"the means and variances differ in shape: {[a.shape for a in problems]}")
    u, v = np.empty(shape, np.float32), np.empty(shape, np.float32)
    flat = [np.asarray(array, np.float32).ravel() for array in problems]
    kernel(*flat, u.ravel(), v.ravel(), *constants)
    return u, v
