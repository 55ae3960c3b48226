"""Finding and opening audio, whatever its form."""

import functools
import os
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from anechoic.audio.arrays import ArrayRecording
from anechoic.audio.containers import CONTAINERS, ContainerRecording
from anechoic.audio.recording import SAMPLE_RATE, Recording, Samples
from anechoic.audio.sndfile import FORMATS, SndfileRecording, UnknownFormatError
from anechoic.errors import AnechoicError, MissingExtraError
from anechoic.files import files_in

Audio = os.PathLike[str] | str | ArrayLike | Recording
"""A file, an array, or what `open_audio` made of one."""

SUFFIXES = frozenset({*FORMATS, *CONTAINERS})

MAX_HOURS_IN_MEMORY = 3
_END_TOLERANCE_SECONDS = 0.5


def audio_files(folder: Path | str) -> list[Path]:
    """The audio and video files in `folder` and below it, sorted. Hidden ones are left out."""
    return [file for file in files_in(folder, hidden=False) if file.suffix.lower() in SUFFIXES]


def open_audio(source: Audio, rate: int = SAMPLE_RATE) -> Recording:
    """Open a file, or wrap an array whose sample rate is `rate`.

    An array holds floats or integers, as ``(samples,)`` or with its channels on the shorter axis.
    Damage deep inside a file raises `AnechoicError` when the reading gets there.
    """
    if isinstance(source, Recording):
        return source
    if isinstance(source, os.PathLike | str):
        return _open_file(Path(source))
    return ArrayRecording(source, rate)


def _open_file(path: Path) -> SndfileRecording | ContainerRecording:
    try:
        if path.exists() and not path.is_file():
            raise AnechoicError(f"{path}: is a {'folder' if path.is_dir() else 'pipe or device'}")
        with path.open("rb") as file:
            head = file.read(12)
    except OSError as error:
        raise AnechoicError(f"{path}: {error.strerror}") from None
    except ValueError as error:
        raise AnechoicError(f"{str(path)!r}: {error}") from None
    if not head:
        raise AnechoicError(f"{path}: the file is empty")
    try:
        return SndfileRecording(path)
    except UnknownFormatError as unknown:
        try:
            return ContainerRecording(path)
        except MissingExtraError as missing:
            if path.suffix.lower() in {*CONTAINERS, ".mp3"} or b"ftyp" in head or b"OggS" in head:
                raise MissingExtraError(f"{unknown} PyAV may read it, but {missing}") from None
            raise unknown from None


def read_speech(path: Path | str, *, start: float = 0.0, end: float | None = None) -> Samples:
    """Read a file, or the part between two times in seconds, mono and at `SAMPLE_RATE`."""
    path = Path(path)
    if start == 0 and end is None:
        return _in_memory(_open_file(path))
    status = path.stat() if path.is_file() else None
    recording = _sliceable(path, status and (status.st_mtime_ns, status.st_size))
    duration = recording.length / recording.rate
    end = duration if end is None else end
    if not (0 <= start < min(end, duration) and end <= duration + _END_TOLERANCE_SECONDS):
        raise AnechoicError(f"{path}: lasts {duration:.2f} s, so has no part from {start} to {end}")
    first, stop = (min(round(time * recording.rate), recording.length) for time in (start, end))
    return _in_memory(recording.part(first, stop))


@functools.lru_cache(maxsize=1)
def _sliceable(path: Path, _version: object) -> SndfileRecording | ArrayRecording:
    """Compressed files are decoded whole and kept, or each part would decode all before it."""
    recording = _open_file(path)
    if isinstance(recording, SndfileRecording) and recording.seeks_exactly:
        return recording
    return ArrayRecording(_in_memory(recording), SAMPLE_RATE)


def _in_memory(recording: Recording) -> Samples:
    if (hours := recording.length / recording.rate / 3600) > MAX_HOURS_IN_MEMORY:
        limit = f"the limit on reading a file whole is {MAX_HOURS_IN_MEMORY}"
        raise AnechoicError(f"{recording.name}: lasts {hours:.1f} hours; {limit}")
    return np.concatenate([np.zeros(0, np.float32), *recording.speech_blocks()])
