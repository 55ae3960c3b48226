"""YAML as plain mappings, lists and text that remembers where it was written.

No scalar is interpreted here. The option that receives it knows its type, so that ``1e-3`` is a
number, ``no`` a word and ``010`` an id wherever each is meant.
"""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import yaml

from anechoic.errors import AnechoicError

MAX_BYTES = 4_000_000
MAX_VALUES = 300_000
MAX_DEPTH = 32
_CHARACTERS_PER_VALUE = 100

_PARSER = yaml.CBaseLoader if yaml.__with_libyaml__ else yaml.BaseLoader
# YAML takes a no-break space for a letter, so one that indents a key would move it to the top.
_NO_BREAK_SPACE_AS_SYNTAX = re.compile("(^|^-|:)\N{NO-BREAK SPACE}")
_NO_BREAK_CURE = "retype the no-break spaces, which come with text from web pages"
_CURES = {
    rb"(?m)^ *\t": "indent with spaces, not tabs",
    rb"(?m)^```": "remove the lines that start with ```",
    rb"\xc2\xa0": _NO_BREAK_CURE,
}


class Text(str):
    """A scalar of a recipe."""

    __slots__ = ("folder", "place")

    place: str
    """Where it stands, such as ``recipe.yaml:12``."""
    folder: Path
    """What it is relative to, if it is a path."""


def placed(text: str, *, like: str) -> str:
    """`text`, as if it stood where `like` does."""
    if not isinstance(like, Text):
        return text
    copy = Text(text)
    copy.place, copy.folder = like.place, like.folder
    return copy


def path_of(name: str | Path) -> Path:
    """The file that `name` means, from the folder of the recipe that holds it."""
    return Path(getattr(name, "folder", ""), os.path.expanduser(name))  # noqa: PTH111


def fault(where: object, message: str) -> AnechoicError:
    """An error that starts with the file and line of `where`, if that was read from one."""
    return AnechoicError(f"{where.place}: {message}" if isinstance(where, Text) else message)


def weight(scalar: object) -> int:
    """How many values a scalar counts as. Long text is several, as aliases may multiply it."""
    return 1 + (len(scalar) // _CHARACTERS_PER_VALUE if isinstance(scalar, str) else 0)


def read_document(path: Path) -> Any:
    """Read a YAML file."""
    try:
        with path.open("rb") as file:
            source = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise AnechoicError(f"{path}: cannot read this recipe: {error.strerror}") from None
    if len(source) > MAX_BYTES:
        raise AnechoicError(f"{path}: a recipe may have at most {MAX_BYTES:,} bytes")
    return _Reader(f"{path}", path.absolute().parent, numbered=True).read(source)


def read_value(source: str, place: str) -> Any:
    """Read YAML that was typed on the command line."""
    return _Reader(place, Path.cwd(), numbered=False).read(source.encode(errors="replace"))


class _Reader:
    """Builds values from the parser's events, so that limits apply before anything is built."""

    def __init__(self, name: str, folder: Path, *, numbered: bool) -> None:
        self._name, self._folder, self._numbered = name, folder, numbered
        self._anchors: dict[str, tuple[Any, int, int]] = {}
        self._values = 0
        self._deepest = 0

    def read(self, source: bytes) -> Any:
        self._events: Iterator[Any] = yaml.parse(source, _PARSER)
        try:
            documents = [
                self._value(next(self._events), depth=0)
                for event in self._events
                if isinstance(event, yaml.DocumentStartEvent)
            ]
        except yaml.MarkedYAMLError as error:
            raise self._not_yaml(error, source) from None
        except yaml.reader.ReaderError as error:
            raise AnechoicError(f"{self._name}: {error.reason}; save it as UTF-8 text") from None
        documents = [document for document in documents if document != {}]
        if len(documents) > 1:
            raise AnechoicError(f"{self._name}: holds several documents; remove the line `---`")
        return documents[0] if documents else {}

    def _value(self, event: Any, depth: int, *, may_be_null: bool = True) -> Any:
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self._anchors:
                raise self._fault(event, f"no finished anchor is called {event.anchor}")
            value, size, height = self._anchors[event.anchor]
            self._count(event, size, depth + height)
            return value
        if event.tag is not None:
            raise self._fault(event, f"the tag {event.tag} is not allowed: a recipe is plain data")
        before, deepest, self._deepest = self._values, self._deepest, depth
        self._count(event, weight(getattr(event, "value", None)), depth)
        if isinstance(event, yaml.MappingStartEvent):
            value = self._mapping(depth + 1)
        elif isinstance(event, yaml.SequenceStartEvent):
            # In a list, `null` may be a word to recognise: it is German for zero.
            value = [self._value(item, depth + 1, may_be_null=False) for item in self._members()]
        else:
            value = self._scalar(event, may_be_null)
        if event.anchor:
            self._anchors[event.anchor] = value, self._values - before, self._deepest - depth
        self._deepest = max(self._deepest, deepest)
        return value

    def _members(self) -> Iterator[Any]:
        while not isinstance(event := next(self._events), yaml.CollectionEndEvent):
            yield event

    def _mapping(self, depth: int) -> dict[str, Any]:
        own: dict[str, Any] = {}
        for event in self._members():
            key = self._value(event, depth, may_be_null=False)
            if not isinstance(key, Text):
                raise self._fault(event, "a key must be text; quote one that starts with { or [")
            if key in own:
                first = next(other for other in own if other == key)
                raise fault(key, f"{key} is given twice; first at {getattr(first, 'place', '')}")
            own[key] = self._value(next(self._events), depth)
            if key == "<<" and not all(isinstance(each, dict) for each in _listed(own[key])):
                raise fault(key, "<< takes mappings")
        for shared in _listed(own.pop("<<", [])):
            own |= {key: value for key, value in shared.items() if key not in own}
        return own

    def _scalar(self, event: Any, may_be_null: bool) -> Any:
        if not event.style:
            if event.value == "":
                return {}
            if event.value == "~" or (may_be_null and event.value.lower() == "null"):
                return None
            if _NO_BREAK_SPACE_AS_SYNTAX.search(event.value):
                raise self._fault(event, _NO_BREAK_CURE)
        if "\0" in event.value:
            raise self._fault(event, "a recipe cannot hold the null character")
        text = Text(event.value.strip())
        text.place, text.folder = self._place(event.start_mark), self._folder
        return text

    def _count(self, event: Any, values: int, depth: int) -> None:
        self._values += values
        self._deepest = max(self._deepest, depth)
        if self._values > MAX_VALUES:
            raise self._fault(event, f"a recipe may hold at most {MAX_VALUES:,} values")
        if depth > MAX_DEPTH:
            raise self._fault(event, f"a recipe may nest at most {MAX_DEPTH} deep")

    def _not_yaml(self, error: yaml.MarkedYAMLError, source: bytes) -> AnechoicError:
        mark = error.problem_mark or error.context_mark
        message = f"{self._place(mark)}: not valid YAML: {error.problem}"
        if error.context and error.context_mark and self._numbered:
            message += f" ({error.context} from line {error.context_mark.line + 1})"
        cures = [cure for sign, cure in _CURES.items() if re.search(sign, source)]
        return AnechoicError("; ".join([message, *cures]))

    def _place(self, mark: Any) -> str:
        return f"{self._name}:{mark.line + 1}" if self._numbered else self._name

    def _fault(self, event: Any, message: str) -> AnechoicError:
        return AnechoicError(f"{self._place(event.start_mark)}: {message}")


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]
