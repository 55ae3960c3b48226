"""Turns pydantic's findings into messages with the file, the line and the nearest valid names."""

import typing
from collections.abc import Mapping
from typing import Any

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from anechoic.errors import AnechoicError, suggestion
from anechoic.recipe.document import Text
from anechoic.recipe.model import Condition, Recipe, System, chosen_class, models_in

_SHOWN = 8
_RESOLVED_EARLIER = {Recipe: ["extends"], System: ["grid", "vary"], Condition: ["grid", "vary"]}
_PLAINER = {
    "missing": "is missing",
    "model_type": "should be a mapping of keys to values",
    "dict_type": "should be a mapping of keys to values",
    "tuple_type": "should be a list",
}


def explain(
    error: ValidationError, written: Mapping[str, Any], name: str, model: type[BaseModel] = Recipe
) -> AnechoicError:
    """Describe what is wrong with the `model` called `name`, whose plain data is `written`."""
    # A misspelt key explains a missing one, so it comes first.
    findings = sorted(error.errors()[:500], key=lambda each: each["type"] != "extra_forbidden")
    lines: dict[tuple[str, str, str], str] = {}
    for finding in findings:
        place, path, message = _describe(finding, written, name, model)
        # All entries of a sweep repeat its fault.
        lines.setdefault((place, path[-1], message), f"{place}: {'.'.join(path)}: {message}")
    return AnechoicError("\n".join(list(lines.values())[:_SHOWN]))


def _describe(
    finding: ErrorDetails, written: Any, place: str, model: type[BaseModel]
) -> tuple[str, list[str], str]:
    value, path = written, []
    inside = True  # Whether `value` is an instance of `model`, and not a collection of them.
    for step in finding["loc"]:
        if isinstance(value, Mapping) and step in value:
            place = _place(next(key for key in value if key == step), place)
            if inside and step in (model := chosen_class(model, value)).model_fields:
                annotation = model.model_fields[str(step)].annotation
                model = next(models_in(annotation), model)
                inside = typing.get_origin(annotation) is not dict
            else:
                inside = True
            value = value[step]
        elif isinstance(value, list) and isinstance(step, int) and step < len(value):
            value = value[step]
        elif finding["type"] != "missing":
            continue  # The step names a branch of a union, or a list that was left out.
        path.append(str(step))
        place = _place(value.get("name") if isinstance(value, Mapping) else value, place)

    message = _PLAINER.get(finding["type"], finding["msg"].removeprefix("Value error, "))
    if finding["type"] == "extra_forbidden":
        known = [*model.model_fields, *_RESOLVED_EARLIER.get(model, [])]
        message = f"unknown key; {suggestion(path[-1], known) if known else 'it has no options'}"
    elif message.startswith("Input ") and finding["input"] == {}:
        message = "has no value; give one, or remove the key"
    elif message.startswith("Input ") and isinstance(finding["input"], str):
        message = f"{message.removeprefix('Input ').partition(', unable')[0]}, not {value!r:.60}"
    return (
        place,
        path or ["the recipe" if model is Recipe else "its options"],
        message.removeprefix("Input "),
    )


def _place(value: Any, otherwise: str) -> str:
    return value.place if isinstance(value, Text) else otherwise
