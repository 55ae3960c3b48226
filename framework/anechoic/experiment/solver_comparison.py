"""Compares a run's solvers on the same problems, taken from the run's own decodes."""

import dataclasses
import io
import json
from collections.abc import Sequence

import numpy as np

from anechoic.contracts.recognition import Solver
from anechoic.errors import AnechoicError
from anechoic.experiment.cache import digest
from anechoic.experiment.code import code_digest
from anechoic.experiment.results import RTF, Cell, Results
from anechoic.experiment.workers import one_thread
from anechoic.recipe.sweeps import describe
from anechoic.solver_bench.measures import SolverMeasures, measure_solver
from anechoic.solver_bench.problems import Problems, Sampler, solver_of

_MAX_CONDITIONS = 4
_MAX_UTTERANCES = 8
"""In each condition."""


def solvers_in(results: Results) -> dict[str, Solver]:
    """The solvers that finished a cell, by name and the options that the recipe sets."""
    solvers = {}
    for system in _decodes(results):
        if solver := solver_of(results.recipe.systems[system].model):
            options = solver.model_dump(mode="json", exclude_unset=True)
            options.pop(solver.number_option or "", None)
            solvers[describe({"name": solver.label, **options})] = solver
    return solvers


def with_solver_measures(results: Results) -> Results:
    """The results with `Results.solvers` filled in, if their systems differ in the solver."""
    solvers, count = solvers_in(results), results.recipe.solver_problems
    if len(solvers) < 2 or not count:
        return results
    # The first system that is faster than real time decodes.
    cells = min(_decodes(results).values(), key=lambda cells: cells[0].estimates[RTF].value > 1)
    key = digest([cell.key for cell in cells], count, code_digest(SolverMeasures))
    measures, notes = [], list(results.notes)
    with one_thread():
        for name, solver in solvers.items():
            try:
                measures.append(_measure(name, solver, results, cells, key))
            except AnechoicError as error:
                notes.append(f"{name} is missing from the comparison of solvers: {error}")
    return dataclasses.replace(results, solvers=measures, notes=notes)


def _decodes(results: Results) -> dict[str, list[Cell]]:
    """The finished cells of each system that has a solver."""
    decodes: dict[str, list[Cell]] = {}
    for cell in results.cells.values():
        decoded = RTF in cell.estimates and cell.outcomes[0].hypothesis is not None
        if decoded and solver_of(results.recipe.systems[cell.system].model):
            decodes.setdefault(cell.system, []).append(cell)
    return decodes


def _measure(
    name: str, solver: Solver, results: Results, cells: Sequence[Cell], key: str
) -> SolverMeasures:
    def measure() -> bytes:
        saved = results.cached(f"problems {key}", lambda: _capture(results, cells))
        with np.load(io.BytesIO(saved)) as file:
            problems = Problems(file["arrays"], int(file["per_call"]))
        return json.dumps(dataclasses.asdict(measure_solver(solver, problems))).encode()

    saved = results.cached(f"measures {key} {name} {code_digest(type(solver))}", measure)
    return SolverMeasures(**json.loads(saved) | {"solver": name})


def _capture(results: Results, cells: Sequence[Cell]) -> bytes:
    sampler = Sampler(results.recipe.solver_problems)
    for cell in cells[-_MAX_CONDITIONS:]:
        ids = [outcome.id for outcome in cell.outcomes if outcome.fold == cell.outcomes[0].fold]
        signals = [results.trial(cell, id).processed for id in ids[:_MAX_UTTERANCES]]
        sampler.decode(results.models(cell)[-1], signals)
    np.savez(buffer := io.BytesIO(), **vars(sampler.problems()))
    return buffer.getvalue()
