import shutil
from collections import Counter
from pathlib import Path

import pytest

import anechoic
from anechoic.registry import use_plugin_files

RECIPE = """\
plugins: toys.py
solver_problems: 0
data: {corpus: tones, folds: 2}
conditions:
  clean: {}
  room:
    train: {name: convolve, responses: {name: echoes, delays: [3, 5]}}
    test: [{name: convolve, responses: {name: echoes, delays: [4, 6]}}, {name: noise, snr: -10}]
systems:
  plain: {model: pitch}
"""


class Lab:
    """A folder with a recipe, the toy plugins and a cache of its own."""

    def __init__(self, folder):
        self.folder, self.out, self.cache = folder, folder / "out", folder / "cache/anechoic/runs"
        self.recipe = folder / "recipe.yaml"
        self.recipe.write_text(RECIPE)
        (folder / "journal").touch()
        self.plugin = Path(shutil.copy(Path(__file__).with_name("toys.py"), folder))

    def run(self, *overrides, jobs=1, **options):
        return anechoic.run(self.recipe, overrides, jobs=jobs, allow_code=True, **options)

    def arguments(self, *more):
        return ["run", self.recipe, "--allow-code", "--jobs", 1, "--out", self.out, *more]

    def journal(self):
        """Each event so far, with the process that it happened in."""
        return [line.split() for line in (self.folder / "journal").read_text().splitlines()]

    def work(self):
        """How often each thing was done since this was last asked."""
        events = Counter(event for event, _ in self.journal())
        (self.folder / "journal").write_text("")
        return events

    def forget(self):
        shutil.rmtree(self.cache, ignore_errors=True)
        self.work()

    @staticmethod
    def scores(results):
        """All that must come out the same each time."""
        return {
            key: (cell.outcomes, {name: e for name, e in cell.estimates.items() if name != "rtf"})
            for key, cell in results.cells.items()
        }


@pytest.fixture
def lab(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    # The report has tests of its own, and drawing it would take most of the time of these.
    monkeypatch.setattr("anechoic.report.write_report", lambda results, folder: None)
    yield Lab(tmp_path)
    use_plugin_files([])
