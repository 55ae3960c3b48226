"""What a recipe may say."""

import fnmatch
import typing
from collections.abc import Iterator, Mapping, Sequence
from typing import Annotated, Any, Literal, Self, TypeVar

import yaml
from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    Field,
    NonNegativeInt,
    PositiveInt,
    field_validator,
    model_validator,
)

from anechoic.component import Component, LocalPath, default
from anechoic.contracts.data import Corpus, Degradation
from anechoic.contracts.enhancement import Enhancer
from anechoic.contracts.recognition import AcousticModel
from anechoic.contracts.scoring import Metric
from anechoic.errors import AnechoicError, suggestion
from anechoic.registry import registry
from anechoic.text import normalise_words

FORMAT = 1

Item = TypeVar("Item")
Entry = TypeVar("Entry", bound="System | Condition")


def _one_or_more(value: Any) -> Any:
    if value is None or value == {}:
        return ()
    return (value,) if isinstance(value, str | int | Mapping | Component) else value


def _one_word(text: str) -> str:
    if len(words := normalise_words(text)) != 1:
        raise ValueError(f"expected one word, not {text!r}")
    return words[0]


Several = Annotated[
    tuple[Item, ...], BeforeValidator(_one_or_more), Field(json_schema_extra={"x-several": True})
]
"""A list. One item may stand alone."""
Seed = Annotated[int, Field(ge=0, lt=2**32)]
OneWord = Annotated[str, AfterValidator(_one_word)]
Source = Annotated[Literal["bundled"] | LocalPath, Field(union_mode="left_to_right")]


class Section(BaseModel):
    """A part of a recipe. As in a component, an unknown key is an error."""

    model_config = Component.model_config


