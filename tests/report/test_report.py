import base64
import io
import json
import os
import re
import shutil
import subprocess
import urllib.parse
from pathlib import Path

import numpy as np
import pytest
import soundfile
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

import anechoic
from anechoic.experiment.folder import RunFolder
from anechoic.registry import use_plugin_files
from anechoic.report import comparisons, components, drawing, media, write_report
from anechoic.report.misheard import align, misheard

HERE = Path(__file__).parent
SCRIPT = "<script>document.title='run'</script>"


def run(systems, out=None, **changes):
    recipe = {
        "description": f"{SCRIPT} & more",
        "plugins": [str(HERE / "toy_plugins.py")],
        "data": {"corpus": "toys", "folds": 2},
        "conditions": {"<i>quiet": {}},
        "systems": systems,
    }
    return anechoic.run(recipe | changes, out=out, jobs=1, allow_code=True)


@pytest.fixture(scope="module", autouse=True)
def _forget_the_toys():
    yield
    use_plugin_files([])


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    """A folder whose report has every section, and its results."""
    out = tmp_path_factory.mktemp("report") / "out"
    systems = {
        SCRIPT: {"model": {"name": "parrot", "solver": "april-1"}},
        "$parrot$": {"model": "parrot", "grid": {"model.times": [0, 2]}},
        "broken": {"model": {"name": "parrot", "times": -1}},
        "smooth": {"enhancer": "smooth"},
    }
    return out, run(systems, out, metrics=["wer", "cd"])


def test_the_page_works_alone_in_a_browser(report, tmp_path):
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if chromium is None:
        pytest.skip("needs chromium on the PATH")
    for file in (report[0] / "report.html", HERE / "inspect.html"):
        shutil.copy(file, tmp_path)
    flags = (
        "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking "
        "--disable-component-update --disable-sync --allow-file-access-from-files --dump-dom"
    )
    command = [chromium, *flags.split(), f"--user-data-dir={tmp_path / 'profile'}"]
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        command.append("--no-sandbox")
    dump = subprocess.run(
        [*command, (tmp_path / "inspect.html").as_uri()], capture_output=True, timeout=120
    )
    facts = json.loads(urllib.parse.unquote(re.search(rb"FACTS:(%.*?):", dump.stdout)[1]))

    assert (facts["title"], facts["scripts"]) == ("recipe · anechoic", 0)
    for text in (f"{SCRIPT} & more", "<i>quiet", '"><b>3', f"{SCRIPT}3", "failed: broken"):
        assert text in facts["text"]
    assert set(facts["sources"]) == {"data:"}
    assert min(facts["imageWidths"]) > 0
    assert all(0.7 < seconds < 1.1 for seconds in facts["audioSeconds"])
    assert len(facts["audioSeconds"]) == 7  # Two before and after, and three misheard.
    assert facts["linksLand"] == [True] * 9
    assert facts["overflow"] == 0


def test_figures_are_saved_inside_the_folder(report):
    out, _ = report
    assert "report lacks" not in (out / "report.html").read_text(encoding="utf-8")
    pdfs = sorted((out / "figures").glob("*.pdf"))
    assert {"speed", "constraints", "coloration"} < {pdf.stem for pdf in pdfs}
    assert sorted(out.parent.rglob("*.pdf")) == pdfs
    assert len(pdfs) == 5
    for pdf in pdfs:
        assert pdf.read_bytes().startswith(b"%PDF")
        assert Image.open(pdf.with_suffix(".png")).width == 1800


def test_a_second_report_draws_nothing_and_is_the_same(report, tmp_path, monkeypatch):
    out, results = report
    monkeypatch.delattr(drawing, "draw")
    write_report(results, RunFolder(tmp_path))
    assert (tmp_path / "report.html").read_bytes() == (out / "report.html").read_bytes()


def test_a_new_report_removes_the_figures_of_the_last_and_nothing_else(report, tmp_path):
    shutil.copytree(report[0], tmp_path, dirs_exist_ok=True)
    (tmp_path / "figures/mine.pdf").touch()
    run({"p": {"model": "parrot"}}, tmp_path)
    assert [file.name for file in (tmp_path / "figures").iterdir()] == ["mine.pdf"]


def test_a_faulty_chart_costs_only_itself(tmp_path):
    run({"a": {"enhancer": {"name": "smooth", "broken_chart": True}}}, tmp_path, metrics=["cd"])
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "the report lacks some components&#39; charts" in page
    assert "figures/coloration.pdf" in page


def test_the_worst_utterance_comes_first(report):
    worst = next(misheard(report[1]))
    assert worst.said == ("you", "you", "air", "air")
    columns = worst.alignments["$parrot$[times=0]"]
    assert [[token.edit for token in tokens] for tokens in columns] == [[]] + [["delete"]] * 4


words = st.lists(st.sampled_from("abc"), max_size=6)


@given(words, words)
def test_an_alignment_holds_both_sides_in_order(said, heard):
    start, *columns = align(said, heard)
    tokens = [token for column in (start, *columns) for token in column]
    assert [token.word for token in tokens if token.edit != "delete"] == heard
    assert {token.edit for token in start} <= {"insert"}
    for word, (first, *inserted) in zip(said, columns, strict=True):
        assert (first.word == word) == (first.edit in ("equal", "delete"))
        assert {token.edit for token in inserted} <= {"insert"}


