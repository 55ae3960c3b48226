"""Recognising a recording while it arrives."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import soxr
from numpy.typing import ArrayLike

from anechoic.audio import SAMPLE_RATE, open_audio
from anechoic.contracts.recognition import Stream, Word
from anechoic.errors import AnechoicError
from anechoic.recognition.choice import Choice


def stream(
    rate: int = SAMPLE_RATE,
    *,
    model: Path | str = "remos-plus",
    rir: Sequence[Path | str] | Path | str = (),
    t60: float | None = None,
    solver: str | None = None,
) -> "LiveStream":
    """Start recognising mono audio at `rate` Hz, chunk by chunk.

    The options are those of `recognize`, but the model must be of a kind that streams.
    """
    return LiveStream(Choice.of(model, rir, t60, solver).recognizer().stream(), rate)


class LiveStream(Stream):
    """A recogniser's stream, for samples at any rate and of any number type."""

    def __init__(self, words: Stream, rate: int) -> None:
        self._words, self._rate = words, open_audio(np.zeros(0), rate).rate
        self._resampler = soxr.ResampleStream(self._rate, SAMPLE_RATE, 1)
        self._finished = False

    def feed(self, samples: ArrayLike) -> list[Word]:
        """Take the next mono samples; return the words that became final."""
        return self._pass_on(samples, last=False)

    def finish(self) -> list[Word]:
        return self._pass_on(np.zeros(0), last=True) + self._words.finish()

    def _pass_on(self, samples: ArrayLike, *, last: bool) -> list[Word]:
        if self._finished:
            raise AnechoicError("the stream has finished, or was broken off: start another")
        chunk = open_audio(samples, self._rate)
        if chunk.channels != 1:
            raise AnechoicError(f"a stream takes one channel, not {chunk.channels}")
        mono = np.concatenate([np.zeros((0, 1), np.float32), *chunk.blocks()])[:, 0]
        self._finished = True  # If the search is interrupted, it cannot go on.
        words = self._words.feed(self._resampler.resample_chunk(mono, last=last))
        self._finished = last
        return words
