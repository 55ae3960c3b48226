"""Figures as plain data, so that a component can offer one without drawing it."""

from collections.abc import Mapping
from dataclasses import dataclass

from numpy.typing import ArrayLike


@dataclass(frozen=True, eq=False)
class Chart:
    """Curves in panels that share their axes. The report draws it, and saves it as a file."""

    name: str
    """The file's name, without a suffix."""
    caption: str
    panels: Mapping[str, Mapping[str, tuple[ArrayLike, ArrayLike]]]
    """By the panel's title and then by the curve's label: the curve's x and y."""
    x_label: str
    y_label: str
    log_x: bool = False
