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
    """Put the component's name before any error in the block."""
    try:
        yield
    except (Exception, SystemExit) as error:
        kind = component.kind.replace("_", " ")
        raise AnechoicError(f"{kind} {component.label}: {Failure.of(error).reason}") from error
