"""The command ``enhance``."""

import functools
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import anechoic
from anechoic.cli.progress import progress_bar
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
        typer.Option(
            "--set",
            metavar="KEY=VALUE",
            help="Set an option of the enhancer, as a recipe's override does.",
        ),
    ] = None,
    plot: Annotated[
        Path | None,
        typer.Option(
            metavar="PNG",
            help="Draw the spectra and their change; of a folder, the means.",
        ),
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
    if source.is_dir():
        results = _enhance_folder(source, output, chosen, overwrite, jobs)
    else:
        results = _enhance_file(source, output, chosen, overwrite, clean)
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
    from anechoic.recipe import load_component

    return load_component(anechoic.Enhancer, method, settings)


def _enhance_folder(
    source: Path, output: Path, method: "Method", overwrite: bool, jobs: int | None
) -> "list[anechoic.Enhanced]":
    with progress_bar("enhancing") as advance:

        def finished(_: Path, outcome: "anechoic.Enhanced | AnechoicError", share: float) -> None:
            _tell(outcome)
            advance(share)

        outcomes = anechoic.enhance_folder(
            source, output, method=method, overwrite=overwrite, jobs=jobs, progress=finished
        )
    return [each for each in outcomes.values() if not isinstance(each, AnechoicError)]


def _enhance_file(
    source: Path, output: Path, method: "Method", overwrite: bool, clean: Path | None
) -> "list[anechoic.Enhanced]":
    with ExitStack() as shown:

        @functools.lru_cache(maxsize=1)
        def bar_of(stage: str) -> Callable[[float], None]:
            shown.close()
            return shown.enter_context(progress_bar(stage))

        result = anechoic.enhance(
            source,
            output,
            method=method,
            clean=clean,
            overwrite=overwrite,
            progress=lambda stage, share: bar_of(stage)(share),
        )
    _tell(result)
    return [result]


def _tell(outcome: "anechoic.Enhanced | AnechoicError") -> None:
    if isinstance(outcome, AnechoicError):
        typer.echo(f"error: {outcome}", err=True)
    else:
        typer.echo(f"{outcome.path}\t{outcome.summary()}")
