"""The one way in which the built-in plugins compile a hot loop."""

import contextlib
import functools
import inspect
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys

Function = TypeVar("Function", bound=Callable[..., Any])

# Everything that lets a loop vectorise, but not the promise that no value is NaN or infinite.
_OPTIONS = {"error_model": "numpy", "fastmath": {"afn", "arcp", "contract", "nsz", "reassoc"}}


def kernel(function: Function) -> Function:
    """Compile `function` at its first call, and keep the machine code on disk if possible.

    A generator only borrows its arrays: it may allocate none, and its caller must keep them alive.
    Counting references would slow each step, and leak those of one that is left unfinished.
    """
    borrows = inspect.isgeneratorfunction(function)
    compiled = numba.njit(**_OPTIONS, nogil=True, _nrt=not borrows)(function)
    with contextlib.suppress(RuntimeError):  # No folder is writable: compile each time.
        compiled._cache = _Cache(function)
    return cast(Function, compiled)


def inline(function: Function) -> Function:
    """Compile `function` into each kernel that calls it, so that the caller's loop vectorises.

    It counts no references to its arguments, so it may neither allocate an array nor return one.
    """
    options = {"forceinline": True, "no_cpython_wrapper": True, "_nrt": False}
    return cast(Function, numba.njit(**_OPTIONS, **options)(function))


class _Cache(FunctionCache):  # type: ignore[misc]
    """numba's cache, mended in two ways through its internals: hence the limit on its version."""

    def __init__(self, function: Callable[..., Any]) -> None:
        """Watch the files of the functions that a kernel's file imports, and not just that file."""
        super().__init__(function)
        imported = (getattr(each, "__wrapped__", each) for each in function.__globals__.values())
        package = function.__module__.partition(".")[0]
        ours = (f for f in imported if inspect.isfunction(f) and f.__module__.startswith(package))
        files = sorted({inspect.getfile(function), *map(inspect.getfile, ours)})
        self._cache_file._source_stamp = [_checksum(file) for file in files]

    def load_overload(self, signature: Any, context: Any) -> Any:
        """Load machine code without importing the whole compiler, which takes half a second."""
        rtsys.initialize(context)
        return self._load_overload(signature, context)


@functools.cache
def _checksum(file: str) -> int:
    return zlib.crc32(Path(file).read_bytes())
