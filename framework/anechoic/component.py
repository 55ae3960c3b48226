"""What all components share: a name, typed options, and a form in recipes."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Annotated, Any, ClassVar, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, ValidationInfo, WrapValidator
from pydantic_core import core_schema

from anechoic.errors import AnechoicError


class AfterTraining:
    """Marks an option that training ignores, so that changing it retrains nothing.

    Write ``beam: Annotated[float, AfterTraining] = 100``.
    """


def _beside_its_file(value: Any, to_path: Callable[[Any], Path], info: ValidationInfo) -> Path:
    # A recipe's text knows its own folder, which differs where one recipe extends another.
    folder = getattr(value, "folder", None) or (info.context or {}).get("folder", Path())
    return Path(folder, to_path(value).expanduser()).absolute()


LocalPath = Annotated[Path, WrapValidator(_beside_its_file)]
"""The type of an option that names a file or folder, relative to the recipe that holds it."""


def default(spec: Any) -> Any:
    """Give an option that holds components its default, written as in a recipe."""
    return Field(default=spec, validate_default=True)


def faults_of(error: ValidationError) -> str:
    """What is wrong with a component's options, on one line."""
    faults = (
        (".".join(map(str, fault["loc"])), fault["msg"].removeprefix("Value error, "))
        for fault in error.errors()
    )
    return "; ".join(f"{option}: {message}" if option else message for option, message in faults)


class Component(BaseModel):
    """A swappable part. Its fields are its options, and their docstrings document them.

    A recipe writes a component as its name, or as a mapping of ``name`` and options. An option
    whose type is a kind of component, such as ``solver: Solver``, takes either form.
    """

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)

    kind: ClassVar[str]
    name: ClassVar[str]
    number_option: ClassVar[str | None] = None
    """For a family with a name like ``april-N``: the option that ``april-5`` sets to 5."""

    @classmethod
    def create(cls, name: str, /, **options: Any) -> Self:
        """Make the installed component of this kind that is called `name`."""
        try:
            return cls.from_spec({**options, "name": name})
        except ValidationError as error:
            raise AnechoicError(f"{name}: {faults_of(error)}") from None
        except ValueError as error:
            raise AnechoicError(str(error)) from None

    @classmethod
    def from_spec(cls, spec: Any, context: Any = None) -> Self:
        """Make a component of this kind from its form in a recipe, or raise a `ValueError`."""
        from anechoic.registry import registry

        if isinstance(spec, cls):
            return spec
        options = dict(spec) if isinstance(spec, Mapping) else {"name": spec}
        name = options.pop("name", None)
        if not isinstance(name, str):
            raise ValueError("expected a component's name, or a mapping with `name` and options")
        component, named_options = registry().find(cls, name)
        return component.model_validate(named_options | options, context=context)

    @property
    def label(self) -> str:
        """The name as a user writes it."""
        if self.number_option is None:
            return self.name
        return f"{self.name.removesuffix('N')}{getattr(self, self.number_option)}"

    def spec(self) -> dict[str, Any]:
        """The name and every option, as plain data that `from_spec` takes."""
        in_name = {self.number_option} if self.number_option else set()
        return {"name": self.label, **self.model_dump(mode="json", exclude=in_name)}

    def check_installed(self) -> None:
        """Raise `MissingExtraError` if an optional dependency is missing. Runs before any work."""

    @classmethod
    def __get_pydantic_core_schema__(cls, source: Any, handler: Any) -> core_schema.CoreSchema:
        if "kind" not in vars(cls):
            schema: core_schema.CoreSchema = handler(source)
            return schema
        return core_schema.with_info_plain_validator_function(
            lambda spec, info: cls.from_spec(spec, info.context),
            serialization=core_schema.plain_serializer_function_ser_schema(Component.spec),
        )

    @classmethod
    def __get_pydantic_json_schema__(cls, schema: Any, handler: Any) -> dict[str, Any]:
        return {"x-kind": cls.kind} if "kind" in vars(cls) else dict(handler(schema))


def components_in(value: Any) -> Iterator[Component]:
    """Every component in a component or a part of a recipe, however deep."""
    if isinstance(value, Component):
        yield value
    members: Iterable[Any] = ()
    if isinstance(value, BaseModel):
        members = (member for _, member in value)
    elif isinstance(value, Mapping):
        members = value.values()
    elif isinstance(value, list | tuple):
        members = value
    for member in members:
        yield from components_in(member)
