"""Downloading the public data sets."""

import logging
from pathlib import Path
from tempfile import TemporaryDirectory

import pooch
from rich.console import Console
from rich.progress import BarColumn, DownloadColumn, Progress, TimeRemainingColumn

from anechoic.contracts.data import Corpus, Responses
from anechoic.datasets import data_folder
from anechoic.datasets.catalogue import DATA_SETS, Archive, DataSet
from anechoic.datasets.unpacking import unpack
from anechoic.errors import AnechoicError, suggestion


def fetch_data(
    *names: str, data: Path | str | None = None, mirror: Path | str | None = None
) -> list[Path]:
    """Bring public data sets into the data folder, and return their folders.

    A set appears only after all of it has been read back. One that is already whole is left alone.

    Parameters
    ----------
    names
        Any of ``an4``, ``air``, ``librispeech`` and ``devices``.
    data
        The data folder. Default: ``ANECHOIC_DATA``, else the user's own.
    mirror
        An address or a folder that has the archives, under the last part of their addresses.
    """
    for name in names:
        if name not in DATA_SETS:
            raise AnechoicError(f"unknown data set {name!r}; {suggestion(name, DATA_SETS)}")
    folder = data_folder(data)
    console = Console(stderr=True, markup=False, highlight=False, soft_wrap=True)
    for name in names:
        for archive in DATA_SETS[name].archives:
            console.print(archive.credit)
        if _fault_in(DATA_SETS[name], folder):
            _fetch(name, folder, mirror, console)
    return [folder / name for name in names]


def _fetch(name: str, folder: Path, mirror: Path | str | None, console: Console) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=".fetching-", dir=folder) as scratch:
        staging = Path(scratch)
        for archive in DATA_SETS[name].archives:
            file = _download(archive, mirror, staging, console)
            with console.status("Unpacking"):
                unpack(file, archive, staging / name / archive.into)
        if fault := _fault_in(DATA_SETS[name], staging):
            cause = fault.replace(f"{staging}/", "").partition(" Get it with")[0]
            raise AnechoicError(f"what arrived is not all of {name}: {cause}")
        _move(staging / name, folder / name)


def _fault_in(data_set: DataSet, folder: Path) -> str | None:
    """Read everything that a recipe could ask for, as no checksums of the archives are known."""
    count = 0
    try:
        for reader in map(data_set.kind.from_spec, data_set.readers):
            if isinstance(reader, Corpus):
                count += sum(len(u.load()) > 0 for u in reader.utterances(folder))
            elif isinstance(reader, Responses):
                count += len(reader.load(folder))
    except AnechoicError as error:
        return str(error)
    return None if count >= data_set.count else f"it has {count} of {data_set.count} recordings"


def _move(source: Path, target: Path) -> None:
    """Move a file or folder. Other files that a folder at `target` holds stay there."""
    if source.is_dir() and target.is_dir():
        for child in source.iterdir():
            _move(child, target / child.name)
    else:
        source.replace(target)


def _download(archive: Archive, mirror: Path | str | None, folder: Path, console: Console) -> Path:
    if mirror and not str(mirror).startswith(("http://", "https://")):
        if not (file := Path(mirror, archive.file_name)).is_file():
            raise AnechoicError(f"{file} is missing; it is published at {archive.url}")
        return file
    url = f"{str(mirror).rstrip('/')}/{archive.file_name}" if mirror else archive.url
    pooch.get_logger().setLevel(logging.WARNING)
    columns = BarColumn(), DownloadColumn(), TimeRemainingColumn()
    with Progress(*columns, console=console, disable=not console.is_terminal) as progress:
        downloader = pooch.HTTPDownloader(progressbar=_Bar(progress), chunk_size=1 << 18)
        try:
            return Path(pooch.retrieve(url, None, archive.file_name, folder, downloader=downloader))
        except OSError as error:  # The errors of requests are among them.
            raise AnechoicError(f"the download of {url} failed: {error}") from None


class _Bar:
    """A progress bar of rich, with the methods that pooch calls."""

    total = 0

    def __init__(self, progress: Progress) -> None:
        self._progress, self._task = progress, progress.add_task("", total=None)

    def update(self, size: int) -> None:
        self._progress.update(self._task, advance=size, total=self.total or None)

    def reset(self) -> None:
        self._progress.reset(self._task)

    def close(self) -> None:
        self._progress.refresh()
