"""The cache: files named by a digest of all that they depend on, and complete or absent."""

import contextlib
import hashlib
import json
import shutil
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import platformdirs

from anechoic.files import atomically

FORMAT = 1

Shelf = Literal["models", "scores", "report"]
SHELVES: tuple[Shelf, ...] = ("models", "scores", "report")


def digest(*parts: Any) -> str:
    """A key for plain data."""
    return hashlib.sha256(json.dumps([FORMAT, *parts], sort_keys=True).encode()).hexdigest()[:32]


def cache_folder() -> Path:
    """Where runs keep their cache."""
    return platformdirs.user_cache_path("anechoic") / "runs"


@dataclass(frozen=True)
class Cache:
    """A folder that any number of runs and workers may use at once."""

    folder: Path

    @classmethod
    def open(cls, cleanup: contextlib.ExitStack) -> "Cache":
        """The user's cache or, where that cannot be written, one that lasts until `cleanup`."""
        folder = cache_folder().absolute()
        try:
            folder.mkdir(parents=True, exist_ok=True)
            tempfile.TemporaryFile(dir=folder).close()
        except OSError:
            folder = Path(cleanup.enter_context(tempfile.TemporaryDirectory()))
        return cls(folder)

    def path(self, shelf: Shelf, key: str, suffix: str = ".json") -> Path:
        """Where an entry is, or will be."""
        return self.folder / shelf / f"{key}{suffix}"

    def read(self, shelf: Shelf, key: str) -> Any:
        """An entry of plain data, or None if it is absent or damaged."""
        try:
            return json.loads(self.path(shelf, key).read_bytes())
        except (FileNotFoundError, ValueError):
            return None

    def write(self, shelf: Shelf, key: str, entry: Any) -> None:
        """Store an entry of plain data."""
        with atomically(self.path(shelf, key)) as partial:
            partial.write_bytes(json.dumps(entry).encode())

    def remember(self, key: str, make: Callable[[], bytes]) -> bytes:
        """What `make` returns, made only once for each `key`."""
        path = self.path("report", digest(key), ".bin")
        with contextlib.suppress(FileNotFoundError):
            return path.read_bytes()
        content = make()
        with atomically(path) as partial:
            partial.write_bytes(content)
        return content

    def usage(self, shelf: Shelf) -> tuple[int, int]:
        """How many entries a shelf holds, and their bytes."""
        files = list((self.folder / shelf).glob("*"))
        entries = {file.stem for file in files if file.suffix not in (".lock", ".partial")}
        return len(entries), sum(file.stat().st_size for file in files)

    def clear(self, shelf: Shelf) -> None:
        """Remove all entries of a shelf."""
        with contextlib.suppress(FileNotFoundError):
            shutil.rmtree(self.folder / shelf)