class Data(Section):
    """The speech, and how it divides into training and test."""

    corpus: Corpus
    """The speech to train on and, without `test_corpus`, to test on."""
    folds: Annotated[int, Field(ge=2, le=10_000)] | None = None
    """Into how many folds the speakers are dealt. By default 4, or one each if they are fewer."""
    test_folds: Several[NonNegativeInt] | None = None
    """The folds to test, each with models trained on the others. By default all; `[]` for none."""
    held_out: Several[NonNegativeInt] = ()
    """Folds that neither train nor test, so that settings can be chosen without them."""
    split: Literal["speakers", "utterances"] = "speakers"
    """What is dealt into folds. With `utterances`, models have heard the test's speakers."""
    test_speakers: Several[str] = ()
    """In place of folds: the speakers to test. The others train."""
    test_corpus: Corpus | None = None
    """In place of folds: the speech to test on."""
    words: Several[str] = ()
    """The vocabulary. Only utterances made of these words are tested; all utterances train."""
    same: dict[OneWord, OneWord] = Field(default_factory=dict)
    """Words that are scored as another."""
    clip: Annotated[float, Field(ge=0.1, le=3600)] | None = None
    """Join each test speaker's utterances, and cut them to this many seconds."""
    limit: PositiveInt | None = None
    """Test only this many utterances, always the same ones."""

    @field_validator("words")
    @classmethod
    def _as_in_transcripts(cls, words: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(dict.fromkeys(normalise_words(" ".join(words))))

    @field_validator("same", mode="before")
    @classmethod
    def _null_clears(cls, same: Any) -> Any:
        return {} if same is None else same

    @model_validator(mode="after")
    def _one_way_to_split(self) -> Self:
        in_folds = self.folds or self.test_folds is not None or self.held_out
        in_folds = in_folds or self.split != "speakers"
        if sum(map(bool, [in_folds, self.test_speakers, self.test_corpus])) > 1:
            raise ValueError("give only one of: folds, `test_speakers`, `test_corpus`")
        if both := set(self.test_folds or ()) & set(self.held_out):
            raise ValueError(f"fold {min(both)} is both tested and held out")
        return self


class Sweep(Section):
    """Where an entry that `grid` or `vary` made came from."""

    of: str
    values: dict[str, str]
    """The swept values, by path."""


class Condition(Section):
    """What happens to the speech."""

    train: Several[Degradation] = ()
    """What systems may know of the condition. Only those that ask for it use it."""
    test: Several[Degradation] = ()
    """What spoils the test speech, in order."""
    data: Data | None = None
    """Changes to the recipe's `data`, for this condition."""
    metrics: Several[Metric] | None = None
    """In place of the recipe's `metrics`, for this condition."""
    sweep: Sweep | None = None


class System(Section):
    """An enhancer, a recogniser, or one before the other."""

    enhancer: Enhancer | None = None
    model: AcousticModel | None = None
    enhancer_from: Source | None = None
    """Do not train the enhancer: take its `bundled` parameters, or those in a saved file."""
    model_from: Source | None = None
    """Do not train the model: take its `bundled` parameters, or those in a saved file."""
    conditions: Several[str] | None = None
    """The only conditions that it runs in. `*` matches anything."""
    on_request: bool = False
    """Run it only when `--system` names it."""
    seed: Seed | None = None
    """In place of the recipe's seed, for training."""
    sweep: Sweep | None = None

    @model_validator(mode="after")
    def _sources_have_components(self) -> Self:
        for part in ("enhancer", "model"):
            if getattr(self, f"{part}_from") and not getattr(self, part):
                raise ValueError(f"`{part}_from` needs `{part}` beside it")
        return self

    @property
    def oracle(self) -> bool:
        """Whether it is given the clean signal."""
        return self.enhancer is not None and self.enhancer.oracle

    def gives(self, product: str) -> bool:
        """Whether a metric can judge its "audio" or its "words"."""
        if product == "audio":
            return self.enhancer is not None or self.model is None
        return product != "words" or self.model is not None


class Recipe(Section):
    """An experiment: each system is tried in each condition, and judged by the metrics."""

    description: str = ""
    """Printed above the tables."""
    seed: Seed = 0
    plugins: Several[LocalPath] = ()
    """Python files of plugins. They run only with `--allow-code`."""
    data: Data
    conditions: Annotated[dict[str, Condition], Field(min_length=1)]
    systems: Annotated[dict[str, System], Field(min_length=1)]
    metrics: Several[Metric] = default(["wer"])
    """`rtf` always comes too."""
    base: str | None = None
    """The system that the others are compared with. By default the first."""
    solver_problems: Annotated[int, Field(ge=0, le=200_000)] = 1000
    """Where systems differ in their solver: on how many problems from the run's own decodes all
    the solvers are compared. 0 for none."""
    allow_leaks: Several[Literal["speakers", "responses"]] = ()
    """What may be in both training and test."""
    format: PositiveInt = FORMAT
    """The version of the recipe format."""
    versions: dict[str, str] = Field(default_factory=dict)
    """In a resolved recipe: the software that ran it."""

    @field_validator("format")
    @classmethod
    def _not_newer(cls, format: int) -> int:
        if format > FORMAT:
            raise ValueError(f"this version reads format {FORMAT}, not {format}: upgrade anechoic")
        return format

    def data_in(self, condition: str) -> Data:
        """The speech of one condition."""
        return self.conditions[condition].data or self.data

    def metrics_in(self, condition: str) -> tuple[Metric, ...]:
        """The metrics of one condition."""
        own = self.conditions[condition].metrics
        return self.metrics if own is None else own

    def conditions_of(self, system: str) -> set[str]:
        """The names of the conditions that one system runs in."""
        patterns = self.systems[system].conditions
        if patterns is None:
            return set(self.conditions)
        return {name for pattern in patterns for name in matching(pattern, self.conditions)}

    def only(self, systems: Sequence[str] = (), conditions: Sequence[str] = ()) -> "Recipe":
        """The part that patterns choose. Without any, all but the systems that run on request."""
        kept = _chosen(conditions, self.conditions, "condition") or self.conditions
        usual = {name: system for name, system in self.systems.items() if not system.on_request}
        chosen = {}
        for name, system in (_chosen(systems, self.systems, "system") or usual).items():
            update: dict[str, Any] = {"on_request": False}
            if system.conditions is not None:
                update["conditions"] = tuple(p for p in system.conditions if matching(p, kept))
            chosen[name] = system.model_copy(update=update)
        if not chosen:
            raise AnechoicError("every system runs only on request: name one with --system")
        base = self.base if self.base in chosen else None
        return self.model_copy(update={"systems": chosen, "conditions": kept, "base": base})

    def to_yaml(self) -> str:
        """The recipe with every option of every component written out."""
        plain = self.model_dump(mode="json")
        for entry in (*plain["systems"].values(), *plain["conditions"].values()):
            for unset in [key for key, value in entry.items() if value is None or value is False]:
                del entry[unset]
            if "data" in entry:
                entry["data"]["same"] = entry["data"]["same"] or None
        dumper = yaml.CSafeDumper if yaml.__with_libyaml__ else yaml.SafeDumper
        text: str = yaml.dump(plain, Dumper=dumper, sort_keys=False, allow_unicode=True, width=100)
        # In a list, only `~` means None.
        return text.replace("- null\n", "- ~\n")


def matching(pattern: str, entries: Mapping[str, System | Condition]) -> Sequence[str]:
    """The names that `pattern` picks: by name, by the name of their sweep, or with ``*``."""
    glob = pattern.replace("[", "[[]")
    return [
        name
        for name, entry in entries.items()
        if fnmatch.fnmatchcase(name, glob) or (entry.sweep and entry.sweep.of == pattern)
    ]


def _chosen(patterns: Sequence[str], entries: Mapping[str, Entry], what: str) -> dict[str, Entry]:
    names: set[str] = set()
    for pattern in [patterns] if isinstance(patterns, str) else patterns:
        if not (found := matching(pattern, entries)):
            raise AnechoicError(f"no {what} is called {pattern}; {suggestion(pattern, entries)}")
        names.update(found)
    return {name: entry for name, entry in entries.items() if name in names}


def models_in(annotation: Any) -> Iterator[type[BaseModel]]:
    """The sections and kinds of component that a type holds."""
    if typing.get_origin(annotation) is None and isinstance(annotation, type):
        if issubclass(annotation, BaseModel):
            yield annotation
        return
    for argument in typing.get_args(annotation):
        yield from models_in(argument)


def chosen_class(model: type[BaseModel], spec: Any) -> type[BaseModel]:
    """The class that validates `spec`: for a kind of component, the one that it names."""
    if issubclass(model, Component) and "kind" in vars(model) and isinstance(spec, Mapping):
        offers = registry().claims(model.kind, str(spec.get("name")))
        return offers[0].component if offers else model
    return model
