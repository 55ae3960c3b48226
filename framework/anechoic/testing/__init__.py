"""Tests for plugins: a conformance suite for each kind of component, and measures of solvers."""

from anechoic.testing.conformance import Outcome, assert_conforms, check
from anechoic.testing.solvers import (
    Problems,
    SolverMeasures,
    capture_problems,
    measure_solver,
    trace_constraint,
)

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
