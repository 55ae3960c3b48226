"""Impulse responses in audio files."""

from pathlib import Path

import numpy as np

from anechoic import LocalPath, Response, Responses, open_audio, require_data
from anechoic_plugins.responses.prepare import prepare


class Folder(Responses):
    """Your own impulse responses: the first channel of each audio file, sorted by path."""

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
    return [_read(file) for file in ([path] if path.is_file() else sorted(path.rglob("*.wav")))]


def _read(file: Path) -> Response:
    recording = open_audio(file)
    return prepare(str(file), np.concatenate(list(recording.blocks()))[:, 0], recording.rate)
