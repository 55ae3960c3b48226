"""The sums over bins and filters, in the layout of `blocks`.

A block stays in the first-level cache, which makes these loops twice as fast as BLAS and NumPy.
"""

from anechoic_plugins.compiled import kernel
from anechoic_plugins.rows import exp

from .blocks import LANES, empty, get, put
from .model import Indices, Singles

_MAX_EXPONENT = 8  # So that no outlier swamps the sums of misfits.


@kernel
def misfits(
    filters: Singles, spectra: Singles, frames: Indices, mean: Singles, shape: Singles
) -> Singles:
    """``exp(ln W − U m + U² v / 2)`` in each bin of these `frames` of `spectra`."""
    bins, count = filters.shape
    result, half_variance = empty(len(frames) * bins).reshape(-1, bins, LANES), empty(count)
    for block in range(len(frames)):
        rows, means = result[block], mean[block]
        for i in range(count):
            put(half_variance, i, get(means, i) * get(means, i) / get(shape[block], i) * 0.5)
        for lane in range(LANES):
            for f in range(bins):
                rows[f, lane] = spectra[frames[block, lane], f]
        for a in range(0, bins, 4):  # Four independent sums keep the processor busy.
            b, c, d = min(a + 1, bins - 1), min(a + 2, bins - 1), min(a + 3, bins - 1)
            w, x, y, z = get(rows, a), get(rows, b), get(rows, c), get(rows, d)
            for i in range(count):
                m, v = get(means, i), get(half_variance, i)
                w = w + (v * filters[a, i] - m) * filters[a, i]
                x = x + (v * filters[b, i] - m) * filters[b, i]
                y = y + (v * filters[c, i] - m) * filters[c, i]
                z = z + (v * filters[d, i] - m) * filters[d, i]
            for f, exponent in ((a, w), (b, x), (c, y), (d, z)):
                put(rows, f, exp(min(exponent, _MAX_EXPONENT)))
    return result


@kernel
def product(matrix: Singles, blocks: Singles) -> Singles:
    """``matrix @ blocks``."""
    count, last = len(matrix), len(matrix) - 1
    result = empty(len(blocks) * count).reshape(-1, count, LANES)
    for block in range(len(blocks)):
        rows, sums = blocks[block], result[block]
        for a in range(0, count, 6):
            b, c, d = min(a + 1, last), min(a + 2, last), min(a + 3, last)
            e, f = min(a + 4, last), min(a + 5, last)
            u = v = w = x = y = z = get(rows, 0) * 0
            for k in range(len(rows)):
                row = get(rows, k)
                u, v, w = u + row * matrix[a, k], v + row * matrix[b, k], w + row * matrix[c, k]
                x, y, z = x + row * matrix[d, k], y + row * matrix[e, k], z + row * matrix[f, k]
            for i, value in ((a, u), (b, v), (c, w), (d, x), (e, y), (f, z)):
                put(sums, i, value)
    return result
