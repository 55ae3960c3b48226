"""Tables for a paper: in Markdown and in LaTeX."""

import re

from anechoic.experiment.results import Results
from anechoic.tables.content import LEGEND, Field, tables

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


def markdown(results: Results) -> str:
    """The tables as Markdown."""
    lines = [_for_markdown(results.recipe.description), ""] if results.recipe.description else []
    for table in tables(results):
        lines += [f"**{_for_markdown(table.title)}**", ""]
        lines.append(f"| System | {' | '.join(map(_for_markdown, table.columns))} |")
        lines.append("|---|" + "--:|" * len(table.columns))
        for name, fields in table.rows:
            cells = (_marked(field, "**{}**", "\\*", " {}") for field in fields)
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
        for name, fields in table.rows:
            cells = (_marked(f, r"\textbf{{{}}}", "$^*$", r" {{\scriptsize {}}}") for f in fields)
            texts = (cell.replace("–", "--").replace("%", r"\%") for cell in cells)
            lines.append(" & ".join([_for_latex(name), *texts]) + r" \\")
        lines += [r"\bottomrule", r"\end{tabular}", r"\end{table}", ""]
    return "\n".join(lines)


def _marked(field: Field, bold: str, star: str, interval: str) -> str:
    value = bold.format(field.value) if field.best else field.value
    return value + star * field.significant + (field.interval and interval.format(field.interval))


def _for_markdown(text: str) -> str:
    return re.sub(r"([\\`*_\[\]<>|&$~])", r"\\\1", " ".join(text.split()))


def _for_latex(text: str) -> str:
    return " ".join(text.split()).translate(str.maketrans(_LATEX))
