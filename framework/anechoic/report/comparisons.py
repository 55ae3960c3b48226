"""Figures made of the table: quality against speed, and a curve for each swept number."""

import math
import re
import statistics
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence

from anechoic.experiment.results import RTF, Cell, Estimate, Measure, Results
from anechoic.recipe.model import Condition, System
from anechoic.recipe.sweeps import describe
from anechoic.report.figure import MAX_LABELS, Figure, Panel, Series

_MAX_GROUPS = 3

_Point = tuple[float, str]
"""A swept number, and the name of the system or condition that has it."""


def speed_figures(results: Results) -> Iterator[Figure]:
    """Each metric against the real-time factor, a point for each system."""
    measures = [measure for measure in results.measures if measure.label != RTF]
    if panels := [panel for measure in measures for panel in _speed_panels(results, measure)]:
        caption = (
            "Each system's mean over the conditions that all of them ran in, without clean speech "
            "if there are others. The real-time factor is processor seconds per second of audio: "
            "further left is faster."
        )
        yield Figure("speed", caption, panels)


def _speed_panels(results: Results, measure: Measure) -> Iterator[Panel]:
    """A panel for each of the largest groups of systems that met in a condition."""
    ran: dict[str, set[str]] = defaultdict(set)
    for system, condition in results.cells:
        if results.value(system, condition, measure.label) is not None:
            ran[condition].add(system)
    groups: list[set[str]] = []
    for systems in sorted(ran.values(), key=len, reverse=True):
        if not any(systems <= group for group in groups):
            groups.append(systems)
    for systems in groups[:_MAX_GROUPS]:
        conditions = [name for name in ran if ran[name] >= systems]
        # Clean speech scores near a metric's ceiling, which would swamp the mean.
        spoilt = [name for name in conditions if results.recipe.conditions[name].test]
        if panel := _speed_panel(results, measure, systems, spoilt or conditions):
            yield panel


def _speed_panel(
    results: Results, measure: Measure, systems: Collection[str], conditions: Sequence[str]
) -> Panel | None:
    def mean(system: str, label: str) -> float:
        return statistics.fmean(results.value(system, c, label) or 0 for c in conditions)

    timed = [name for name in results.recipe.systems if name in systems and mean(name, RTF) > 0]
    points = {name: (mean(name, RTF), mean(name, measure.label)) for name in timed}
    if len(points) < 2:
        return None
    idle = [name for name in results.recipe.systems if name in systems and name not in points]
    series = [Series(name, [], [mean(name, measure.label)], "level") for name in idle[:1]]
    if len(points) > MAX_LABELS:
        x, y = zip(*points.values(), strict=True)
        series.append(Series("", x, y, "crowd"))
        points = _unbeaten(points, measure)
    series += [Series(name, [x], [y], "points") for name, (x, y) in points.items()]
    title = ", ".join(conditions)
    title = title if len(title) < 36 else f"{len(conditions)} conditions"
    errors = measure.judges == "words" and min(y for each in series for y in each.y) >= 0
    return Panel(title, "real-time factor", _axis(measure), series, log_x=True, from_zero=errors)


def _unbeaten(
    points: Mapping[str, tuple[float, float]], measure: Measure
) -> dict[str, tuple[float, float]]:
    """The systems that no faster one equals, the best of them if they are many."""
    least, front = math.inf, []
    for name in sorted(points, key=points.__getitem__):
        if (loss := measure.loss(points[name][1])) < least:
            least = loss
            front.append(name)
    return {name: points[name] for name in front[-MAX_LABELS:]}


def sweep_figures(results: Results) -> Iterator[Figure]:
    """For each number that a system or condition sweeps, every measure as a function of it."""
    recipe = results.recipe
    transposed = {(cell.condition, cell.system): cell for cell in results.cells.values()}
    yield from _sweep_figures(recipe.systems, recipe.conditions, results.cells, results.measures)
    yield from _sweep_figures(recipe.conditions, recipe.systems, transposed, results.measures)


