"""Speech, impulse responses, and the degradations that spoil one with the other."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import ClassVar

import numpy as np

from anechoic.audio import Samples, read_speech
from anechoic.component import Component


@dataclass(frozen=True, eq=False)
class Utterance:
    """One stretch of speech. Audio in a file stays there until `load`."""

    id: str
    speaker: str
    audio: Path | Samples
    """A file, or mono samples at `SAMPLE_RATE`."""
    words: tuple[str, ...] | None = None
    """The transcript, if there is one."""
    start: float = 0.0
    end: float | None = None
    """With `start`, the part of the file that is meant, in seconds."""

    def load(self) -> Samples:
        """The mono samples, at `SAMPLE_RATE`."""
        if isinstance(self.audio, np.ndarray):
            return self.audio
        return read_speech(self.audio, start=self.start, end=self.end)


class Corpus(Component):
    """A collection of utterances."""

    kind = "corpus"
    generated: ClassVar[bool] = False
    """Whether its options and its code alone decide its audio, so that runs may cache it."""

    @abstractmethod
    def utterances(self, data: Path) -> Sequence[Utterance]:
        """List the utterances in a fixed order; `data` is the folder of public data sets.

        Speakers are dealt into folds in the order in which they first appear.
        """


@dataclass(frozen=True, eq=False)
class Response:
    """One impulse response: mono, at `SAMPLE_RATE`."""

    id: str
    samples: Samples


class Responses(Component):
    """A set of impulse responses of rooms or devices."""

    kind = "responses"
    generated: ClassVar[bool] = False
    """Whether its options and its code alone decide its responses."""

    @abstractmethod
    def load(self, data: Path) -> Sequence[Response]:
        """Read the responses in a fixed order; `data` is the folder of public data sets."""


@dataclass(frozen=True)
class Draw:
    """All that a degradation may base its choices for one utterance on."""

    utterance_id: str
    index: int
    """The utterance's place in its set, for cycling through alternatives."""
    rng: np.random.Generator
    data: Path


class Degradation(Component):
    """Spoils clean speech, for test conditions and for training alike."""

    kind = "degradation"
    additive: ClassVar[bool] = False
    """Whether it adds noise, which the true coloration leaves out."""

    @abstractmethod
    def apply(self, samples: Samples, draw: Draw) -> Samples:
        """Spoil mono `samples` at `SAMPLE_RATE`, keeping their length and timing."""

    def impulse_responses(self, data: Path) -> Sequence[Response]:
        """The responses that it convolves with, if any."""
        return ()


def degrade(samples: Samples, chain: Sequence[Degradation], draw: Draw) -> Samples:
    """Apply each degradation of `chain` in turn.

    Additive ones get random numbers of their own, so leaving them out changes nothing else.
    """
    for degradation in chain:
        own = replace(draw, rng=draw.rng.spawn(1)[0]) if degradation.additive else draw
        samples = degradation.apply(samples, own)
    return samples
