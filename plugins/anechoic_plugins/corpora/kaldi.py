"""Kaldi's data folders."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from anechoic import AnechoicError, Corpus, LocalPath, Utterance, normalise_words
from anechoic_plugins.corpora.listing import collect, find_audio, read_text, time_span


class _Entry(NamedTuple):
    place: str
    value: str


class _Table(dict[str, _Entry]):
    """One of Kaldi's files: each line is a key, then its value."""

    def __init__(self, path: Path) -> None:
        self._path = path
        for line, content in enumerate(read_text(path).split("\n"), start=1):
            if content.strip():
                key, *value = content.strip().split(maxsplit=1)
                if key in self:
                    raise AnechoicError(f"{path}:{line}: repeats {key!r} of {self[key].place}")
                self[key] = _Entry(f"{path}:{line}", "".join(value))

    def __missing__(self, key: str) -> _Entry:
        raise AnechoicError(f"{self._path}: has no line for {key!r}")


class Kaldi(Corpus):
    """A Kaldi data folder: ``wav.scp``, ``utt2spk`` and, if there, ``text`` and ``segments``."""

    name = "kaldi"

    path: LocalPath
    """The folder."""

    def utterances(self, data: Path) -> list[Utterance]:
        return collect(self._entries(), self.path)

    def _entries(self) -> Iterator[tuple[str, Utterance]]:
        files = _Table(self.path / "wav.scp")
        audio = {key: self._audio(entry) for key, entry in files.items()}
        speakers = _Table(self.path / "utt2spk")
        texts, segments = (
            _Table(self.path / name) if (self.path / name).exists() else None
            for name in ("text", "segments")
        )
        listed = files if segments is None else segments
        # Each file must know every utterance that another one names.
        for name in {**listed, **speakers, **(texts or {})}:
            entry, speaker = listed[name], speakers[name]
            recording, start, end = (name, 0.0, None) if segments is None else _segment(entry)
            if recording not in audio:
                raise AnechoicError(f"{entry.place}: wav.scp has no recording {recording!r}")
            if not speaker.value:
                raise AnechoicError(f"{speaker.place}: the line has no speaker")
            words = None if texts is None else normalise_words(texts[name].value)
            yield entry.place, Utterance(name, speaker.value, audio[recording], words, start, end)

    def _audio(self, entry: _Entry) -> Path:
        if entry.value.endswith("|"):
            cure = "write its output to a file, and name that"
            raise AnechoicError(f"{entry.place}: is a command, which is never run; {cure}")
        try:
            # Kaldi's scripts run two levels above a data folder, and write paths from there.
            return find_audio(entry.value, self.path, self.path.parent.parent)
        except ValueError as error:
            raise AnechoicError(f"{entry.place}: {error}") from None


def _segment(entry: _Entry) -> tuple[str, float, float | None]:
    fields = entry.value.split()
    try:
        if len(fields) != 3:
            raise ValueError("expected an utterance, a recording, a start and an end")
        recording, start, end = fields
        return recording, *time_span(start, "" if end in ("-1", "-1.0") else end)
    except ValueError as error:
        raise AnechoicError(f"{entry.place}: {error}") from None
