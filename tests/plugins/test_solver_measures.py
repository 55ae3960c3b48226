import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from anechoic import AcousticModel, AnechoicError, Model, Solver
from anechoic.solver_bench.optimum import minima
from anechoic.testing import Problems, capture_problems, measure_solver, toys, trace_constraint

means, variances = st.floats(-30, 10), st.floats(0.01, 50)


@given(means, variances, means, variances, st.floats(-20, 20))
def test_minima_agree_with_a_walk_down_a_dense_grid(mean_u, var_u, mean_v, var_v, start):
    t = np.linspace(-45, 45, 45_001)
    arrays = np.array([mean_u, var_u, mean_v, var_v], np.float32)
    costs = (np.logaddexp(0, -t) + arrays[0]) ** 2 / arrays[1]
    costs += (np.logaddexp(0, t) + arrays[2]) ** 2 / arrays[3]
    place = np.searchsorted(t, start)
    step = 1 if costs[place + 1] < costs[place] else -1
    while 0 < place < len(t) - 1 and costs[place + step] < costs[place]:
        place += step
    best, nearest = minima(arrays.reshape(4, 1, 1), np.array([[start]]))
    np.testing.assert_allclose(best, costs.min(), rtol=1e-4, atol=1e-3)
    if abs(start + mean_v - mean_u) > 0.5:  # Not on the ridge, from which both ways lead down.
        np.testing.assert_allclose(nearest, costs[place], rtol=1e-4, atol=1e-3)


class AlwaysSpeech(Solver):
    name = "always-speech"

    def solve(self, mean_u, var_u, mean_v, var_v):
        return np.full_like(mean_u, 0.1), mean_v


def test_the_measures_of_a_known_case():
    # On the arm u = 0 the cost is mean_u²; on the other it is mean_v². One channel is wrong.
    mean_u = np.array([[-10, -10], [-10, -12]], np.float32)
    mean_v = np.full_like(mean_u, -11)
    problems = Problems(np.stack([mean_u, np.ones((2, 2)), mean_v, np.ones((2, 2))], dtype="f"), 2)
    measures = measure_solver(AlwaysSpeech(), problems)
    assert (measures.missed_problems, measures.missed_channels) == (1, 1)
    assert measures.mean_distance == pytest.approx(0.1, abs=1e-3)
    gaps = [2 * (10.1**2 - 10**2), 10.1**2 - 10**2 + 12.1**2 - 11**2]
    assert measures.gap == pytest.approx(np.mean(gaps), abs=0.01)


def test_tracing_finds_the_corner_of_april_1_and_the_curve_of_exact():
    u, v = trace_constraint(Solver.create("april-1"))
    np.testing.assert_allclose(np.maximum(u, v), 0, atol=1e-5)
    assert np.hypot(u, v).min() < 1e-5
    u, v = trace_constraint(Solver.create("exact"))
    np.testing.assert_allclose(np.exp(u) + np.exp(v), 1, atol=1e-3)
    assert max(u.min(), v.min()) < -5


def test_problems_are_captured_without_data_and_the_same_each_time():
    problems = capture_problems(count=50)
    assert problems.arrays.shape == (4, 50, 24)
    assert (problems.arrays[1::2] > 0).all()
    np.testing.assert_array_equal(problems.arrays, capture_problems(count=50).arrays)


def test_capturing_needs_a_solver_and_speech():
    with pytest.raises(AnechoicError, match="uses no solver"):
        capture_problems(Model(AcousticModel.create("hmm"), {}))
    with pytest.raises(AnechoicError, match="no speech"):
        capture_problems(signals=[toys.silence(0)])


def test_the_command_measures_a_solver_beside_the_built_ins(cli):
    result = json.loads(cli("plugins", "--check", "april-1", "--json").stdout)
    rows = {row["solver"]: row for row in result["solvers"]}
    assert {"april-1", "april-5", "april-h", "exact", "slsqp"} <= set(rows)
    assert rows["exact"]["gap"] < 0.01 < rows["april-5"]["gap"] < rows["april-1"]["gap"]
    # The problems must be hard enough to tell a local search from a global one.
    assert rows["exact"]["missed_channels"] == 0 < rows["slsqp"]["missed_channels"]
    assert rows["april-1"]["max_distance"] == pytest.approx(np.log(2), abs=1e-3)
