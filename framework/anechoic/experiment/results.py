"""What a run found, in memory. Tables, files and the report are all made of this."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from anechoic.contracts.scoring import Score, Trial
from anechoic.model_file import Model
from anechoic.recipe import Recipe
from anechoic.solver_bench.measures import SolverMeasures

RTF = "rtf"


@dataclass(frozen=True)
class Measure:
    """A metric as tables show it."""

    label: str
    unit: str
    higher_is_better: bool
    judges: Literal["audio", "words", "time"]

    @property
    def title(self) -> str:
        """Its label with its unit."""
        return f"{self.label}, {self.unit}" if self.unit else self.label

    @property
    def direction(self) -> str:
        """Which way is better, in words."""
        return f"{'higher' if self.higher_is_better else 'lower'} is better"

    def loss(self, value: float) -> float:
        """`value` with the sign that makes less of it better."""
        return -value if self.higher_is_better else value


@dataclass(frozen=True, slots=True)
class Outcome:
    """What one system made of one test utterance."""

    id: str
    speaker: str
    fold: int
    seconds: float
    words: tuple[str, ...] | None
    """The transcript. Here and in `hypothesis`, the recipe's `same` has been applied."""
    hypothesis: tuple[str, ...] | None
    scores: Mapping[str, Score]
    """By the measure's label. A metric that is undefined for the utterance is left out."""

    @property
    def values(self) -> dict[str, float]:
        """Each score's total over its count."""
        return {label: s.total / s.count for label, s in self.scores.items() if s.count}


@dataclass(frozen=True)
class Estimate:
    """One measure of one cell, pooled over the test utterances of all folds."""

    value: float
    count: float
    """What the value is pooled over: words for `wer`, seconds for `rtf`, mostly utterances."""
    interval: tuple[float, float] | None
    """The 95 % bootstrap interval over speakers, or over batches for `rtf`. It takes two."""
    parts: Mapping[str, float] = field(default_factory=dict)
    """Shares of the value, such as substitutions, deletions and insertions."""
    base: str | None = None
    """The system that `p_value` compares this one with."""
    p_value: float | None = None
    """Of a paired test over speakers, after Holm's correction over the measure's whole table."""
    best: bool = False
    """Whether it is no worse, by Wilcoxon's test, than the best system that is no oracle."""


@dataclass(eq=False)
class Cell:
    """One system in one condition."""

    system: str
    condition: str
    status: Literal["done", "inapplicable", "skipped", "failed"] = "done"
    reason: str = ""
    """Why the status is not "done"."""
    key: str = ""
    """A digest of all that its outcomes depend on."""
    outcomes: Sequence[Outcome] = ()
    estimates: dict[str, Estimate] = field(default_factory=dict)
    """By the measure's label. A measure that does not apply is left out."""


@dataclass(frozen=True, eq=False)
class Results:
    """All that a run found."""

    name: str
    recipe: Recipe
    """With sweeps expanded, and only the systems and conditions that were chosen."""
    measures: Sequence[Measure]
    """The recipe's metrics in its order, then `rtf`."""
    cells: Mapping[tuple[str, str], Cell]
    """By system and condition: every pair, in the recipe's order."""
    notes: Sequence[str]
    """What training or testing left out, and other warnings."""
    trial: Callable[[Cell, str], Trial]
    """The signals and the estimated coloration of a finished cell's utterance, by its id."""
    models: Callable[[Cell], Sequence[Model[Any]]]
    """A finished cell's enhancer and model, as trained for the fold of its first outcome."""
    cached: Callable[[str, Callable[[], bytes]], bytes]
    """Keeps what a function makes in the cache, under a key that says all that it depends on."""
    solvers: Sequence[SolverMeasures] = ()
    """If systems differ in their solver: how each did on the same problems from their decodes."""

    @property
    def failures(self) -> list[Cell]:
        """The cells in which a component raised an error."""
        return [cell for cell in self.cells.values() if cell.status == "failed"]

    def remarks(self) -> list[str]:
        """The notes, and a line for each reason why a system was skipped, failed or never ran."""
        applied = {cell.system for cell in self.cells.values() if cell.status != "inapplicable"}
        conditions: dict[tuple[str, str, str], list[str]] = {}
        for cell in self.cells.values():
            if cell.status in ("skipped", "failed") or cell.system not in applied:
                key = cell.system, cell.status, cell.reason
                conditions.setdefault(key, []).append(cell.condition)
        return [f"note: {note}" for note in self.notes] + [
            f"{status}: {system} in {', '.join(names)}: {reason}"
            for (system, status, reason), names in conditions.items()
        ]

    def value(self, system: str, condition: str, metric: str) -> float | None:
        """One figure of the table, or None where it is missing."""
        estimate = self.cells[system, condition].estimates.get(metric)
        return estimate.value if estimate else None
