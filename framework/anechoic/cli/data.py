"""``anechoic data``."""

from pathlib import Path
from typing import Annotated

import typer

commands = typer.Typer()
_data = typer.Typer(help="Get the public data sets.", no_args_is_help=True, rich_markup_mode=None)
commands.add_typer(_data, name="data")


@_data.command()
def fetch(
    names: Annotated[
        list[str],
        typer.Argument(metavar="NAME...", help="an4, air, devices or librispeech (6 GB)."),
    ],
    data: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="The data folder. Default: ANECHOIC_DATA, else your own."),
    ] = None,
    mirror: Annotated[
        str | None,
        typer.Option(
            metavar="URL_OR_DIR", help="Take the archives from here, not their publishers."
        ),
    ] = None,
) -> None:
    """Download public data sets, check them, and print their folders."""
    from anechoic.datasets.fetching import fetch_data

    for folder in fetch_data(*names, data=data, mirror=mirror):
        typer.echo(folder)
