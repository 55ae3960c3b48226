"""The command ``enhance``."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import anechoic
from anechoic.errors import AnechoicError

if TYPE_CHECKING:
    from anechoic.enhancement.methods import Method

commands = typer.Typer()


@commands.command()
def enhance(
    source: Annotated[Path, typer.Argument(metavar="IN", help="A recording, or a folder of them.")],
    output: Annotated[Path, typer.Argument(metavar="OUT", help="The file or folder to write.")],
    method: Annotated[
        str,
        typer.Option(
            metavar="NAME",
            help="An enhancer (see `anechoic plugins`), or the .npz file of a trained one or of a "
            "saved filter. Names joined by + make a chain.",
        ),
    ] = "auto",
    settings: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="KEY=VALUE", help="Set an option of the enhancer."),
    ] = None,
    plot: Annotated[
        Path | None,
        typer.Option(metavar="PNG", help="Draw the filter, and the spectra before and after."),
    ] = None,
    save_filter: Annotated[
        Path | None,
        typer.Option(
            metavar="NPZ", help="Fit one fixed filter to all of IN, apply it and save it."
        ),
    ] = None,
    clean: Annotated[
        Path | None, typer.Option(metavar="FILE", help="The clean recording, for the oracle.")
    ] = None,
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Replace files that exist, but never an input.")
    ] = False,
    jobs: Annotated[
        int | None, typer.Option(min=1, help="Processes for a folder. By default one a core.")
    ] = None,
) -> None:
    """Undo what a room or a microphone did to speech, and say what was found and done."""
    from anechoic.enhancement.folders import files_to_enhance
    from anechoic.enhancement.plot import picture_format
    from anechoic.enhancement.single import check_output

    inputs = files_to_enhance(source, output) if source.is_dir() else [source]
    if plot:
        picture_format(plot)
    if save_filter and save_filter.suffix != ".npz":
        raise AnechoicError(f"{save_filter}: end the name of the filter in .npz")
    if clean and (save_filter or source.is_dir()):
        raise AnechoicError("--clean goes with one file, and without --save-filter")
    for path in filter(None, [plot, save_filter]):
        check_output(path, inputs, overwrite=overwrite)

    chosen = _chosen("pof-refined" if save_filter and method == "auto" else method, settings or [])
    if save_filter:
        chosen = fitted = anechoic.fit_filter(inputs, method=chosen)
    with _progress_bar() as advance:
        if source.is_dir():
            results = _enhance_folder(source, output, chosen, overwrite, jobs, advance)
        else:
            result = anechoic.enhance(
                source, output, method=chosen, clean=clean, overwrite=overwrite, progress=advance
            )
            results = [result]
            typer.echo(f"{output}\t{result.summary()}")
    if save_filter:
        fitted.save(save_filter)
    if plot and results:
        anechoic.plot_enhancement(results, plot)
    if failed := len(inputs) - len(results):
        raise AnechoicError(f"{failed} of {len(inputs)} files were not enhanced")


def _chosen(method: str, settings: list[str]) -> "Method":
    if not settings:
        return method
    if Path(method).suffix or "+" in method:
        raise AnechoicError("--set goes with the name of one enhancer")
    if malformed := [setting for setting in settings if "=" not in setting]:
        raise AnechoicError(f"--set takes KEY=VALUE, not {malformed[0]}")
    return anechoic.Enhancer.create(method, **dict(each.split("=", 1) for each in settings))


def _enhance_folder(
    source: Path,
    output: Path,
    method: "Method",
    overwrite: bool,
    jobs: int | None,
    advance: Callable[[str, float], None],
) -> "list[anechoic.Enhanced]":
    def tell(file: Path, outcome: "anechoic.Enhanced | AnechoicError", share: float) -> None:
        if isinstance(outcome, AnechoicError):
            typer.echo(f"error: {outcome}", err=True)
        else:
            typer.echo(f"{outcome.path}\t{outcome.summary()}")
        advance("enhancing", share)

    outcomes = anechoic.enhance_folder(
        source, output, method=method, overwrite=overwrite, jobs=jobs, progress=tell
    )
    return [each for each in outcomes.values() if not isinstance(each, AnechoicError)]


@contextmanager
def _progress_bar() -> Iterator[Callable[[str, float], None]]:
    from rich.console import Console
    from rich.progress import Progress

    console = Console(stderr=True)
    with Progress(
        console=console,
        transient=True,
        disable=not console.is_terminal,
        redirect_stdout=Console().is_terminal,
    ) as bar:
        task = bar.add_task("analysing", total=1)
        yield lambda stage, share: bar.update(task, description=stage, completed=share)
