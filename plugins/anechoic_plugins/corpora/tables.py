"""The rows of a manifest, however a spreadsheet or a script has saved it."""

import csv
import difflib
import io
import json
import re
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

from anechoic import AnechoicError
from anechoic_plugins.corpora.listing import read_text

Row = dict[str, str]
"""The cells that are not empty, by column."""

COLUMNS = {
    "audio": (
        *("audio", "audio file", "audio filepath", "audio path"),
        *("file", "file name", "file path", "path", "wav", "wav filename", "wav path"),
    ),
    "words": ("words", "word", "sentence", "text", "transcript", "transcription"),
    "speaker": ("speaker", "client id", "speaker id", "speaker name", "spk", "spk id"),
    "id": ("id", "utt id", "utterance id"),
    "start": ("start", "begin", "offset", "start time"),
    "end": ("end", "end time", "stop"),
    "duration": ("duration",),
}
"""Each column, with the headings that other tools give it."""

_REQUIRED = ("audio", "speaker")
_COLUMN_OF = {name.replace(" ", ""): column for column, names in COLUMNS.items() for name in names}
_TITLE_LINES = 20
_WORKBOOKS = (".numbers", ".ods", ".xls", ".xlsx")


def read_rows(path: Path) -> Iterator[tuple[int, Row]]:
    """Each row of a CSV, TSV or JSON Lines file, with the number of its line."""
    if path.suffix.lower() in _WORKBOOKS:
        raise AnechoicError(f"{path}: is a workbook; save its sheet as CSV in UTF-8")
    text = read_text(path)
    is_json = path.suffix.lower() in (".json", ".jsonl", ".ndjson")
    for line, headings, cells in _json_rows(path, text) if is_json else _csv_rows(path, text):
        row = {column: cell for column, cell in zip(headings, cells, strict=False) if cell}
        for column in _REQUIRED:
            if column not in row:
                raise AnechoicError(f"{path}:{line}: the row has no {column}")
        yield line, row


def _key(heading: str) -> str:
    return re.sub(r"[\W_]", "", re.sub(r"[ _(\[]+(s|secs?|seconds)\W*$", "", heading.casefold()))


def _columns(headings: Sequence[str], place: str) -> list[str]:
    """The column that each heading names, or '' for one that is ignored."""
    keys = [_key(heading) for heading in headings]
    # A column's own name wins over another tool's: `text` may stand beside `words`.
    columns = [_COLUMN_OF.get(key, "") for key in keys]
    columns = [c if c == key or c not in keys else "" for c, key in zip(columns, keys, strict=True)]
    for column in COLUMNS:
        if columns.count(column) > 1:
            rivals = [repr(h) for h, c in zip(headings, columns, strict=True) if c == column]
            raise AnechoicError(f"{place}: {' and '.join(rivals)} could each be the {column}")
    absent = [column for column in COLUMNS if column not in (*columns, "id", "duration")]
    for heading, key, column in zip(headings, keys, columns, strict=True):
        meant = [c for c in absent if key.startswith(c)] or difflib.get_close_matches(
            key, absent, 1, 0.75
        )
        if meant and not column:
            units = ", in seconds" if meant[0] in ("start", "end") else ""
            cure = f"If it is {meant[0]}{units}, call it so; if not, rename it"
            raise AnechoicError(f"{place}: the column {heading!r} is unclear. {cure}")
    for column in _REQUIRED:
        if column in absent:
            raise AnechoicError(f"{place}: no column is called {column}, among {list(headings)}")
    return columns


def _csv_rows(path: Path, text: str) -> Iterator[tuple[int, list[str], list[str]]]:
    skipped, delimiter = _find_header(path, text)
    (line, headings), *rows = _split(path, text, skipped, delimiter)
    columns = _columns(headings, f"{path}:{line}")
    rows = [(line, cells) for line, cells in rows if any(cells) and cells != headings]
    # A delimiter that ends every row is harmless. In one row it has shifted the cells.
    width = max(len(headings), min((len(cells) for _, cells in rows), default=0))
    named = max(index for index, heading in enumerate(headings) if heading) + 1
    for line, cells in rows:
        if len(cells) > width or any(cells[named:]):
            cure = f"put quotes around text that holds {delimiter!r}"
            raise AnechoicError(f"{path}:{line}: the row has more cells than the header; {cure}")
        yield line, columns, cells


def _find_header(path: Path, text: str) -> tuple[int, str]:
    """The number of lines above the header, and the delimiter."""
    for index, line in enumerate(islice(io.StringIO(text), _TITLE_LINES + 1)):
        for delimiter in "\t;,|":
            if len({_COLUMN_OF.get(_key(cell)) for cell in line.split(delimiter)} - {None}) > 1:
                return index, delimiter
    raise AnechoicError(f"{path}: has no header row, such as: audio,words,speaker")


def _split(path: Path, text: str, skipped: int, delimiter: str) -> Iterator[tuple[int, list[str]]]:
    # Scripts write TSV without quoting, so there a quotation mark may be part of the text.
    reader = csv.reader(
        (line.rstrip(" \n") + "\n" for line in islice(io.StringIO(text), skipped, None)),
        delimiter=delimiter,
        quoting=csv.QUOTE_NONE if delimiter == "\t" else csv.QUOTE_MINIMAL,
        skipinitialspace=True,
        strict=True,
    )
    line = skipped + 1
    try:
        for cells in reader:
            yield line, [cell.strip().strip('"').strip() for cell in cells]
            line = skipped + reader.line_num + 1
    except csv.Error as error:
        raise AnechoicError(f"{path}:{line}: check the row's quotation marks ({error})") from None


def _json_rows(path: Path, text: str) -> Iterator[tuple[int, list[str], list[str]]]:
    known: dict[tuple[str, ...], list[str]] = {}
    for line, content in enumerate(text.split("\n"), start=1):
        if not content.strip():
            continue
        try:
            # Pairs show repeated keys, and numbers stay as they are spelt.
            pairs = json.loads(content, object_pairs_hook=tuple, parse_int=str, parse_float=str)
        except (ValueError, RecursionError):
            pairs = None
        if not isinstance(pairs, tuple):
            raise AnechoicError(f"{path}:{line}: each line must be one whole JSON object")
        keys = tuple(key for key, _ in pairs)
        if keys not in known:
            known[keys] = _columns(keys, f"{path}:{line}")
        used = [(c, value) for c, (_, value) in zip(known[keys], pairs, strict=True) if c]
        yield line, [c for c, _ in used], [_as_cell(v, f"{path}:{line}: {c}") for c, v in used]


def _as_cell(value: Any, place: str) -> str:
    if isinstance(value, list) and all(isinstance(word, str) for word in value):
        value = " ".join(value)
    if not isinstance(value, str | None):
        raise AnechoicError(f"{place} must be text or a number")
    return (value or "").strip()
