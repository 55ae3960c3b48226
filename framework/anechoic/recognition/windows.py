"""Recognising a recording of any length in windows that end between words."""

import itertools
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from anechoic.audio import SAMPLE_RATE, Samples
from anechoic.contracts.recognition import Recognizer, Word
from anechoic.recognition.presence import may_be_speech

_WINDOW = 20
"""Seconds, as are the next three."""
_EARLIEST_CUT = 14
_LATEST_CUT = 19  # A word that the window's end cuts off is heard again, whole.
_LEAD_IN = 0.3


def words_in(
    blocks: Iterable[Samples], recognizer: Recognizer, progress: Callable[[float], None]
) -> Iterator[Word]:
    """The words of mono blocks at `SAMPLE_RATE`. `progress` gets the seconds done so far."""
    pending, done, size = np.zeros(0, np.float32), 0, _WINDOW * SAMPLE_RATE
    for block in blocks:
        pending = np.concatenate([pending, block])
        while len(pending) > size:
            words = _words(pending[:size], recognizer)
            cut = _widest_pause(words)
            yield from (_delayed(word, done) for word in words if word.start < cut)
            taken = round(cut * SAMPLE_RATE)
            pending, done = pending[taken:], done + taken
            progress(done / SAMPLE_RATE)
    yield from (_delayed(word, done) for word in _words(pending, recognizer))


def _words(samples: Samples, recognizer: Recognizer) -> list[Word]:
    return recognizer.recognize([samples])[0] if may_be_speech(samples) else []


def _widest_pause(words: Sequence[Word]) -> float:
    """A time late in the window that lies in no word, or else the window's end."""
    edges = [0, *itertools.chain(*((word.start, word.end) for word in words)), _WINDOW]
    pauses = [
        (max(start, _EARLIEST_CUT), min(end, _LATEST_CUT))
        for start, end in zip(edges[::2], edges[1::2], strict=True)
    ]
    start, end = max(reversed(pauses), key=lambda pause: pause[1] - pause[0])
    # Late in a pause, the echo of the word before has died away.
    return max((start + end) / 2, end - _LEAD_IN) if start <= end else _WINDOW


def _delayed(word: Word, samples: int) -> Word:
    start, end = (round(time + samples / SAMPLE_RATE, 3) for time in (word.start, word.end))
    return replace(word, start=start, end=end)
