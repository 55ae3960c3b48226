"""The data folder, and the public data sets in it."""

import os
import shlex
from pathlib import Path

import platformdirs

from anechoic.errors import AnechoicError


def data_folder(given: Path | str | None = None) -> Path:
    """The folder of public data sets: `given`, else ``ANECHOIC_DATA``, else the user's own."""
    folder = given or os.environ.get("ANECHOIC_DATA") or platformdirs.user_data_dir("anechoic")
    return Path(folder).expanduser().absolute()


def require_data(data: Path, name: str, *parts: str) -> Path:
    """The path of a public data set, or of a part of it. If missing, say how to get it."""
    path = data.joinpath(name, *parts)
    if not path.exists():
        command = shlex.join(["anechoic", "data", "fetch", name, "--data", str(data)])
        raise AnechoicError(f"{path} is missing. Get it with: {command}")
    return path
