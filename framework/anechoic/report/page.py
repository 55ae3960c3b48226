"""Gathers the report's parts and fills the template with them."""

import functools
import importlib.metadata
import itertools
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import jinja2

from anechoic.experiment import output
from anechoic.experiment.code import source_digest
from anechoic.experiment.folder import RunFolder
from anechoic.experiment.results import Results
from anechoic.report import comparisons, components, media
from anechoic.report.enhanced import coloration_figures, enhanced
from anechoic.report.figure import Figure
from anechoic.report.misheard import misheard
from anechoic.tables.content import LEGEND, Table, tables

Part = TypeVar("Part")

_SUFFIXES = ("png", "pdf")
_MAX_FIGURES = 12
"""In each section."""


@dataclass(frozen=True)
class _Shown:
    caption: str
    picture: str
    file: str


class _Page:
    def __init__(self, results: Results, folder: RunFolder) -> None:
        self.results = results
        self.folder = folder
        self.remarks = results.remarks()
        self._names: set[str] = set()

    def gather(self, what: str, parts: Iterable[Part]) -> list[Part]:
        """As many `parts` as can be made. They run plugins' code, whose faults cost only them."""
        gathered = []
        try:
            for part in parts:
                gathered.append(part)
        except Exception as error:
            self.remarks.append(f"note: the report lacks some {what}: {error!r}")
        return gathered

    def show(self, what: str, figures: Iterable[Figure]) -> list[_Shown]:
        figures = iter(figures)
        shown = self.gather(what, map(self._save, itertools.islice(figures, _MAX_FIGURES)))
        if len(shown) == _MAX_FIGURES and self.gather(what, itertools.islice(figures, 1)):
            self.remarks.append(f"note: only the first {_MAX_FIGURES} {what} are shown")
        return shown

    def _save(self, figure: Figure) -> _Shown:
        @functools.cache
        def drawn() -> dict[str, bytes]:
            from anechoic.report.drawing import draw  # A run from the cache spares matplotlib.

            return draw(figure)

        def drawn_as(suffix: str) -> bytes:
            key = f"{suffix} {_drawing_version()} {figure!r}"
            return self.results.cached(key, lambda: drawn()[suffix])

        stem = output.file_name(figure.name)
        names = itertools.chain([stem], (f"{stem}-{number}" for number in itertools.count(2)))
        name = next(name for name in names if name not in self._names)
        self._names.add(name)
        files = {suffix: drawn_as(suffix) for suffix in _SUFFIXES}
        for suffix, content in files.items():
            self.folder.write(f"figures/{name}.{suffix}", content)
        picture = media.data_address("image/png", files["png"])
        return _Shown(figure.caption, picture, f"figures/{name}.pdf")


def write_report(results: Results, folder: RunFolder) -> None:
    """Write ``report.html``, and its figures as PDF and PNG in ``figures``."""
    page = _Page(results, folder)
    examples = page.gather("enhanced utterances", enhanced(results))
    errors = page.gather("misheard utterances", misheard(results))
    figures = {
        "Speed": page.show("speed figures", comparisons.speed_figures(results)),
        "Sweeps": page.show("sweeps", comparisons.sweep_figures(results)),
        "Solvers": page.show("constraints", components.constraint_figures(results)),
        "Filters": page.show("filters", coloration_figures(results, examples)),
        "Models": page.show("components' charts", components.chart_figures(results)),
    }
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__, "."),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    html = environment.get_template("page.html").render(
        results=results,
        remarks=page.remarks,
        tables=[(table, _scale(table)) for table in tables(results)],
        legend=LEGEND,
        figures=figures,
        enhanced=[each for each in examples if len(each.idle) < len(each.trials)],
        units={measure.label: measure.unit for measure in results.measures},
        misheard=errors,
        media=media,
    )
    folder.write("report.html", html)


def _scale(table: Table) -> tuple[float, float]:
    """Where a table's bars start, and how far they can reach from there."""
    estimates = [e for _, row in table.rows for f in row if (e := f.estimate)]
    ends = [0, *(end for e in estimates for end in (e.value, *(e.interval or ())))]
    return min(ends), max(ends) - min(ends) or 1


@functools.cache
def _drawing_version() -> str:
    code = source_digest(Path(__file__).with_name("drawing.py"))
    return f"{code} {importlib.metadata.version('matplotlib')}"
