"""Enhancing a folder of recordings."""

import functools
from collections.abc import Callable
from pathlib import Path

from anechoic.audio import audio_files
from anechoic.batch import for_each_file
from anechoic.contracts.enhancement import Enhancer
from anechoic.enhancement.methods import Method, trained
from anechoic.enhancement.outcome import Enhanced
from anechoic.enhancement.single import enhance
from anechoic.errors import AnechoicError
from anechoic.model_file import Model

Outcome = Enhanced | AnechoicError


def enhance_folder(
    folder: Path | str,
    output: Path | str,
    *,
    method: Method = "auto",
    overwrite: bool = False,
    jobs: int | None = None,
    progress: Callable[[Path, Outcome, float], None] | None = None,
) -> dict[Path, Outcome]:
    """Enhance each audio file in `folder` and below it, to the same name in `output`.

    Parameters
    ----------
    jobs
        The most processes to use; by default one for each core.
    progress
        Takes each file as it is finished, its outcome, and the share of the files that is done.

    Returns
    -------
    By input file: its result, or the error that says what was wrong with it.
    """
    folder, output = Path(folder), Path(output)
    files = files_to_enhance(folder, output)
    model = trained(method)
    if model.component.oracle:
        raise AnechoicError(f"{model.component.label} needs a clean twin: give it one file")
    job = functools.partial(_enhance_file, folder, output, model, overwrite)
    outcomes = {}
    for file, outcome in zip(files, for_each_file(job, files, jobs=jobs), strict=True):
        outcomes[file] = outcome
        if progress:
            progress(file, outcome, len(outcomes) / len(files))
    return outcomes


def files_to_enhance(folder: Path, output: Path) -> list[Path]:
    """The audio in `folder`, but for that in `output`. Refuses if one would replace another."""
    if output.exists() and not output.is_dir():
        raise AnechoicError(f"{output}: is a file, but {folder} is a folder")
    files = audio_files(folder)
    inside = output.resolve()
    if inside != folder.resolve() and inside.is_relative_to(folder.resolve()):
        earlier = folder / inside.relative_to(folder.resolve())
        files = [file for file in files if not file.is_relative_to(earlier)]
    if not files:
        raise AnechoicError(f"{folder}: holds no audio files")
    inputs = {_identity(file) for file in files if file.exists()}
    for target in (output / file.relative_to(folder) for file in files):
        if target.exists() and _identity(target) in inputs:
            raise AnechoicError(f"{target}: is an input, and an input is never overwritten")
    return files


def _identity(path: Path) -> tuple[int, int]:
    status = path.stat()
    return status.st_dev, status.st_ino


def _enhance_file(
    folder: Path, output: Path, model: Model[Enhancer], overwrite: bool, file: Path
) -> Enhanced:
    return enhance(file, output / file.relative_to(folder), method=model, overwrite=overwrite)
