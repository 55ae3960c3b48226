"""The command ``recognize``."""

import json
import os
from pathlib import Path
from typing import Annotated

import typer

import anechoic
from anechoic.cli.progress import progress_bar
from anechoic.errors import AnechoicError

commands = typer.Typer()


@commands.command()
def recognize(
    audio: Annotated[list[Path], typer.Argument(help="Recordings, or folders of them.")],
    model: Annotated[
        str | None,
        typer.Option(
            metavar="NAME_OR_FILE",
            help="An acoustic model that comes trained, or the .npz file that a recipe saved.",
        ),
    ] = None,
    rir: Annotated[
        list[Path] | None,
        typer.Option(metavar="FILE", help="Use remos-plus with the room's impulse responses."),
    ] = None,
    t60: Annotated[
        float | None,
        typer.Option(metavar="SECONDS", help="Use remos-plus with this reverberation time."),
    ] = None,
    solver: Annotated[
        str | None,
        typer.Option(
            metavar="NAME",
            help="Use remos-plus with this solver. Without --rir or --t60, it estimates the room.",
        ),
    ] = None,
    as_json: Annotated[
        bool,
        typer.Option("--json", help="Print a JSON object a line, with word times and confidences."),
    ] = False,
    jobs: Annotated[
        int | None, typer.Option(min=1, help="Processes for many files. By default one a core.")
    ] = None,
) -> None:
    """Print the words of each recording, after its path and a tab.

    The bundled models know the English digits alone: zero, oh, one, two, three, four, five, six,
    seven, eight, nine. For other words, train a model in a recipe and give it to --model.
    """
    failed = total = 0
    with progress_bar("recognising") as advance:
        for path, outcome in anechoic.recognize_files(
            audio, model=model, rir=rir or (), t60=t60, solver=solver, jobs=jobs, progress=advance
        ):
            total += 1
            if isinstance(outcome, AnechoicError):
                failed += 1
                typer.echo(f"error: {outcome}", err=True)
            else:
                print(
                    _as_json(path, outcome) if as_json else f"{_shown(path)}\t{outcome}", flush=True
                )
    if failed and total > 1:
        raise AnechoicError(f"{failed} of {total} files were not recognised")
    if failed:
        raise typer.Exit(1)


def _shown(path: Path) -> str:
    """The path on one line, even if its name is not text or holds a tab."""
    text = os.fsencode(path).decode(errors="backslashreplace")
    return text.translate({ord("\t"): r"\t", ord("\n"): r"\n", ord("\r"): r"\r"})


def _as_json(path: Path, transcript: "anechoic.Transcript") -> str:
    words = [
        {"word": word.text, "start": word.start, "end": word.end, "confidence": word.confidence}
        for word in transcript.words
    ]
    known = [word.confidence for word in transcript.words if word.confidence is not None]
    fields = {"text": transcript.text, "confidence": min(known, default=None), "words": words}
    return json.dumps({"path": str(path), **fields})
