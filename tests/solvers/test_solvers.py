import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import minimize

from anechoic import Solver
from anechoic_plugins.solvers.april_hyperbolic import REACH, P, Q
from anechoic_plugins.solvers.april_linear import fit_nodes

RAY = np.linspace(0, 70, 7000)


def true_curve(t):
    return -np.logaddexp(0, -t), -np.logaddexp(0, t)


def between_rays(u, v):
    return (
        np.concatenate([u[0] - RAY[::-1], u, 0 * RAY]),
        np.concatenate([0 * RAY, v, v[-1] - RAY]),
    )


def constraint(name):
    """Dense points on the solver's own constraint, in order."""
    if name in ("exact", "slsqp"):
        return true_curve(np.linspace(-70, 70, 20000))
    if name == "april-h":
        u = Q - np.geomspace(REACH + Q, Q, 4000)
        return between_rays(u, Q + P / (u - Q))
    nodes = fit_nodes(int(name.removeprefix("april-"))).astype(float)
    places = np.linspace(0, len(nodes) - 1, 4000)
    return between_rays(*(np.interp(places, np.arange(len(nodes)), side) for side in nodes.T))


def cost(u, v, mean_u, var_u, mean_v, var_v):
    return (u - mean_u.astype(float)) ** 2 / var_u + (v - mean_v.astype(float)) ** 2 / var_v


def random_problems(seed, count, spread, decades):
    rng = np.random.default_rng(seed)
    means = rng.uniform(-spread, spread / 2, (2, count, 1))
    variances = 10 ** rng.uniform(-decades, decades, (2, count, 1))
    return [array.astype(np.float32) for array in (means[0], variances[0], means[1], variances[1])]


def distance(u, v, curve):
    """From each point to the polyline through the curve's points, by the turned coordinates."""
    return np.abs(np.interp(u - v, curve[0] - curve[1], curve[0] + curve[1]) - (u + v))


def assert_globally_optimal(name, problems):
    curve = constraint(name)
    u, v = Solver.create(name).solve(*problems)
    assert distance(u, v, curve).max() < 1e-3
    brute_force = cost(*curve, *problems).min(axis=1, keepdims=True)
    excess = cost(u, v, *problems) - brute_force
    assert (excess <= 1e-3 + 1e-4 * brute_force).all()


GLOBAL_SOLVERS = ["april-1", "april-2", "april-5", "april-7", "april-20", "april-h", "exact"]


@pytest.mark.parametrize("name", GLOBAL_SOLVERS)
@pytest.mark.parametrize(("spread", "decades"), [(0.1, 4), (3, 1), (6, 4), (50, 4)])
def test_no_point_of_the_constraint_is_better(name, spread, decades):
    assert_globally_optimal(name, random_problems(0, 600, spread, decades))


@given(
    name=st.sampled_from(GLOBAL_SOLVERS),
    means=st.tuples(st.floats(-60, 60), st.floats(-60, 60)),
    variances=st.tuples(st.floats(1e-4, 1e4), st.floats(1e-4, 1e4)),
)
def test_any_problem_is_solved(name, means, variances):
    values = (means[0], variances[0], means[1], variances[1])
    assert_globally_optimal(name, [np.full((1, 1), value, np.float32) for value in values])


def test_slsqp_finds_a_local_optimum_and_sometimes_misses_the_global_one():
    problems = [array.reshape(-1, 8) for array in random_problems(1, 160, 6, 0.5)]
    u, v = Solver.create("slsqp").solve(*problems)
    found = cost(u, v, *problems)
    for nudge in (-0.05, 0.05):
        assert (cost(*true_curve(u - v + nudge), *problems) > found - 1e-3).all()
    assert (found > cost(*Solver.create("exact").solve(*problems), *problems) + 0.01).any()


def test_the_hyperbola_meets_the_curve_where_the_paper_demands():
    assert Q + P / (-np.log(2) - Q) == pytest.approx(-np.log(2))
    assert pytest.approx(0, abs=1e-12) == Q + P / (-REACH - Q)


def test_five_nodes_minimise_the_squared_distance():
    u, v = true_curve(np.linspace(-14, 14, 4001))
    points, lengths = np.stack([u, v], axis=1), np.hypot(np.gradient(u), np.gradient(v))

    def squared_distance(x):
        half = [(-99, 0), (x[0], 0), (x[1], x[2])]
        corners = np.array([*half, (x[3], x[3]), *np.flip(half)])
        spans, offsets = np.diff(corners, axis=0), points[:, None] - corners[:-1]
        way = np.clip((offsets * spans).sum(-1) / (spans**2).sum(-1), 0, 1)
        return lengths @ ((offsets - way[..., None] * spans) ** 2).sum(-1).min(axis=1)

    nodes = fit_nodes(5).astype(float)
    ours = squared_distance([nodes[0, 0], *nodes[1], nodes[2, 0]])
    assert ours < 1.01 * minimize(squared_distance, [-4, -1.5, -0.3, -0.7]).fun


def test_more_nodes_come_closer():
    errors = [
        distance(*true_curve(np.linspace(-9, 9, 500)), constraint(f"april-{count}")).max()
        for count in (1, 2, 3, 4, 5, 7, 12, 40)
    ]
    assert errors == sorted(errors, reverse=True)
    assert errors[-1] < 0.003


def test_arrays_of_different_shapes_are_refused():
    mean_u, var_u, mean_v, var_v = random_problems(0, 5, 1, 1)
    with pytest.raises(ValueError, match="shape"):
        Solver.create("april-5").solve(mean_u, var_u[:2], mean_v, var_v)
