"""Tests for plugins: a conformance suite for each kind of component, and measures of solvers."""

from anechoic.solver_bench.measures import SolverMeasures, measure_solver, trace_constraint
from anechoic.solver_bench.problems import Problems
from anechoic.testing.capture import capture_problems
from anechoic.testing.conformance import Outcome, assert_conforms, check

__all__ = [
    "Outcome",
    "Problems",
    "SolverMeasures",
    "assert_conforms",
    "capture_problems",
    "check",
    "measure_solver",
    "trace_constraint",
]
