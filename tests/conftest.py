import csv
import os
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("quick")


@pytest.fixture(autouse=True, scope="session")
def _private_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(scope="session")
def data():
    """The folder of real speech and impulse responses."""
    folder = Path(os.environ.get("ANECHOIC_DATA", ""))
    if not (folder / "an4").is_dir():
        pytest.skip("needs real data: set ANECHOIC_DATA to a data folder")
    return folder.resolve()


@pytest.fixture(scope="session")
def digits():
    """The words of the digit benchmark."""
    return {"zero", "oh", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine"}


@pytest.fixture(scope="session")
def read_csv():
    """Read a table that a run wrote: a mapping of columns to text for each row."""

    def read(path):
        with Path(path).open(newline="", encoding="utf-8") as file:
            return list(csv.DictReader(file))

    return read


@pytest.fixture
def fresh_registry(monkeypatch):
    """Make the next look-up load the plugins anew, and forget them after the test."""
    monkeypatch.setattr("anechoic.registry._registry", None)


@pytest.fixture
def cli(monkeypatch, capsys):
    """Run the command line in this process; an uncaught exception fails the test."""
    from anechoic.cli import main

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["anechoic", *map(str, arguments)])
        with pytest.raises(SystemExit) as ending:
            main()
        out, err = capsys.readouterr()
        status = ending.value.code or 0
        if isinstance(status, str):
            status, err = 1, f"{err}{status}\n"
        return subprocess.CompletedProcess(arguments, status, out, err)

    return run
