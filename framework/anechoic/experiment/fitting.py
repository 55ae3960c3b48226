"""Training through the cache, so that no two tasks, workers or runs train the same thing."""

import contextlib
import functools
import logging
import threading
import time
from collections.abc import Iterator
from dataclasses import dataclass, replace

import filelock

from anechoic.contracts.data import Degradation
from anechoic.contracts.training import Parameters, Trainable, Training
from anechoic.experiment.cache import Cache, digest
from anechoic.experiment.failure import blaming
from anechoic.experiment.fingerprints import Fingerprints
from anechoic.files import file_digest
from anechoic.model_file import Model, load_parameters

_WORTH_KEEPING = 1.0
"""Processor seconds. A task that has done more waits for a lock and does not start again."""

logger = logging.getLogger(__name__)


class Busy(BaseException):
    """Another worker is training what this task needs. No `except Exception` may catch this."""


@dataclass(frozen=True, eq=False, kw_only=True)
class CachedTraining(Training):
    """Training data whose `fit` remembers."""

    fingerprints: Fingerprints
    patient_from: float = 0.0
    """The processor time from which it waits for another worker rather than raise `Busy`."""

    @property
    def cache(self) -> Cache:
        """Where trained models are kept."""
        return self.fingerprints.cache

    @functools.cached_property
    def _speech(self) -> str:
        return digest(self.fingerprints.utterances(self.utterances), self.vocabulary)

    def varied(self, degradations: tuple[Degradation, ...], seed: int | None) -> "CachedTraining":
        """The same speech in a condition, and maybe with another seed."""
        varied = replace(self, degradations=degradations, seed=self.seed if seed is None else seed)
        vars(varied)["_speech"] = self._speech  # Spares each cell a digest of all the speech.
        return varied

    def key(self, component: Trainable) -> str:
        """The digest of all that training `component` depends on."""
        degradations = self.degradations if component.needs_condition else ()
        described = self.fingerprints.of(component, in_training=True)
        return digest(described, self.fingerprints.of(degradations), self._speech, self.seed)

    def fit(self, component: Trainable) -> Parameters:
        if not component.learns:
            return {}
        key = self.key(component)
        for note in self.ensure(component, key):
            logger.warning("%s", note)
        # Reading back what was stored makes the first run see what later ones do.
        return load_parameters(self.cache.path("models", key, ".npz"), component.kind)

    def ensure(self, component: Trainable, key: str) -> list[str]:
        """Have the trained `component` in the cache, and return what its training warned of."""
        path = self.cache.path("models", key, ".npz")
        if (notes := cached_notes(self.cache, key)) is not None:
            return notes
        patient = time.process_time() >= self.patient_from
        path.parent.mkdir(parents=True, exist_ok=True)
        lock = filelock.FileLock(path.with_suffix(".lock"))
        try:
            lock.acquire(blocking=patient)
        except filelock.Timeout:
            raise Busy from None
        try:
            if (notes := cached_notes(self.cache, key)) is None:
                training = self if component.needs_condition else replace(self, degradations=())
                with _warnings() as notes, blaming(component):
                    Model(component, component.fit(training)).save(path)
                entry = {"component": component.spec(), "notes": notes, "file": file_digest(path)}
                self.cache.write("models", key, entry)
            return notes
        finally:
            lock.release()


@dataclass(frozen=True, eq=False)
class Fit:
    """The task of training one component."""

    key: str
    component: Trainable
    training: CachedTraining
    patient: bool = False

    def __call__(self) -> list[str] | None:
        """Return the training's warnings, or None if the worker had better do something else."""
        patient_from = 0.0 if self.patient else time.process_time() + _WORTH_KEEPING
        training = replace(self.training, patient_from=patient_from)
        try:
            return training.ensure(self.component, self.key)
        except Busy:
            return None


def cached_notes(cache: Cache, key: str) -> list[str] | None:
    """What a finished training warned of, or None if the cache lacks it."""
    entry, path = cache.read("models", key), cache.path("models", key, ".npz")
    whole = entry is not None and path.exists() and entry["file"] == file_digest(path)
    return list(entry["notes"]) if whole else None


class _Notes(logging.Handler):
    def __init__(self) -> None:
        super().__init__(logging.WARNING)
        self.notes: list[str] = []
        self._thread = threading.get_ident()

    def emit(self, record: logging.LogRecord) -> None:
        if record.thread == self._thread and record.getMessage() not in self.notes:
            self.notes.append(record.getMessage())


@contextlib.contextmanager
def _warnings() -> Iterator[list[str]]:
    """Collect logged warnings in place of printing them."""
    root, handler = logging.getLogger(), _Notes()
    handlers, root.handlers = root.handlers, [handler]
    try:
        yield handler.notes
    finally:
        root.handlers = handlers
