"""The command line: a thin layer over the public functions, a module per command.

These modules import the work late, so that ``--help`` is quick.
"""

import atexit
import gc
import io
import logging
import os
import sys
from typing import Annotated

import typer

from anechoic.cli import data, enhance, plugins, recognize, run, score
from anechoic.errors import AnechoicError

app = typer.Typer(
    help="Recognise and restore speech that a room or a microphone has spoilt.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for module in (recognize, enhance, score, run, plugins, data):
    app.add_typer(module.commands)


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        typer.echo(f"anechoic {version('anechoic')}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Show the version and exit.")
    ] = False,
) -> None:
    pass


def main() -> None:
    """Run a command; an error that the user can act on becomes a message and exit status 1."""
    logging.basicConfig(format="%(message)s")
    # Our matrices are small, and each core's idle BLAS thread would spin for a tenth of a second.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Searching all imported objects for garbage would take a third of a short command's time.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # Not every terminal has every letter.
    try:
        app()
    except (AnechoicError, OSError) as error:
        sys.exit(f"error: {error}")
