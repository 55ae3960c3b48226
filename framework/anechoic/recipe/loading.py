"""From a name, a file or a mapping to a checked recipe."""

import os
from collections.abc import Iterable, Mapping, Sequence
from importlib import resources
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError

from anechoic.errors import AnechoicError, suggestion
from anechoic.recipe import sweeps
from anechoic.recipe.document import fault, path_of, read_document
from anechoic.recipe.editing import assign, merge, read_override
from anechoic.recipe.faults import explain
from anechoic.recipe.model import Condition, Recipe, System, chosen_class, matching, models_in
from anechoic.recipe.saved import SavedModels
from anechoic.registry import Kind, use_plugin_files

MAX_EXTENSIONS = 8

_SWEPT = ("systems", "conditions")


def built_in_recipes() -> dict[str, Path]:
    """The recipes that come with anechoic, by name."""
    files = (Path(str(file)) for file in resources.files("anechoic_recipes").iterdir())
    return {file.stem: file for file in sorted(files) if file.suffix == ".yaml"}


def locate(name: str | Path) -> Path:
    """The file that a path or a built-in recipe's name means."""
    path, built_in = path_of(name), built_in_recipes()
    if str(name) in built_in and not path.is_file():
        return built_in[str(name)]
    if not os.path.lexists(path):
        beside = (str(Path(name).with_name(file.name)) for file in path.parent.glob("*.y*ml"))
        choices = suggestion(str(name), [*beside, *built_in])
        raise fault(name, f"no file or built-in recipe is called {name}; {choices}")
    return path


def load_recipe(
    source: str | Path | Mapping[str, Any],
    overrides: Sequence[str] = (),
    *,
    allow_code: bool = False,
) -> Recipe:
    """Read a recipe, apply ``KEY=VALUE`` overrides, expand its sweeps and check all of it."""
    file = None if isinstance(source, Mapping) else locate(source)
    written = _extended(source if file is None else read_document(file), [file] if file else [])
    written.setdefault("conditions", {"clean": {}})
    for assignment in [overrides] if isinstance(overrides, str) else overrides:
        written = _overridden(written, *read_override(assignment))
    systems, conditions = _expanded(written).values()
    _load_plugins(written.get("plugins") or [], allow_code)

    removed = {name for name, entry in written["conditions"].items() if entry is None}
    saved = SavedModels()
    written["systems"] = {name: saved.completed(each) for name, each in systems.items()}
    written["conditions"] = {name: _with_data(each, written) for name, each in conditions.items()}
    written = _with_default_names(Recipe, written)
    try:
        recipe = Recipe.model_validate(written)
    except ValidationError as error:
        raise explain(error, written, str(file or "the recipe")) from None
    _check_references(recipe, written, removed)
    for name, system in systems.items():
        saved.refuse_changes(system, recipe.systems[name])
    return recipe


def load_component(kind: type[Kind], name: str, overrides: Iterable[str]) -> Kind:
    """The component called `name`, with options that are written as a recipe's overrides are."""
    written: Any = {"name": name}
    for path, value in map(read_override, overrides):
        if path == "name":
            raise fault(path, "`name` is not an option")
        written = assign(written, path, value)
    written = _with_default_names(kind, written)
    try:
        return kind.from_spec(written)
    except ValidationError as error:
        raise explain(error, written, name, kind) from None
    except ValueError as error:
        raise AnechoicError(str(error)) from None


def _extended(written: Any, files: list[Path]) -> dict[str, Any]:
    if not isinstance(written, Mapping) or not written:
        where = files[-1] if files else "the recipe"
        raise AnechoicError(
            f"{where}: expected `data:` and `systems:`; see `anechoic recipes demo`"
        )
    own = dict(written)
    parent = own.pop("extends", None)
    if parent is None:
        return own
    if not isinstance(parent, str | Path):
        raise AnechoicError("`extends` takes the name of one built-in recipe or file")
    file = locate(parent)
    if any(file.samefile(other) for other in files) or len(files) > MAX_EXTENSIONS:
        raise fault(parent, f"recipes extend each other in a circle, or over {MAX_EXTENSIONS} deep")
    base = _extended(read_document(file), [*files, file])
    for section in _SWEPT:
        kept, known = _entries(own, section), base.get(section, ["clean"])
        for name in own.get(section, ()):
            if name not in kept and name not in known:
                raise _unknown(name, section, name, known)
    return dict(merge(base, own))


