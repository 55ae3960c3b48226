"""The quality metrics of a pair of recordings, brought to one rate and one start."""

import logging
import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence

import numpy as np

from anechoic.audio import SAMPLE_RATE, Audio, Samples, open_audio
from anechoic.contracts.scoring import Metric, Score, Trial
from anechoic.errors import AnechoicError, MissingExtraError
from anechoic.scoring.alignment import find_delay

_LONGEST_PIECE_SECONDS = 120


class Scores(dict[str, float | None]):
    """Each metric's value by name, or None where it is undefined."""

    def __init__(self, values: Mapping[str, float | None], *, delay: float, rate: int) -> None:
        super().__init__(values)
        self.delay = delay
        """The seconds by which the processed recording lagged, which were removed."""
        self.rate = rate
        """The sample rate at which the two were compared."""


def score(
    clean: Audio,
    processed: Audio,
    *,
    rate: int = SAMPLE_RATE,
    preset: str = "reverb",
    align: bool = True,
    progress: Callable[[float], None] | None = None,
) -> Scores:
    """Measure `processed` against `clean` by cd, llr, fwsegsnr, srmr, pesq and stoi.

    The two are compared in mono, where they overlap, at the lower of their rates and at most
    16 kHz. Beyond two minutes, the values are means over pieces of equal length.

    Parameters
    ----------
    clean, processed
        Audio files, or arrays of shape ``(samples,)`` or ``(samples, channels)``.
    rate
        The sample rate of arrays.
    preset
        ``reverb`` or ``pof_paper``: the frames of cd, llr and fwsegsnr.
    align
        Whether to remove a delay of 2 ms or more first.
    progress
        Is called with the share of the work that is done.
    """
    metrics = [Metric.create(name, preset=preset) for name in ("cd", "llr", "fwsegsnr")]
    metrics += [Metric.create(name) for name in ("srmr", "pesq", "stoi")]
    pair = [open_audio(source, rate) for source in (clean, processed)]
    for recording in pair:
        if not any(block.any() for block in recording.blocks()):
            raise AnechoicError(f"{recording.name}: is silent, so there is nothing to score")
    common = min(SAMPLE_RATE, *(recording.rate for recording in pair))
    longest = _LONGEST_PIECE_SECONDS * common
    lengths = [recording.length * common // recording.rate for recording in pair]

    delay = 0
    if align:
        openings = [next(_pieces(r.speech_blocks(common), 0, [longest])) for r in pair]
        delay = find_delay(openings[0], openings[1], common)
    starts = max(-delay, 0), max(delay, 0)
    overlap = min(lengths[0] - starts[0], lengths[1] - starts[1])
    count = max(math.ceil(overlap / longest), 1)
    sizes = [overlap // count] * count
    streams = [
        _pieces(r.speech_blocks(common), s, sizes) for r, s in zip(pair, starts, strict=True)
    ]

    installed = list(filter(_is_installed, metrics))
    found: dict[str, list[Score | None]] = {metric.name: [] for metric in metrics}
    for done, (reference, other) in enumerate(zip(*streams, strict=True), 1):
        for metric in installed:
            found[metric.name].append(metric.score(Trial(reference, other, common)))
        if progress:
            progress(done / count)
    values = {name: _pooled(scores) for name, scores in found.items()}
    return Scores(values, delay=delay / common, rate=common)


def _pieces(blocks: Iterable[Samples], start: int, sizes: Sequence[int]) -> Iterator[Samples]:
    """Cut a stream into pieces of the given sizes, from sample `start`."""
    stream, rest = iter(blocks), np.zeros(0, np.float32)
    for index, size in enumerate([start, *sizes]):
        held = [rest]
        while sum(map(len, held)) < size and (block := next(stream, None)) is not None:
            held.append(block)
        piece, rest = np.split(np.concatenate(held), [size])
        if index:
            yield piece


def _is_installed(metric: Metric) -> bool:
    try:
        metric.check_installed()
    except MissingExtraError as error:
        logging.getLogger(__name__).warning("%s", error)
        return False
    return True


def _pooled(scores: Sequence[Score | None]) -> float | None:
    defined = [score for score in scores if score is not None]
    return sum(s.total for s in defined) / sum(s.count for s in defined) if defined else None
