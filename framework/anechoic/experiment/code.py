"""A digest of the code that a class runs, so that an edit redoes what it may change, and no more.

It covers the modules of the class and its bases, the project's modules that those import, the
components that they create by name, the data files beside them, and the versions of libraries.
Comments, docstrings and layout do not count.
"""

import ast
import contextlib
import functools
import importlib.metadata
import importlib.util
import logging
import sys
import time
import uuid
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from anechoic.component import Component
from anechoic.experiment.cache import digest
from anechoic.files import file_digest
from anechoic.registry import registry

# These find components and report errors, which changes no figure.
_PLUMBING = {"anechoic.component", "anechoic.errors", "anechoic.hookspecs", "anechoic.registry"}
_DISTRIBUTIONS = {"sklearn": "scikit-learn"}
# The import of `logging` is the earliest moment of this process that Python records.
_STARTED = time.time() - logging.makeLogRecord({}).relativeCreated / 1000


class Code(NamedTuple):
    """All the code that a class may run."""

    written: str
    """A digest of the files as they now read."""
    unsure: tuple[str, ...] = ()
    """A token of this process for each module that may differ from its file, or has none."""


@dataclass(frozen=True)
class _Source:
    digest: str
    imports: tuple[tuple[str, str], ...]
    """Pairs of a module, relative or not, and a name taken from it."""
    created: frozenset[str]
    """The text in calls that create components."""


def file_of(cls: type) -> Path | None:
    """The file that defines a class. One typed into a notebook has none."""
    file = getattr(sys.modules.get(cls.__module__), "__file__", None)
    return Path(file) if file and file.endswith(".py") and Path(file).is_file() else None


def source_digest(path: Path) -> str:
    """A digest of one module's code, without what it imports."""
    return _parse(path.read_bytes()).digest


def read_code(cls: type) -> Code:
    """Follow the imports of `cls`."""
    walk = _Walk()
    walk.visit_class(cls)
    return Code(digest(cls.__qualname__, sorted(walk.found)), tuple(sorted(walk.unsure)))


def code_digest(cls: type) -> str:
    """A digest of all the code that `cls` may run."""
    return digest(read_code(cls))


class _Walk:
    def __init__(self) -> None:
        self.found: set[str] = set()
        self.unsure: set[str] = set()
        self._seen: set[object] = set()
        offers = registry().offers()
        self._components = [offer.component for offer in offers]
        self._own = {"anechoic"} | {each.__module__.partition(".")[0] for each in self._components}

    def _is_new(self, thing: object) -> bool:
        new = thing not in self._seen
        self._seen.add(thing)
        return new

    def visit_class(self, cls: type) -> None:
        for base in cls.__mro__:
            if base in Component.__mro__ or base.__module__ in sys.stdlib_module_names:
                continue
            if file := file_of(base):
                self._visit_module(base.__module__, file)
            else:
                self.unsure.add(uuid.uuid4().hex)

    def _visit_module(self, name: str, file: Path) -> None:
        if not self._is_new(file):
            return
        source = _parse(file.read_bytes())
        self.found.add(source.digest)
        # A notebook goes on running what it imported before an edit. A reload makes a new spec.
        spec = getattr(sys.modules.get(name), "__spec__", None)
        if spec and _STARTED < file.stat().st_mtime <= time.time():
            self.unsure.add(vars(spec).setdefault("anechoic_token", uuid.uuid4().hex))
        package = name if file.stem == "__init__" else name.rpartition(".")[0]
        if package and package != "anechoic" and self._is_new(file.parent):
            self.found.update(f"{each.name} {file_digest(each)}" for each in _bundled(file.parent))
        for module, member in source.imports:
            with contextlib.suppress(ImportError):
                self._visit_import(importlib.util.resolve_name(module, package), member)
        self._visit_created(source.created)

    def _visit_import(self, module: str, name: str) -> None:
        top = module.partition(".")[0]
        if top in sys.stdlib_module_names or not self._is_new((module, name)):
            return
        if top not in self._own and (version := _version(top)):
            self.found.add(f"{top} {version}")
            return
        for candidate in (f"{module}.{name}", _public_names().get((module, name), module)):
            if file := _module_file(candidate):
                if candidate not in _PLUMBING:
                    self._visit_module(candidate, file)
                return

    def _visit_created(self, texts: frozenset[str]) -> None:
        for component in self._components if texts else ():
            family = component.number_option and component.name.removesuffix("N")
            named = any(t == component.name or t.rstrip("0123456789") == family for t in texts)
            if named and self._is_new(component):
                self.visit_class(component)
                defaults = [
                    f.default for f in component.model_fields.values() if f.validate_default
                ]
                self._visit_created(frozenset(repr(defaults).split("'")[1::2]))


