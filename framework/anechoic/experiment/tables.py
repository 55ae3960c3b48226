"""The results as tables: systems down, conditions across, in the terminal, Markdown and LaTeX."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from rich.console import Console
from rich.text import Text

from anechoic.experiment.results import Cell, Estimate, Measure, Results
from anechoic.experiment.statistics import LEVEL

LEGEND = (
    "In brackets: the 95 % bootstrap interval over speakers. Bold: the best, and those no different"
    " by Wilcoxon's test. *: differs from the base (paired over speakers, Holm-corrected p < 0.05)."
)
_GAP = "   "
_MISSING = {"done": "–", "inapplicable": "–", "skipped": "skipped", "failed": "FAILED"}
_LATEX = {char: f"\\{char}" for char in "#$%&_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "[": "{[}",
    "]": "{]}",
    "*": "{*}",
    "–": "--",
}


@dataclass(frozen=True)
class Figure:
    """One cell of a table, as text."""

    value: str
    interval: str = ""
    best: bool = False
    significant: bool = False
    estimate: Estimate | None = None


@dataclass(frozen=True)
class Table:
    """One measure of all systems in all conditions."""

    title: str
    columns: Sequence[str]
    rows: Sequence[tuple[str, Sequence[Figure]]]
    note: str = ""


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
        name = f"{measure.label}, {measure.unit}" if measure.unit else measure.label
        title = f"{name} ({'higher' if measure.higher_is_better else 'lower'} is better"
        if bases := dict.fromkeys(estimate.base for estimate in estimates if estimate.base):
            title += f"; base: {', '.join(bases)}"
        figures = [(row, [_figure(c, measure, decimals) for c in cells]) for row, cells in rows]
        yield Table(f"{title})", columns, figures)
        if parts := list(dict.fromkeys(part for estimate in estimates for part in estimate.parts)):
            figures = [
                (row, [_parts(c, measure, parts, decimals) for c in cells]) for row, cells in rows
            ]
            yield Table(f"{name}: {' / '.join(parts)}", columns, figures)
    if results.solvers:
        first = results.solvers[0]
        title = f"solvers (each on the same {first.problems:,} problems from this run's decodes)"
        figures = [(each.solver, [*map(Figure, each.texts().values())]) for each in results.solvers]
        yield Table(title, list(first.texts()), figures, first.EXPLAINED)


def print_tables(results: Results, console: Console) -> None:
    """Print the description and the tables. One too wide for the console goes on below."""
    if results.recipe.description:
        console.print(Text(results.recipe.description), end="\n\n")
    printed = list(tables(results))
    rule = "-" if console.options.ascii_only else "─"
    for table in printed:
        console.print(Text(table.title, "bold"))
        names = _aligned([Text(), *(Text(name) for name, _ in table.rows)], "left")
        for columns in _side_by_side(table, console.width - names[0].cell_len):
            header, *rows = (Text(_GAP).join(row) for row in zip(names, *columns, strict=True))
            lines = [header, Text(rule * header.cell_len), *rows]
            console.print(Text("\n").join(lines), soft_wrap=True, end="\n\n")
        if table.note:
            console.print(Text(table.note, "dim"), end="\n\n")
    if printed:
        console.print(Text(LEGEND, "dim"))


def markdown(results: Results) -> str:
    """The tables as Markdown."""
    lines = [_for_markdown(results.recipe.description), ""] if results.recipe.description else []
    for table in tables(results):
        lines += [f"**{_for_markdown(table.title)}**", ""]
        lines.append(f"| System | {' | '.join(map(_for_markdown, table.columns))} |")
        lines.append("|---|" + "--:|" * len(table.columns))
        for name, figures in table.rows:
            cells = (_marked(figure, "**{}**", "\\*", " {}") for figure in figures)
            lines.append(f"| {_for_markdown(name)} | {' | '.join(cells)} |")
        lines += ["", _for_markdown(table.note), ""] if table.note else [""]
    return "\n".join([*lines, _for_markdown(LEGEND), ""])


def latex(results: Results) -> str:
    """The tables as LaTeX, for the package booktabs."""
    lines = [r"% Needs \usepackage{booktabs}"]
    for table in tables(results):
        legend = LEGEND if any(f.best for _, row in table.rows for f in row) else table.note
        caption = _for_latex(f"{table.title}. {legend}")
        lines += [r"\begin{table}", r"\centering", rf"\caption{{{caption}}}"]
        lines += [rf"\begin{{tabular}}{{l{'r' * len(table.columns)}}}", r"\toprule"]
        lines += [" & ".join(["System", *map(_for_latex, table.columns)]) + r" \\", r"\midrule"]
        for name, figures in table.rows:
            cells = (_marked(f, r"\textbf{{{}}}", "$^*$", r" {{\scriptsize {}}}") for f in figures)
            texts = (cell.replace("–", "--").replace("%", r"\%") for cell in cells)
            lines.append(" & ".join([_for_latex(name), *texts]) + r" \\")
        lines += [r"\bottomrule", r"\end{tabular}", r"\end{table}", ""]
    return "\n".join(lines)


def _belongs(cell: Cell, measure: Measure, results: Results) -> bool:
    if cell.status in ("done", "inapplicable"):
        return measure.label in cell.estimates
    return results.recipe.systems[cell.system].gives(measure.judges)


def _row_name(system: str, results: Results) -> str:
    return f"{system} (needs clean speech)" if results.recipe.systems[system].oracle else system


def _decimals(value: float, digits: int) -> int:
    return max(0, digits - 1 - math.floor(math.log10(value))) if value > 0 else digits


def _figure(cell: Cell, measure: Measure, decimals: int) -> Figure:
    estimate = cell.estimates.get(measure.label)
    if estimate is None:
        return Figure(_MISSING[cell.status])
    if measure.judges == "time":
        decimals = min(6, _decimals(estimate.value, digits=2))
        return Figure(f"{estimate.value:.{decimals}f}", estimate=estimate)
    ends = ", ".join(f"{end:z.{decimals}f}" for end in estimate.interval or ())
    significant = estimate.p_value is not None and estimate.p_value < LEVEL
    value = f"{estimate.value:z.{decimals}f}"
    return Figure(value, ends and f"[{ends}]", estimate.best, significant, estimate)


def _parts(cell: Cell, measure: Measure, names: Sequence[str], decimals: int) -> Figure:
    estimate = cell.estimates.get(measure.label)
    if estimate is None:
        return Figure(_MISSING[cell.status])
    return Figure(" / ".join(f"{estimate.parts.get(name, 0):.{decimals}f}" for name in names))


def _side_by_side(table: Table, width: int) -> Iterator[list[list[Text]]]:
    """The columns with their headers, in groups that fit in `width`."""
    group: list[list[Text]] = []
    for place, header in enumerate(table.columns):
        figures = _styled([row[place] for _, row in table.rows])
        column = _aligned([Text(header), *figures], "right")
        if group and sum(len(_GAP) + each[0].cell_len for each in [*group, column]) > width:
            yield group
            group = []
        group.append(column)
    yield group


def _styled(figures: Sequence[Figure]) -> Iterator[Text]:
    width = max(len(figure.interval) for figure in figures)
    for figure in figures:
        text = Text.assemble((figure.value, "bold" if figure.best else ""))
        if width:
            text.append("* " if figure.significant else "  ")
            text.append(figure.interval.rjust(width), "dim")
        yield text


def _aligned(texts: list[Text], side: Literal["left", "right"]) -> list[Text]:
    width = max(text.cell_len for text in texts)
    for text in texts:
        text.align(side, width)
    return texts


def _marked(figure: Figure, bold: str, star: str, interval: str) -> str:
    value = bold.format(figure.value) if figure.best else figure.value
    return (
        value + star * figure.significant + (figure.interval and interval.format(figure.interval))
    )


def _for_markdown(text: str) -> str:
    return re.sub(r"([\\`*_\[\]<>|&$~])", r"\\\1", " ".join(text.split()))


def _for_latex(text: str) -> str:
    return " ".join(text.split()).translate(str.maketrans(_LATEX))
