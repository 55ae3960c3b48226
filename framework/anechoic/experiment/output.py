"""The files that a run leaves."""

import contextlib
import csv
import logging
import re
import shutil
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from anechoic.errors import AnechoicError
from anechoic.experiment.cache import digest
from anechoic.experiment.fitting import cached_notes
from anechoic.experiment.folder import RunFolder
from anechoic.experiment.planning import Plan
from anechoic.experiment.results import Results
from anechoic.experiment.steps import Stage
from anechoic.files import atomically
from anechoic.model_file import Model
from anechoic.tables import markup

logger = logging.getLogger(__name__)

FORMAT = 1
"""The version of the columns of ``results.csv`` and ``utterances.csv``."""

_RESOLVED = "resolved.yaml"
_REPLACED = (
    *("results.csv", "utterances.csv", "solvers.csv"),
    *("tables.md", "tables.tex", "notes.txt", "report.html"),
)


def claim_folder(out: Path) -> RunFolder:
    """The folder for the results, unless they would replace files that no run wrote."""
    folder = RunFolder(out)
    if not (out / _RESOLVED).exists() and (own := [n for n in _REPLACED if (out / n).exists()]):
        raise AnechoicError(f"{out / own[0]} is not from a run and would be lost: change --out")
    return folder


def write_results(results: Results, folder: RunFolder) -> None:
    """Write the figures, the scores of each utterance, the tables and the resolved recipe."""
    folder.write(_RESOLVED, results.recipe.to_yaml())  # First, as it marks the folder as a run's.
    folder.write("tables.md", markup.markdown(results))
    folder.write("tables.tex", markup.latex(results))
    folder.write("notes.txt", "".join(f"{line}\n" for line in results.remarks()))
    _write_csv(folder, "utterances.csv", _utterances(results))
    _write_csv(folder, "results.csv", _figures(results))
    if rows := [vars(measures) for measures in results.solvers]:
        _write_csv(folder, "solvers.csv", [rows[0].keys(), *(row.values() for row in rows)])


def save_models(plan: Plan, folder: Path) -> None:
    """Save what each system learnt, as ``models/SYSTEM/PART[-CONDITION][-foldN].npz``.

    A model may have cost hours, so those of earlier runs are named and never deleted.
    """
    files = {
        folder / name: (fit, stage)
        for name, (fit, stage) in _model_files(plan).items()
        if cached_notes(plan.cache, fit) is not None
    }
    if others := sorted({file.parent.name for file in {*folder.glob("models/*/*.npz")} - {*files}}):
        logger.warning(
            "%s also has models of earlier runs, in %s", folder / "models", ", ".join(others)
        )
    for file, (fit, stage) in files.items():
        with atomically(file) as partial:
            if plan.cache.read("models", fit)["component"] == stage.component.spec():
                shutil.copyfile(plan.cache.path("models", fit, ".npz"), partial)
            else:  # It was trained for a system that differs in options that training ignores.
                Model(stage.component, stage.parameters()).save(partial)


def _model_files(plan: Plan) -> dict[str, tuple[str, Stage[Any]]]:
    """Each training's key and stage, by a path that is no longer than it has to be."""
    parts = defaultdict(list)
    for job in plan.jobs:
        for fold, pair in job.stages.items():
            for part, stage in zip(("enhancer", "model"), pair, strict=True):
                if stage and stage.fit:
                    parts[job.cell.system, part].append(
                        (job.cell.condition, fold, stage.fit, stage)
                    )
    files = {}
    for (system, part), uses in parts.items():
        folds = {fold for _, fold, _, _ in uses}
        differs = len({(fold, fit) for _, fold, fit, _ in uses}) > len(folds)
        for condition, fold, fit, stage in uses:
            name = part
            if differs or stage.component.needs_condition:
                name += f"-{file_name(condition)}"
            if len(folds) > 1:
                name += f"-fold{fold}"
            files[f"models/{file_name(system)}/{name}.npz"] = fit, stage
    return files


def file_name(name: str) -> str:
    """A name that is safe in a path on any system, and still tells names apart."""
    safe = re.sub(r"[^\w=,+\[\]().-]|^\.|\.$", "_", name)[:60]
    return name if name and safe == name else f"{safe}-{digest(name)[:6]}"


def _figures(results: Results) -> Iterator[Sequence[Any]]:
    estimates = (e for cell in results.cells.values() for e in cell.estimates.values())
    parts = list(dict.fromkeys(part for estimate in estimates for part in estimate.parts))
    columns = ["value", "low", "high", "count", "base", "p_value", "best", *parts]
    yield ["system", "condition", "metric", *columns, "oracle", "status", "reason", "format"]
    for cell in results.cells.values():
        about = [int(results.recipe.systems[cell.system].oracle), cell.status, cell.reason, FORMAT]
        for measure in results.measures:
            values: list[Any] = [None] * len(columns)
            if e := cell.estimates.get(measure.label):
                values = [e.value, *(e.interval or (None, None)), e.count, e.base, e.p_value]
                values += [int(e.best), *map(e.parts.get, parts)]
            yield [cell.system, cell.condition, measure.label, *values, *about]


def _utterances(results: Results) -> Iterator[Sequence[Any]]:
    labels = [measure.label for measure in results.measures if measure.judges != "time"]
    columns = ["utterance", "speaker", "fold", "seconds", "words", "hypothesis"]
    yield ["system", "condition", *columns, *labels]
    for cell in results.cells.values():
        for each in cell.outcomes:
            about = [each.id, each.speaker, each.fold, each.seconds]
            words = [" ".join(words or ()) for words in (each.words, each.hypothesis)]
            yield [cell.system, cell.condition, *about, *words, *map(each.values.get, labels)]


def _write_csv(folder: RunFolder, name: str, rows: Iterable[Iterable[Any]]) -> None:
    with folder.writing(name) as partial, partial.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([_as_text(value) for value in row] for row in rows)


def _as_text(value: Any) -> Any:
    """Keep a spreadsheet from taking a user's text for a formula."""
    if not (isinstance(value, str) and value.lstrip(" ").startswith(tuple("=+-@\t\r"))):
        return value
    with contextlib.suppress(ValueError):
        float(value)
        return value
    return f"'{value}"
