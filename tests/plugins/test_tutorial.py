"""Follows docs/plugins.md with the code and the commands that the page gives."""

import re
import shlex
from pathlib import Path

import pytest

PAGE = (Path(__file__).parents[2] / "docs/plugins.md").read_text(encoding="utf-8")
SOLVER, TEST = re.findall(r"```python\n(.*?)```", PAGE, re.DOTALL)
[RECIPE] = re.findall(r"```yaml\n(.*?)```", PAGE, re.DOTALL)
CHECK, RUN = map(shlex.split, re.findall(r"^\$ anechoic (.*)", PAGE, re.MULTILINE))
SMALLER = ["data.corpus.speakers=6", "data.corpus.per_speaker=6", "data.limit=3"]


@pytest.fixture(autouse=True)
def _readers_folder(tmp_path, monkeypatch, fresh_registry):
    monkeypatch.chdir(tmp_path)
    Path("tangent.py").write_text(SOLVER)
    Path("ablation.yaml").write_text(RECIPE)


def test_the_reader_writes_at_most_25_lines():
    assert len((SOLVER + RECIPE).splitlines()) <= 25


def test_the_solver_passes_its_check(cli):
    ending = cli(*CHECK)
    assert ending.returncode == 0, ending.stdout
    assert re.search(r"^tangent +\d.*^april-5 +\d", ending.stdout, re.MULTILINE | re.DOTALL)


def test_the_recipe_runs_no_code_without_the_flag(cli):
    Path("tangent.py").write_text("open('ran', 'w')")
    assert "--allow-code" in cli("run", "ablation.yaml").stderr
    assert not Path("ran").exists()


def test_the_ablation_and_what_an_edit_runs_again(cli, read_csv):
    pytest.importorskip("espeakng_loader")
    pytest.importorskip("pyroomacoustics")
    command = [*RUN, *SMALLER, "solver_problems=100", "--condition", "office", "--jobs", "1"]
    ending = cli(*command)
    assert ending.returncode == 0, ending.stderr
    rows = read_csv("results/ablation/results.csv")
    errors = {row["system"]: row["value"] for row in rows if row["metric"] == "wer"}
    assert list(errors) == ["remos-april-5", "tangent-1", "tangent-2", "tangent-4"]
    assert all(float(value) < 100 for value in errors.values())
    solvers = read_csv("results/ablation/solvers.csv")
    gaps = {row["solver"]: float(row["gap"]) for row in solvers}
    assert gaps["tangent(steps=4)"] < gaps["tangent(steps=1)"]
    assert "missed problems" in ending.stdout

    Path("tangent.py").write_text(SOLVER.replace("0.5", "0.4"))
    work = [line.split("\t")[-1] for line in cli(*command, "--dry-run").stdout.splitlines()]
    assert work == ["cached", "test", "test", "test"]


def test_the_sample_test_passes():
    exec(f"{TEST}\ntest_it_keeps_the_contract()", {})
