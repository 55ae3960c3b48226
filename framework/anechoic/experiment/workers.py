"""Runs tasks here, in other processes or on a Dask cluster, each on one thread."""

import contextlib
import os
import pickle
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import cloudpickle
import joblib
import threadpoolctl
from joblib.externals.loky import BrokenProcessPool, get_reusable_executor

from anechoic.errors import AnechoicError, import_extra
from anechoic.experiment.code import code_digest, file_of
from anechoic.experiment.failure import Failure
from anechoic.registry import register, registry, use_plugin_files

Task = TypeVar("Task", bound=Callable[[], Any])

_THREAD_COUNTS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")
_CONNECT_SECONDS = 10
_one_task_at_a_time = threading.Lock()


@dataclass(frozen=True)
class _Setup:
    """What makes another process like this one."""

    plugin_files: Sequence[Path]
    pickled: bytes
    """The registered plugins, and the digest of each importable class."""

    def apply(self) -> None:
        use_plugin_files(self.plugin_files)
        plugins, code = pickle.loads(self.pickled)
        for plugin in plugins:
            register(plugin)
        for cls, expected in code.items():
            if code_digest(cls) != expected:
                raise AnechoicError(
                    f"a worker has other code or libraries for {cls.__qualname__}: run again,"
                    " and on a cluster restart the workers"
                )


class Workers:
    """Where tasks run. Processes start when there is a task, and end with the block."""

    def __init__(
        self,
        jobs: int | None,
        scheduler: str | None,
        plugin_files: Sequence[Path],
        code: Mapping[type, str],
    ) -> None:
        self._jobs, self._scheduler = jobs or joblib.cpu_count(), scheduler
        self._plugin_files, self._code = plugin_files, code
        self._stack = contextlib.ExitStack()
        self._backend: dict[str, Any] | None = None

    def __enter__(self) -> "Workers":
        return self

    def __exit__(self, *_: object) -> None:
        self._stack.close()

    def map(self, tasks: Sequence[Task]) -> Iterator[tuple[Task, Any]]:
        """Yield each task with its result or `Failure`, as it finishes."""
        alone = self._jobs == 1 or (len(tasks) == 1 and self._backend is None)
        if alone and not self._scheduler:
            with one_thread():
                yield from ((task, _attempt(task)) for task in tasks)
            return
        if self._backend is None:
            self._backend = self._connect() if self._scheduler else self._spawn(len(tasks))
        left = dict(enumerate(tasks))
        while left:
            try:
                yield from self._in_parallel(left, list(left))
            except BrokenProcessPool:
                # Any task that was under way may be the cause. Alone, only that one fails.
                for place in list(left)[: self._jobs]:
                    try:
                        yield from self._in_parallel(left, [place])
                    except BrokenProcessPool:
                        yield left.pop(place), Failure("its process crashed or ran out of memory")

    def _in_parallel(self, left: dict[int, Task], places: list[int]) -> Iterator[tuple[Task, Any]]:
        code = {c: d for c, d in self._code.items() if c.__module__ != "__main__" and file_of(c)}
        plugins = list(registry().registered.values())
        setup = _Setup(self._plugin_files, cloudpickle.dumps((plugins, code)))
        # A task is unpickled only after the plugins that define its classes are loaded.
        calls = (joblib.delayed(_remote)(setup, n, cloudpickle.dumps(left[n])) for n in places)
        with joblib.parallel_config(**(self._backend or {})):
            for place, result in joblib.Parallel(return_as="generator_unordered", batch_size=1)(
                calls
            ):
                yield left.pop(place), result

    def _spawn(self, tasks: int) -> dict[str, Any]:
        # Workers that outlived the run would keep old code after an edit.
        self._stack.callback(lambda: get_reusable_executor(reuse=True).shutdown(kill_workers=True))
        return {
            "backend": "loky",
            "n_jobs": max(2, min(self._jobs, tasks)),
            "inner_max_num_threads": 1,
        }

    def _connect(self) -> dict[str, Any]:
        distributed = import_extra("distributed", extra="dask")
        try:
            client = distributed.Client(self._scheduler, timeout=_CONNECT_SECONDS)
        except (OSError, ValueError) as error:
            raise AnechoicError(
                f"no Dask scheduler answers at {self._scheduler}: {error}"
            ) from None
        self._stack.enter_context(client)
        client.wait_for_workers(1)
        return {"backend": "dask", "n_jobs": -1}


@contextlib.contextmanager
def one_thread() -> Iterator[None]:
    """Limit BLAS and OpenMP, loaded already or not: their sums depend on the number of threads."""
    before = {name: os.environ.get(name) for name in _THREAD_COUNTS}
    os.environ.update(dict.fromkeys(_THREAD_COUNTS, "1"))
    try:
        with threadpoolctl.threadpool_limits(1):
            yield
    finally:
        for name, value in before.items():
            if value is None:
                del os.environ[name]
            else:
                os.environ[name] = value


def _attempt(task: Callable[[], Any]) -> Any:
    try:
        return task()
    except Exception as error:
        return Failure.of(error)


def _remote(setup: _Setup, place: int, pickled: bytes) -> tuple[int, Any]:
    def task() -> Any:
        setup.apply()
        return pickle.loads(pickled)()

    # The threads of a Dask worker would count each other's processor time.
    with _one_task_at_a_time:
        return place, _attempt(task)
