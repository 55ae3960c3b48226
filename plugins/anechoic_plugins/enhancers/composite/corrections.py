"""One correction after another."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

from anechoic import Correction, Enhancer, Floats, Model, Recording, Samples, Unchanged

_MAX_KEPT_SAMPLES = 1 << 23


def in_turn(first: Correction, second: Correction, between: Sequence["Corrected"]) -> Correction:
    """`first` and then `second`, which was found in the recordings `between` them."""
    if isinstance(first, Unchanged) and isinstance(second, Unchanged):
        reason = ", and ".join(dict.fromkeys([first.reason, second.reason]))
        return Unchanged(reason, {**first.found, **second.found})
    return _InTurn(first, second, between[0] if len(between) == 1 else None)


class Corrected(Recording):
    """A recording as a correction leaves it. A short one is worked out only once."""

    @classmethod
    def each(cls, recordings: Sequence[Recording], correction: Correction) -> list[Self]:
        """Each of `recordings` corrected. Of several none is kept, to bound the memory."""
        return [cls(each, correction, keep=len(recordings) == 1) for each in recordings]

    def __init__(self, source: Recording, correction: Correction, *, keep: bool) -> None:
        self.source, self._correction = source, correction
        self.rate, self.channels, self.length = source.rate, source.channels, source.length
        self.name = source.name
        self._keep = keep and self.length * self.channels <= _MAX_KEPT_SAMPLES

    def blocks(self) -> Iterator[Samples]:
        return iter(self._kept) if self._keep else self._correction.apply(self.source)

    @cached_property
    def _kept(self) -> list[Samples]:
        return list(self._correction.apply(self.source))


@dataclass(frozen=True, eq=False)
class _InTurn(Correction):
    first: Correction
    second: Correction
    analysed: Corrected | None
    """What `first` left of the analysed recording, which need not be worked out again."""

    @property
    def _active(self) -> list[Correction]:
        return [each for each in (self.first, self.second) if not isinstance(each, Unchanged)]

    @property
    def coloration(self) -> Floats | None:
        # Two estimates do not add up: the second also holds what the first one's limits left.
        return self._active[0].coloration if len(self._active) == 1 else None

    @property
    def findings(self) -> Mapping[str, str]:
        merged: dict[str, str] = {}
        for each in (self.first, self.second):
            found = each.found if isinstance(each, Unchanged) else each.findings
            for name, text in found.items():
                repeated = merged.get(name, text) != text
                merged[name] = f"{merged[name]}, then {text}" if repeated else text
        return merged

    def apply(self, recording: Recording) -> Iterator[Samples]:
        if self.analysed and self.analysed.source is recording:
            return self.second.apply(self.analysed)
        return self.second.apply(Corrected(recording, self.first, keep=False))

    def as_model(self) -> Model[Enhancer]:
        return self._active[0].as_model() if len(self._active) == 1 else super().as_model()
