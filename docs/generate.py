"""Write reference.md and cli.md from the code: ``python docs/generate.py``."""

import inspect
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import typer

import anechoic
import anechoic.testing
from anechoic.catalogue import Option, describe, summary
from anechoic.cli import app
from anechoic.hookspecs import HOOKS
from anechoic.registry import registry

NOTICE = "<!-- Written by `python docs/generate.py`. Edit the docstrings, not this page. -->"


def markdown(docstring: str) -> str:
    return re.sub(r"``(.+?)``", r"`\1`", docstring)


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    cells = ([markdown(cell).replace("|", r"\|") for cell in line] for line in lines)
    return "\n".join(f"| {' | '.join(line)} |" for line in cells)


def option_table(options: Sequence[Option]) -> str:
    rows = (
        (f"`{o.name}`", o.type, "required" if o.required else f"`{o.default_text}`", o.description)
        for o in options
    )
    return table(("Option", "Type", "Default", "Meaning"), rows)


def reference() -> Iterator[str]:
    yield "# Reference"
    yield (
        "The built-in components with their options, then the Python API. `anechoic plugins NAME` "
        "prints the same for any installed component."
    )
    offers = [
        o for o in registry().offers() if o.component.__module__.startswith("anechoic_plugins.")
    ]
    entries = {
        kind: [describe(o) for o in offers if issubclass(o.component, kind)] for kind in HOOKS
    }
    yield table(
        ("Kind", "Built in"),
        (
            (f"[{kind.kind}](#{kind.kind})", ", ".join(f"`{entry.name}`" for entry in built_in))
            for kind, built_in in entries.items()
        ),
    )
    for kind, built_in in entries.items():
        yield f"## {kind.kind}"
        yield f"{summary(kind)} Base class `{kind.__name__}`, hook `{HOOKS[kind]}`."
        for entry in built_in:
            yield f"### `{entry.name}`"
            yield markdown(entry.description)
            if entry.options:
                yield option_table(entry.options)
    yield "## Python API"
    yield "`help()` gives each name's arguments, shapes and units."
    for module in (anechoic, anechoic.testing):
        yield f"### `{module.__name__}`"
        members = {name: getattr(module, name) for name in sorted(module.__all__, key=str.lower)}
        documented = {
            name: member
            for name, member in members.items()
            if inspect.isfunction(member) or inspect.isclass(member)
        }
        yield table(("Name", "What it is"), ((f"`{n}`", summary(m)) for n, m in documented.items()))
        if others := [f"`{name}`" for name in members if name not in documented]:
            yield f"Constants, types and markers: {', '.join(others)}."


def command_pages(command, path: str) -> Iterator[str]:
    if hasattr(command, "commands"):
        for name, subcommand in command.commands.items():
            yield from command_pages(subcommand, f"{path} {name}")
        return
    arguments = [p for p in command.params if p.param_type_name == "argument"]
    options = [p for p in command.params if p.param_type_name == "option" and not p.hidden]
    yield f"## {path}"
    usage = [path, *map(argument_name, arguments), "[OPTIONS]" if options else ""]
    yield f"```\n{' '.join(usage).strip()}\n```"
    yield markdown(inspect.cleandoc(command.help or "").replace("\b\n", ""))
    rows = [(f"`{argument_name(p)}`", meaning(p)) for p in arguments]
    rows += [(f"`{option_name(p)}`", meaning(p)) for p in options]
    if rows:
        yield table(("Argument or option", "Meaning"), rows)


def argument_name(parameter) -> str:
    name = (parameter.metavar or parameter.name).upper().strip("[].")
    name += "..." if parameter.nargs == -1 else ""
    return name if parameter.required else f"[{name}]"


def option_name(parameter) -> str:
    names = ", ".join([*parameter.opts, *parameter.secondary_opts])
    return names if parameter.is_flag else f"{names} {parameter.metavar or parameter.name.upper()}"


def meaning(parameter) -> str:
    parts = [" ".join((parameter.help or "").split())]
    if parameter.default is True:
        parts.append("On by default.")
    elif parameter.default not in (None, False) and parameter.show_default:
        parts.append(f"Default: `{getattr(parameter.default, 'value', parameter.default)}`.")
    if parameter.multiple:
        parts.append("May be repeated.")
    return " ".join(parts)


def cli() -> Iterator[str]:
    yield "# Command line"
    yield (
        "Results go to standard output; progress and messages go to standard error. "
        "The exit status is 0 only if all went well."
    )
    yield from command_pages(typer.main.get_command(app), "anechoic")


def pages() -> dict[str, str]:
    """The text of each generated page, by file name."""
    parts = {"reference.md": reference(), "cli.md": cli()}
    return {name: "\n\n".join([NOTICE, *blocks]) + "\n" for name, blocks in parts.items()}


if __name__ == "__main__":
    for name, text in pages().items():
        Path(__file__).with_name(name).write_text(text, encoding="utf-8")
