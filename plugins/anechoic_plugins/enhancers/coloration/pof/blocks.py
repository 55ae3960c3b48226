"""The layout of the compiled loops: `LANES` frames side by side, in one vector register.

Their arrays are ``(blocks, rows, LANES)``.
"""

import numpy as np

from anechoic_plugins.compiled import inline, kernel
from anechoic_plugins.rows import Row, load, store

from .model import Indices, Singles

LANES = 16

_WIDTH = (0,) * LANES


def in_blocks(frames: Indices) -> Indices:
    """`frames` as ``(blocks, LANES)``, with the last one repeated to fill its block."""
    places = np.arange(-(-len(frames) // LANES) * LANES)
    return frames.take(places.reshape(-1, LANES), mode="clip")


def gather(rows: Singles, frames: Indices) -> Singles:
    """Of ``(rows, frames)``, these `frames` that are `in_blocks`."""
    return rows.take(frames, axis=1).swapaxes(0, 1).copy()


def scatter(rows: Singles, frames: Indices, blocks: Singles) -> None:
    """Put `blocks` where `gather` takes them from."""
    rows[:, frames] = blocks.swapaxes(0, 1)


@inline
def get(rows: Singles, i: int) -> Row:
    """One row of one block."""
    return load(rows, (i,), _WIDTH)


@inline
def put(rows: Singles, i: int, row: Row) -> None:
    """Write what `get` reads."""
    store(rows, (i,), row)


@kernel
def empty(rows: int) -> Singles:
    """Uninitialised rows, each on one cache line."""
    spare = np.empty((rows + 1) * LANES, np.float32)
    start = np.int64(-spare.ctypes.data % 64 // 4)
    return spare[start : start + rows * LANES].reshape(rows, LANES)
