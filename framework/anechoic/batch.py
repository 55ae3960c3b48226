"""Doing one job on many files: on all cores, and past the files that fail."""

import functools
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import TypeVar

from anechoic.errors import AnechoicError

Result = TypeVar("Result")

_START_SECONDS = 0.5
"""What it costs a process to import the plugins and load their models."""
_SECONDS_PER_WORKER = 1.0
"""The least work that is worth starting a process for."""
_QUICKEST_SECONDS_PER_BYTE = 1e-8


def for_each_file(
    job: Callable[[Path], Result], files: Sequence[Path], *, jobs: int | None = None
) -> Iterator[Result | AnechoicError]:
    """Yield ``job(file)`` for each file in order, or else the error that names what was wrong.

    This process begins alone. Once its pace shows that the rest will take a while, up to `jobs`
    processes share them, by default one for each core; so `job` is pickled.
    """
    attempt = functools.partial(_attempt, job)
    sizes = [file.stat().st_size if file.is_file() else 0 for file in files]
    bytes_left, bytes_done, seconds = sum(sizes), 1, 0.0
    for index, (file, size) in enumerate(zip(files, sizes, strict=True)):
        # The seconds that are left: some of those so far may have gone to starting.
        most, least = (
            bytes_left * max(_QUICKEST_SECONDS_PER_BYTE, (seconds - start) / bytes_done)
            for start in (0, _START_SECONDS)
        )
        useful = min(len(files) - index, int(most / _SECONDS_PER_WORKER))
        if jobs != 1 and useful > 1 and least >= 3 * _SECONDS_PER_WORKER:
            import joblib

            count = min(useful, jobs or joblib.cpu_count())
            workers = joblib.Parallel(count, return_as="generator")
            yield from workers(map(joblib.delayed(attempt), files[index:]))
            return
        began = time.perf_counter()
        outcome = attempt(file)
        seconds += time.perf_counter() - began
        bytes_left, bytes_done = bytes_left - size, bytes_done + size
        yield outcome


def _attempt(job: Callable[[Path], Result], file: Path) -> Result | AnechoicError:
    try:
        return job(file)
    except AnechoicError as error:
        return error
    except OSError as error:
        return AnechoicError(f"{file}: {error}")
