"""What the report asks of the components themselves: their charts, and how solvers behave."""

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
    traces = {name: _traced(solvers[name], results) for name in list(solvers)[:MAX_LABELS]}
    # These would hide the true curve and each other, so they share its line.
    on_it = [name for name, (u, v) in traces.items() if np.abs(np.logaddexp(u, v)).max() < 1e-3]
    truth = f"true constraint ({', '.join(on_it)})" if on_it else "true constraint"
    shapes = [Series.curve(truth, *curve(np.linspace(-4.5, 4.5, 200)), "truth")]
    errors = [Series.curve(truth, [-6, 6], [0, 0], "truth")]
    for name, (u, v) in traces.items():
        if name in on_it:
            continue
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
