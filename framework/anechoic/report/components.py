"""What the report asks of the components themselves: their charts, and how solvers behave."""

import itertools
from collections.abc import Iterator

import numpy as np

from anechoic.contracts.recognition import Solver
from anechoic.contracts.training import Trainable
from anechoic.experiment.code import code_digest
from anechoic.experiment.results import Results
from anechoic.experiment.solver_comparison import solvers_in
from anechoic.report.figure import MAX_LABELS, Figure, Panel, Series
from anechoic.solver_bench.measures import SolverMeasures, trace_constraint
from anechoic.solver_bench.optimum import Doubles, curve


def chart_figures(results: Results) -> Iterator[Figure]:
    """The charts that trained components offer, once for each class of component."""
    charted: set[type] = set()
    for cell in (cell for cell in results.cells.values() if cell.outcomes):
        system = results.recipe.systems[cell.system]
        parts = [part for part in (system.enhancer, system.model) if part]
        fresh = {type(p) for p in parts if type(p).charts is not Trainable.charts} - charted
        if fresh:
            charted |= fresh
            for model in results.models(cell):
                if type(model.component) in fresh:
                    for chart in model.component.charts(model.parameters):
                        yield Figure.of_chart(chart, cell.system)


def constraint_figures(results: Results) -> Iterator[Figure]:
    """The constraint that each solver uses, against the true one."""
    if not (solvers := solvers_in(results)):
        return
    shapes = [Series.curve("true constraint", *curve(np.linspace(-4.5, 4.5, 200)), "truth")]
    errors = [Series.curve("true constraint", [-6, 6], [0, 0], "truth")]
    for name, solver in itertools.islice(solvers.items(), MAX_LABELS):
        u, v = _traced(solver, results)
        near = np.abs(u - v) <= 4.5
        shapes.append(Series.curve(name, u[near], v[near]))
        errors.append(Series.curve(name, u - v, np.logaddexp(u, v).round(4)))
    panels = [
        Panel("Constraint", "u", "v", shapes),
        Panel("Distance from the true one", "u − v", "ln(exp(u) + exp(v))", errors),
    ]
    caption = "Where each solver's solutions lie, against the constraint exp(u) + exp(v) = 1."
    yield Figure("constraints", caption, panels)


def _traced(solver: Solver, results: Results) -> Doubles:
    key = f"constraint {solver!r} {code_digest(type(solver))} {code_digest(SolverMeasures)}"
    traced = results.cached(key, lambda: np.array(trace_constraint(solver)).tobytes())
    return np.frombuffer(traced).reshape(2, -1)
