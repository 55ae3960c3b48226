"""What the readers of users' own corpora share."""

import logging
import re
import unicodedata
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from anechoic import AnechoicError, Utterance

MAX_LISTING_MB = 100

_TIME = re.compile(r"(?:(?:(\d{1,3}):)?(\d{1,3}):)?((?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?) ?s?")
_LONGEST_TIME = 1e6

logger = logging.getLogger(__name__)


def read_text(path: Path) -> str:
    """The content of a UTF-8 file."""
    try:
        if (size := path.stat().st_size >> 20) > MAX_LISTING_MB:
            raise AnechoicError(f"{path}: has {size} MB; the limit for text is {MAX_LISTING_MB}")
        text = path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise AnechoicError(f"{path}: {error.strerror}") from None
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise AnechoicError(f"{path}:{line}: is not UTF-8 text; save it as UTF-8") from None
    if "\0" in text:
        raise AnechoicError(f"{path}: is not UTF-8 text; save it as UTF-8")
    return text


def find_audio(written: str, *folders: Path) -> Path:
    """The file that a listing means, in the first of `folders` to have it, or a `ValueError`."""
    # Windows writes backslashes, and macOS stores accents apart from their letters.
    forward = written.replace("\\", "/")
    spellings = (written, *(unicodedata.normalize(form, forward) for form in ("NFC", "NFD")))
    for folder in folders:
        for spelling in spellings:
            try:
                if (path := folder / Path(spelling).expanduser()).is_file():
                    return path
            except (OSError, RuntimeError):  # Too long a name; an unknown user after ~.
                continue
    raise ValueError(f"there is no audio file {written!r} (relative to {folders[0]})")


def time_span(start: str, end: str) -> tuple[float, float | None]:
    """Read the times of a part of a file. Either may be empty. Raises `ValueError`."""
    first, last = seconds(start or "0"), seconds(end) if end else None
    if last is not None and last <= first:
        raise ValueError(f"the end, {end}, is not after the start, {start or 0}")
    return first, last


def seconds(text: str) -> float:
    """Read ``90.5``, ``90,5``, ``1:30.5`` or ``0:01:30.5``. Raises `ValueError`."""
    if match := _TIME.fullmatch(unicodedata.normalize("NFKC", text).replace(",", ".")):
        hours, minutes, rest = map(float, match.groups("0"))
        if (total := 3600 * hours + 60 * minutes + rest) < _LONGEST_TIME:
            return total
    raise ValueError(f"{text!r} is not a time in seconds")


def collect(entries: Iterable[tuple[str, Utterance]], source: Path) -> list[Utterance]:
    """Check utterances, each given with the place that lists it, and unify speakers' spellings.

    A repeated recording, or one speaker as both ``Anna`` and ``anna``, would leak into the test.
    """
    places: dict[object, str] = {}
    speakers: dict[str, str] = {}
    utterances = []
    for place, utterance in entries:
        stretch = str(utterance.audio), utterance.start, utterance.end
        for key, what in ((stretch, "the audio"), (utterance.id, f"the id {utterance.id!r}")):
            if key in places:
                raise AnechoicError(f"{place}: repeats {what} of {places[key]}")
            places[key] = place
        folded = unicodedata.normalize("NFKC", utterance.speaker).casefold().rstrip(".,;")
        speaker = speakers.setdefault(" ".join(folded.split()), utterance.speaker)
        utterances.append(replace(utterance, speaker=speaker))
    if not utterances:
        raise AnechoicError(f"{source}: holds no utterances")
    wordless = [utterance.id for utterance in utterances if utterance.words is None]
    if 0 < len(wordless) < len(utterances):
        logger.warning("%s: no transcript for %d, such as %r", source, len(wordless), wordless[0])
    return utterances
