"""Impulse responses in audio files."""

from pathlib import Path

import numpy as np

from anechoic import (
    AnechoicError,
    LocalPath,
    Response,
    Responses,
    audio_files,
    open_audio,
    require_data,
)
from anechoic_plugins.responses.prepare import prepare

_LONGEST_SECONDS = 60
_DEAD_ENERGY = 1e-4


class Folder(Responses):
    """Your own impulse responses: the first live channel of each audio file, sorted by path."""

    name = "folder"

    path: LocalPath
    """A folder, searched with its subfolders, or one file."""

    def load(self, data: Path) -> list[Response]:
        return _read_all(self.path)


class Devices(Responses):
    """49 measured loudspeakers, phones, laptops and tape recorders: the first channel of each."""

    name = "devices"

    def load(self, data: Path) -> list[Response]:
        return _read_all(require_data(data, "devices"))


def _read_all(path: Path) -> list[Response]:
    files = [path] if path.is_file() else audio_files(path)
    if not files:
        raise AnechoicError(f"{path}: holds no audio files")
    return [_read(file) for file in files]


def _read(file: Path) -> Response:
    recording = open_audio(file)
    if recording.length > _LONGEST_SECONDS * recording.rate:
        raise AnechoicError(f"{file}: an impulse response may last {_LONGEST_SECONDS} s at most")
    channels = np.concatenate([np.zeros((0, recording.channels)), *recording.blocks()]).T
    energies = channels.var(axis=1) if recording.length else np.zeros(1)
    first_live = np.argmax(energies >= _DEAD_ENERGY * energies.max())
    # Room models read the noise floor off the end, so an editor's padding must go.
    samples = np.trim_zeros(channels[first_live], "b")
    return prepare(str(file.resolve()), samples, recording.rate)
