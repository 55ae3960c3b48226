"""The few utterances that the report shows: the worst recognised, and some enhanced."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import jiwer
import numpy as np

from anechoic.audio import SAMPLE_RATE
from anechoic.contracts.scoring import Trial
from anechoic.experiment.results import Cell, Measure, Outcome, Results
from anechoic.report.figure import MAX_LABELS, Figure, Panel, Series
from anechoic.report.media import Clip, clip
from anechoic.scoring.coloration import log_spectral_difference

# These keep the page to a few megabytes, however large the run.
_MAX_CONDITIONS = 8
_MAX_MISHEARD = 12
_MAX_ENHANCERS = 6
_MAX_WORDS = 60


@dataclass(frozen=True)
class Token:
    """One column of an alignment."""

    edit: str
    """One of jiwer's: equal, substitute, delete or insert."""
    said: str
    heard: str


@dataclass(frozen=True)
class Misheard:
    condition: str
    outcome: Outcome
    clip: Clip | None
    alignments: Mapping[str, Sequence[Token]]
    """By system."""

    @property
    def said(self) -> Sequence[str]:
        return (self.outcome.words or ())[:_MAX_WORDS]


@dataclass(frozen=True)
class Enhanced:
    """One utterance through several enhancers."""

    condition: str
    why: str
    id: str
    trials: Mapping[str, Trial]
    scores: Mapping[str, Mapping[str, float]]
    """Both by system."""

    def clips(self) -> Iterator[tuple[str, Clip, Mapping[str, float]]]:
        """Title, signal and scores: clean, before, and after each system that changed it."""
        first = next(iter(self.trials.values()))
        assert first.degraded is not None
        idle = [s for s, t in self.trials.items() if np.array_equal(t.processed, first.degraded)]
        yield "clean", clip(first.clean), {}
        title = f"before, and after {', '.join(idle)}" if idle else "before"
        yield title, clip(first.degraded), self.scores[idle[0]] if idle else {}
        for system, trial in self.trials.items():
            if system not in idle:
                yield f"after {system}", clip(trial.processed), self.scores[system]


def align(said: Sequence[str], heard: Sequence[str]) -> list[Token]:
    tokens = []
    for chunk in jiwer.process_words(" ".join(said), " ".join(heard)).alignments[0]:
        left = said[chunk.ref_start_idx : chunk.ref_end_idx]
        right = heard[chunk.hyp_start_idx : chunk.hyp_end_idx]
        pairs = zip(left or [""] * len(right), right or [""] * len(left), strict=True)
        tokens += [Token(chunk.type, *pair) for pair in pairs]
    return tokens


def misheard(results: Results) -> Iterator[Misheard]:
    """In each condition, the utterances with the most word errors over all systems."""
    measure = next((m for m in results.measures if m.judges == "words"), None)
    if measure is None:
        return
    conditions = _by_condition([c for c in results.cells.values() if measure.label in c.estimates])
    sign = -1 if measure.higher_is_better else 1
    for condition, cells in conditions.items():
        badness: dict[str, float] = defaultdict(float)
        for outcome in (outcome for cell in cells for outcome in cell.outcomes):
            if score := outcome.scores.get(measure.label):
                badness[outcome.id] += sign * score.total
        worst = sorted(badness, key=badness.__getitem__, reverse=True)
        for id in worst[: min(3, _MAX_MISHEARD // len(conditions))]:
            outcomes = {cell.system: o for cell in cells[:MAX_LABELS] if (o := _find(cell, id))}
            alignments = {
                system: align(outcome.words or (), outcome.hypothesis or ())[:_MAX_WORDS]
                for system, outcome in outcomes.items()
            }
            if any(token.edit != "equal" for tokens in alignments.values() for token in tokens):
                system, outcome = next(iter(outcomes.items()))
                heard = results.trial(results.cells[system, condition], id).degraded
                yield Misheard(
                    condition, outcome, None if heard is None else clip(heard), alignments
                )


def enhanced(results: Results) -> Iterator[Enhanced]:
    """In each condition the median utterance and, if conditions are few, the worst too."""
    systems = results.recipe.systems
    done = [cell for cell in results.cells.values() if cell.estimates]
    conditions = _by_condition([cell for cell in done if systems[cell.system].enhancer])
    measures = sorted(results.measures, key=lambda m: ("audio", "words", "time").index(m.judges))
    for condition, cells in conditions.items():
        measure = next(m for m in measures if any(m.label in cell.estimates for cell in cells))
        judged = [cell for cell in cells if measure.label in cell.estimates]
        sign = -1 if measure.higher_is_better else 1
        ranked = sorted(judged, key=lambda cell: sign * cell.estimates[measure.label].value)
        distinct = {repr(systems[cell.system].enhancer): cell for cell in reversed(ranked)}
        best = [cell for cell in ranked if cell in distinct.values()][:_MAX_ENHANCERS]
        shown = [cell for cell in judged if cell in best]
        if not (ids := _best_to_worst(shown, measure)):
            continue
        choices = {ids[len(ids) // 2]: "median"}
        if len(conditions) <= _MAX_CONDITIONS // 2:
            choices.setdefault(ids[-1], "worst")
        for id, why in choices.items():
            trials = {cell.system: results.trial(cell, id) for cell in shown}
            scores = {cell.system: _values(_find(cell, id), results.measures) for cell in shown}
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


def _by_condition(cells: Sequence[Cell]) -> dict[str, list[Cell]]:
    """The cells of some conditions, spread evenly over all."""
    conditions = defaultdict(list)
    for cell in cells:
        conditions[cell.condition].append(cell)
    names = list(conditions)
    places = np.linspace(0, len(names) - 1, min(len(names), _MAX_CONDITIONS)).round()
    return {names[place]: conditions[names[place]] for place in map(int, places)}


def _best_to_worst(cells: Sequence[Cell], measure: Measure) -> list[str]:
    values = defaultdict(list)
    for outcome in (outcome for cell in cells for outcome in cell.outcomes):
        if (score := outcome.scores.get(measure.label)) and score.count:
            values[outcome.id].append(score.total / score.count)
    means = {id: sum(each) / len(each) for id, each in values.items()}
    return sorted(means, key=means.__getitem__, reverse=measure.higher_is_better)


def _find(cell: Cell, id: str) -> Outcome | None:
    return next((outcome for outcome in cell.outcomes if outcome.id == id), None)


def _values(outcome: Outcome | None, measures: Sequence[Measure]) -> dict[str, float]:
    scores = outcome.scores if outcome else {}
    labels = [m.label for m in measures if m.judges != "time" and m.label in scores]
    return {
        label: scores[label].total / scores[label].count for label in labels if scores[label].count
    }
