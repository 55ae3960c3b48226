import numba
import numpy as np
import pytest

from anechoic_plugins.rows import exp, load, log, store, total, where_less


@numba.njit
def apply_all(width, a, b, results):
    x, y = load(a, (1,), width), load(b, (1,), width)
    store(results, (0,), (x + y) * (x - 2) / y)
    store(results, (1,), where_less(x, y, min(x, 0), max(y, 1)))
    store(results, (2,), exp(x))
    store(results, (3,), log(y))
    return total(x)


@pytest.mark.parametrize("width", [3, 24])
def test_rows_compute_as_numpy_does_and_touch_nothing_beside_them(width):
    rng = np.random.default_rng(width)
    for _ in range(200):
        a = rng.uniform(-39, 39, (2, width)).astype(np.float32)
        b = np.exp(rng.uniform(-30, 30, (2, width))).astype(np.float32)
        results = np.full((4, width + 1), 7, np.float32)
        added = apply_all(tuple(range(width)), a, b, results)
        x, y = a[1].astype(float), b[1].astype(float)
        np.testing.assert_allclose(results[0, :-1], (x + y) * (x - 2) / y, rtol=1e-5)
        np.testing.assert_equal(results[1, :-1], np.where(x < y, np.fmin(x, 0), np.fmax(y, 1)))
        np.testing.assert_allclose(results[2, :-1], np.exp(x), rtol=2e-5)
        np.testing.assert_allclose(results[3, :-1], np.log(y), atol=3e-5, rtol=0)
        assert added == pytest.approx(x.sum(), abs=1e-3)
        assert (results[:, -1] == 7).all()
