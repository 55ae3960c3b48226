"""The worst recognised utterances, with each system's words under those that were said."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import jiwer

from anechoic.experiment.results import Outcome, Results
from anechoic.report.figure import MAX_LABELS
from anechoic.report.media import Clip, clip
from anechoic.report.selection import by_condition, outcome_of

# These keep the page to a few megabytes, however large the run.
_MAX_UTTERANCES = 12
_MAX_WORDS = 60


@dataclass(frozen=True)
class Token:
    edit: str
    """One of jiwer's: equal, substitute, delete or insert."""
    word: str
    """What was heard or, if that is nothing, what was said."""


@dataclass(frozen=True)
class Misheard:
    condition: str
    outcome: Outcome
    clip: Clip | None
    alignments: Mapping[str, Sequence[Sequence[Token]]]
    """By system."""

    @property
    def said(self) -> Sequence[str]:
        return (self.outcome.words or ())[:_MAX_WORDS]


def align(said: Sequence[str], heard: Sequence[str]) -> list[list[Token]]:
    """A column for what is inserted at the start, then one for each word said and what follows."""
    columns: list[list[Token]] = [[]]
    for chunk in jiwer.process_words(" ".join(said), " ".join(heard)).alignments[0]:
        words = heard[chunk.hyp_start_idx : chunk.hyp_end_idx]
        for word in words or said[chunk.ref_start_idx : chunk.ref_end_idx]:
            if chunk.type != "insert":
                columns.append([])
            columns[-1].append(Token(chunk.type, word))
    return columns


def misheard(results: Results) -> Iterator[Misheard]:
    """In each condition, the utterances with the most word errors over all systems."""
    measure = next((m for m in results.measures if m.judges == "words"), None)
    if measure is None:
        return
    judged = [cell for cell in results.cells.values() if measure.label in cell.estimates]
    conditions = by_condition(judged, results)
    for condition, cells in conditions.items():
        totals: dict[str, float] = defaultdict(float)
        for outcome in (outcome for cell in cells for outcome in cell.outcomes):
            if score := outcome.scores.get(measure.label):
                totals[outcome.id] += score.total
        worst = sorted(totals, key=totals.__getitem__, reverse=not measure.higher_is_better)
        for id in worst[: min(3, _MAX_UTTERANCES // len(conditions))]:
            outcomes = {cell.system: outcome_of(cell, id) for cell in cells[:MAX_LABELS]}
            if all(each.words == each.hypothesis for each in outcomes.values()):
                continue
            alignments = {
                system: align(each.words or (), each.hypothesis or ())[: _MAX_WORDS + 1]
                for system, each in outcomes.items()
            }
            heard = results.trial(cells[0], id).degraded
            shown = None if heard is None else clip(heard)
            yield Misheard(condition, outcomes[cells[0].system], shown, alignments)
