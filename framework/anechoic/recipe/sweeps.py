"""Expands a system or condition that holds `grid` or `vary` into one entry per setting."""

import itertools
import math
import re
from collections.abc import Iterator, Mapping
from typing import Any

from anechoic.component import Component
from anechoic.errors import AnechoicError
from anechoic.recipe.document import MAX_VALUES, fault, placed, weight
from anechoic.recipe.editing import assign

MAX_CELLS = 5_000

_MODES = ("grid", "vary")
_PLACEHOLDER = re.compile(r"\{([^{}]*)\}")


def expand(
    data: Any, systems: Mapping[str, Any], conditions: Mapping[str, Any]
) -> list[dict[str, Any]]:
    """The systems and the conditions with their sweeps written out, if they are not too many."""
    sections = systems, conditions
    counts = [{name: _count(name, entry) for name, entry in each.items()} for each in sections]
    if math.prod(max(1, sum(count.values())) for count in counts) > MAX_CELLS:
        raise AnechoicError(f"this recipe has more than {MAX_CELLS:,} cells (systems × conditions)")
    pairs = zip(sections, counts, strict=True)
    values = sum(count[n] * _setting_size(n, each[n]) for each, count in pairs for n in each)
    # A condition that changes `data` holds all of it.
    values += _size(data) * sum(counts[1][n] for n in conditions if _changes_data(n, conditions[n]))
    if values > MAX_VALUES:
        raise AnechoicError(f"written out, this recipe holds more than {MAX_VALUES:,} values")
    return [_expand(section) for section in sections]


def grid_paths(name: str, entry: Any) -> list[str]:
    """The options of an entry that its grid sets."""
    return list(_axes(name, entry, "grid"))


def describe(value: Any) -> str:
    """A short form of a swept value, for names and tables."""
    if isinstance(value, Component):
        return value.label
    if isinstance(value, Mapping):
        options = ",".join(f"{k}={describe(v)}" for k, v in value.items() if k != "name")
        return f"{value.get('name', '')}({options})" if options else str(value.get("name", ""))
    if isinstance(value, list | tuple):
        return "+".join(map(describe, value))
    return "null" if value is None else str(value)


def _axes(name: str, entry: Any, mode: str) -> Mapping[str, list[Any]]:
    axes = entry.get(mode) if isinstance(entry, Mapping) else None
    if axes is None:
        return {}
    if not isinstance(axes, Mapping):
        raise fault(name, f"{name}.{mode} must map paths to lists, as in {{model.beam: [50, 90]}}")
    flat = dict(_flattened(axes))
    for path, values in flat.items():
        if not (isinstance(values, list | tuple) and values):
            raise fault(path, f"{name}.{mode}.{path} must be a list of values, as in [50, 90]")
    return flat


def _flattened(axes: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, values in axes.items():
        if isinstance(values, Mapping) and values:
            yield from _flattened(values, f"{prefix}{key}.")
        else:
            yield placed(f"{prefix}{key}", like=key), values


def _changes_data(name: str, entry: Any) -> bool:
    paths = [path for mode in _MODES for path in _axes(name, entry, mode)]
    return isinstance(entry, Mapping) and any(str(p).startswith("data") for p in [*entry, *paths])


def _count(name: str, entry: Any) -> int:
    count = 1 + sum(map(len, _axes(name, entry, "vary").values()))
    for values in _axes(name, entry, "grid").values():
        count = min(count * len(values), MAX_CELLS + 1)
    return count


def _setting_size(name: str, entry: Any) -> int:
    """How many values one setting of an entry holds at most."""
    axes = [values for mode in _MODES for values in _axes(name, entry, mode).values()]
    return _size([name, entry]) + sum(max(map(_size, values)) - _size(values) for values in axes)


def _size(value: Any) -> int:
    members = [*value, *value.values()] if isinstance(value, Mapping) else value
    return 1 + sum(map(_size, members)) if isinstance(members, list | tuple) else weight(value)


def _expand(section: Mapping[str, Any]) -> dict[str, Any]:
    expanded = {}
    for name, entry in section.items():
        for own_name, setting in _settings(name, entry):
            if own_name in expanded:
                raise fault(name, f"two entries are called {own_name}")
            expanded[own_name] = setting
    return expanded


def _settings(name: str, entry: Any) -> Iterator[tuple[str, Any]]:
    if not isinstance(entry, Mapping):
        yield name, entry
        return
    grid, vary = _axes(name, entry, "grid"), _axes(name, entry, "vary")
    base = {key: value for key, value in entry.items() if key not in _MODES}
    if not (grid or vary):
        yield name, base
        return
    short = _short_names([*grid, *vary])
    variations = [{}, *({path: value} for path, values in vary.items() for value in values)]
    for point, variation in itertools.product(itertools.product(*grid.values()), variations):
        changes = dict(zip(grid, point, strict=True)) | variation
        setting = base
        for path in sorted(changes, key=lambda path: path.count(".")):  # A component, then options.
            setting = assign(setting, path, changes[path])
        values = {path: describe(value) for path, value in changes.items()}
        own_name = _name(name, {short[path]: value for path, value in values.items()})
        yield own_name, {**setting, "sweep": {"of": name, "values": values}}


def _short_names(paths: list[str]) -> dict[str, str]:
    last = {path: path.rpartition(".")[2] for path in paths}
    ends = list(last.values())
    return {p: end if ends.count(end) == 1 and not end.isdigit() else p for p, end in last.items()}


def _name(template: str, values: Mapping[str, str]) -> str:
    placeholders = _PLACEHOLDER.findall(template)
    if unknown := [each for each in placeholders if each not in values]:
        raise fault(template, f"{template}: {{{unknown[0]}}} is not in its grid")
    rest = ",".join(f"{key}={value}" for key, value in values.items() if key not in placeholders)
    filled = _PLACEHOLDER.sub(lambda match: values[match[1]], template)
    return placed(f"{filled}[{rest}]" if rest else filled, like=template)
