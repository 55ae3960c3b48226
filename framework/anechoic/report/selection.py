"""Picks the few conditions and utterances that the page has room for."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from anechoic.experiment.results import Cell, Outcome, Results

MAX_CONDITIONS = 8


def by_condition(cells: Sequence[Cell], results: Results) -> dict[str, list[Cell]]:
    """The cells of some conditions, spread evenly over all. Clean speech comes last."""
    conditions = defaultdict(list)
    for cell in cells:
        conditions[cell.condition].append(cell)
    names = [name for name in results.recipe.conditions if name in conditions]
    names.sort(key=lambda name: not results.recipe.conditions[name].test)
    places = np.linspace(0, len(names) - 1, min(len(names), MAX_CONDITIONS)).round()
    return {names[place]: conditions[names[place]] for place in map(int, places)}


def outcome_of(cell: Cell, utterance: str) -> Outcome:
    return next(outcome for outcome in cell.outcomes if outcome.id == utterance)