@functools.cache
def _parse(source: bytes) -> _Source:
    tree = ast.parse(source)
    imports: list[tuple[str, str]] = []
    created: set[str] = set()
    for node in ast.walk(tree):
        match node:
            case ast.Import(names=names):
                imports += [(alias.name, "*") for alias in names]
            case ast.ImportFrom(module=module, names=names, level=level):
                imports += [("." * level + (module or ""), alias.name) for alias in names]
            case ast.Attribute(value=ast.Name(id="anechoic"), attr=name):
                imports.append(("anechoic", name))
            case ast.Call(
                func=ast.Name(id="import_extra") | ast.Attribute(attr="import_extra"),
                args=[ast.Constant(value=str(module))],
            ):
                imports.append((module, "*"))
            case ast.Call(func=ast.Attribute(attr="create" | "from_spec")):
                created |= {str(n.value) for n in ast.walk(node) if isinstance(n, ast.Constant)}
            case ast.Module() | ast.ClassDef() | ast.FunctionDef():
                node.body = [statement for statement in node.body if not _is_docstring(statement)]
    return _Source(digest(ast.dump(tree)), tuple(imports), frozenset(created))


def _is_docstring(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)


@functools.cache
def _public_names() -> dict[tuple[str, str], str]:
    """The module behind each of anechoic's public names."""
    stub = _parse((Path(__file__).parents[1] / "__init__.pyi").read_bytes())
    return {("anechoic", name): f"anechoic{module}" for module, name in stub.imports}


def _module_file(module: str) -> Path | None:
    """A module's source, found without running it or its packages."""
    top, *rest = module.split(".")
    try:
        spec = importlib.util.find_spec(top)
    except ValueError:
        return None
    if spec is None:
        return None
    if not spec.submodule_search_locations:
        return (
            Path(spec.origin) if not rest and spec.origin and spec.origin.endswith(".py") else None
        )
    stems = [Path(folder, *rest) for folder in spec.submodule_search_locations]
    files = (file for stem in stems for file in (stem / "__init__.py", Path(f"{stem}.py")))
    return next((file for file in files if file.is_file()), None)


@functools.cache
def _version(top: str) -> str | None:
    """The version of an installed library. The user's own modules, editable or loose, have none."""
    file = _module_file(top)
    if file and not {"site-packages", "dist-packages"} & set(file.parts):
        return None
    with contextlib.suppress(importlib.metadata.PackageNotFoundError):
        return importlib.metadata.version(_DISTRIBUTIONS.get(top, top))
    # This reads every installed package's list of files, which is too slow to do always.
    owners = importlib.metadata.packages_distributions().get(top, []) if file else []
    return " ".join(map(importlib.metadata.version, owners)) or "unknown"


def _bundled(folder: Path) -> Iterator[Path]:
    for entry in folder.iterdir():
        if entry.name.startswith((".", "__")) or entry.suffix in (".py", ".pyi"):
            continue
        if entry.is_file():
            yield entry
        elif entry.is_dir() and not any(entry.glob("*.py")):
            yield from _bundled(entry)
