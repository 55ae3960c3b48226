"""Metrics: a total and a count per utterance, so that errors pool."""

from abc import abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import ClassVar, Literal

from anechoic.audio import SAMPLE_RATE, Samples
from anechoic.component import Component
from anechoic.contracts.recognition import Floats


@dataclass(frozen=True, eq=False)
class Trial:
    """One utterance on its way through a system. The signals are mono and aligned."""

    clean: Samples
    processed: Samples
    """The enhancer's output; without an enhancer, the degraded signal."""
    rate: int = SAMPLE_RATE
    degraded: Samples | None = None
    noise_free: Samples | None = None
    """The degraded signal without the degradations that add noise."""
    coloration: Floats | None = None
    """The enhancer's own estimate, as `Correction.coloration`."""
    words: tuple[str, ...] | None = None
    hypothesis: tuple[str, ...] | None = None


@dataclass(frozen=True)
class Score:
    """One utterance's share of a metric. A set's value is the sum of totals over that of counts."""

    total: float
    count: float = 1.0
    parts: Mapping[str, float] = field(default_factory=dict)
    """Named shares of the total, such as the kinds of word error."""


class Metric(Component):
    """Measures how well a system did."""

    kind = "metric"
    judges: ClassVar[Literal["audio", "words"]] = "audio"
    higher_is_better: ClassVar[bool] = False
    unit: ClassVar[str] = ""

    @abstractmethod
    def score(self, trial: Trial) -> Score | None:
        """Score one utterance, or return None where the metric is undefined."""
