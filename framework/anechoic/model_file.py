"""Trained models on disk: a NumPy archive of arrays and a JSON header, never a pickle."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Generic, TypeVar

import numpy as np

from anechoic.contracts.training import Parameters, Trainable
from anechoic.files import atomically

FORMAT_VERSION = 1
_HEADER = "__header__"

Kind = TypeVar("Kind", bound=Trainable)


@dataclass(frozen=True, eq=False)
class Model(Generic[Kind]):
    """A component together with what it has learnt."""

    component: Kind
    parameters: Parameters

    def save(self, path: Path | str) -> None:
        """Write the model to `path`, by convention an ``.npz`` file."""
        header = {
            "format": FORMAT_VERSION,
            "kind": self.component.kind,
            "component": self.component.spec(),
        }
        arrays = dict(_flatten(self.parameters), **{_HEADER: np.array(json.dumps(header))})
        with atomically(Path(path)) as partial, partial.open("wb") as file:
            np.savez_compressed(file, allow_pickle=False, **arrays)


def load_model(path: Path | str, kind: type[Kind]) -> Model[Kind]:
    """Read a model of the given `kind`, such as `AcousticModel`."""
    with np.load(path, allow_pickle=False) as archive:
        header = json.loads(str(archive[_HEADER]))
        parameters: dict[str, Any] = {}
        for key in archive.files:
            if key != _HEADER:
                *parents, leaf = key.split("/")
                branch = parameters
                for parent in parents:
                    branch = branch.setdefault(parent, {})
                if leaf:
                    branch[leaf] = archive[key]
    return Model(kind.from_spec(header["component"]), parameters)


def _flatten(parameters: Parameters, prefix: str = "") -> Iterator[tuple[str, Any]]:
    if prefix and not parameters:
        yield prefix, np.zeros(0)
    for key, value in parameters.items():
        if isinstance(value, dict):
            yield from _flatten(value, f"{prefix}{key}/")
        else:
            yield f"{prefix}{key}", np.asarray(value)
