"""The folder of a run's results, which may also hold an earlier run's files and the user's own."""

import contextlib
import tempfile
from collections.abc import Iterator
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

    def remove_earlier(self) -> None:
        """Delete the files that only earlier runs wrote, unless they were changed since."""
        root = self.path.resolve()
        for line in (root / _RECORD).read_text(encoding="utf-8", errors="replace").splitlines():
            digest, _, name = line.partition(" ")
            file = root / name
            inside = file.is_relative_to(root) and file.resolve() == file  # Links are the user's.
            earlier = name not in self._written and inside and file.is_file()
            if earlier and file_digest(file) == digest:
                file.unlink(missing_ok=True)
        with atomically(root / _RECORD) as partial:
            partial.write_text("".join(f"{d} {n}\n" for n, d in self._written.items()), "utf-8")
