"""The cache: files named by a digest of all that they depend on, and complete or absent."""

import contextlib
import functools
import hashlib
import json
import shutil
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, get_args

import platformdirs

from anechoic.files import atomically

FORMAT = 1

Shelf = Literal["models", "scores", "data", "report"]
SHELVES: tuple[Shelf, ...] = get_args(Shelf)
_CHECKSUM_BYTES = 32


def digest(*parts: Any) -> str:
    """A key for plain data."""
    return hashlib.sha256(json.dumps([FORMAT, *parts], sort_keys=True).encode()).hexdigest()[:32]


@functools.cache
def _temporary() -> tempfile.TemporaryDirectory[str]:
    return tempfile.TemporaryDirectory(prefix="anechoic-")


@dataclass(frozen=True)
class Cache:
    """A folder that any number of runs and workers may use at once."""

    folder: Path

    @classmethod
    def open(cls) -> "Cache":
        """The user's cache or, where that cannot be written, one that ends with this process."""
        try:
            folder = platformdirs.user_cache_path("anechoic").absolute() / "runs"
            folder.mkdir(parents=True, exist_ok=True)
            tempfile.TemporaryFile(dir=folder).close()
        except (OSError, RuntimeError):  # The second says that there is no home folder.
            folder = Path(_temporary().name)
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

    def remember(self, shelf: Shelf, key: str, make: Callable[[], bytes]) -> bytes:
        """What `make` returns, made only once for each `key`."""
        path = self.path(shelf, digest(key), ".bin")
        with contextlib.suppress(FileNotFoundError), path.open("rb") as file:
            checksum, content = file.read(_CHECKSUM_BYTES), file.read()
            if checksum == hashlib.sha256(content).digest():
                return content
        content = make()
        with atomically(path) as partial:
            partial.write_bytes(hashlib.sha256(content).digest() + content)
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
