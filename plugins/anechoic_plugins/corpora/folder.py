"""A corpus that is a folder of recordings."""

import re
from collections.abc import Iterator
from pathlib import Path

from pydantic import Field, field_validator

from anechoic import AnechoicError, Corpus, LocalPath, Utterance, audio_files, normalise_words
from anechoic_plugins.corpora.listing import collect, read_text

_PLACEHOLDERS = {"{speaker}": "(?P<speaker>[^/]+?)", "{words}": "(?P<words>[^/]+?)", "*": "[^/]*?"}
_TRANSCRIPT_SUFFIXES = (".txt", ".TXT", ".lab")


class Folder(Corpus):
    """Your own recordings: a subfolder per speaker, and ``name.txt`` beside each ``name.wav``.

    Transcripts are needed only for recognition. Files outside the subfolders count as one speaker.
    """

    name = "folder"

    path: LocalPath
    """The folder."""
    layout: str | None = Field(default=None, max_length=200)
    """Where else the paths, less their suffix, name the speaker or the words.

    For example ``"{words}/{speaker}_*"``. With ``"{speaker}"`` each file is a speaker of its own.
    """

    @field_validator("layout")
    @classmethod
    def _check_layout(cls, layout: str | None) -> str | None:
        fields = re.findall(r"\{.*?\}", layout or "")
        if set(fields) - set(_PLACEHOLDERS) or len(set(fields)) < len(fields):
            raise ValueError("a layout may hold {speaker} and {words}, once each, and *")
        return layout

    def utterances(self, data: Path) -> list[Utterance]:
        return collect(self._entries(), self.path)

    def _entries(self) -> Iterator[tuple[str, Utterance]]:
        for audio in audio_files(self.path):
            name = audio.relative_to(self.path).with_suffix("").as_posix()
            fields = self._fields(name)
            subfolder, slash, _ = name.partition("/")
            speaker = fields.get("speaker", subfolder if slash and not fields else self.path.name)
            text = fields.get("words", _transcript(audio))
            words = None if text is None else normalise_words(text)
            yield str(audio), Utterance(name, speaker, audio, words)

    def _fields(self, name: str) -> dict[str, str]:
        if self.layout is None:
            return {}
        pieces = re.split(r"(\{.*?\}|\*)", self.layout)
        match = re.fullmatch("".join(_PLACEHOLDERS.get(p, re.escape(p)) for p in pieces), name)
        if match is None:
            raise AnechoicError(f"{self.path}: {name!r} does not fit the layout {self.layout!r}")
        return match.groupdict()


def _transcript(audio: Path) -> str | None:
    for file in (*map(audio.with_suffix, _TRANSCRIPT_SUFFIXES), Path(f"{audio}.txt")):
        if file.is_file():
            return read_text(file)
    return None
