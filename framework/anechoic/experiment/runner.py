"""A run from start to end."""

import contextlib
import functools
import importlib.metadata
import io
import platform
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from anechoic.contracts.scoring import Trial
from anechoic.datasets import data_folder
from anechoic.errors import AnechoicError
from anechoic.experiment import output, pooling
from anechoic.experiment.cache import Cache
from anechoic.experiment.evaluation import enhanced
from anechoic.experiment.execution import Ledger
from anechoic.experiment.planning import Job, Plan
from anechoic.experiment.results import RTF, Cell, Measure, Results
from anechoic.experiment.solver_comparison import with_solver_measures
from anechoic.experiment.workers import Workers, one_thread
from anechoic.model_file import Model
from anechoic.recipe import Recipe, load_recipe

_LIBRARIES = ("anechoic", "numpy", "scipy", "numba", "hmmlearn", "scikit-learn", "soxr", "torch")


def run(
    recipe: str | Path | Mapping[str, Any],
    overrides: Sequence[str] = (),
    *,
    data: str | Path | None = None,
    out: str | Path | None = None,
    systems: Sequence[str] = (),
    conditions: Sequence[str] = (),
    jobs: int | None = None,
    scheduler: str | None = None,
    allow_code: bool = False,
) -> Results:
    """Run a recipe. A cell that fails is listed in `Results.failures`, and the others go on.

    Parameters
    ----------
    recipe
        A file, a built-in recipe's name, or a mapping of what such a file holds.
    overrides
        Changes to the recipe, as in ``["data.limit=20"]``.
    data
        The folder of public data sets. By default ``ANECHOIC_DATA``, or the user's own.
    out
        A folder for the tables, the trained models and the report. By default none is written.
    systems, conditions
        Run only these. ``*`` matches anything.
    jobs
        How many processes work. By default one for each core.
    scheduler
        The address of a Dask scheduler, whose workers then do the work.
    allow_code
        Whether to run the Python files that the recipe names under ``plugins``.
    """
    if jobs is not None and jobs < 1:
        raise AnechoicError(f"jobs must be at least 1, not {jobs}")
    loaded = load_recipe(recipe, overrides, allow_code=allow_code).only(systems, conditions)
    folder = None if out is None else output.claim_folder(Path(out))
    plan = Plan(loaded, data_folder(data), Cache.open())
    ledger = Ledger(plan)
    with Workers(jobs, scheduler, loaded.plugins, plan.fingerprints.code) as workers:
        ledger.complete(workers)
    name = "recipe" if isinstance(recipe, Mapping) else Path(recipe).stem
    results = with_solver_measures(_results(name, ledger))
    if folder:
        from anechoic.report import write_report

        output.write_results(results, folder)
        output.save_models(plan, folder.path)
        write_report(results, folder)
        folder.remove_earlier()
    return results


def preview(recipe: Recipe, data: Path | None) -> Iterator[tuple[Cell, str]]:
    """Each cell of a recipe, with what a run would do about it."""
    ledger = Ledger(Plan(recipe, data_folder(data), Cache.open()))
    for job in ledger.plan.jobs:
        if job.cell.status != "done":
            yield job.cell, f"{job.cell.status}: {job.cell.reason}"
            continue
        train = any(fit not in ledger.fits for fit in job.fits)
        test = any(step.key not in ledger.steps for steps in job.steps for step in steps)
        yield job.cell, ", ".join(["train"] * train + ["test"] * test) or "cached"


def _results(name: str, ledger: Ledger) -> Results:
    plan = ledger.plan
    jobs = {job.cell: job for job in plan.jobs}
    cells = {(cell.system, cell.condition): cell for cell in jobs}
    measures = [Measure(k, m.unit, m.higher_is_better, m.judges) for k, m in plan.metrics.items()]
    for job in plan.jobs:
        pooling.fill_cell(job, ledger)
    for measure in measures:
        pooling.compare(cells, measure, plan.recipe)

    notes = list(plan.notes)
    for key, warnings in ledger.fits.items():
        if isinstance(warnings, list):
            notes += [f"training {plan.fits[key].component.label}: {each}" for each in warnings]
    versions = _versions()
    for package, version in plan.recipe.versions.items():
        if versions.get(package, version) != version:
            notes.append(
                f"the recipe was resolved with {package} {version}, not {versions[package]}"
            )
    return Results(
        name=name,
        recipe=plan.recipe.model_copy(update={"versions": versions}),
        measures=[*measures, Measure(RTF, "processor seconds per second", False, "time")],
        cells=cells,
        notes=sorted(set(notes)),
        trial=lambda cell, utterance: _trial(jobs[cell], utterance, plan.cache),
        models=lambda cell: _models(jobs[cell]),
        cached=functools.partial(plan.cache.remember, "report"),
    )


@functools.cache
def _versions() -> dict[str, str]:
    versions = {"python": platform.python_version()}
    for library in _LIBRARIES:
        with contextlib.suppress(importlib.metadata.PackageNotFoundError):
            versions[library] = importlib.metadata.version(library)
    for point in importlib.metadata.entry_points(group="anechoic"):
        if point.dist and point.dist.name not in versions:
            versions[point.dist.name] = point.dist.version
    return versions


def _models(job: Job) -> list[Model[Any]]:
    fold = job.cell.outcomes[0].fold if job.cell.outcomes else min(job.stages)
    return [Model(stage.component, stage.parameters()) for stage in job.stages[fold] if stage]


def _trial(job: Job, utterance: str, cache: Cache) -> Trial:
    found = ((steps[0], item) for steps in job.steps for item in steps[0].batch.items)
    step, item = next(((s, item) for s, item in found if item.id == utterance), (None, None))
    if step is None or item is None:
        raise AnechoicError(f"{job.cell.system} has not been tested on {utterance}")

    def compute() -> bytes:
        with one_thread():
            [trial], _ = enhanced([step.batch.channel.trial(item)], step.enhancer)
        arrays: Any = {k: v for k, v in vars(trial).items() if isinstance(v, np.ndarray)}
        np.savez(buffer := io.BytesIO(), **arrays)
        return buffer.getvalue()

    key = f"{step.batch.key} {step.enhancer and step.enhancer.key} {utterance}"
    outcome = next((each for each in job.cell.outcomes if each.id == utterance), None)
    with np.load(io.BytesIO(cache.remember("report", key, compute))) as arrays:
        trial = Trial(**arrays)
    return replace(trial, words=outcome.words, hypothesis=outcome.hypothesis) if outcome else trial
