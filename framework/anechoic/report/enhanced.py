"""A few utterances before and after each enhancer, and the colorations found in them."""

import statistics
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from anechoic.audio import SAMPLE_RATE
from anechoic.contracts.scoring import Trial
from anechoic.experiment.results import Cell, Measure, Results
from anechoic.report.figure import Figure, Panel, Series
from anechoic.report.media import Clip, clip
from anechoic.report.selection import MAX_CONDITIONS, by_condition, outcome_of
from anechoic.scoring.coloration import log_spectral_difference

_MAX_ENHANCERS = 6


@dataclass(frozen=True)
class Enhanced:
    """One utterance through several enhancers."""

    condition: str
    why: str
    id: str
    trials: Mapping[str, Trial]
    scores: Mapping[str, Mapping[str, float]]
    """Both by system."""

    @property
    def idle(self) -> list[str]:
        """The systems that left it as it was."""
        return [
            system
            for system, trial in self.trials.items()
            if trial.degraded is not None and np.array_equal(trial.processed, trial.degraded)
        ]

    def clips(self) -> Iterator[tuple[str, Clip, Mapping[str, float]]]:
        """Title, signal and scores: clean, before, and after each system that changed it."""
        first, idle = next(iter(self.trials.values())), self.idle
        assert first.degraded is not None
        if not np.array_equal(first.clean, first.degraded):
            yield "clean", clip(first.clean), {}
        title = f"before ({', '.join(idle)})" if idle else "before"
        yield title, clip(first.degraded), self.scores[idle[0]] if idle else {}
        for system, trial in self.trials.items():
            if system not in idle:
                yield f"after {system}", clip(trial.processed), self.scores[system]


def enhanced(results: Results) -> Iterator[Enhanced]:
    """In each condition the median utterance and, if conditions are few, the worst too."""
    systems = results.recipe.systems
    heard = [c for c in results.cells.values() if c.estimates and systems[c.system].gives("audio")]
    enhanced_in = {cell.condition for cell in heard if systems[cell.system].enhancer}
    conditions = by_condition([cell for cell in heard if cell.condition in enhanced_in], results)
    measures = sorted(results.measures, key=lambda m: ("audio", "words", "time").index(m.judges))
    for condition, cells in conditions.items():
        measure = next(m for m in measures if any(m.label in cell.estimates for cell in cells))
        shown = _best_enhancers(cells, measure, results)
        if not (ids := _best_to_worst(shown, measure)):
            continue
        choices = {ids[len(ids) // 2]: "median"}
        if len(conditions) <= MAX_CONDITIONS // 2:
            choices.setdefault(ids[-1], "worst")
        for id, why in choices.items():
            trials = {cell.system: results.trial(cell, id) for cell in shown}
            scores = {cell.system: outcome_of(cell, id).values for cell in shown}
            yield Enhanced(condition, f"{why} by {measure.label}", id, trials, scores)


def coloration_figures(results: Results, examples: Sequence[Enhanced]) -> Iterator[Figure]:
    """Each enhancer's estimate of the coloration against the true one, a panel per condition."""
    hertz = np.linspace(0, SAMPLE_RATE / 2, 513)
    band = (hertz >= 100) & (hertz <= 7000)
    panels: dict[str, Panel] = {}
    for example in examples:
        curves = {
            system: trial.coloration
            for system, trial in example.trials.items()
            if trial.coloration is not None and not results.recipe.systems[system].oracle
        }
        trial = next(iter(example.trials.values()))
        if example.condition in panels or not curves or trial.noise_free is None:
            continue
        series = [Series.curve(s, hertz[band], c[band] - c[band].mean()) for s, c in curves.items()]
        if (truth := log_spectral_difference(trial.noise_free, trial.clean)) is not None:
            level = truth[band] - truth[band].mean()
            series.insert(0, Series.curve("true coloration", hertz[band], level, "truth"))
        panels[example.condition] = Panel(example.condition, "frequency, Hz", "dB", series)
    if panels:
        caption = (
            "Estimated and true coloration of each condition's median utterance, with their means "
            "removed. The true one is the mean log-spectral difference from the clean signal."
        )
        yield Figure("coloration", caption, list(panels.values()), shared_y=True)


def _best_enhancers(cells: Sequence[Cell], measure: Measure, results: Results) -> list[Cell]:
    """The best cell of each of the best enhancers, and one with none, in the recipe's order."""
    judged = [cell for cell in cells if measure.label in cell.estimates]
    best: dict[str, Cell] = {}
    for cell in sorted(judged, key=lambda cell: measure.loss(cell.estimates[measure.label].value)):
        enhancer = results.recipe.systems[cell.system].enhancer
        if enhancer is None or len(best) < _MAX_ENHANCERS:
            best.setdefault(repr(enhancer), cell)
    return [cell for cell in judged if cell in best.values()]


def _best_to_worst(cells: Sequence[Cell], measure: Measure) -> list[str]:
    values = defaultdict(list)
    for outcome in (outcome for cell in cells for outcome in cell.outcomes):
        if (value := outcome.values.get(measure.label)) is not None:
            values[outcome.id].append(value)
    return sorted(values, key=lambda id: measure.loss(statistics.fmean(values[id])))
