"""The folder of a run's results, which may also hold an earlier run's files and the user's own."""

import contextlib
import os
import tempfile
from collections.abc import Collection, Iterator
from pathlib import Path

from anechoic.errors import AnechoicError
from anechoic.files import atomically, file_digest

_RECORD = ".written"
"""A line for each file that a run wrote: its digest, and its path in the folder."""


class RunFolder:
    """Records what it writes, so that the next run can tell that from the user's files."""

    def __init__(self, path: Path) -> None:
        try:
            existing = next(each for each in (path, *path.absolute().parents) if each.exists())
            tempfile.TemporaryFile(dir=existing).close()
        except OSError as error:
            raise AnechoicError(f"cannot write results to {path}: {error.strerror}") from None
        self.path = path
        self._written: dict[str, str] = {}

    @contextlib.contextmanager
    def writing(self, name: str) -> Iterator[Path]:
        """Yield a temporary path that becomes the file `name` if the block succeeds."""
        with atomically(self.path / name) as partial:
            yield partial
            self._written[name] = file_digest(partial)
            # Before the file appears, so that a killed run leaves none unrecorded.
            with (self.path / _RECORD).open("a", encoding="utf-8") as record:
                record.write(f"{self._written[name]} {name}\n")

    def write(self, name: str, content: str | bytes) -> None:
        """Write the file `name`."""
        with self.writing(name) as partial:
            partial.write_bytes(content.encode() if isinstance(content, str) else content)

    def remove_earlier(self, keep: Collection[Path]) -> None:
        """Delete the files that only earlier runs wrote, unless changed since or among `keep`."""
        root, kept = self.path.resolve(), {file.resolve() for file in keep}
        remaining = dict(self._written)
        for line in (root / _RECORD).read_text(encoding="utf-8", errors="replace").splitlines():
            digest, _, name = line.partition(" ")
            file = root / name
            inside = file.is_relative_to(root) and file.resolve() == file  # Links are the user's.
            if name in remaining or not (inside and file.is_file()):
                continue
            if file in kept:
                remaining[name] = digest
            elif file_digest(file) == digest:
                file.unlink(missing_ok=True)
                with contextlib.suppress(OSError):  # It stops at the first folder with a file.
                    os.removedirs(file.parent)
        with atomically(root / _RECORD) as partial:
            partial.write_text("".join(f"{d} {name}\n" for name, d in remaining.items()), "utf-8")
