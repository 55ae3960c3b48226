"""Solvers for the inner problem of REMOS."""

from anechoic import Solver, hookimpl
from anechoic_plugins.solvers.april_hyperbolic import AprilHyperbolic
from anechoic_plugins.solvers.april_linear import AprilLinear
from anechoic_plugins.solvers.exact import Exact
from anechoic_plugins.solvers.slsqp import Slsqp


@hookimpl
def anechoic_solvers() -> list[type[Solver]]:
    return [AprilLinear, AprilHyperbolic, Exact, Slsqp]
