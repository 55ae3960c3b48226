"""One form for the words of any language, so that equal words compare equal."""

import unicodedata

_APOSTROPHES = str.maketrans(dict.fromkeys("’‘ʼ`´", "'"))
_SPOKEN_MARKS = "#%&@"
_INSIDE_NUMBERS = ".,:/"


def normalise_words(text: str) -> tuple[str, ...]:
    """Split a transcript into words, ignoring case, punctuation, spacing and Unicode form.

    Accents stay, since they tell words apart. So do symbols such as ``%``, an apostrophe inside
    a word and the marks inside a number.
    """
    lowered = unicodedata.normalize("NFKC", text.translate(_APOSTROPHES)).casefold()
    # Turkish İ folds to an i with a second dot; soft hyphens and the like are invisible.
    visible = [c for c in lowered.replace("i\u0307", "i") if unicodedata.category(c) != "Cf"]
    padded = f" {unicodedata.normalize('NFC', ''.join(visible))} "
    return tuple("".join(map(_kept, padded, padded[1:], padded[2:])).split())


def _kept(before: str, character: str, after: str) -> str:
    category = unicodedata.category(character)
    if character in _SPOKEN_MARKS or not category.startswith(("P", "Cc")):
        return character
    in_word = character == "'" and before.isalnum() and after.isalnum()
    in_number = character in _INSIDE_NUMBERS and before.isdigit() and after.isdigit()
    return character if in_word or in_number else " "
