"""``anechoic plugins``: list, describe and check components."""

import dataclasses
import json
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from anechoic.errors import AnechoicError

if TYPE_CHECKING:
    from anechoic.audio import Samples
    from anechoic.component import Component
    from anechoic.contracts.recognition import Solver
    from anechoic.model_file import Model
    from anechoic.registry import Offer
    from anechoic.testing import SolverMeasures

commands = typer.Typer()


@commands.command()
def plugins(
    name: Annotated[
        str | None,
        typer.Argument(
            metavar="[NAME]",
            help="A component (pof), a kind (solver), or both where two kinds share the name "
            "(corpus/folder).",
        ),
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
    files: Annotated[
        list[Path] | None,
        typer.Option("--load", metavar="FILE.py", help="Also run this file of plugins."),
    ] = None,
    check: Annotated[
        bool,
        typer.Option(
            "--check",
            help="Run the conformance suite on NAME. A solver is also measured beside the others, "
            "on problems captured from a decode.",
        ),
    ] = False,
    options: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="KEY=VALUE", help="An option of the checked component."),
    ] = None,
    data: Annotated[
        Path | None, typer.Option(metavar="DIR", help="The data folder, if the check reads it.")
    ] = None,
    model: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE",
            help="A saved model of the checked component or, for a solver, the REMOS model that "
            "decodes. Default: the bundled one.",
        ),
    ] = None,
    audio: Annotated[
        list[Path] | None,
        typer.Option(
            metavar="FILE", help="The audio of a solver's check. Default: toy speech in a room."
        ),
    ] = None,
) -> None:
    """List the installed components, describe one, or check that it keeps its contract."""
    from anechoic.catalogue import describe
    from anechoic.registry import use_plugin_files

    if check and name is None:
        raise AnechoicError("--check needs the name of a component, such as april-5")
    if not check and (options or data or model or audio):
        raise AnechoicError("--set, --data, --model and --audio go with --check")
    use_plugin_files(files or ())
    offers, component_name = _select(name)
    if check:
        component = _create(offers, component_name, options or ())
        saved = _saved(component, model) if model else None
        _check(component, data, saved, audio or (), as_json=as_json)
    elif as_json:
        print(json.dumps([dataclasses.asdict(describe(offer)) for offer in offers], indent=2))
    elif component_name:
        for offer in offers:
            _describe(offer)
    else:
        _list(offers)


def _select(query: str | None) -> tuple[list["Offer"], str | None]:
    """The offers that `query` means, and the component's name in it, if there is one."""
    from anechoic.hookspecs import HOOKS
    from anechoic.registry import registry

    everything = registry().offers()
    if query is None:
        return everything, None
    kinds = [kind.kind for kind in HOOKS]
    prefix, _, name = query.rpartition("/")
    chosen = [kind for kind in kinds if kind == prefix.replace("-", "_") or not prefix]
    if not chosen:
        raise AnechoicError(registry().unknown("kind", prefix, kinds))
    if offers := [offer for kind in chosen for offer in registry().claims(kind, name)]:
        return offers, name
    if (kind := query.replace("-", "_")) in kinds:
        return [offer for offer in everything if offer.component.kind == kind], None
    names = {offer.component.name for offer in everything if offer.component.kind in chosen}
    raise AnechoicError(registry().unknown(prefix or "component", name, sorted({*names, *chosen})))


def _list(offers: Sequence["Offer"]) -> None:
    from anechoic.catalogue import summary

    rows, previous = [], None
    for offer in offers:
        component = offer.component
        kind = "" if component.kind == previous else component.kind
        rows.append((kind, component.name, summary(component)))
        previous = component.kind
    _print_table(("kind", "name", "what it is"), rows)


def _describe(offer: "Offer") -> None:
    from anechoic.catalogue import describe

    entry = describe(offer)
    print(f"{entry.kind}/{entry.name}, from {entry.plugin}\n\n{entry.description}\n")
    if entry.options:
        rows = [(o.name, o.type, o.default_text, o.description) for o in entry.options]
        _print_table(("option", "type", "default", "meaning"), rows)


