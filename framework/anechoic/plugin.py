"""From one plugin, or one file of them, to its components."""

import hashlib
import inspect
import linecache
import sys
import traceback
from collections.abc import Iterable
from pathlib import Path
from types import ModuleType

import pluggy

from anechoic import hookspecs
from anechoic.component import Component
from anechoic.errors import AnechoicError, suggestion


def components_of(plugin: object) -> list[type[Component]]:
    """Call the hooks of a module or object, and check what they return."""
    # A manager of its own keeps one plugin's faults from the others' hooks.
    manager = pluggy.PluginManager("anechoic")
    manager.add_hookspecs(hookspecs)
    manager.register(plugin)
    hooks = list(hookspecs.HOOKS.values())
    marked = [caller.name for caller in manager.get_hookcallers(plugin) or ()]
    try:
        manager.check_pending()
    except pluggy.PluginValidationError:
        misspelt = next(name for name in marked if name not in hooks)
        raise AnechoicError(f"unknown hook {misspelt}; {suggestion(misspelt, hooks)}") from None
    for hook in hooks:
        if hook in dir(plugin) and hook not in marked:
            raise AnechoicError(f"{hook} lacks the decorator @anechoic.hookimpl")
    if not marked:
        raise AnechoicError(f"it implements no hook; the hooks are {', '.join(hooks)}")
    components = []
    for kind, hook in hookspecs.HOOKS.items():
        if hook in marked:
            for offered in getattr(manager.hook, hook)() or [None]:  # pluggy drops a None.
                if not isinstance(offered, Iterable) or isinstance(offered, Component | str):
                    raise AnechoicError(f"{hook} must return a list of classes, not {offered!r}")
                components += [_checked(component, kind, hook) for component in offered]
    return components


def read_plugin(path: Path) -> bytes:
    """The source of a file of plugins."""
    try:
        return path.read_bytes()
    except OSError as error:
        raise AnechoicError(f"{path}: cannot read this plugin: {error.strerror}") from None


def components_of_file(path: Path, source: bytes) -> list[type[Component]]:
    """Run a file of plugins. Any fault in it raises `AnechoicError`, with its line."""
    try:
        return components_of(_execute(path, source))
    except (Exception, SystemExit) as error:
        raise AnechoicError(f"{_place(error, path)}: {cause_of(error)}") from error


def cause_of(error: BaseException) -> str:
    """Why a plugin did not load, on one line."""
    return str(error) if isinstance(error, AnechoicError) else f"{type(error).__name__}: {error}"


def _checked(component: object, kind: type[Component], hook: str) -> type[Component]:
    if not (inspect.isclass(component) and issubclass(component, kind)):
        raise AnechoicError(f"{hook} must return subclasses of {kind.__name__}, not {component!r}")
    name = getattr(component, "name", None)
    if not (isinstance(name, str) and name):
        line = f'name = "my-{kind.kind}"'
        raise AnechoicError(f"{component.__name__} needs a line such as {line}, with no type")
    if missing := sorted(component.__abstractmethods__):
        raise AnechoicError(f"{component.__name__} lacks the method {', '.join(missing)}")
    return component


def _execute(path: Path, source: bytes) -> ModuleType:
    # The name is the same in every process, so that pickles find the classes, and hides no module.
    module = ModuleType(f"anechoic_file_{hashlib.sha256(bytes(path)).hexdigest()[:12]}")
    module.__file__ = str(path)
    sys.modules[module.__name__] = module
    linecache.cache.pop(str(path), None)
    # An import could run stale bytecode: Python misses an edit of equal size within one second.
    exec(compile(source, path, "exec"), vars(module))
    return module


def _place(error: BaseException, path: Path) -> str:
    frames = traceback.extract_tb(error.__traceback__)
    lines = [frame.lineno for frame in frames if frame.filename == str(path)]
    return f"{path}:{lines[-1]}" if lines else str(path)
