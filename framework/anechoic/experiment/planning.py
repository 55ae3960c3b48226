"""Works out every training and every test step of a recipe, each only once."""

import functools
import itertools
import json
import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from anechoic.component import components_in
from anechoic.contracts.data import Corpus, Utterance
from anechoic.contracts.scoring import Metric
from anechoic.contracts.training import Trainable
from anechoic.errors import AnechoicError, MissingExtraError
from anechoic.experiment import splitting
from anechoic.experiment.cache import Cache, digest
from anechoic.experiment.code import source_digest
from anechoic.experiment.fingerprints import Fingerprints
from anechoic.experiment.fitting import CachedTraining, Fit
from anechoic.experiment.leaks import refuse_shared_responses, refuse_shared_speech
from anechoic.experiment.results import Cell
from anechoic.experiment.splitting import Fold
from anechoic.experiment.steps import Batch, Channel, Kind, Stage, Step
from anechoic.recipe import Data, Recipe
from anechoic.recipe.model import Source

BATCH = 32
"""The most test items in a step."""

_TESTING_CODE = ("evaluation.py", "splitting.py", "steps.py")
"""The runner's own modules that a score depends on."""


@dataclass(eq=False)
class Job:
    """How one cell gets its figures."""

    cell: Cell
    stages: dict[int, tuple[Stage[Any] | None, Stage[Any] | None]] = field(default_factory=dict)
    """By fold: the enhancer and the model."""
    steps: list[list[Step]] = field(default_factory=list)
    """For each batch: the step of its audio, the step of its words, or both."""
    metrics: dict[str, str] = field(default_factory=dict)
    """The keys of its metrics, by label."""

    @property
    def fits(self) -> list[str]:
        """The keys of the trainings that it needs."""
        return [stage.fit for pair in self.stages.values() for stage in pair if stage and stage.fit]


