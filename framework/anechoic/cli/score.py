"""The command ``score``."""

import json
from pathlib import Path
from typing import Annotated, Literal

import typer

import anechoic
from anechoic.cli.progress import progress_bar

commands = typer.Typer()


@commands.command()
def score(
    clean: Annotated[Path, typer.Argument(help="The clean recording.")],
    processed: Annotated[Path, typer.Argument(help="The same speech, spoilt or enhanced.")],
    preset: Annotated[
        Literal["reverb", "pof_paper"],
        typer.Option(help="The settings of the REVERB challenge, or those of the PoF paper."),
    ] = "reverb",
    align: Annotated[bool, typer.Option(help="Remove a delay of 2 ms or more first.")] = True,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object.")] = False,
) -> None:
    """Measure a recording against its clean twin: CD, LLR, FWSegSNR, SRMR, PESQ and STOI."""
    with progress_bar("scoring") as progress:
        scores = anechoic.score(clean, processed, preset=preset, align=align, progress=progress)
    delay = f"a delay of {1000 * scores.delay:.1f} ms was removed" if scores.delay else "no delay"
    typer.echo(f"compared at {scores.rate} Hz; {delay if align else 'not aligned'}", err=True)
    if as_json:
        typer.echo(json.dumps(scores))
        return
    for name, value in scores.items():
        metric = anechoic.Metric.create(name)
        better = "higher" if metric.higher_is_better else "lower"
        figure = "missing" if value is None else f"{value:.3f}"
        typer.echo(f"{name:<9}{figure:>8} {metric.unit:<3} ({better} is better)")
