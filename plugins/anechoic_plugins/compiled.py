"""The one way in which the built-in plugins compile a hot loop."""

import contextlib
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., Any])

# Everything that lets a loop vectorise, but not the promise that no value is NaN or infinite.
_FAST_MATH = {"afn", "arcp", "contract", "nsz", "reassoc"}


def kernel(function: Function) -> Function:
    """Compile `function` at its first call, and keep the machine code on disk if that is possible.

    Kernels that call each other belong in one file: numba does not notice an edit to another.
    """
    compiled = numba.njit(nogil=True, error_model="numpy", fastmath=_FAST_MATH)(function)
    with contextlib.suppress(RuntimeError):  # No folder is writable: compile each time.
        compiled.enable_caching()
    return cast(Function, compiled)


def inline(function: Function) -> Function:
    """Compile `function` into each kernel that calls it, so that the caller's loop vectorises."""
    options = {"forceinline": True, "error_model": "numpy", "fastmath": _FAST_MATH}
    return cast(Function, numba.njit(**options, no_cpython_wrapper=True)(function))