def _create(offers: Sequence["Offer"], name: str | None, pairs: Iterable[str]) -> "Component":
    import yaml

    from anechoic.hookspecs import HOOKS

    kinds = [kind for kind in HOOKS if any(issubclass(o.component, kind) for o in offers)]
    if name is None or len(kinds) > 1:
        choices = ", ".join(f"{o.component.kind}/{o.component.name}" for o in offers)
        raise AnechoicError(f"say which one to check: {choices}")
    options = {}
    for pair in pairs:
        key, equals, value = pair.partition("=")
        if not equals:
            raise AnechoicError(f"--set {pair}: write KEY=VALUE")
        try:
            options[key] = yaml.load(value, yaml.BaseLoader)
        except yaml.YAMLError as error:
            raise AnechoicError(f"--set {pair}: {error}") from None
    return kinds[0].create(name, **options)


def _saved(component: "Component", file: Path) -> "Model[Any]":
    from anechoic.contracts.recognition import AcousticModel, Solver
    from anechoic.contracts.training import Trainable
    from anechoic.model_file import load_model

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


def _check(
    component: "Component",
    data: Path | None,
    model: "Model[Any] | None",
    audio: Sequence[Path],
    *,
    as_json: bool,
) -> None:
    from anechoic.audio import read_speech
    from anechoic.contracts.recognition import Solver
    from anechoic.testing import check

    signals = [read_speech(path) for path in audio]
    if isinstance(component, Solver):
        outcomes = check(component)
    elif audio:
        raise AnechoicError("--audio goes with the check of a solver")
    elif model:
        outcomes = check(model.component, parameters=model.parameters, data=data)
    else:
        outcomes = check(component, data=data)
    conforms = all(outcome.status != "failed" for outcome in outcomes)
    if not as_json:
        for outcome in outcomes:
            detail = f"\n{'':9}{outcome.detail}" if outcome.detail else ""
            status = "FAILED" if outcome.status == "failed" else outcome.status
            print(f"{status:9}{outcome.rule}{detail}", flush=True)
    measures = []
    if conforms and isinstance(component, Solver):
        measures = _measure_beside_the_others(component, model, signals)
    if as_json:
        result: dict[str, Any] = {"kind": component.kind, "name": component.label}
        result["conforms"] = conforms
        result["checks"] = [dataclasses.asdict(outcome) for outcome in outcomes]
        result["solvers"] = [dataclasses.asdict(row) for row in measures]
        print(json.dumps(result, indent=2))
    elif measures:
        print()
        first, rows = measures[0], [(row.solver, *row.texts().values()) for row in measures]
        _print_table(("solver", *first.texts()), rows, numbers=True)
        print(f"\nOn {first.problems} problems from a decode. {first.EXPLAINED}")
    if not conforms:
        raise AnechoicError(f"{component.label} breaks the contract of its kind")


def _measure_beside_the_others(
    solver: "Solver", model: "Model[Any] | None", signals: Sequence["Samples"]
) -> list["SolverMeasures"]:
    from anechoic.contracts.recognition import Solver
    from anechoic.registry import registry
    from anechoic.testing import capture_problems, measure_solver

    problems = capture_problems(model, signals)
    rows = [measure_solver(solver, problems)]
    for name in registry().components(Solver):
        try:
            other = Solver.create(name)
            if other != solver:
                other.check_installed()
                rows.append(measure_solver(other, problems))
        except AnechoicError as error:
            typer.echo(f"{name} is left out: {error}", err=True)
    return rows


def _print_table(
    header: Sequence[str], rows: Iterable[Sequence[str]], *, numbers: bool = False
) -> None:
    from rich.console import Console
    from rich.table import Table

    table = Table(box=None, pad_edge=False)
    for place, title in enumerate(header):
        table.add_column(title, justify="right" if numbers and place else "left", overflow="fold")
    for row in rows:
        table.add_row(*row)
    console = Console(markup=False, emoji=False, highlight=False)
    if not console.is_terminal:
        console.width = 1000  # A line for each row, for grep.
    with console.capture() as capture:
        console.print(table)
    print(*(line.rstrip() for line in capture.get().splitlines()), sep="\n")
