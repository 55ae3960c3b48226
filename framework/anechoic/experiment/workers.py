"""Runs tasks here, in other processes or on a Dask cluster, each on one thread."""

import concurrent.futures
import contextlib
import functools
import logging
import os
import pickle
import threading
import time
import uuid
from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

import cloudpickle
import joblib
import threadpoolctl
from joblib.externals.loky import BrokenProcessPool, get_reusable_executor

from anechoic.errors import AnechoicError, import_extra
from anechoic.experiment.code import Code, file_of, read_code
from anechoic.experiment.failure import Failure
from anechoic.registry import register, registry, use_plugin_files

Task = TypeVar("Task", bound=Callable[[], Any])

_THREAD_COUNTS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")
_CONNECT_SECONDS = 10
_CRASHED = Failure("its process crashed or ran out of memory")
_one_task_at_a_time = threading.Lock()

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class _Setup:
    """What makes another process like this one. Setups of one run are the same."""

    run: str
    plugin_files: Sequence[Path] = field(compare=False)
    registered: Sequence[bytes] = field(compare=False)
    code: bytes = field(compare=False)
    parent: int | None = field(compare=False)
    """The process that the worker must not outlive."""


class Workers:
    """Where tasks run. Processes start when there is a task, and end with the block."""

    def __init__(
        self,
        jobs: int | None,
        scheduler: str | None,
        plugin_files: Sequence[Path],
        code: Mapping[type, Code],
    ) -> None:
        self._jobs, self._scheduler = jobs or joblib.cpu_count(), scheduler
        self._plugin_files, self._code = plugin_files, code
        self._stack = contextlib.ExitStack()
        self._processes = 0

    def __enter__(self) -> "Workers":
        return self

    def __exit__(self, *_: object) -> None:
        self._stack.close()

    def map(self, tasks: Sequence[Task]) -> Iterator[tuple[Task, Any]]:
        """Yield each task with its result or `Failure`, as it finishes."""
        if self._scheduler:
            yield from self._on_cluster(tasks)
        elif self._processes or min(self._jobs, len(tasks)) > 1:
            yield from self._in_processes(tasks)
        else:
            with one_thread():
                yield from ((task, _attempt(task)) for task in tasks)

    @functools.cached_property
    def _setup(self) -> _Setup:
        registered = [cloudpickle.dumps(plugin) for plugin in registry().registered.values()]
        code = {cls: code.written for cls, code in self._code.items() if _is_imported(cls)}
        parent = None if self._scheduler else os.getpid()
        return _Setup(uuid.uuid4().hex, self._plugin_files, registered, pickle.dumps(code), parent)

    def _in_processes(self, tasks: Sequence[Task]) -> Iterator[tuple[Task, Any]]:
        if not self._processes:
            self._processes = min(self._jobs, len(tasks))
            # Workers that outlived the run would keep old code after an edit.
            self._stack.callback(_end_processes)
        left = dict(enumerate(tasks))
        while left:
            try:
                yield from self._through_joblib(left, list(left))
            except BrokenProcessPool:
                # Any task that was under way may be the cause. Alone, only that one fails.
                for place in list(left)[: self._processes]:
                    try:
                        yield from self._through_joblib(left, [place])
                    except BrokenProcessPool:
                        yield left.pop(place), _CRASHED

    def _through_joblib(
        self, left: dict[int, Task], places: list[int]
    ) -> Iterator[tuple[Task, Any]]:
        remote = joblib.delayed(_remote)
        calls = (remote(self._setup, place, cloudpickle.dumps(left[place])) for place in places)
        with joblib.parallel_config("loky", n_jobs=self._processes, inner_max_num_threads=1):
            parallel = joblib.Parallel(return_as="generator_unordered", batch_size=1)
            for place, result in parallel(calls):
                yield left.pop(place), result

    def _on_cluster(self, tasks: Sequence[Task]) -> Iterator[tuple[Task, Any]]:
        # joblib's Dask back end counts the workers only once, and with one it runs tasks here.
        executor = self._client.get_executor(pure=False)
        waiting = deque(tasks)
        running: dict[concurrent.futures.Future[Any], Task] = {}
        while waiting or running:
            while waiting and len(running) < 2 * max(1, len(self._client.nthreads())):
                task = waiting.popleft()
                running[executor.submit(_remote, self._setup, 0, cloudpickle.dumps(task))] = task
            done, _ = concurrent.futures.wait(running, timeout=1, return_when="FIRST_COMPLETED")
            for future in done:
                try:
                    _, result = future.result()
                except Exception as error:
                    result = Failure(f"the cluster gave no result: {error!r}")
                yield running.pop(future), result

    @functools.cached_property
    def _client(self) -> Any:
        distributed = import_extra("distributed", extra="dask")
        try:
            client = distributed.Client(self._scheduler, timeout=_CONNECT_SECONDS)
        except (OSError, ValueError) as error:
            message = f"no Dask scheduler answers at {self._scheduler}: {error}"
            raise AnechoicError(message) from None
        self._stack.enter_context(client)
        if not (threads := client.nthreads()):
            logger.warning("waiting for a worker to join %s", self._scheduler)
        elif max(threads.values()) > 1:
            logger.warning("a worker takes one task at a time: use --nthreads 1 and --nworkers")
        return client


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


def _is_imported(cls: type) -> bool:
    """Whether a worker imports the class. Any other is sent to it whole."""
    return cls.__module__ != "__main__" and "<" not in cls.__qualname__ and bool(file_of(cls))


def _end_processes() -> None:
    get_reusable_executor(reuse=True).shutdown(kill_workers=True)


def _remote(setup: _Setup, place: int, pickled: bytes) -> tuple[int, Any]:
    def task() -> Any:
        _prepare(setup)  # Only now can the classes of its plugins be unpickled.
        return pickle.loads(pickled)()

    # The threads of a Dask worker would count each other's processor time.
    with _one_task_at_a_time, contextlib.nullcontext() if setup.parent else one_thread():
        return place, _attempt(task)


@functools.lru_cache(maxsize=1)
def _prepare(setup: _Setup) -> None:
    if setup.parent:
        _end_with(setup.parent)
    use_plugin_files(setup.plugin_files)
    for plugin in setup.registered:
        with contextlib.suppress(ImportError):  # A task that needs this plugin will say so.
            register(pickle.loads(plugin))
    for cls, written in pickle.loads(setup.code).items():
        if read_code(cls) != Code(written):
            raise AnechoicError(
                f"a worker has other code or libraries for {cls.__qualname__}: run again,"
                " and on a cluster restart the workers"
            )


@functools.cache
def _end_with(parent: int) -> None:
    """Have this worker end when its run is killed, and not go on for minutes."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
