"""Writing audio so that it is whole or absent, and never clipped."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from tempfile import SpooledTemporaryFile
from typing import IO

import numpy as np

from anechoic.audio.containers import CONTAINERS, write_container
from anechoic.audio.reading import SUFFIXES
from anechoic.audio.recording import Recording, Samples, block_length, peak_of
from anechoic.audio.sndfile import encoding, write_sndfile
from anechoic.errors import AnechoicError
from anechoic.files import atomically

_SPOOL_BYTES_IN_MEMORY = 1 << 25

LOWERED_PEAK = 0.98
"""Where the peak of a result goes that would clip."""


def write_audio(path: Path | str, blocks: Iterable[Samples], *, like: Recording) -> float:
    """Write ``(samples, channels)`` blocks to `path`, in the format that its suffix names.

    The file has the rate, the channels and the tags of `like` and, where the format allows, its
    sample type. It appears only when complete, and replaces any file at `path`.

    Returns
    -------
    The gain that was applied: 1, or less if a peak lay above full scale.
    """
    path = Path(path)
    suffix = audio_suffix(path)
    write = write_container if suffix in CONTAINERS else write_sndfile
    try:
        # The gain is known only after the last block. The system's own temporary folder may be
        # in memory, so the blocks wait beside the output.
        with (
            atomically(path) as partial,
            SpooledTemporaryFile(_SPOOL_BYTES_IN_MEMORY, dir=str(path.parent)) as spool,
        ):
            peak = 0.0
            for block in blocks:
                peak = max(peak, peak_of(block, f"the output for {path}"))
                spool.write(np.asarray(block, np.float32).tobytes())
            gain = 1.0 if peak <= 1 or _has_no_full_scale(suffix, like) else LOWERED_PEAK / peak
            write(partial, suffix, like, (b * gain for b in _read_back(spool, like.channels)))
    except OSError as error:
        raise AnechoicError(f"{path}: cannot be written: {error.strerror or error}") from None
    return gain


def audio_suffix(path: Path) -> str:
    """The suffix that names the format of `path`. Refuses one that cannot be written."""
    if (suffix := path.suffix.lower()) not in SUFFIXES:
        raise AnechoicError(f"{path}: end the name in one of {' '.join(sorted(SUFFIXES))}")
    return suffix


def _has_no_full_scale(suffix: str, like: Recording) -> bool:
    """Whether floats go to floats, and the input already lay above 1."""
    if suffix in CONTAINERS or encoding(suffix, like)[1] not in ("FLOAT", "DOUBLE"):
        return False
    return any(peak_of(block, like.name) > 1 for block in like.blocks())


def _read_back(spool: IO[bytes], channels: int) -> Iterator[Samples]:
    spool.seek(0)
    while chunk := spool.read(4 * channels * block_length(channels)):
        yield np.frombuffer(chunk, np.float32).reshape(-1, channels)
