"""A corpus listed in a table."""

import re
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

from anechoic import AnechoicError, Corpus, LocalPath, Utterance, normalise_words
from anechoic_plugins.corpora.listing import collect, find_audio, seconds, time_span
from anechoic_plugins.corpora.tables import Row, read_rows

_MAYBE_THOUSANDS = re.compile(r"[1-9]\d{0,2},\d{3}")


class Manifest(Corpus):
    """Your own recordings, listed in a CSV, TSV or JSON Lines file.

    The columns are ``audio`` (relative to the file), ``words`` and ``speaker``, and optionally
    ``start`` and ``end`` in seconds, and ``id``.
    """

    name = "manifest"

    path: LocalPath
    """The file."""

    def utterances(self, data: Path) -> list[Utterance]:
        return collect(self._entries(), self.path)

    def _entries(self) -> Iterator[tuple[str, Utterance]]:
        rows = list(read_rows(self.path))
        _check_commas(rows, self.path)
        for line, row in rows:
            place = f"{self.path}:{line}"
            try:
                yield place, _utterance(row, self.path.parent)
            except ValueError as error:
                raise AnechoicError(f"{place}: {error}") from None


def _check_commas(rows: list[tuple[int, Row]], path: Path) -> None:
    """Refuse a time such as 1,500, unless another shows that the comma is a decimal mark."""
    times = [(line, row.get(key, "")) for line, row in rows for key in ("start", "end", "duration")]
    with_commas = [(line, time) for line, time in times if "," in time]
    if with_commas and all(_MAYBE_THOUSANDS.fullmatch(time) for _, time in with_commas):
        line, time = with_commas[0]
        readings = f"{time.replace(',', '.')} or {time.replace(',', '')}"
        raise AnechoicError(f"{path}:{line}: the time {time!r} is ambiguous: write {readings}")


def _utterance(row: Row, folder: Path) -> Utterance:
    audio = find_audio(row["audio"], folder)
    start, end = time_span(row.get("start", ""), row.get("end", ""))
    # Without a start, a duration only describes the file, often in other units.
    if end is None and "start" in row and "duration" in row:
        end = start + seconds(row["duration"])
    stem = str(PurePosixPath(row["audio"].replace("\\", "/")).with_suffix(""))
    name = row.get("id", f"{stem}-{start:.3f}" if start or end else stem)
    words = normalise_words(row["words"]) if "words" in row else None
    return Utterance(name, row["speaker"], audio, words, start, end)
