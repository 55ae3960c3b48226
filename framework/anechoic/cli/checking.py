"""The work of ``anechoic plugins --check``."""

import dataclasses
import json
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from anechoic.audio import read_speech
from anechoic.cli.printing import print_table
from anechoic.component import Component
from anechoic.contracts.recognition import AcousticModel, Solver
from anechoic.contracts.training import Trainable
from anechoic.errors import AnechoicError
from anechoic.hookspecs import HOOKS
from anechoic.model_file import Model, load_model
from anechoic.recipe import load_component
from anechoic.registry import Offer, registry
from anechoic.testing import (
    Outcome,
    Problems,
    SolverMeasures,
    capture_problems,
    check,
    measure_solver,
)


def create(offers: Sequence[Offer], name: str | None, overrides: Iterable[str]) -> Component:
    """The one component among `offers`, with options written as a recipe's overrides are."""
    kinds = [kind for kind in HOOKS if any(issubclass(o.component, kind) for o in offers)]
    if name is None or len(kinds) > 1:
        choices = ", ".join(f"{o.component.kind}/{o.component.name}" for o in offers)
        raise AnechoicError(f"say which one to check: {choices}")
    return load_component(kinds[0], name, overrides)


def print_check(
    component: Component,
    data: Path | None,
    model_file: Path | None,
    audio: Sequence[Path],
    *,
    as_json: bool,
) -> None:
    """Print how each rule ended and, for a solver, its measures. Raise if a rule is broken."""
    if audio and not isinstance(component, Solver):
        raise AnechoicError("--audio goes with the check of a solver")
    signals = [read_speech(path) for path in audio]
    model = _saved(component, model_file) if model_file else None
    if model and not isinstance(component, Solver):
        outcomes = check(model.component, parameters=model.parameters, data=data)
    else:
        outcomes = check(component, data=data)
    conforms = all(outcome.status != "failed" for outcome in outcomes)
    if not as_json:
        _print_outcomes(outcomes)

    measures = []
    if conforms and isinstance(component, Solver):
        measures = _measure_beside_the_others(component, capture_problems(model, signals))
    if as_json:
        result = {
            "kind": component.kind,
            "name": component.label,
            "conforms": conforms,
            "checks": [dataclasses.asdict(outcome) for outcome in outcomes],
            "solvers": [dataclasses.asdict(row) for row in measures],
        }
        print(json.dumps(result, indent=2))
    elif measures:
        _print_measures(measures)
    if not conforms:
        raise AnechoicError(f"{component.label} breaks the contract of its kind")


def _saved(component: Component, file: Path) -> Model[Any]:
    if isinstance(component, Solver):
        return load_model(file, AcousticModel)
    if not isinstance(component, Trainable):
        raise AnechoicError(f"{component.label} learns nothing, so it takes no --model")
    if component.model_fields_set:
        raise AnechoicError("a saved model has its own options: leave out --set")
    model = load_model(file, type(component))
    if type(model.component) is not type(component):
        raise AnechoicError(f"{file}: holds {model.component.label}, not {component.label}")
    return model


def _measure_beside_the_others(solver: Solver, problems: Problems) -> list[SolverMeasures]:
    rows = [measure_solver(solver, problems)]
    for name in registry().components(Solver):
        try:
            other = Solver.create(name)
            if other != solver:
                other.check_installed()
                rows.append(measure_solver(other, problems))
        except AnechoicError as error:
            print(f"{name} is left out: {error}", file=sys.stderr)
    return rows


def _print_outcomes(outcomes: Iterable[Outcome]) -> None:
    for outcome in outcomes:
        detail = f"\n{'':9}{outcome.detail}" if outcome.detail else ""
        status = "FAILED" if outcome.status == "failed" else outcome.status
        print(f"{status:9}{outcome.rule}{detail}", flush=True)


def _print_measures(measures: Sequence[SolverMeasures]) -> None:
    first, rows = measures[0], [(row.solver, *row.texts().values()) for row in measures]
    print()
    print_table(("solver", *first.texts()), rows, numbers=True)
    print(f"\nOn {first.problems} problems from a decode. {first.EXPLAINED}")
