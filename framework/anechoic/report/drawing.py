"""Draws figures with matplotlib, in one style that also suits a paper."""

import io
import itertools
import math
import warnings
from typing import Any

import matplotlib as mpl
import matplotlib.figure
import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullFormatter

from anechoic.report.figure import Figure, Panel, Series

# Okabe and Ito's colours stay distinct under colour blindness.
_COLOURS = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#6f4e9c"]
_MARKERS = "osD^v"
_INK = "#1c2430"
_WIDTH = 9.0
_STYLE: Any = {
    "axes.edgecolor": "#98a2b0",
    "axes.grid": True,
    "axes.axisbelow": True,
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlelocation": "left",
    "axes.titlesize": 9,
    "axes.titleweight": "bold",
    "axes.titley": 1.0,
    "figure.constrained_layout.h_pad": 0.07,
    "figure.constrained_layout.w_pad": 0.07,
    "font.size": 8,
    "grid.color": "#e9ecf1",
    "legend.frameon": False,
    "pdf.fonttype": 42,  # Publishers refuse the default, Type 3.
    "text.parse_math": False,  # A name may hold dollar signs.
    "xtick.major.size": 0,
    "xtick.minor.size": 0,
    "ytick.major.size": 0,
}


def draw(figure: Figure) -> dict[str, bytes]:
    """The figure as a PNG and as a PDF, by suffix."""
    with mpl.rc_context(), warnings.catch_warnings():
        mpl.rcdefaults()
        mpl.rcParams.update(_STYLE)
        warnings.filterwarnings("ignore", "Glyph .* missing")
        canvas = _lay_out(figure)
        png, pdf = io.BytesIO(), io.BytesIO()
        canvas.savefig(png, format="png", dpi=200)
        canvas.set_layout_engine("none")
        canvas.savefig(pdf, format="pdf", metadata={"CreationDate": None})
    return {"png": png.getvalue(), "pdf": pdf.getvalue()}


def _lay_out(figure: Figure) -> matplotlib.figure.Figure:
    count = len(figure.panels)
    columns = 2 if count == 4 else min(count, 3)
    rows = math.ceil(count / columns)
    labels = list(dict.fromkeys(s.label for p in figure.panels for s in p.series if s.label))
    per_line = max(1, int(_WIDTH * 15 / (8 + max(map(len, labels), default=0))))
    legend_lines = math.ceil(len(labels) / per_line)
    height = rows * (2.8 if count <= 2 else 2.3) + 0.2 * legend_lines
    canvas = matplotlib.figure.Figure((_WIDTH, height), layout="constrained")

    coloured = [s.label for p in figure.panels for s in p.series if s.style != "truth"]
    styles = zip(itertools.cycle(_COLOURS), itertools.cycle(_MARKERS))
    looks = dict(zip(dict.fromkeys(filter(None, coloured)), styles, strict=False))
    handles = {}
    for place, panel in enumerate(figure.panels):
        shared = canvas.axes[0] if place and figure.shared_y else None
        axes = canvas.add_subplot(rows, columns, place + 1, sharey=shared)
        for series in panel.series:
            handles[series.label] = _plot(
                axes, series, *looks.get(series.label, (_COLOURS[0], "o"))
            )
        _label(axes, panel)
        if figure.shared_y and place % columns:
            axes.set_ylabel("")
    if labels:
        entries = [handles[label] for label in labels]
        ncols = math.ceil(len(labels) / legend_lines)
        canvas.legend(entries, labels, loc="outside lower center", ncols=ncols)
    return canvas


def _plot(axes: Axes, series: Series, colour: str, marker: str) -> Any:
    if series.style == "level":
        return axes.axhline(series.y[0], color=colour, linewidth=1.1, linestyle="--")
    styles: dict[str, dict[str, Any]] = {
        "curve": {"color": colour, "linewidth": 1.1},
        "truth": {"color": _INK, "linewidth": 1.3, "zorder": 1.9},
        "steps": {"color": colour, "linewidth": 1.3, "marker": marker, "markersize": 3.5},
        "points": {"color": colour, "ls": "", "marker": marker, "ms": 6.5, "clip_on": False},
        "crowd": {"color": "#b9c0ca", "linewidth": 0, "marker": ".", "zorder": 1.9},
    }
    if series.intervals:
        low, high = np.transpose(series.intervals)
        axes.fill_between(series.x, low, high, color=colour, alpha=0.13, linewidth=0)
    return axes.plot(series.x, series.y, **styles[series.style])[0]


def _label(axes: Axes, panel: Panel) -> None:
    axes.set(title=panel.title, xlabel=panel.x_label, ylabel=panel.y_label)
    axes.yaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10], min_n_ticks=3))
    styles = {series.style for series in panel.series}
    if panel.log_x:
        axes.set_xscale("log", nonpositive="mask")
    if "points" in styles:
        axes.margins(0.12)
        # Less than a decade would make the noise of timings look like a difference.
        low, high = axes.get_xlim()
        widening = math.sqrt(max(10 * low / high, 1))
        axes.set_xlim(low / widening, high * widening)
    if panel.from_zero:
        axes.set_ylim(0, 1.12 * axes.dataLim.ymax or 1)
    if panel.log_x:
        low, high = axes.get_xlim()
        roomy = high / low < (1000 if low > 1 else 150)  # Small fractions have long labels.
        axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5) if roomy else (1,)))
        axes.xaxis.set_major_formatter(
            FuncFormatter(lambda x, _: f"{x:.12f}".rstrip("0").rstrip("."))
        )
        axes.xaxis.set_minor_formatter(NullFormatter())
    if "steps" in styles and len(swept := {x for s in panel.series for x in s.x}) <= 6:
        axes.set_xticks(sorted(swept))
