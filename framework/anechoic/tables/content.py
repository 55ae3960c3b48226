"""The results as tables: systems down, conditions across, as text for any format to lay out."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from anechoic.experiment.results import Cell, Estimate, Measure, Results
from anechoic.experiment.statistics import LEVEL

LEGEND = (
    "In brackets: the 95 % bootstrap interval over speakers. Bold: the best, and those no different"
    " by Wilcoxon's test. *: differs from the base (paired over speakers, Holm-corrected p < 0.05)."
)
_MISSING = {"done": "–", "inapplicable": "–", "skipped": "skipped", "failed": "FAILED"}


@dataclass(frozen=True)
class Field:
    """What a table shows in one row and column."""

    value: str
    interval: str = ""
    best: bool = False
    significant: bool = False
    estimate: Estimate | None = None


@dataclass(frozen=True)
class Table:
    """One measure of all systems in all conditions."""

    name: str
    aside: str
    """How to read it, if that needs saying."""
    columns: Sequence[str]
    rows: Sequence[tuple[str, Sequence[Field]]]
    note: str = ""

    @property
    def title(self) -> str:
        """The name and the aside, on one line."""
        return f"{self.name} ({self.aside})" if self.aside else self.name


def tables(results: Results) -> Iterator[Table]:
    """A table for each measure, and one for its parts, without empty rows and columns."""
    for measure in results.measures:
        shown = [cell for cell in results.cells.values() if _belongs(cell, measure, results)]
        estimates = [c.estimates[measure.label] for c in shown if measure.label in c.estimates]
        if not estimates:
            continue
        present = {cell.condition for cell in shown}
        columns = [name for name in results.recipe.conditions if name in present]
        rows = [
            (_row_name(system, results), [results.cells[system, name] for name in columns])
            for system in dict.fromkeys(cell.system for cell in shown)
        ]
        largest = max(abs(estimate.value) for estimate in estimates)
        decimals = 1 if measure.unit == "%" else max(2, min(6, _decimals(largest, digits=3)))
        aside = measure.direction
        if bases := dict.fromkeys(estimate.base for estimate in estimates if estimate.base):
            aside += f"; base: {', '.join(bases)}"
        fields = [(row, [_value(c, measure, decimals) for c in cells]) for row, cells in rows]
        yield Table(measure.title, aside, columns, fields)
        if parts := list(dict.fromkeys(part for estimate in estimates for part in estimate.parts)):
            fields = [
                (row, [_parts(c, measure, parts, decimals) for c in cells]) for row, cells in rows
            ]
            yield Table(f"{measure.title}: {' / '.join(parts)}", "", columns, fields)
    if results.solvers:
        first = results.solvers[0]
        aside = f"each on the same {first.problems:,} problems from this run's decodes"
        fields = [(each.solver, [*map(Field, each.texts().values())]) for each in results.solvers]
        yield Table("solvers", aside, list(first.texts()), fields, first.EXPLAINED)


def _belongs(cell: Cell, measure: Measure, results: Results) -> bool:
    if cell.status in ("done", "inapplicable"):
        return measure.label in cell.estimates
    return results.recipe.systems[cell.system].gives(measure.judges)


def _row_name(system: str, results: Results) -> str:
    return f"{system} (needs clean speech)" if results.recipe.systems[system].oracle else system


def _decimals(value: float, digits: int) -> int:
    return max(0, digits - 1 - math.floor(math.log10(value))) if value > 0 else digits


def _value(cell: Cell, measure: Measure, decimals: int) -> Field:
    estimate = cell.estimates.get(measure.label)
    if estimate is None:
        return Field(_MISSING[cell.status])
    if measure.judges == "time":
        decimals = min(6, _decimals(estimate.value, digits=2))
        return Field(f"{estimate.value:.{decimals}f}", estimate=estimate)
    ends = ", ".join(f"{end:z.{decimals}f}" for end in estimate.interval or ())
    significant = estimate.p_value is not None and estimate.p_value < LEVEL
    value = f"{estimate.value:z.{decimals}f}"
    return Field(value, ends and f"[{ends}]", estimate.best, significant, estimate)


def _parts(cell: Cell, measure: Measure, names: Sequence[str], decimals: int) -> Field:
    estimate = cell.estimates.get(measure.label)
    if estimate is None:
        return Field(_MISSING[cell.status])
    return Field(" / ".join(f"{estimate.parts.get(name, 0):.{decimals}f}" for name in names))
