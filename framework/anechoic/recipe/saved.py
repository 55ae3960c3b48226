"""Systems that take their parameters from a saved file."""

import functools
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any

from anechoic.component import AfterTraining, Component
from anechoic.contracts.enhancement import Enhancer
from anechoic.contracts.recognition import AcousticModel
from anechoic.contracts.rooms import RoomModel
from anechoic.contracts.training import Trainable
from anechoic.errors import AnechoicError
from anechoic.model_file import load_model
from anechoic.recipe.document import fault, path_of
from anechoic.recipe.editing import merge
from anechoic.recipe.model import System
from anechoic.recipe.sweeps import describe

_KINDS: dict[str, type[Trainable]] = {"enhancer": Enhancer, "model": AcousticModel}


class SavedModels:
    """The files of one recipe. Each is read once, however many entries of a sweep name it."""

    def __init__(self) -> None:
        self._read: Callable[[Path, str], Trainable] = functools.cache(
            lambda path, part: load_model(path, _KINDS[part]).component
        )

    def completed(self, written: Any) -> Any:
        """A system's plain data, laid over the components of its files."""
        for part, _, saved in self._named_in(written):
            change = written.get(part) or {}
            change = {"name": change} if isinstance(change, str) else change
            written = {**written, part: merge(saved.spec(), change)}
        return written

    def refuse_changes(self, written: Any, system: System) -> None:
        """Raise if `system` changes what its files were trained with."""
        for part, file, saved in self._named_in(written):
            for path, was, now in _changes(part, saved, getattr(system, part)):
                difference = f"{path}: {describe(was)}, not {describe(now)}"
                cure = f"leave that out, or remove `{part}_from` to train anew"
                raise fault(file, f"{file} was trained with {difference}; {cure}")

    def _named_in(self, written: Any) -> Iterator[tuple[str, str | Path, Trainable]]:
        for part in _KINDS if isinstance(written, Mapping) else ():
            file = written.get(f"{part}_from")
            if isinstance(file, str | Path) and file != "bundled":
                try:
                    saved = self._read(path_of(file), part)
                except AnechoicError as error:
                    raise fault(file, str(error)) from None
                yield part, file, saved


def _changes(path: str, was: Any, now: Any) -> Iterator[tuple[str, Any, Any]]:
    """The options that differ and that training depends on, with both values."""
    if isinstance(now, RoomModel) and not now.needs_condition:
        return  # Word models serve in any room.
    if isinstance(now, Component) and type(was) is type(now):
        if isinstance(now, Trainable) and not now.learns:
            return
        for key, field in type(now).model_fields.items():
            if AfterTraining not in field.metadata:
                yield from _changes(f"{path}.{key}", getattr(was, key), getattr(now, key))
    elif isinstance(was, tuple) and isinstance(now, tuple) and len(was) == len(now):
        for place, pair in enumerate(zip(was, now, strict=True)):
            yield from _changes(f"{path}.{place}", *pair)
    elif was != now:
        yield path, was, now