def _unknown(place: str, section: str, name: str, known: Iterable[str]) -> AnechoicError:
    return fault(place, f"no {section[:-1]} is called {name}; {suggestion(name, known)}")


def _overridden(written: dict[str, Any], path: str, value: Any) -> dict[str, Any]:
    section, _, rest = path.partition(".")

    def names_one_of(entries: Mapping[str, Any]) -> bool:
        return any(f"{rest}.".startswith(f"{name}.") for name in entries)

    if rest and section in _SWEPT and not names_one_of(_entries(written, section)):
        entries = _expanded(written)[section]
        if names_one_of(entries):
            written = {**written, section: entries}
        # Neither a removal nor an option can start a new entry.
        elif value is None or rest.removesuffix(".name").count(".") > 1:
            raise _unknown(path, section, rest.partition(".")[0], entries)
    for name, entry in _entries(written, section).items() if section in _SWEPT else ():
        for swept in sweeps.grid_paths(name, entry):
            if f"{rest}.".startswith(f"{name}.{swept}."):
                cure = f"set {section}.{name}.grid.{swept}=[...]"
                raise fault(path, f"the grid of {name} would undo this: {cure}")
    return dict(assign(written, path, value))


def _expanded(written: Mapping[str, Any]) -> dict[str, dict[str, Any]]:
    sections = sweeps.expand(written.get("data"), *(_entries(written, each) for each in _SWEPT))
    return dict(zip(_SWEPT, sections, strict=True))


def _load_plugins(names: Any, allowed: bool) -> None:
    names = names if isinstance(names, list | tuple) else [names]
    if not all(isinstance(name, str | Path) for name in names):
        raise AnechoicError("`plugins` takes a list of Python files")
    if names and not allowed:
        raise fault(
            names[0], f"this recipe runs the code in {names[0]}; if you trust it, pass --allow-code"
        )
    use_plugin_files(map(path_of, names))


def _entries(written: Mapping[str, Any], section: str) -> dict[str, Any]:
    """A section without the entries that `null` removes."""
    entries = written.get(section, {})
    if not isinstance(entries, Mapping):
        key = next(key for key in written if key == section)
        raise fault(key, f"{section} should be a mapping of names to {section}")
    return {name: entry for name, entry in entries.items() if entry is not None}


def _with_data(condition: Any, written: Mapping[str, Any]) -> Any:
    if isinstance(condition, Mapping) and condition.get("data"):
        return {**condition, "data": merge(written.get("data"), condition["data"])}
    return condition


def _with_default_names(model: type[BaseModel], written: Any) -> Any:
    """Let options without a `name`, as in ``features: {bands: 30}``, change the default."""
    if isinstance(written, list):
        return [_with_default_names(model, item) for item in written]
    if not isinstance(written, Mapping):
        return written
    completed = dict(written)
    for key, field in chosen_class(model, written).model_fields.items():
        value = written.get(key)
        if not isinstance(value, Mapping | list):
            continue
        inner = next(models_in(field.annotation), None)
        if inner in (System, Condition) and isinstance(value, Mapping):
            completed[key] = {n: _with_default_names(inner, each) for n, each in value.items()}
        elif inner:
            unnamed = isinstance(value, Mapping) and "name" not in value
            value = merge(field.default, value) if unnamed else value
            completed[key] = _with_default_names(inner, value)
    return completed


def _check_references(recipe: Recipe, written: Mapping[str, Any], removed: set[str]) -> None:
    if recipe.base is not None and recipe.base not in recipe.systems:
        choices = suggestion(recipe.base, recipe.systems)
        raise fault(written["base"], f"base: no system is called {recipe.base}; {choices}")
    known = set(removed)  # A system may go on naming a condition that `null` took away.
    for name in written["systems"]:
        for pattern in recipe.systems[name].conditions or ():
            if pattern not in known and not matching(pattern, recipe.conditions):
                choices = suggestion(pattern, recipe.conditions)
                raise fault(name, f"systems.{name}: no condition is called {pattern}; {choices}")
            known.add(pattern)
