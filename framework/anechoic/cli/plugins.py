"""``anechoic plugins``: list, describe and check components."""

import dataclasses
import json
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from anechoic.errors import AnechoicError

if TYPE_CHECKING:
    from anechoic.registry import Offer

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
        from anechoic.cli.checking import create, print_check

        component = create(offers, component_name, options or ())
        print_check(component, data, model, audio or (), as_json=as_json)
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
    from anechoic.cli.printing import print_table

    rows, previous = [], None
    for offer in offers:
        component = offer.component
        kind = "" if component.kind == previous else component.kind
        rows.append((kind, component.name, summary(component)))
        previous = component.kind
    print_table(("kind", "name", "what it is"), rows)


def _describe(offer: "Offer") -> None:
    from anechoic.catalogue import describe
    from anechoic.cli.printing import print_table

    entry = describe(offer)
    print(f"{entry.kind}/{entry.name}, from {entry.plugin}\n\n{entry.description}\n")
    if entry.options:
        rows = [(o.name, o.type, o.default_text, o.description) for o in entry.options]
        print_table(("option", "type", "default", "meaning"), rows)
