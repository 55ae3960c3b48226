"""Errors that a user can act on. The command line prints them without a traceback."""

import difflib
import importlib
import sys
from collections.abc import Iterable
from typing import Any

_MOST_CHOICES = 20


class AnechoicError(Exception):
    """The root of anechoic's errors. The message names the cause and, if it can, the cure."""


class MissingExtraError(AnechoicError):
    """An optional dependency is not installed."""


def import_extra(module: str, *, extra: str) -> Any:
    """Import an optional dependency, or say how to install the extra that brings it."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        # This pip finds anechoic installed, in whichever way, and adds only what the extra needs.
        command = f'"{sys.executable}" -m pip install "anechoic[{extra}]"'
        raise MissingExtraError(f"{module} is missing ({error}). Install it: {command}") from error


def suggestion(name: str, known: Iterable[str]) -> str:
    """The end of a message about an unknown `name`: the nearest `known` ones, or else the first."""
    known = list(known)
    choices = difflib.get_close_matches(name.lower(), known) or known
    more = ", …" if len(choices) > _MOST_CHOICES else ""
    return f"try {', '.join(choices[:_MOST_CHOICES])}{more}" if choices else "there is none"
