"""Figures as plain values: equal figures have equal `repr`s, so a drawing can be cached."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, Self

import numpy as np
from numpy.typing import ArrayLike

from anechoic.contracts.charts import Chart

MAX_LABELS = 12
"""More series than this cannot be told apart."""


@dataclass(frozen=True)
class Series:
    label: str
    """Series with one label look alike in all panels. One with none stays out of the legend."""
    x: Sequence[float]
    y: Sequence[float]
    style: Literal["curve", "truth", "steps", "points", "crowd", "level"] = "curve"
    intervals: Sequence[tuple[float, float]] = ()

    @classmethod
    def curve(
        cls, label: str, x: ArrayLike, y: ArrayLike, style: Literal["curve", "truth"] = "curve"
    ) -> Self:
        xs, ys = np.array([x, y], float).tolist()
        return cls(label, xs, ys, style)


@dataclass(frozen=True)
class Panel:
    title: str
    x_label: str
    y_label: str
    series: Sequence[Series]
    log_x: bool = False
    from_zero: bool = False
    """Whether the y axis starts at 0."""


@dataclass(frozen=True)
class Figure:
    name: str
    caption: str
    panels: Sequence[Panel]
    shared_y: bool = False

    @classmethod
    def of_chart(cls, chart: Chart, system: str) -> Self:
        """The figure that a component of `system` offers."""
        panels = [
            Panel(
                title,
                chart.x_label,
                chart.y_label,
                [Series.curve(label, x, y) for label, (x, y) in curves.items()],
                chart.log_x,
            )
            for title, curves in chart.panels.items()
        ]
        return cls(chart.name, f"{system}: {chart.caption}", panels, shared_y=True)
