"""Doing one job on many files: on all cores, and past the files that fail."""

import functools
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import TypeVar

from anechoic.errors import AnechoicError

Result = TypeVar("Result")

# Starting a worker takes about as long as processing this much audio.
_BYTES_PER_WORKER = 4_000_000


def for_each_file(
    job: Callable[[Path], Result], files: Sequence[Path], *, jobs: int | None = None
) -> Iterator[Result | AnechoicError]:
    """Yield ``job(file)`` for each file in order, or else the error that names what was wrong.

    Up to `jobs` processes share the work, by default one for each core; so `job` is pickled.
    """
    attempt = functools.partial(_attempt, job)
    size = sum(file.stat().st_size for file in files if file.is_file())
    useful = min(len(files), size // _BYTES_PER_WORKER)
    if useful < 2 or jobs == 1:
        return map(attempt, files)

    import joblib

    workers = joblib.Parallel(min(useful, jobs or joblib.cpu_count()), return_as="generator")
    results: Iterator[Result | AnechoicError] = workers(map(joblib.delayed(attempt), files))
    return results


def _attempt(job: Callable[[Path], Result], file: Path) -> Result | AnechoicError:
    try:
        return job(file)
    except AnechoicError as error:
        return error
    except OSError as error:
        return AnechoicError(f"{file}: {error}")
