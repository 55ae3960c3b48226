"""From the scores of utterances to the figures of the tables."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from anechoic.contracts.scoring import Score
from anechoic.experiment import statistics
from anechoic.experiment.evaluation import alike
from anechoic.experiment.execution import Ledger
from anechoic.experiment.failure import Failure
from anechoic.experiment.planning import Job
from anechoic.experiment.results import RTF, Cell, Estimate, Measure, Outcome
from anechoic.experiment.steps import Entry
from anechoic.recipe import Recipe


def fill_cell(job: Job, ledger: Ledger) -> None:
    """Give a job's cell its outcomes and estimates, or the reason why it failed."""
    cell = job.cell
    fits = [ledger.fits[key] for key in job.fits]
    taken = [[ledger.steps[step.key] for step in steps] for steps in job.steps]
    for result in (*fits, *(entry for entries in taken for entry in entries)):
        if isinstance(result, Failure):
            cell.status, cell.reason = "failed", result.reason
            return
    batches = [[entry for entry in entries if not isinstance(entry, Failure)] for entries in taken]
    same = ledger.plan.recipe.data_in(cell.condition).same
    cell.outcomes = [outcome for _, outcome in sorted(_outcomes(job, batches, same))]
    for label in job.metrics:
        if estimate := _estimate(cell.outcomes, label):
            cell.estimates[label] = estimate
    spent = np.array([sum(entry["processor_seconds"] for entry in entries) for entries in batches])
    heard = np.array([sum(entries[0]["durations"]) for entries in batches])
    if any(map(any, job.stages.values())) and heard.sum():
        interval = statistics.bootstrap_interval(spent, heard)
        cell.estimates[RTF] = Estimate(
            float(spent.sum() / heard.sum()), float(heard.sum()), interval
        )


def compare(cells: Mapping[tuple[str, str], Cell], measure: Measure, recipe: Recipe) -> None:
    """Mark each condition's best, and test every system against the base."""
    label = measure.label
    tests: list[tuple[Cell, Cell, float]] = []
    for condition in recipe.conditions:
        column = [cells[system, condition] for system in recipe.systems]
        column = [cell for cell in column if label in cell.estimates]
        if len(column) < 2:
            continue
        _mark_best(column, measure, recipe)
        base = next((cell for cell in column if cell.system == recipe.base), column[0])
        for cell in column:
            if cell is not base:
                by_speaker: dict[str, float] = defaultdict(float)
                for speaker, difference in _differences(cell, base, label):
                    by_speaker[speaker] += difference
                p_value = statistics.sign_flip_test(np.array([*by_speaker.values()]))
                tests.append((cell, base, p_value))
    corrected = statistics.holm(np.array([p_value for _, _, p_value in tests]))
    for (cell, base, _), p_value in zip(tests, corrected.tolist(), strict=True):
        cell.estimates[label] = replace(cell.estimates[label], base=base.system, p_value=p_value)


def _outcomes(
    job: Job, batches: Sequence[Sequence[Entry]], same: Mapping[str, str]
) -> Iterator[tuple[int, Outcome]]:
    for steps, entries in zip(job.steps, batches, strict=True):
        stored = {key: scores for entry in entries for key, scores in entry["scores"].items()}
        hypotheses = entries[-1]["hypotheses"]
        for n, item in enumerate(steps[0].batch.items):
            scores = {m: Score(*stored[key][n]) for m, key in job.metrics.items() if stored[key][n]}
            words = alike(item.words, same), alike(hypotheses[n], same) if hypotheses else None
            seconds = entries[0]["durations"][n]
            yield item.place, Outcome(item.id, item.speaker, item.fold, seconds, *words, scores)


def _estimate(outcomes: Sequence[Outcome], label: str) -> Estimate | None:
    totals: dict[str, float] = defaultdict(float)
    counts: dict[str, float] = defaultdict(float)
    parts: Counter[str] = Counter()
    for outcome in outcomes:
        if score := outcome.scores.get(label):
            totals[outcome.speaker] += score.total
            counts[outcome.speaker] += score.count
            parts.update(score.parts)
    if not (count := sum(counts.values())):
        return None
    interval = statistics.bootstrap_interval(*(np.array([*d.values()]) for d in (totals, counts)))
    shares = {name: part / count for name, part in parts.items()}
    return Estimate(sum(totals.values()) / count, count, interval, shares)


def _differences(cell: Cell, other: Cell, label: str) -> Iterator[tuple[str, float]]:
    """For each utterance that both have a score of: the speaker, and how their totals differ."""
    for own, others in zip(cell.outcomes, other.outcomes, strict=True):
        if (score := own.scores.get(label)) and (rival := others.scores.get(label)):
            # A metric's count may depend on the system, as the number of valid frames does.
            scale = rival.count / score.count if score.count and rival.count else 1
            yield own.speaker, score.total * scale - rival.total


def _mark_best(column: Sequence[Cell], measure: Measure, recipe: Recipe) -> None:
    label = measure.label
    loss = {cell: measure.loss(cell.estimates[label].value) for cell in column}
    fair = [cell for cell in column if not recipe.systems[cell.system].oracle]
    best = min(fair or column, key=loss.__getitem__)
    for cell in column:
        differences = np.array([difference for _, difference in _differences(cell, best, label)])
        if loss[cell] <= loss[best] or statistics.wilcoxon_test(differences) >= statistics.LEVEL:
            cell.estimates[label] = replace(cell.estimates[label], best=True)
