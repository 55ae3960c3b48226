"""What testing is made of. A step takes a batch of utterances through its stages."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Generic, TypedDict, TypeVar

import numpy as np

from anechoic.contracts.data import Degradation, Draw, degrade
from anechoic.contracts.enhancement import Enhancer
from anechoic.contracts.recognition import AcousticModel
from anechoic.contracts.scoring import Metric, Trial
from anechoic.contracts.training import Parameters, Trainable
from anechoic.experiment.cache import Cache
from anechoic.experiment.fitting import cached_notes
from anechoic.experiment.splitting import Item
from anechoic.model_file import load_parameters
from anechoic.recipe.model import Source

_TEST_DRAWS = 1
"""Sets the test's random numbers apart from those of training."""

Kind = TypeVar("Kind", bound=Trainable)


class Entry(TypedDict):
    """What the cache keeps of one step on one batch."""

    processor_seconds: float
    durations: list[float]
    hypotheses: list[list[str]] | None
    scores: dict[str, list[Any]]
    """By the metric's key: for each utterance None, or its total, count and parts."""


@dataclass(frozen=True, eq=False)
class Stage(Generic[Kind]):
    """An enhancer or a model, with where its parameters are."""

    key: str
    component: Kind
    source: Source | None
    fit: str | None = None
    """The key of the training that writes `source`."""

    def is_ready(self, cache: Cache) -> bool:
        """Whether its parameters can be read yet."""
        return self.fit is None or cached_notes(cache, self.fit) is not None

    def parameters(self) -> Parameters:
        """Read its parameters."""
        if isinstance(self.source, Path):
            return load_parameters(self.source, self.component.kind)
        return self.component.bundled() if self.source else {}


@dataclass(frozen=True)
class Channel:
    """The test side of a condition. Channels with one key are the same."""

    key: str
    degradations: tuple[Degradation, ...] = field(compare=False)
    seed: int = field(compare=False)
    data: Path = field(compare=False)

    def trial(self, item: Item) -> Trial:
        """An item as the condition leaves it."""
        clean = item.load()
        quiet = [step for step in self.degradations if not step.additive]
        degraded = noise_free = degrade(clean, self.degradations, self._draw(item))
        if len(quiet) < len(self.degradations):
            noise_free = degrade(clean, quiet, self._draw(item))
        return Trial(clean, degraded, degraded=degraded, noise_free=noise_free, words=item.words)

    def _draw(self, item: Item) -> Draw:
        rng = np.random.default_rng([self.seed, item.place, _TEST_DRAWS])
        return Draw(item.id, item.place, rng, self.data)


@dataclass(frozen=True)
class Batch:
    """A few test items in one condition. Batches with one key are the same."""

    key: str
    items: Sequence[Item] = field(compare=False)
    channel: Channel = field(compare=False)


@dataclass(frozen=True, eq=False)
class Step:
    """One entry of the cache: a batch after its enhancer, or after that and a model."""

    key: str
    batch: Batch
    enhancer: Stage[Enhancer] | None
    model: Stage[AcousticModel] | None
    metrics: dict[str, tuple[Metric, Mapping[str, str]]]
    """By key: a metric, and the words that it scores as others."""

    @property
    def stages(self) -> list[Stage[Any]]:
        """Its enhancer and its model, where it has them."""
        return [stage for stage in (self.enhancer, self.model) if stage]

    def is_complete(self, entry: Entry | None) -> bool:
        """Whether `entry` has all of its metrics."""
        return entry is not None and self.metrics.keys() <= entry["scores"].keys()