def curves(figure):
    return {series.label: (series.x, series.y) for series in figure.panels[0].series}


def test_one_change_at_a_time_draws_a_curve_through_the_base():
    vary = {"model.times": [10, 0], "model.solver": ["april-2", "april-7", "exact"]}
    results = run({"p": {"model": {"name": "parrot", "solver": "april-5"}, "vary": vary}})
    times, nodes = comparisons.sweep_figures(results)
    # Ten words were said, three of them "why".
    assert curves(times) == {"<i>quiet": ([0, 1, 10], pytest.approx([100, 70, 370]))}
    assert curves(nodes) == {"<i>quiet": ([2, 5, 7], pytest.approx([70] * 3))}


def test_a_swept_condition_draws_a_curve_for_each_system():
    noisy = {"test": [{"name": "noise", "snr": 0}], "grid": {"test.0.snr": [20, -5]}}
    results = run({"a": {"enhancer": "smooth"}}, conditions={"noisy": noisy}, metrics=["cd"])
    [figure] = comparisons.sweep_figures(results)
    values = [results.value("a", f"noisy[snr={snr}]", "cd") for snr in (-5, 20)]
    assert curves(figure) == {"a": ([-5, 20], values)}


def test_clean_speech_stays_out_of_the_mean_against_speed():
    conditions = {"clean": {}, "noisy": {"test": [{"name": "noise", "snr": 0}]}}
    results = run(
        {"p": {"model": "parrot", "grid": {"model.times": [1, 2]}}}, conditions=conditions
    )
    [figure] = comparisons.speed_figures(results)
    assert figure.panels[0].title == "noisy"


def test_systems_that_never_met_get_separate_speed_panels():
    systems = {
        name: {"model": "parrot", "grid": {"model.times": [1, 2]}, "conditions": name}
        for name in ("a", "b")
    }
    [figure] = comparisons.speed_figures(run(systems, conditions={"a": {}, "b": {}}))
    assert {panel.title: [series.label for series in panel.series] for panel in figure.panels} == {
        "a": ["a[times=1]", "a[times=2]"],
        "b": ["b[times=1]", "b[times=2]"],
    }


def test_many_systems_keep_the_figures_legible():
    results = run({"p": {"model": "parrot", "grid": {"model.times": list(range(30))}}})
    [figure] = comparisons.speed_figures(results)
    crowd, *named = figure.panels[0].series
    assert len(crowd.x) == 30
    assert len(named) <= 12
    assert named[-1].label == "p[times=1]"


def with_solvers(*solvers):
    return {"p": {"model": "parrot", "grid": {"model.solver": list(solvers)}}}


def test_a_run_counts_how_often_each_solver_misses_the_optimum(tmp_path, read_csv):
    systems = with_solvers("always-speech", "exact", {"name": "always-speech", "nan": True})
    results = run(systems, tmp_path, solver_problems=150)
    columns = "solver", "problems", "channels", "missed_problems", "missed_channels"
    assert [[row[key] for key in columns] for row in read_csv(tmp_path / "solvers.csv")] == [
        ["always-speech", "100", "200", "100", "100"],
        ["exact", "100", "200", "0", "0"],
    ]
    assert any("returned NaN" in note for note in results.notes)
    for name, text in [("report.html", "%"), ("tables.md", "%"), ("tables.tex", r"\%")]:
        assert f"100 (50.00 {text})" in (tmp_path / name).read_text(encoding="utf-8")
    # Equal speeds show that the cache answered.
    assert run(systems, solver_problems=150).solvers == results.solvers


@pytest.mark.parametrize(("solvers", "problems"), [(["exact"], 10), (["exact", "april-1"], 0)])
def test_solvers_are_compared_only_if_they_differ_and_the_recipe_agrees(solvers, problems):
    assert not run(with_solvers(*solvers), solver_problems=problems).solvers


def test_a_solver_on_the_true_constraint_shares_its_line():
    [figure] = components.constraint_figures(run(with_solvers("exact", "april-1")))
    assert list(curves(figure)) == ["true constraint (exact)", "april-1"]


def decoded(address):
    return io.BytesIO(base64.b64decode(address.partition(",")[2]))


def test_a_clip_is_short_and_equally_loud_and_shows_its_tone():
    tone = np.sin(2 * np.pi * 6000 / 16_000 * np.arange(200_000), dtype=np.float32)
    for gain in (1e-3, 30):
        clip = media.clip(gain * tone)
        samples, rate = soundfile.read(decoded(clip.audio))
        assert (len(samples) / rate, samples.std()) == (6, pytest.approx(0.05, rel=0.01))
        rows = np.array(Image.open(decoded(clip.spectrogram)).convert("L")).mean(axis=1)
        assert rows.argmax() / len(rows) == pytest.approx(0.25, abs=0.01)


@pytest.mark.parametrize("length", [0, 10, 16_000])
def test_a_silent_clip_is_silent(length):
    assert not soundfile.read(decoded(media.clip(np.zeros(length, np.float32)).audio))[0].any()
