"""Errors that a user can act on. The command line prints them without a traceback."""

import importlib
from typing import Any


class AnechoicError(Exception):
    """The root of anechoic's errors. The message names the cause and, if it can, the cure."""


class MissingExtraError(AnechoicError):
    """An optional dependency is not installed."""


def import_extra(module: str, *, extra: str) -> Any:
    """Import an optional dependency, or say how to install the extra that brings it."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise MissingExtraError(
            f"{module} is missing ({error}). Install it from anechoic's source folder: "
            f'pip install ".[{extra}]"'
        ) from error
