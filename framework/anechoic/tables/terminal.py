"""Tables in a terminal."""

from collections.abc import Iterator, Sequence
from typing import Literal

from rich.console import Console
from rich.text import Text

from anechoic.experiment.results import Results
from anechoic.tables.content import LEGEND, Field, Table, tables

_GAP = "   "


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


def _side_by_side(table: Table, width: int) -> Iterator[list[list[Text]]]:
    """The columns with their headers, in groups that fit in `width`."""
    group: list[list[Text]] = []
    for place, header in enumerate(table.columns):
        fields = _styled([row[place] for _, row in table.rows])
        column = _aligned([Text(header), *fields], "right")
        if group and sum(len(_GAP) + each[0].cell_len for each in [*group, column]) > width:
            yield group
            group = []
        group.append(column)
    yield group


def _styled(fields: Sequence[Field]) -> Iterator[Text]:
    width = max(len(field.interval) for field in fields)
    for field in fields:
        text = Text.assemble((field.value, "bold" if field.best else ""))
        if width:
            text.append("* " if field.significant else "  ")
            text.append(field.interval.rjust(width), "dim")
        yield text


def _aligned(texts: list[Text], side: Literal["left", "right"]) -> list[Text]:
    width = max(text.cell_len for text in texts)
    for text in texts:
        text.align(side, width)
    return texts
