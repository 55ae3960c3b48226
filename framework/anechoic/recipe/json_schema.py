"""A JSON Schema of recipes, made from the installed plugins, for editors."""

import itertools
from typing import Any

from pydantic import BaseModel
from pydantic.json_schema import models_json_schema

from anechoic.catalogue import meanings, summary
from anechoic.component import Component
from anechoic.hookspecs import HOOKS
from anechoic.recipe.model import Condition, Data, Recipe, System
from anechoic.registry import registry

_SWEEPS = {
    "grid": "Lists of values by dotted path. Every combination runs.",
    "vary": "Lists of values by dotted path. Each runs as one change to this entry.",
}


def json_schema() -> dict[str, Any]:
    """The schema. It requires no key, as a recipe that extends another may leave out any."""
    kinds = {kind.kind: registry().components(kind).values() for kind in HOOKS}
    models: list[type[BaseModel]] = [Recipe, Data, Condition, System]
    models += itertools.chain(*kinds.values())
    references, schema = models_json_schema([(model, "validation") for model in models])
    definitions = schema["$defs"]

    def definition(model: Any) -> Any:
        return definitions[references[model, "validation"]["$ref"].rpartition("/")[2]]

    for model in models:
        for option, meaning in meanings(model).items():
            definition(model)["properties"][option]["description"] = meaning
    for kind, components in kinds.items():
        for component in components:
            options = definition(component)
            options["properties"] = {"name": _name(component), **options["properties"]}
        names = [_name(component) for component in components]
        forms = names + [references[component, "validation"] for component in components]
        definitions[kind] = {"anyOf": forms} if forms else False

    recipe = definition(Recipe)
    recipe["properties"]["extends"] = {"type": "string", "description": "The recipe to change."}
    for section, model in (("systems", System), ("conditions", Condition)):
        for mode, description in _SWEEPS.items():
            definition(model)["properties"][mode] = {"type": "object", "description": description}
        entry_or_null = {"anyOf": [references[model, "validation"], {"type": "null"}]}
        recipe["properties"][section]["additionalProperties"] = entry_or_null
    dialect = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
    return dict(_as_written(dialect | references[Recipe, "validation"] | schema))


def _name(component: type[Component]) -> dict[str, Any]:
    description = {"description": summary(component)}
    if component.number_option is None:
        return {"const": component.name, **description}
    stem = component.name.removesuffix("N")
    pattern = {"pattern": f"^{stem}([0-9]+|N)$", "examples": [f"{stem}5"]}
    return {"type": "string", **pattern, **description}


def _as_written(schema: Any) -> Any:
    """Allow what the reader of recipes allows."""
    if isinstance(schema, list):
        return [_as_written(each) for each in schema]
    if not isinstance(schema, dict):
        return schema
    schema = {key: _as_written(value) for key, value in schema.items()}
    if isinstance(schema.get("required"), list):
        del schema["required"]
    if kind := schema.pop("x-kind", None):
        schema["$ref"] = f"#/$defs/{kind}"
    if schema.pop("x-several", False):
        items = schema.pop("items")
        schema["anyOf"] = [{"type": schema.pop("type"), "items": items}, items, {"type": "null"}]
    if schema.get("type") == "string" and not schema.keys() & {"const", "enum", "pattern"}:
        schema["type"] = ["string", "number", "boolean"]
    return schema
