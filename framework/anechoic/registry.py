"""Finds components by name among the installed plugins."""

import difflib
import functools
import logging
import re
from importlib.metadata import entry_points
from typing import TypeVar

import pluggy

from anechoic import hookspecs
from anechoic.component import Component

Kind = TypeVar("Kind", bound=Component)

logger = logging.getLogger(__name__)


class Registry:
    """The components that plugins offer. Built-in plugins are plugins like any other."""

    def __init__(self) -> None:
        self._manager = pluggy.PluginManager("anechoic")
        self._manager.add_hookspecs(hookspecs)

    def add(self, plugin: object, name: str | None = None) -> None:
        """Take in a module or object that implements hooks."""
        self._manager.register(plugin, name)
        self._manager.check_pending()

    def components(self, kind: type[Kind]) -> dict[str, type[Kind]]:
        """All components of one kind, by name."""
        offers = getattr(self._manager.hook, hookspecs.HOOKS[kind])()
        return {component.name: component for offer in offers for component in offer}

    def find(self, kind: type[Kind], name: str) -> tuple[type[Kind], dict[str, str]]:
        """The component called `name` and the options that the name sets, or a `ValueError`."""
        components = self.components(kind)
        if name in components:
            return components[name], {}
        if numbered := re.fullmatch(r"(.*-)([0-9]+)", name):
            family = components.get(f"{numbered[1]}N")
            if family and family.number_option:
                return family, {family.number_option: numbered[2]}
        choices = difflib.get_close_matches(name, components) or sorted(components)
        raise ValueError(f"unknown {kind.kind} {name!r}; try {', '.join(choices)}")


@functools.cache
def registry() -> Registry:
    """This process's registry, filled from the entry points of the group ``anechoic``."""
    found = Registry()
    for entry_point in entry_points(group="anechoic"):
        try:
            found.add(entry_point.load(), entry_point.name)
        except Exception as error:
            logger.warning("the plugin %s did not load: %r", entry_point.name, error)
    return found


def register(plugin: object) -> None:
    """Add a plugin that is not installed: a module or object that implements hooks."""
    registry().add(plugin)
