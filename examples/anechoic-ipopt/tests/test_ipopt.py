"""Run after installing the package: these tests find the solver by its entry point."""

import numpy as np

from anechoic import Solver
from anechoic.testing import assert_conforms


def test_it_keeps_the_contract():
    assert_conforms(Solver.create("ipopt"))


def test_it_agrees_with_the_exact_solver_where_there_is_one_minimum():
    # Means outside the convex set that the constraint bounds have one nearest point on it.
    rng = np.random.default_rng(0)
    mean_u, mean_v = rng.uniform(-0.5, 3, (2, 5, 24)).astype(np.float32)
    var_u, var_v = rng.uniform(0.3, 3, (2, 5, 24)).astype(np.float32)
    ipopt, exact = (
        Solver.create(name).solve(mean_u, var_u, mean_v, var_v) for name in ("ipopt", "exact")
    )
    np.testing.assert_allclose(ipopt, exact, rtol=0, atol=0.01)
