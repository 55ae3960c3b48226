"""Describes components and their options, from their code."""

import ast
import functools
import inspect
import itertools
import json
import textwrap
import types
import typing
from dataclasses import dataclass
from typing import Annotated, Any, Literal

from pydantic import BaseModel
from pydantic.fields import FieldInfo
from pydantic_core import to_jsonable_python

from anechoic.component import Component
from anechoic.registry import Offer

_RANGE = float | tuple[float, float]
_TYPE_NAMES = {
    "bool": "true or false",
    "float": "number",
    "int": "integer",
    "NoneType": "null",
    "Path": "path",
    "str": "text",
}
_BOUNDS = {"gt": ">", "ge": "≥", "lt": "<", "le": "≤"}


@dataclass(frozen=True)
class Option:
    name: str
    type: str
    required: bool
    default: Any
    description: str

    @property
    def default_text(self) -> str:
        """The default as a recipe would write it."""
        if self.required:
            return "required"
        return json.dumps(self.default, ensure_ascii=False).replace('"', "") or '""'


@dataclass(frozen=True)
class Entry:
    """One component, as the command line and the reference show it."""

    kind: str
    name: str
    plugin: str
    summary: str
    description: str
    options: tuple[Option, ...]


def summary(documented: object) -> str:
    """The first paragraph of a class's or function's own docstring."""
    return " ".join(inspect.cleandoc(documented.__doc__ or "").partition("\n\n")[0].split())


def meanings(model: type[BaseModel]) -> dict[str, str]:
    """The docstring under each option. One that a subclass restates without any keeps its base's.

    pydantic can collect these itself, but reads every class's source at import to do so, which
    would take a sixth of a short command's time.
    """
    found: dict[str, str] = {}
    for base in reversed(model.__mro__):
        if base not in Component.__mro__:
            found |= _attribute_docstrings(base)
    return {
        name: " ".join((field.description or found.get(name, "")).split())
        for name, field in model.model_fields.items()
    }


@functools.cache
def _attribute_docstrings(cls: type) -> dict[str, str]:
    try:
        [definition] = ast.parse(textwrap.dedent(inspect.getsource(cls))).body
    except (OSError, TypeError, SyntaxError):  # It was typed into a notebook, or made by a call.
        return {}
    docstrings = {}
    for pair in itertools.pairwise(ast.iter_child_nodes(definition)):
        match pair:
            case ast.AnnAssign(target=ast.Name(id=name)), ast.Expr(ast.Constant(value=str(text))):
                docstrings[name] = text
    return docstrings


def describe(offer: Offer) -> Entry:
    component = offer.component
    fields = component.model_fields
    return Entry(
        component.kind,
        component.name,
        offer.plugin,
        summary(component),
        inspect.cleandoc(component.__doc__ or ""),
        tuple(_option(name, fields[name], text) for name, text in meanings(component).items()),
    )


def _option(name: str, field: FieldInfo, meaning: str) -> Option:
    default = None if field.is_required() else field.get_default(call_default_factory=True)
    if isinstance(default, Component):
        default = default.spec()
    return Option(
        name,
        _bounded(field.annotation, field.metadata),
        field.is_required(),
        to_jsonable_python(default, fallback=str),
        meaning,
    )


def _bounded(annotation: Any, metadata: typing.Sequence[Any]) -> str:
    if any(getattr(rule, "json_schema_input_type", None) == _RANGE for rule in metadata):
        return f"{_type_name(typing.get_args(annotation)[0])}, or [lowest, highest]"
    name, *null = _type_name(annotation).partition(" or null")
    return "".join([name, _bounds(metadata), *null])


def _type_name(annotation: Any) -> str:
    origin, arguments = typing.get_origin(annotation), typing.get_args(annotation)
    if origin is Annotated:
        return _bounded(arguments[0], arguments[1:])
    if origin is Literal:
        return " or ".join(map(str, arguments))
    if origin in (typing.Union, types.UnionType):
        return " or ".join(map(_type_name, arguments))
    if origin is tuple and ... not in arguments:
        return f"[{', '.join(map(_type_name, arguments))}]"
    if origin is not None:
        names = [_type_name(argument) for argument in arguments if argument is not ...]
        return f"list of {names[0]}" if len(names) == 1 else f"mapping of {' to '.join(names)}"
    if inspect.isclass(annotation) and issubclass(annotation, Component):
        if hasattr(annotation, "name"):
            return f"options of {annotation.name}"
        return getattr(annotation, "kind", "component").replace("_", " ")
    name = getattr(annotation, "__name__", str(annotation))
    return _TYPE_NAMES.get(name, name)


def _bounds(metadata: typing.Iterable[Any]) -> str:
    rules = [rule for item in metadata for rule in getattr(item, "metadata", [item])]
    bounds = [
        f" {sign} {getattr(rule, bound):.12g}"
        for bound, sign in _BOUNDS.items()
        for rule in rules
        if isinstance(getattr(rule, bound, None), int | float)
    ]
    return " and".join(bounds)
