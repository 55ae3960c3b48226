"""Trained models on disk: a NumPy archive of arrays and a JSON header, never a pickle."""

import hashlib
import json
import zipfile
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Generic, NoReturn, TypeVar
from urllib.parse import quote, unquote

import numpy as np
from numpy.typing import NDArray
from pydantic import ValidationError

from anechoic.component import faults_of
from anechoic.contracts.training import Parameters, Trainable
from anechoic.errors import AnechoicError
from anechoic.files import atomically

FORMAT_VERSION = 1
MAX_UNPACKED_MB = 256

_HEADER = "__header__"

Kind = TypeVar("Kind", bound=Trainable)
Arrays = dict[str, NDArray[Any]]


@dataclass(frozen=True, eq=False)
class Model(Generic[Kind]):
    """A component together with what it has learnt."""

    component: Kind
    parameters: Parameters

    def save(self, path: Path | str) -> None:
        """Write the model to `path`, by convention an ``.npz`` file."""
        arrays, spec = dict(_flatten(self.parameters)), self.component.spec()
        header = {
            "format": FORMAT_VERSION,
            "kind": self.component.kind,
            "component": spec,
            "arrays": {name: _describe(array) for name, array in arrays.items()},
            "digest": _digest(spec, arrays),
        }
        arrays[_HEADER] = np.array(json.dumps(header))
        with atomically(Path(path)) as partial, zipfile.ZipFile(partial, "w") as archive:
            for name, array in arrays.items():
                member = zipfile.ZipInfo(f"{name}.npy")  # Undated: equal models, equal files.
                member.compress_type = zipfile.ZIP_DEFLATED
                with archive.open(member, "w") as file:
                    np.lib.format.write_array(file, array, allow_pickle=False)


def load_model(path: Path | str, kind: type[Kind]) -> Model[Kind]:
    """Read a model of the given `kind`, such as `AcousticModel`. It runs no code from the file."""
    spec, parameters = _load(path, kind.kind)
    try:
        return Model(kind.from_spec(spec), parameters)
    except ValidationError as error:
        cause = faults_of(error)
    except ValueError as error:
        cause = str(error)
    raise AnechoicError(f"{path}: does not suit the installed plugins: {cause}")


def load_parameters(path: Path | str, kind: str) -> Parameters:
    """Read only what a model has learnt, so the components that it names need not be installed."""
    return _load(path, kind)[1]


def _load(path: Path | str, kind: str) -> tuple[Any, Parameters]:
    try:
        header, arrays = _read(Path(path))
        _check(header, arrays, kind)
        return header["component"], _nest(arrays, str(path))
    except AnechoicError as error:
        raise AnechoicError(f"{path}: {error}") from None
    except (FileNotFoundError, IsADirectoryError, PermissionError) as error:
        raise AnechoicError(f"{path}: {error.strerror}") from None
    except Exception as error:  # zipfile, zlib, NumPy and json raise a dozen kinds between them.
        raise AnechoicError(f"{path}: is not a model file, or is damaged ({error})") from None


def _read(path: Path) -> tuple[dict[str, Any], Arrays]:
    with zipfile.ZipFile(path) as archive:
        members = {info.filename.removesuffix(".npy"): info for info in archive.infolist()}
        if _HEADER not in members:
            raise AnechoicError("is an archive, but not a model that anechoic saved")
        if (size := sum(info.file_size for info in members.values()) >> 20) > MAX_UNPACKED_MB:
            raise AnechoicError(f"unpacks to {size} MB; the limit is {MAX_UNPACKED_MB}")

        def read(info: zipfile.ZipInfo) -> NDArray[Any]:
            # Only with these two does zipfile stop at the stated size.
            if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                raise ValueError("unknown compression")
            with archive.open(info) as file:
                return np.lib.format.read_array(file, allow_pickle=False)

        header = json.loads(read(members.pop(_HEADER)).item())
        if header["format"] != FORMAT_VERSION:
            versions = f"{header['format']!r}, and this version reads {FORMAT_VERSION}"
            raise AnechoicError(f"has format {versions}. If it is newer, upgrade anechoic")
        return header, {name: read(info) for name, info in members.items()}


def _check(header: dict[str, Any], arrays: Arrays, kind: str) -> None:
    if header["kind"] != kind:
        kinds = f"{header['kind']}, not {kind}".replace("_", " ")
        raise AnechoicError(f"holds a model of the kind {kinds}")
    for name, saved in header["arrays"].items():
        if name not in arrays:
            raise AnechoicError(f"is damaged: the array {name} is missing")
        if (found := _describe(arrays[name])) != saved:
            raise AnechoicError(f"is damaged: the array {name} is {found}, not {saved}")
    # Compiled code trusts that the arrays fit each other and the options.
    if header["digest"] != _digest(header["component"], arrays):
        raise AnechoicError("is damaged: its arrays or options changed after it was saved")


def _describe(array: NDArray[Any]) -> str:
    return f"{array.dtype}{list(array.shape)}"


def _digest(spec: Mapping[str, Any], arrays: Arrays) -> str:
    digest = hashlib.sha256(json.dumps([spec, sorted(arrays)], sort_keys=True).encode())
    for name in sorted(arrays):
        digest.update(arrays[name].tobytes())
    return digest.hexdigest()


def _flatten(parameters: Parameters, prefix: str = "") -> Iterator[tuple[str, NDArray[Any]]]:
    if prefix and not parameters:
        yield prefix, np.zeros(0)
    for key, value in parameters.items():
        name = prefix + quote(str(key), safe="")
        if isinstance(value, Mapping):
            yield from _flatten(value, f"{name}/")
        elif (array := np.asarray(value)).dtype.hasobject:
            raise AnechoicError(f"the parameter {name} is not an array of numbers or text")
        elif array.dtype.kind in "fc" and np.isnan(array).any():
            raise AnechoicError(f"the parameter {name} holds NaN")
        else:
            yield name, array


class _MissingParameterError(AnechoicError, KeyError):
    __str__ = AnechoicError.__str__


class _Loaded(dict[str, Any]):
    """Parameters that name their file when a component asks for one that is not there."""

    def __init__(self, source: str) -> None:
        self._source = source

    def __missing__(self, key: str) -> NoReturn:
        raise _MissingParameterError(f"{self._source}: lacks the array {key}; train it again")


def _nest(arrays: Arrays, source: str) -> Parameters:
    parameters = _Loaded(source)
    for name, array in arrays.items():
        *parents, leaf = map(unquote, name.split("/"))
        branch = parameters
        for parent in parents:
            branch = branch.setdefault(parent, _Loaded(source))
        if leaf:
            branch[leaf] = array
    return parameters
