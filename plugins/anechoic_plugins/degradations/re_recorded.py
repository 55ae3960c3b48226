"""Real degradation: the user's own re-recordings of the clean speech."""

from collections import defaultdict
from functools import cached_property
from pathlib import Path

import numpy as np

from anechoic import (
    AnechoicError,
    Degradation,
    Draw,
    LocalPath,
    Samples,
    audio_files,
    find_delay,
    read_speech,
)


class ReRecorded(Degradation):
    """Puts your own re-recording in the place of each clean utterance, aligned with it."""

    name = "re-recorded"

    path: LocalPath
    """A folder with a file for each utterance, named as its id with any audio suffix."""

    @cached_property
    def _files(self) -> dict[str, list[Path]]:
        """The files by id: by their path in the folder and, failing that, by their name."""
        by_path, by_name = defaultdict(list), defaultdict(list)
        for file in audio_files(self.path):
            by_path[file.relative_to(self.path).with_suffix("").as_posix()].append(file)
            by_name[file.stem].append(file)
        return {**by_name, **by_path}

    def apply(self, samples: Samples, draw: Draw) -> Samples:
        files = self._files.get(draw.utterance_id, [])
        if len(files) != 1:
            found = " and ".join(map(str, files)) or "none"
            wanted = f"one re-recording of {draw.utterance_id!r}"
            raise AnechoicError(f"{self.path}: needs {wanted}, and has {found}")
        recorded = read_speech(files[0])
        delay = find_delay(samples, recorded)
        aligned = np.pad(recorded, (max(-delay, 0), len(samples)))[max(delay, 0) :]
        return aligned[: len(samples)]
