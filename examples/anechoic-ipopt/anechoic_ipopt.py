"""IPOPT, the general solver that REMOS used before APRIL, through CasADi."""

import functools
from typing import Any

import numpy as np
from pydantic import PositiveFloat, PositiveInt

import anechoic
from anechoic import Floats


class Ipopt(anechoic.Solver):
    """IPOPT's interior-point method on all channels together, from one start: a local optimum."""

    name = "ipopt"

    tolerance: PositiveFloat = 1e-6
    """IPOPT's `tol`."""
    iterations: PositiveInt = 200
    """The most iterations for one problem. After them, the last point stands."""

    def solve(
        self, mean_u: Floats, var_u: Floats, mean_v: Floats, var_v: Floats
    ) -> tuple[Floats, Floats]:
        program = _program(mean_u.shape[1], self.tolerance, self.iterations)
        excess = np.logaddexp(mean_u, mean_v)
        starts = np.hstack([mean_u - excess, mean_v - excess])
        problems = np.hstack([mean_u, var_u, mean_v, var_v])
        solutions = np.empty_like(starts)
        for row, (start, problem) in enumerate(zip(starts, problems, strict=True)):
            solutions[row] = program(x0=start, p=problem, lbg=0, ubg=0)["x"].full().ravel()
        u, v = np.hsplit(solutions, 2)
        return u, v


@functools.cache
def _program(channels: int, tolerance: float, iterations: int) -> Any:
    import casadi  # Late, because every anechoic command imports every plugin.

    u, v, mean_u, var_u, mean_v, var_v = (casadi.SX.sym(f"x{i}", channels) for i in range(6))
    problem = {
        "x": casadi.vertcat(u, v),
        "p": casadi.vertcat(mean_u, var_u, mean_v, var_v),
        "f": casadi.sum1((u - mean_u) ** 2 / var_u + (v - mean_v) ** 2 / var_v),
        "g": casadi.exp(u) + casadi.exp(v) - 1,
    }
    ipopt = {"tol": tolerance, "max_iter": iterations, "print_level": 0, "sb": "yes"}
    quiet = {"print_time": False, "show_eval_warnings": False}
    return casadi.nlpsol("remos", "ipopt", problem, {"ipopt": ipopt, **quiet})


@anechoic.hookimpl
def anechoic_solvers() -> list[type[anechoic.Solver]]:
    return [Ipopt]
