"""The commands ``run``, ``recipes`` and ``cache``."""

import enum
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

commands = typer.Typer()


@commands.command()
def run(
    recipe: Annotated[str, Argument(help="A YAML file, or a built-in recipe's name.")],
    overrides: Annotated[
        list[str] | None, Argument(metavar="[KEY=VALUE]...", help="Changes, as in data.limit=20.")
    ] = None,
    data: Annotated[Path | None, Option(help="The folder of public data sets.")] = None,
    out: Annotated[Path | None, Option(help="Where results go. Default: results/RECIPE.")] = None,
    system: Annotated[list[str] | None, Option(help="Run only these; * matches anything.")] = None,
    condition: Annotated[list[str] | None, Option(help="Run only in these conditions.")] = None,
    jobs: Annotated[int | None, Option(min=1, help="Processes. Default: one a core.")] = None,
    scheduler: Annotated[
        str | None, Option(help="Run on the Dask cluster at this address.")
    ] = None,
    dry_run: Annotated[bool, Option("--dry-run", help="List the cells, and run nothing.")] = False,
    allow_code: Annotated[
        bool, Option("--allow-code", help="Run the Python files under the recipe's `plugins`.")
    ] = False,
) -> None:
    """Run an experiment: train, test, and write tables and a report."""
    from rich.console import Console

    from anechoic.experiment import runner
    from anechoic.recipe import load_recipe
    from anechoic.tables.terminal import print_tables

    if dry_run:
        loaded = load_recipe(recipe, overrides or (), allow_code=allow_code)
        for cell, work in runner.preview(loaded.only(system or (), condition or ()), data):
            typer.echo(f"{cell.system}\t{cell.condition}\t{work}")
        return
    out = out or Path("results", Path(recipe).stem)
    results = runner.run(
        recipe,
        overrides or (),
        data=data,
        out=out,
        systems=system or (),
        conditions=condition or (),
        jobs=jobs,
        scheduler=scheduler,
        allow_code=allow_code,
    )
    console = Console()
    print_tables(results, console if console.is_terminal else Console(width=200))
    for remark in results.remarks():
        typer.echo(remark, err=True)
    if (models := out / "models").is_dir():
        typer.echo(f"Models: {models.absolute()}")
    typer.echo(f"Report: {(out / 'report.html').absolute()}")
    if results.failures:
        raise typer.Exit(1)


@commands.command()
def recipes(
    name: Annotated[str | None, Argument(help="The recipe to print.")] = None,
    schema: Annotated[
        bool, Option("--schema", help="Print a JSON Schema of recipes, for an editor.")
    ] = False,
) -> None:
    """List the built-in recipes, or print one to start your own from."""
    from anechoic.recipe import built_in_recipes, locate
    from anechoic.recipe.document import read_document

    if schema:
        import json

        from anechoic.recipe.json_schema import json_schema

        typer.echo(json.dumps(json_schema(), indent=1))
    elif name:
        typer.echo(locate(name).read_bytes(), nl=False)
    else:
        files = built_in_recipes()
        for each, file in files.items():
            description = " ".join(read_document(file).get("description", "").split())
            typer.echo(f"{each:{max(map(len, files))}}  {description}")


class Clearing(enum.StrEnum):
    """What to clear."""

    ALL = "all"
    SCORES = "scores"


@commands.command()
def cache(
    clear: Annotated[
        Clearing | None, Option(help="Remove all, or only the scores and timings.")
    ] = None,
) -> None:
    """Show what runs have cached, or clear it."""
    from collections import Counter

    from anechoic.experiment.cache import SHELVES, Cache

    store = Cache.open()
    typer.echo(store.folder)
    for shelf in SHELVES:
        if clear in (Clearing.ALL, shelf):
            store.clear(shelf)
        entries, size = store.usage(shelf)
        typer.echo(f"{shelf:8}{entries:8,} entries {size / 1e6:9,.1f} MB")
    models = (store.read("models", path.stem) for path in store.folder.glob("models/*.json"))
    trained = Counter(entry["component"]["name"] for entry in models if entry)
    if trained:
        typer.echo("Trained: " + ", ".join(f"{n} × {name}" for name, n in sorted(trained.items())))
