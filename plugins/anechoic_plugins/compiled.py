"""The one way in which the built-in plugins compile a hot loop."""

import contextlib
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys

Function = TypeVar("Function", bound=Callable[..., Any])

# Everything that lets a loop vectorise, but not the promise that no value is NaN or infinite.
_FAST_MATH = {"afn", "arcp", "contract", "nsz", "reassoc"}


class _QuickCache(FunctionCache):  # type: ignore[misc]
    """Loads machine code without first importing the whole compiler, which takes half a second.

    It leans on numba's internals, hence the upper limit on numba's version.
    """

    def load_overload(self, signature: Any, context: Any) -> Any:
        rtsys.initialize(context)
        return self._load_overload(signature, context)


def kernel(function: Function) -> Function:
    """Compile `function` at its first call, and keep the machine code on disk if that is possible.

    Kernels that call each other belong in one file: numba does not notice an edit to another.
    """
    compiled = numba.njit(nogil=True, error_model="numpy", fastmath=_FAST_MATH)(function)
    with contextlib.suppress(RuntimeError):  # No folder is writable: compile each time.
        compiled._cache = _QuickCache(function)
    return cast(Function, compiled)


def inline(function: Function) -> Function:
    """Compile `function` into each kernel that calls it, so that the caller's loop vectorises."""
    options = {"forceinline": True, "error_model": "numpy", "fastmath": _FAST_MATH}
    return cast(Function, numba.njit(**options, no_cpython_wrapper=True)(function))
