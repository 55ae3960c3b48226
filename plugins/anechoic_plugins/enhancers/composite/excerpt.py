"""A minute that stands for recordings of any length, so that analysing them takes one pass."""

from collections.abc import Sequence
from itertools import chain

import numpy as np

from anechoic import SAMPLE_RATE, Recording, Samples, open_audio
from anechoic_plugins.stft import framed

_PIECES = 6
_PIECE = 10 * SAMPLE_RATE
_FRAME = SAMPLE_RATE // 25


def excerpt(recordings: Sequence[Recording]) -> Sequence[Recording]:
    """`recordings` if they are short; else the liveliest ten seconds of each sixth, in mono."""
    count = int(sum(each.length * SAMPLE_RATE / each.rate for each in recordings) / _PIECE)
    if count <= _PIECES:
        return recordings
    # Zeros complete the last piece, which may hold the only speech.
    blocks = chain(*(each.speech_blocks() for each in recordings), [np.zeros(_PIECE, np.float32)])
    best: dict[int, tuple[float, Samples]] = {}
    for place, piece in enumerate(chain.from_iterable(framed(blocks, _PIECE, _PIECE))):
        part, liveliness = min(place * _PIECES // count, _PIECES - 1), _liveliness(piece)
        if part not in best or liveliness > best[part][0]:
            best[part] = liveliness, piece.copy()
    return [open_audio(np.concatenate([piece for _, piece in best.values()]))]


def _liveliness(piece: Samples) -> float:
    """How much the loudness changes most of the time: much in speech, little around a bang."""
    loudness = np.sqrt(piece.reshape(-1, _FRAME).std(axis=1))
    return float(np.sqrt(np.abs(np.diff(loudness))).mean())
