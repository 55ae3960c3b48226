"""Unpacking an archive that nobody vouches for."""

import gzip
import re
import shutil
import tarfile
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import IO

from anechoic.datasets.catalogue import Archive
from anechoic.errors import AnechoicError

_DAMAGE = (zipfile.BadZipFile, tarfile.TarError, gzip.BadGzipFile, zlib.error, EOFError)


def unpack(file: Path, archive: Archive, folder: Path) -> None:
    """Write the wanted members of `file` into `folder`, as plain files and nowhere else."""
    members = _zip_members if archive.file_name.endswith(".zip") else _tar_members
    room = archive.most_gigabytes * 2**30
    try:
        for name, size, content in members(file):
            if not (wanted := re.fullmatch(archive.keep, name)):
                continue
            target = folder / wanted[1]
            if not target.resolve().is_relative_to(folder.resolve()):
                raise AnechoicError(f"{archive.file_name}: {name!r} leads out of its folder")
            if (room := room - size) < 0:
                limit = f"{archive.most_gigabytes} GB"
                raise AnechoicError(f"{archive.file_name}: unpacks to more than {limit}")
            target.parent.mkdir(parents=True, exist_ok=True)
            with target.open("wb") as output:
                shutil.copyfileobj(content, output)
    except _DAMAGE as error:
        raise AnechoicError(f"{archive.file_name}: is damaged ({error}); try again") from None


def _zip_members(file: Path) -> Iterator[tuple[str, int, IO[bytes]]]:
    with zipfile.ZipFile(file) as archive:
        for member in archive.infolist():
            if not member.is_dir():
                with archive.open(member) as content:
                    yield member.filename, member.file_size, content


def _tar_members(file: Path) -> Iterator[tuple[str, int, IO[bytes]]]:
    with gzip.open(file) as stream, tarfile.open(fileobj=stream, mode="r|") as archive:
        for member in archive:
            if member.isfile() and (content := archive.extractfile(member)):
                yield member.name, member.size, content
        while stream.read(1 << 20):  # gzip compares its checksum only at the very end.
            pass