def _sweep_figures(
    swept: Mapping[str, System | Condition],
    across: Collection[str],
    cells: Mapping[tuple[str, str], Cell],
    measures: Sequence[Measure],
) -> Iterator[Figure]:
    for (family, path, stem), groups in _swept_numbers(swept).items():
        lines = {
            ", ".join(filter(None, [fixed, others])): {x: cells[name, fixed] for x, name in points}
            for others, points in groups.items()
            for fixed in across
        }
        x_label = f"{path}: {stem}N" if stem else path
        if panels := [p for measure in measures if (p := _sweep_panel(x_label, measure, lines))]:
            caption = f"{family}, as {path} changes. Bands are 95 % intervals, or the range."
            plain_family = re.sub(r"-?\{.*?\}", "", family)
            yield Figure("-".join(filter(None, ["sweep", plain_family, path])), caption, panels)


def _swept_numbers(
    entries: Mapping[str, System | Condition],
) -> dict[tuple[str, str, str], dict[str, list[_Point]]]:
    """By family, path and stem (``april-`` of ``april-5``), then by the other settings."""
    paths: dict[str, dict[str, None]] = defaultdict(dict)
    for entry in entries.values():
        if entry.sweep:
            paths[entry.sweep.of].update(dict.fromkeys(entry.sweep.values))
    found: dict[tuple[str, str, str], dict[str, list[_Point]]] = defaultdict(dict)
    for name, entry in entries.items():
        if entry.sweep is None:
            continue
        family, values = entry.sweep.of, entry.sweep.values
        for path in paths[family]:
            text = values.get(path) or _unswept(entry, path)
            if number := re.fullmatch(r"([^=]*[A-Za-z]-)?([-+]?\d*\.?\d+(?:[eE][-+]?\d+)?)", text):
                others = ", ".join(f"{p}={v}" for p, v in values.items() if p != path)
                groups = found[family, path, number[1] or ""]
                groups.setdefault(others, []).append((float(number[2]), name))
    return found


def _unswept(entry: System | Condition, path: str) -> str:
    """What the base of a sweep of one change at a time has at `path`."""
    part: object = entry
    for key in path.split("."):
        if isinstance(part, tuple) and key.isdigit():
            part = dict(enumerate(part)).get(int(key))
        else:
            part = getattr(part, key, None)
    return describe(part)


def _sweep_panel(
    x_label: str, measure: Measure, lines: Mapping[str, Mapping[float, Cell]]
) -> Panel | None:
    curves = {}
    for label, cells in lines.items():
        curve = {x: e for x, cell in cells.items() if (e := cell.estimates.get(measure.label))}
        if len(curve) > 1:
            curves[label] = curve
    if not curves:
        return None
    xs = sorted({x for curve in curves.values() for x in curve})
    if len(curves) <= MAX_LABELS:
        series = [_steps(label, sorted(curve.items())) for label, curve in curves.items()]
    else:
        values = [[curve[x].value for curve in curves.values() if x in curve] for x in xs]
        means = [statistics.fmean(each) for each in values]
        ranges = [(min(each), max(each)) for each in values]
        series = [Series(f"mean and range of {len(curves)} curves", xs, means, "steps", ranges)]
    # Settings such as 1, 10, 100 have a median far below the middle of their range.
    geometric = xs[0] > 0 and xs[-1] >= 10 * xs[0] and statistics.median(xs) < xs[-1] / 3
    # A time axis that starts higher would magnify the noise of timings.
    from_zero = measure.label == RTF
    return Panel("", x_label, _axis(measure), series, log_x=geometric, from_zero=from_zero)


def _steps(label: str, points: Sequence[tuple[float, Estimate]]) -> Series:
    values = [estimate.value for _, estimate in points]
    intervals = [estimate.interval or (estimate.value,) * 2 for _, estimate in points]
    return Series(label, [x for x, _ in points], values, "steps", intervals)


def _axis(measure: Measure) -> str:
    return "real-time factor" if measure.label == RTF else f"{measure.title}\n({measure.direction})"
