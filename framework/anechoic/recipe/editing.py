"""Changes to a recipe's plain data. Each returns a copy, as aliases and sweeps share parts."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from anechoic.component import Component
from anechoic.recipe.document import MAX_DEPTH, Text, fault, placed, read_value


def merge(base: Any, change: Any) -> Any:
    """Lay `change` over `base`. Mappings combine, but another component starts afresh."""
    if not isinstance(change, Mapping):
        return change
    base = _as_options(base)
    if not isinstance(base, Mapping) or change.get("name", base.get("name")) != base.get("name"):
        return change
    return {**base, **{key: merge(base.get(key), value) for key, value in change.items()}}


def read_override(assignment: str) -> tuple[str, Any]:
    """The dotted path and the value of ``KEY=VALUE``, whose value is YAML."""
    key, equals, value = assignment.partition("=")
    # The name of a swept entry holds signs of its own: systems.hmm[gaussians=2].seed=1.
    while equals and key.count("[") > key.count("]"):
        more, equals, value = value.partition("=")
        key += f"={more}"
    path = Text(key.strip())
    path.place, path.folder = f"the override {assignment}", Path.cwd()
    if not equals:
        raise fault(path, "expected KEY=VALUE, such as data.limit=20")
    return path, read_value(value, path.place)


def assign(tree: Any, path: str, value: Any) -> Any:
    """Put `value` at a dotted `path`, such as ``model.solver`` or ``test.1.snr``."""
    steps = path.split(".")
    if not all(steps) or len(steps) > MAX_DEPTH:
        raise fault(path, f"{path!r} is not a dotted path such as model.solver")
    return _assign(tree, steps, value, path)


def _assign(tree: Any, steps: list[str], value: Any, path: str) -> Any:
    if not steps:
        return value
    if isinstance(tree, list | tuple):
        places = [str(place) for place in range(len(tree))]
        if steps[0] not in places:
            raise fault(path, f"{steps[0]!r} is no place in a list of {len(tree)}; count from 0")
        items = list(tree)
        items[int(steps[0])] = _assign(tree[int(steps[0])], steps[1:], value, path)
        return items
    tree = _as_options(tree)
    options = dict(tree) if isinstance(tree, Mapping) else {}
    if steps[0] == "0" and "name" in options:  # A list of one component, written without brackets.
        return _assign([options], steps, value, path)
    # A system's name may hold dots itself.
    taken = max((n for n in range(len(steps) + 1) if ".".join(steps[:n]) in options), default=1)
    key = placed(".".join(steps[:taken]), like=path)
    options[key] = _assign(options.get(key), steps[taken:], value, path)
    return options


def _as_options(spec: Any) -> Any:
    if isinstance(spec, Component):
        return spec.spec()
    return {"name": spec} if isinstance(spec, str) else spec
