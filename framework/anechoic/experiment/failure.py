"""Errors of one task, kept as values so that the other tasks go on."""

import contextlib
import traceback
from collections.abc import Iterator
from dataclasses import dataclass

from anechoic.component import Component
from anechoic.errors import AnechoicError


@dataclass(frozen=True)
class Failure:
    """Why a task gave no result."""

    reason: str

    @classmethod
    def of(cls, error: BaseException) -> "Failure":
        """Describe an exception. One that is a fault in code comes with its place."""
        if isinstance(error, AnechoicError):
            return cls(str(error))
        frames = traceback.extract_tb(error.__traceback__)
        frames[:] = [frame for frame in frames if "site-packages" not in frame.filename] or frames
        place = f" (at {frames[-1].filename}:{frames[-1].lineno})" if frames else ""
        return cls(f"{type(error).__name__}: {error}{place}")


@contextlib.contextmanager
def blaming(component: Component) -> Iterator[None]:
    """Name the component before any error in the block, and the one within it that raised."""
    try:
        yield
    except (Exception, SystemExit) as error:
        owners = [frame.f_locals.get("self") for frame, _ in traceback.walk_tb(error.__traceback__)]
        culprit = [component, *(each for each in owners if isinstance(each, Component))][-1]
        names = dict.fromkeys(f"{c.kind.replace('_', ' ')} {c.label}" for c in (component, culprit))
        reason = Failure.of(error).reason
        unnamed = [name for name in names if name not in reason]
        raise AnechoicError(": ".join([*unnamed, reason])) from error
