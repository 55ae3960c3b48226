"""One form for the words of any language, so that equal words compare equal."""

import re
import unicodedata

_APOSTROPHE = re.compile("[’‘ʼ`´]")
_MARK = re.compile(r"[^\w #%&@]|_")
_INSIDE_NUMBERS = ".,:/"


def normalise_words(text: str) -> tuple[str, ...]:
    """Split a transcript into words, ignoring case, punctuation, spacing and Unicode form.

    Accents stay, since they tell words apart. So do symbols such as ``%``, an apostrophe inside
    a word and the marks inside a number.
    """
    text = unicodedata.normalize("NFKC", _APOSTROPHE.sub("'", text)).casefold()
    text = text.replace("i\u0307", "i")  # Turkish İ folds to an i with a second dot.
    if not text.isprintable():  # Soft hyphens and the like are invisible.
        text = "".join(c for c in text if unicodedata.category(c) != "Cf")
    return tuple(_MARK.sub(_kept, f" {unicodedata.normalize('NFC', text)} ").split())


def _kept(mark: re.Match[str]) -> str:
    before, character, after = mark.string[mark.start() - 1], mark[0], mark.string[mark.end()]
    if not unicodedata.category(character).startswith(("P", "Cc")):
        return character
    in_word = character == "'" and before.isalnum() and after.isalnum()
    in_number = character in _INSIDE_NUMBERS and before.isdigit() and after.isdigit()
    return character if in_word or in_number else " "
