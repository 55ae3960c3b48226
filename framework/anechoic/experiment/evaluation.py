"""Takes a batch of test utterances through a condition, an enhancer, recognisers and metrics."""

import contextlib
import functools
import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from anechoic.audio import SAMPLE_RATE, Samples, open_audio
from anechoic.contracts.enhancement import Enhancer
from anechoic.contracts.recognition import AcousticModel, Floats
from anechoic.contracts.scoring import Metric, Trial
from anechoic.contracts.training import Parameters
from anechoic.errors import AnechoicError
from anechoic.experiment.cache import Cache
from anechoic.experiment.failure import Failure, blaming
from anechoic.experiment.splitting import Item
from anechoic.experiment.steps import Batch, Channel, Entry, Stage, Step
from anechoic.experiment.timing import timed
from anechoic.text import normalise_words

_WARM_UP = SAMPLE_RATE // 2


@dataclass(frozen=True, eq=False)
class Evaluation:
    """The task of taking steps that share a batch and an enhancer."""

    steps: Sequence[Step]
    cache: Cache

    def __call__(self) -> dict[str, Entry | Failure]:
        """Return each step's entry by its key, but for steps whose training is not finished."""
        ready = [s for s in self.steps if all(stage.is_ready(self.cache) for stage in s.stages)]
        if not ready:
            return {}
        trials, seconds = enhanced(_spoilt(ready[0].batch), ready[0].enhancer)
        entries: dict[str, Entry | Failure] = {}
        for step in ready:
            try:
                entries[step.key] = self._take(step, trials, seconds)
            except Exception as error:
                entries[step.key] = Failure.of(error)
        return entries

    def _take(self, step: Step, trials: Sequence[Trial], seconds: float) -> Entry:
        entry: Entry | None = self.cache.read("scores", step.key)
        if entry is None:
            durations = [len(trial.clean) / SAMPLE_RATE for trial in trials]
            entry = Entry(
                processor_seconds=seconds, durations=durations, hypotheses=None, scores={}
            )
            if step.model:
                entry["hypotheses"], entry["processor_seconds"] = _recognize(step.model, trials)
        try:
            for key, (metric, same) in step.metrics.items():
                if key not in entry["scores"]:
                    judged = _with_words(trials, entry["hypotheses"], same)
                    entry["scores"][key] = list(_scores(metric, judged, step.batch.items))
        finally:
            self.cache.write("scores", step.key, entry)
        return entry


def alike(words: Sequence[str] | None, same: Mapping[str, str]) -> tuple[str, ...] | None:
    """`words`, with each that is scored as another replaced by that one."""
    return None if words is None else tuple(same.get(word, word) for word in words)


def enhanced(trials: Sequence[Trial], stage: Stage[Enhancer] | None) -> tuple[list[Trial], float]:
    """The trials after an enhancer, and the processor seconds that it took."""
    if stage is None:
        return list(trials), 0.0
    done, total = [], 0.0
    with blaming(stage.component):
        parameters = stage.parameters()
        for trial in trials:
            call = functools.partial(_enhance, stage.component, parameters, trial)
            (samples, coloration), seconds = timed(call)
            if samples.shape != trial.processed.shape or not np.isfinite(samples).all():
                raise AnechoicError("its output has another length, or samples that are not finite")
            done.append(replace(trial, processed=samples, coloration=coloration))
            total += seconds
    return done, total


@functools.lru_cache(maxsize=1)  # The systems of a batch follow each other.
def _spoilt(batch: Batch) -> list[Trial]:
    return [_first_copy(batch.channel).trial(item) for item in batch.items]


@functools.lru_cache(maxsize=2)
def _first_copy(channel: Channel) -> Channel:
    """Each task brings a worker a new copy, but the first has already loaded its responses."""
    return channel


def _enhance(
    enhancer: Enhancer, parameters: Parameters, trial: Trial
) -> tuple[Samples, Floats | None]:
    # Each component gets copies: one that writes to its input must not spoil the next one's.
    recording = open_audio(trial.processed.copy())
    clean = [open_audio(trial.clean.copy())] if enhancer.oracle else []
    correction = enhancer.analyse([recording], parameters, clean)
    blocks = [np.zeros((0, 1), np.float32), *correction.apply(recording)]
    return np.concatenate(blocks, dtype=np.float32)[:, 0], correction.coloration


def _recognize(
    stage: Stage[AcousticModel], trials: Sequence[Trial]
) -> tuple[list[list[str]], float]:
    with blaming(stage.component):
        recognizer = stage.component.recognizer(stage.parameters())
        first = trials[0].processed
        with contextlib.suppress(AnechoicError):  # It may refuse so short a signal.
            recognizer.recognize([first[len(first) // 2 :][:_WARM_UP].copy()])
        found, seconds = timed(lambda: recognizer.recognize([t.processed.copy() for t in trials]))
        if len(found) != len(trials):
            raise AnechoicError(f"it gave {len(found)} results for {len(trials)} signals")
        return [list(normalise_words(" ".join(w.text for w in words))) for words in found], seconds


def _with_words(
    trials: Sequence[Trial], hypotheses: list[list[str]] | None, same: Mapping[str, str]
) -> Iterator[Trial]:
    for place, trial in enumerate(trials):
        hypothesis = alike(hypotheses[place], same) if hypotheses else None
        yield replace(trial, words=alike(trial.words, same), hypothesis=hypothesis)


def _scores(metric: Metric, trials: Iterator[Trial], items: Sequence[Item]) -> Iterator[Any]:
    with blaming(metric):
        for trial, item in zip(trials, items, strict=True):
            score = metric.score(trial)
            if score is None:
                yield None
                continue
            parts = {name: float(part) for name, part in score.parts.items()}
            if not all(map(math.isfinite, [score.total, score.count, *parts.values()])):
                raise AnechoicError(f"its score of {item.id} is not finite")
            yield [float(score.total), float(score.count), parts]
