"""Runs the suite of a component's kind."""

import inspect
import json
import traceback
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from anechoic.component import Component, components_in
from anechoic.contracts.training import Parameters
from anechoic.datasets import data_folder
from anechoic.errors import AnechoicError
from anechoic.hookspecs import HOOKS
from anechoic.testing import audio_checks, data_checks, recognition_checks, solver_checks
from anechoic.testing.subject import BreachError, NotApplicableError, Subject, require

Check = Callable[[Subject[Any]], None]

_SUITES: dict[str, Sequence[Check]] = {
    "features": recognition_checks.FEATURES,
    "enhancer": audio_checks.ENHANCER,
    "acoustic_model": recognition_checks.ACOUSTIC_MODEL,
    "room_model": recognition_checks.ROOM_MODEL,
    "solver": solver_checks.SOLVER,
    "corpus": data_checks.CORPUS,
    "responses": data_checks.RESPONSES,
    "degradation": audio_checks.DEGRADATION,
    "metric": audio_checks.METRIC,
}


@dataclass(frozen=True)
class Outcome:
    """How one check ended."""

    rule: str
    status: Literal["passed", "failed", "skipped"]
    detail: str = ""


def check(
    component: Component, *, parameters: Parameters | None = None, data: Path | None = None
) -> list[Outcome]:
    """Run the conformance suite of the component's kind.

    Parameters
    ----------
    component
        An installed or registered component, with its options.
    parameters
        What an enhancer or acoustic model has learnt. By default its bundled parameters or, if
        it has none, those from training on toy speech.
    data
        The folder of public data sets, for a component that reads one; see `data_folder`.
    """
    for part in components_in(component):
        part.check_installed()
    subject = Subject(component, data_folder(data), parameters)
    return [_run(rule, subject) for rule in (_survives_a_recipe, *_SUITES[component.kind])]


def assert_conforms(
    component: Component, *, parameters: Parameters | None = None, data: Path | None = None
) -> None:
    """Run `check` in a test: raise an `AssertionError` that lists each broken rule."""
    outcomes = check(component, parameters=parameters, data=data)
    if faults := [f"{o.rule}: {o.detail}" for o in outcomes if o.status == "failed"]:
        raise AssertionError("\n- ".join([f"{component.label} breaks its contract:", *faults]))


def _run(rule: Check, subject: Subject[Any]) -> Outcome:
    statement = inspect.cleandoc(rule.__doc__ or rule.__name__).removesuffix(".")
    try:
        rule(subject)
    except NotApplicableError as reason:
        return Outcome(statement, "skipped", str(reason))
    except (BreachError, AnechoicError) as breach:
        return Outcome(statement, "failed", str(breach))
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)
        source = getattr(inspect.getmodule(type(subject.component)), "__file__", None)
        frame = next((f for f in reversed(frames) if f.filename == source), frames[-1])
        place = f"{Path(frame.filename).name}:{frame.lineno}"
        return Outcome(statement, "failed", f"{type(error).__name__} at {place}: {error}")
    return Outcome(statement, "passed")


def _survives_a_recipe(subject: Subject[Component]) -> None:
    """Its name and options can be saved and read again."""
    component = subject.component
    kind = next(kind for kind in HOOKS if isinstance(component, kind))
    try:
        again = kind.from_spec(json.loads(json.dumps(component.spec())))
    except ValueError as error:
        raise BreachError(str(error)) from None
    require(again.spec() == component.spec(), f"{component.spec()} became {again.spec()}")
