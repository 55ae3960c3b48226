"""Finds components by name among the plugins. Built-in plugins are plugins like any other."""

import inspect
import logging
import re
import threading
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from importlib.metadata import EntryPoint, entry_points
from pathlib import Path
from typing import TypeVar, cast

from anechoic import hookspecs
from anechoic.component import Component
from anechoic.errors import suggestion
from anechoic.plugin import cause_of, components_of, components_of_file, read_plugin

Kind = TypeVar("Kind", bound=Component)

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Offer:
    """A component, and the plugin that it comes from."""

    component: type[Component]
    plugin: str


class Registry:
    """The components that plugins offer. A name that two of them claim belongs to neither."""

    def __init__(self) -> None:
        self.failures: dict[str, str] = {}
        """Why each installed plugin that did not load did not."""
        self.registered: dict[str, object] = {}
        """The plugins given to `register`, which another process cannot find by itself."""
        self._plugins: dict[str, Sequence[type[Component]]] = {}
        self._waiting: list[tuple[str, EntryPoint]] = []
        self._files: dict[Path, bytes] = {}
        self._index: dict[tuple[str, str], list[Offer]] = {}

    def add(self, plugin: object, name: str) -> None:
        """Take in all of a plugin, in place of its earlier version, or raise and take nothing."""
        self._plugins[name] = components_of(plugin)
        self._reindex()

    def add_installed(self, points: Iterable[EntryPoint]) -> None:
        """Load entry points. One that fails is named, and the others still work."""
        points = list(points)
        uses = Counter(point.name for point in points)
        for point in points:
            name = point.name
            if uses[name] > 1:
                name = f"{name} ({point.dist.name if point.dist else point.value})"
                logger.warning("the plugin %s shares its name with another; both are loaded", name)
            self._waiting.append((name, point))
        self.load_waiting()
        for clash in self.clashes():
            logger.warning("%s", clash)

    def load_waiting(self) -> None:
        """Load the entry points still to come, even from within the import of one of them."""
        while self._waiting:
            name, point = self._waiting.pop(0)
            try:
                self.add(point.load(), name)
            except (Exception, SystemExit) as error:
                self.failures[name] = cause_of(error)
                logger.warning("the plugin %s did not load: %s", name, self.failures[name])

    def use_files(self, paths: Iterable[Path]) -> None:
        """Make these Python files, as they now read, the only plugins that come from files."""
        sources = {path.resolve(): read_plugin(path) for path in paths}
        for path, source in list(self._files.items()):
            if sources.get(path) != source:
                del self._files[path], self._plugins[str(path)]
                self._reindex()
        for path, source in sources.items():
            if path not in self._files:
                self._plugins[str(path)] = components_of_file(path, source)
                self._files[path] = source
                self._reindex()

    @property
    def is_all_installed(self) -> bool:
        """Whether a new process would find every one of these plugins by itself."""
        return not (self.registered or self._files)

    def offers(self) -> list[Offer]:
        """Everything on offer, by kind and then by name."""
        kinds = [kind.kind for kind in hookspecs.HOOKS]
        keys = sorted(self._index, key=lambda key: (kinds.index(key[0]), key[1]))
        return [offer for key in keys for offer in self._index[key]]

    def components(self, kind: type[Kind]) -> dict[str, type[Kind]]:
        """The components of one kind that their names identify."""
        return {
            name: cast(type[Kind], self._index[kind.kind, name][0].component)
            for name in self._names(kind.kind)
            if len(self.claims(kind.kind, name)) == 1
        }

    def claims(self, kind: str, name: str) -> list[Offer]:
        """The offers that answer to `name`, as the family ``april-N`` does to ``april-5``."""
        offers = self._index.get((kind, name), [])
        if numbered := re.fullmatch(r"(.*-)[0-9]+", name):
            family = self._index.get((kind, f"{numbered[1]}N"), [])
            return offers + [offer for offer in family if offer.component.number_option]
        return offers

    def clashes(self) -> list[str]:
        """A message for each name that more than one component claims."""
        claims = ((name, self.claims(kind, name)) for kind, name in self._index)
        return [_clash(name, offers) for name, offers in claims if len(offers) > 1]

    def find(self, kind: type[Kind], name: str) -> tuple[type[Kind], dict[str, str]]:
        """The component called `name` and the options that the name sets, or a `ValueError`."""
        offers = self.claims(kind.kind, name)
        if not offers:
            raise ValueError(self.unknown(kind.kind, name, self._names(kind.kind)))
        if len(offers) > 1:
            raise ValueError(_clash(name, offers))
        component = cast(type[Kind], offers[0].component)
        if component.number_option and name != component.name:
            return component, {component.number_option: name.rpartition("-")[2]}
        return component, {}

    def unknown(self, what: str, name: str, known: Sequence[str]) -> str:
        """The message for a `name` that is not among the `known` ones."""
        message = f"unknown {what.replace('_', ' ')} {name!r}; {suggestion(name, known)}"
        if self.failures:
            message += f" (plugins that did not load: {', '.join(self.failures)})"
        return message

    def _names(self, kind: str) -> list[str]:
        return sorted(name for its_kind, name in self._index if its_kind == kind)

    def _reindex(self) -> None:
        index: dict[tuple[str, str], list[Offer]] = defaultdict(list)
        for plugin, components in self._plugins.items():
            for component in components:
                rivals = index[component.kind, component.name]
                if all(rival.component is not component for rival in rivals):
                    rivals.append(Offer(component, plugin))
        self._index = dict(index)


def _clash(name: str, offers: Sequence[Offer]) -> str:
    kind = offers[0].component.kind.replace("_", " ")
    rivals = " and ".join(f"{offer.component.__name__} of {offer.plugin}" for offer in offers)
    return f"the {kind} name {name!r} is claimed by {rivals}; rename or remove one to use it"


_lock = threading.RLock()
_registry: Registry | None = None


def registry() -> Registry:
    """This process's registry, filled from the entry points of the group ``anechoic``."""
    global _registry
    with _lock:
        if _registry is None:
            _registry = Registry()
            _registry.add_installed(entry_points(group="anechoic"))
        _registry.load_waiting()  # For a plugin that looks a component up while it is imported.
        return _registry


def use_plugin_files(paths: Iterable[Path]) -> None:
    """Run these files of plugins, and forget any others. It is cheap while none has changed."""
    with _lock:
        registry().use_files(paths)


def register(plugin: object) -> None:
    """Add a plugin that is not installed: a module or object that implements hooks.

    Registering a module or class of the same name again replaces it, as a notebook needs.
    """
    owner = plugin if inspect.ismodule(plugin) or inspect.isclass(plugin) else type(plugin)
    name = owner.__name__ if inspect.ismodule(owner) else f"{owner.__module__}.{owner.__qualname__}"
    with _lock:
        registry().add(plugin, name)
        registry().registered[name] = plugin
