"""Processor time of a call, without what only a first call pays."""

import sys
import time
from collections.abc import Callable
from typing import TypeVar

from numba.core import event

Result = TypeVar("Result")


def timed(call: Callable[[], Result]) -> tuple[Result, float]:
    """The result and the processor seconds. A call that imported or compiled is made again."""
    modules = len(sys.modules)
    # Numba takes this lock to compile a function and to load one from its cache.
    with event.install_recorder("numba:compiler_lock") as compilations:
        result, seconds = _once(call)
    return _once(call) if compilations.buffer or len(sys.modules) > modules else (result, seconds)


def _once(call: Callable[[], Result]) -> tuple[Result, float]:
    start = time.process_time()
    return call(), time.process_time() - start
