"""Listing files, digesting them, and writing them so that a crash never leaves half of one."""

import hashlib
import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from anechoic.errors import AnechoicError


@contextmanager
def atomically(path: Path) -> Iterator[Path]:
    """Yield a temporary path that becomes `path` only if the block succeeds."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{uuid.uuid4().hex}.partial")
    try:
        yield partial
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def file_digest(path: Path) -> str:
    """A digest of a file's content."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def files_in(folder: Path | str, *, hidden: bool) -> list[Path]:
    """The files in `folder` and below it, through links too, sorted."""

    def refuse(error: OSError) -> None:
        raise AnechoicError(f"{error.filename}: {error.strerror}")

    def paths(parent: str, names: list[str]) -> list[Path]:
        return [Path(parent, name) for name in names if hidden or not name.startswith(".")]

    found, visited = [], set()
    for parent, folders, names in os.walk(folder, onerror=refuse, followlinks=True):
        visited.add(Path(parent).resolve())  # A link may lead back up.
        folders[:] = sorted(p.name for p in paths(parent, folders) if p.resolve() not in visited)
        found += paths(parent, names)
    return sorted(found, key=lambda path: path.parts)