class Plan:
    """All the work of a recipe. Making it reads the data and checks it, but computes nothing."""

    def __init__(self, recipe: Recipe, data: Path, cache: Cache) -> None:
        self.recipe, self.cache = recipe, cache
        self.fingerprints = Fingerprints(data, cache)
        self.notes: list[str] = []
        self.fits: dict[str, Fit] = {}
        self.steps: dict[str, Step] = {}
        self.metrics = _labelled([m for name in recipe.conditions for m in recipe.metrics_in(name)])
        self._corpora: dict[str, Sequence[Utterance]] = {}
        self._folds: dict[str, list[tuple[Fold, CachedTraining]]] = {}
        self._code = [source_digest(Path(__file__).with_name(name)) for name in _TESTING_CODE]
        self._lacking = {name: _lacking(system) for name, system in recipe.systems.items()}
        self._runs_in = {name: recipe.conditions_of(name) for name in recipe.systems}
        jobs = {(j.cell.system, name): j for name in recipe.conditions for j in self._jobs(name)}
        self.jobs = [jobs[cell] for cell in itertools.product(recipe.systems, recipe.conditions)]

    def _jobs(self, name: str) -> Iterator[Job]:
        condition, data = self.recipe.conditions[name], self.recipe.data_in(name)
        for component in components_in([data, condition.train, condition.test]):
            component.check_installed()
        folds = self._split(data)
        items = [item for fold, _ in folds for item in fold.test]
        metrics = self._metrics(name, data)
        judges_words = any(metric.judges == "words" for _, metric in metrics.values())
        if items and judges_words and all(item.words is None for item in items):
            cause = "clips have" if data.clip else "the test speech has"
            raise AnechoicError(
                f"{name}: {cause} no transcripts; choose `metrics` that judge audio"
            )
        self._refuse_heard_responses(name, "its `train`", condition.train)
        batches = {fold.number: list(self._batches(fold, name)) for fold, _ in folds}
        for system in self.recipe.systems:
            yield self._job(Cell(system, name), folds, batches, metrics)

    def _refuse_heard_responses(self, condition: str, owner: str, known: Any) -> None:
        if "responses" not in self.recipe.allow_leaks:
            test = self.recipe.conditions[condition].test
            refuse_shared_responses(condition, owner, known, test, self.fingerprints)

    def _read(self, corpus: Corpus) -> Sequence[Utterance]:
        key = json.dumps(corpus.spec())
        if key not in self._corpora:
            self._corpora[key] = self.fingerprints.read(corpus)
            if not self._corpora[key]:
                raise AnechoicError(f"the corpus {corpus.label} has no utterances")
        return self._corpora[key]

    def _split(self, data: Data) -> list[tuple[Fold, CachedTraining]]:
        key = data.model_dump_json()
        if key not in self._folds:
            folds = splitting.split(data, self._read, self.notes)
            if "speakers" not in self.recipe.allow_leaks:
                for fold in folds:
                    refuse_shared_speech(fold, data, self.fingerprints)
            training = functools.partial(
                CachedTraining,
                vocabulary=data.words,
                data=self.fingerprints.data,
                seed=self.recipe.seed,
                fingerprints=self.fingerprints,
            )
            self._folds[key] = [(fold, training(fold.training)) for fold in folds]
        return self._folds[key]

    def _metrics(self, condition: str, data: Data) -> dict[str, tuple[str, Metric]]:
        """By label: the key of each of a condition's metrics that is installed, and the metric."""
        found = {}
        for label, metric in self.metrics.items():
            if metric not in self.recipe.metrics_in(condition):
                continue
            if lacking := _lacking(metric):
                self.notes.append(f"{label} is skipped: {lacking}")
            else:
                found[label] = digest(self.fingerprints.of(metric), data.same), metric
        return found

    def _batches(self, fold: Fold, condition: str) -> Iterator[Batch]:
        degradations, seed = self.recipe.conditions[condition].test, self.recipe.seed
        key = digest(self.fingerprints.of(degradations), seed, self._code)
        channel = Channel(key, degradations, seed, self.fingerprints.data)
        count = math.ceil(len(fold.test) / BATCH)
        ends = [place * len(fold.test) // count for place in range(1, count + 1)]
        for start, end in itertools.pairwise([0, *ends]):
            items = fold.test[start:end]
            speech = [[i.place, i.clip, self.fingerprints.utterances(i.parts)] for i in items]
            yield Batch(digest(key, speech), items, channel)

    def _job(
        self,
        cell: Cell,
        folds: Sequence[tuple[Fold, CachedTraining]],
        batches: Mapping[int, Sequence[Batch]],
        metrics: Mapping[str, tuple[str, Metric]],
    ) -> Job:
        system, condition = self.recipe.systems[cell.system], self.recipe.conditions[cell.condition]
        tested = any(batches.values())
        metrics = {label: pair for label, pair in metrics.items() if system.gives(pair[1].judges)}
        judged = {metric.judges for _, metric in metrics.values()}
        model = system.model if "words" in judged or not tested else None
        parts = [(system.enhancer, system.enhancer_from), (model, system.model_from)]
        trained = [part for part, source in parts if part and not source]

        if cell.condition not in self._runs_in[cell.system]:
            cell.status, cell.reason = "inapplicable", "it is limited to other conditions"
        elif tested and not metrics:
            cell.status, cell.reason = "inapplicable", "no metric here judges what it gives"
        elif not condition.train and any(part.needs_condition for part in trained):
            cell.status, cell.reason = "inapplicable", "it needs a condition with a `train` side"
        elif lacking := self._lacking[cell.system] or _lacking((), trained):
            cell.status, cell.reason = "skipped", lacking
        if cell.status != "done":
            return Job(cell)
        self._refuse_heard_responses(cell.condition, f"the options of {cell.system}", trained)

        job = Job(cell, metrics={label: key for label, (key, _) in metrics.items()})
        same = self.recipe.data_in(cell.condition).same
        for fold, training in folds:
            training = training.varied(condition.train, system.seed)
            enhancer = self._stage(system.enhancer, system.enhancer_from, training)
            recognizer = self._stage(model, system.model_from, training)
            job.stages[fold.number] = enhancer, recognizer
            for batch in batches[fold.number]:
                steps = {}
                if system.gives("audio"):
                    steps["audio"] = self._step(batch, enhancer, None)
                if recognizer:
                    steps["words"] = self._step(batch, enhancer, recognizer)
                for key, metric in metrics.values():
                    steps[metric.judges].metrics[key] = metric, same
                job.steps.append(list(steps.values()))
        cell.key = digest([step.key for steps in job.steps for step in steps])
        return job

    def _stage(
        self, component: Kind | None, source: Source | None, training: CachedTraining
    ) -> Stage[Kind] | None:
        if component is None:
            return None
        described = self.fingerprints.of(component)
        if source or not component.learns:
            return Stage(digest(described, self.fingerprints.of(source)), component, source)
        key = training.key(component)
        self.fits.setdefault(key, Fit(key, component, training))
        return Stage(digest(described, key), component, self.cache.path("models", key, ".npz"), key)

    def _step(self, batch: Batch, enhancer: Stage[Any] | None, model: Stage[Any] | None) -> Step:
        key = digest(batch.key, enhancer and enhancer.key, model and model.key)
        return self.steps.setdefault(key, Step(key, batch, enhancer, model, {}))


def _lacking(part: Any, trained: Sequence[Trainable] = ()) -> str:
    """What must be installed, if anything, to run a part of a recipe and to train `trained`."""
    try:
        for component in components_in(part):
            component.check_installed()
        for component in trained:
            component.check_trainable()
    except MissingExtraError as error:
        return str(error)
    return ""


def _labelled(metrics: Sequence[Metric]) -> dict[str, Metric]:
    """Name each metric, with its changed options if another has the same name."""
    distinct = list({json.dumps(metric.spec()): metric for metric in metrics}.values())
    names = [metric.label for metric in distinct]
    labelled = {}
    for metric in distinct:
        changed = metric.model_dump(mode="json", exclude_defaults=True)
        options = ",".join(f"{key}={value}" for key, value in changed.items())
        shared = options and names.count(metric.label) > 1
        labelled[f"{metric.label}[{options}]" if shared else metric.label] = metric
    return labelled
