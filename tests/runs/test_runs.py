import re
import time

import numba
import pytest

import anechoic
from anechoic import AnechoicError
from anechoic.experiment.timing import timed


def test_results_have_a_row_for_each_triple_and_agree_with_the_utterances(lab, cli, read_csv):
    more = "systems.spoilt.model={name: pitch, spoilt: true}", "systems.off.model=pitch"
    done = cli(*lab.arguments(*more, "systems.off.model.offset=170"))
    assert done.returncode == 0
    assert done.stdout.splitlines()[-1] == f"Report: {lab.out / 'report.html'}"
    table = {
        (r["system"], r["condition"], r["metric"]): r for r in read_csv(lab.out / "results.csv")
    }
    assert len(table) == 3 * 2 * 2
    assert table["spoilt", "clean", "wer"]["value"] == ""
    assert float(table["plain", "room", "rtf"]["value"]) > 0

    row = table["off", "room", "wer"]
    heard = [r for r in read_csv(lab.out / "utterances.csv") if r["system"] == "off"]
    wrong = [r["words"] != r["hypothesis"] for r in heard if r["condition"] == "room"]
    assert len(wrong) == 48
    assert float(row["value"]) == pytest.approx(100 * sum(wrong) / 48)
    assert (
        float(row["low"]) < float(row["value"]) == float(row["substitutions"]) < float(row["high"])
    )
    assert (row["base"], row["best"], row["format"]) == ("plain", "0", "1")
    assert float(row["p_value"]) < 0.05
    for text in (done.stdout, *((lab.out / f"tables.{x}").read_text() for x in ("md", "tex"))):
        assert f"{float(row['value']):.1f}" in text


def test_the_resolved_recipe_runs_again_to_the_same_results(lab):
    first = lab.run(
        "seed=7",
        "data.same={mid: low}",
        "conditions.room.data={same: null, limit: 20}",
        "conditions.room.grid={test.1.snr: [-10, 0.00001]}",
        "systems.plain.vary={model.offset: [1e-3], enhancer: [gain]}",
        "metrics=[wer, distance]",
        out=lab.out,
    )
    lab.forget()
    again = anechoic.run(lab.out / "resolved.yaml", jobs=1, allow_code=True)
    assert lab.scores(again) == lab.scores(first)
    assert again.recipe.to_yaml() == first.recipe.to_yaml()
    assert "numpy" in again.recipe.versions


def test_saved_models_load_and_serve_another_recipe(lab):
    more = "systems.spoilt.model={name: pitch, spoilt: true}"
    first = lab.run(more, "data.test_folds=[0]", out=lab.out)
    saved = sorted(str(file.relative_to(lab.out)) for file in lab.out.rglob("*.npz"))
    assert saved == ["models/plain/model.npz", "models/spoilt/model-room.npz"]
    assert anechoic.load_model(lab.out / saved[1], anechoic.AcousticModel).component.spoilt
    lab.work()
    again = lab.run(f"systems.plain={{model_from: {lab.out / saved[0]}}}", "data.test_folds=[0]")
    assert lab.work()["fit"] == 0
    assert again.value("plain", "room", "wer") == first.value("plain", "room", "wer")


def test_systems_that_share_a_training_are_saved_with_their_own_options(lab):
    lab.run("systems={'{hertz}': {model: pitch, grid: {model.solver.hertz: [1, 2]}}}", out=lab.out)
    for hertz in (1, 2):
        file = lab.out / f"models/{hertz}/model-fold1.npz"
        assert anechoic.load_model(file, anechoic.AcousticModel).component.solver.hertz == hertz


def test_a_recipe_may_only_train(lab, cli):
    done = cli(*lab.arguments("data.test_folds=[]"))
    assert "note: training pitch: heard 48 utterances" in done.stderr
    assert f"Models: {lab.out / 'models'}" in done.stdout
    assert (lab.out / "models/plain/model.npz").exists()


@pytest.mark.parametrize(
    ("system", "reason"),
    [
        ("{model: {name: pitch, solver: {trouble: raise}}}", "solver shift: ZeroDivisionError"),
        ("{model: {name: pitch, offset: -1}}", "acoustic model pitch: ValueError: no pitch"),
        ("{model: pitch, enhancer: {name: gain, factor: 0}}", "enhancer gain: .*not finite"),
    ],
)
def test_a_failing_cell_is_named_and_loses_no_other(lab, cli, system, reason, read_csv):
    done = cli(*lab.arguments(f"systems={{bad: {system}, plain: {{model: pitch}}}}"))
    assert done.returncode == 1
    assert re.search(f"failed: bad in clean, room: .*{reason}", done.stderr)
    assert "FAILED" in done.stdout
    found = {
        (r["system"], r["status"], bool(r["value"])) for r in read_csv(lab.out / "results.csv")
    }
    assert found == {("bad", "failed", False), ("plain", "done", True)}


def test_what_lacks_an_extra_is_skipped(lab, cli):
    done = cli(*lab.arguments("systems.rare.model=absent", "metrics=[wer, absent]"))
    assert done.returncode == 0
    assert re.search(r"skipped: rare in clean, room: .*pip install .*\[rare\]", done.stderr)
    assert "note: absent is skipped" in done.stderr


def test_a_system_that_applies_nowhere_is_not_dropped_silently(lab, cli):
    more = "systems.quieter.enhancer=gain", "systems.spoilt.model={name: pitch, spoilt: yes}"
    assert re.findall("inapplicable: .*", cli(*lab.arguments(*more)).stderr) == [
        "inapplicable: quieter in clean, room: no metric here judges what it gives"
    ]


def test_some_systems_run_only_on_request_or_in_some_conditions(lab):
    slow = "systems.slow={model: pitch, on_request: yes, conditions: r*}"
    assert list(lab.run(slow).recipe.systems) == ["plain"]
    cells = lab.run(slow, systems=["sl*"]).cells
    statuses = {key: cell.status for key, cell in cells.items()}
    assert statuses == {("slow", "clean"): "inapplicable", ("slow", "room"): "done"}
    with pytest.raises(AnechoicError, match="no system is called slwo; try slow"):
        lab.run(slow, systems=["slwo"])


def test_an_enhancer_runs_once_for_all_its_recognisers_and_metrics(lab):
    swept = "systems.plain={enhancer: gain, model: pitch, grid: {model.offset: [0, 1, 2]}}"
    results = lab.run(swept, "metrics=[wer, distance]", conditions=["clean"])
    assert 48 <= lab.work()["enhance"] < 2 * 48
    half_the_mean_of_a_sine = 0.5 * 0.1 * 2 / 3.1416
    distance = results.value("plain[offset=1]", "clean", "distance")
    assert distance == pytest.approx(half_the_mean_of_a_sine, rel=0.01)


def test_an_oracle_is_marked_and_takes_no_ones_first_place(lab, cli, read_csv):
    systems = (
        "{a: {enhancer: gain}, b: {enhancer: {name: gain, factor: 0.1}}, c: {enhancer: cheat}}"
    )
    overrides = f"systems={systems}", "systems.c.enhancer.factor=1", "metrics=distance"
    assert (
        "c (needs clean speech)" in cli(*lab.arguments(*overrides, "--condition", "clean")).stdout
    )
    found = [r for r in read_csv(lab.out / "results.csv") if r["metric"] == "distance"]
    assert [(r["best"], r["oracle"]) for r in found] == [("1", "0"), ("0", "0"), ("1", "1")]


@pytest.mark.parametrize(
    ("overrides", "message", "kind"),
    [
        (["conditions.room.train.responses.delays=[3, 4]"], "response echo4", "responses"),
        (["data={corpus: tones, test_corpus: {name: tones, seed: 1}}"], "speaker s0", "speakers"),
        (["data={corpus: tones, test_corpus: {name: tones, prefix: x}}"], "same audio", "speakers"),
    ],
)
def test_a_leak_is_refused_unless_asked_for(lab, overrides, message, kind):
    with pytest.raises(AnechoicError, match=f"{message}.*allow_leaks: .{kind}"):
        lab.run(*overrides)
    assert lab.work()["fit"] == 0
    assert not lab.run(*overrides, f"allow_leaks={kind}").failures


@pytest.mark.parametrize(
    ("data", "tested", "trained_on"),
    [
        ("folds: 4, test_folds: 1", {"s1", "s5"}, 36),
        ("folds: 4, held_out: [0, 2]", {"s1", "s3", "s5", "s7"}, 12),
        ("test_speakers: [s2]", {"s2"}, 42),
        ("test_speakers: [s2], words: [LOW]", {"s2"}, 42),
    ],
)
def test_speakers_are_divided_as_written(lab, data, tested, trained_on):
    results = lab.run(f"data={{corpus: tones, {data}}}", conditions=["clean"])
    assert {each.speaker for each in results.cells["plain", "clean"].outcomes} == tested
    assert f"training pitch: heard {trained_on} utterances" in results.notes


def test_a_limit_leaves_each_utterance_as_it_was(lab):
    full, few = (
        lab.run(*limit).cells["plain", "room"].outcomes for limit in ([], ["data.limit=9"])
    )
    assert len(few) == 9
    assert all(outcome in full for outcome in few)


def test_clips_join_each_speakers_utterances(lab):
    results = lab.run("data.clip=0.125", "metrics=distance", "systems={input: {}}")
    assert [each.seconds for each in results.cells["input", "room"].outcomes] == [0.125] * 8


@pytest.mark.parametrize(
    ("override", "message"),
    [
        ("data.folds=9", "9 folds need 9 speakers, and the corpus tones has 8: lower `folds`"),
        ("data.corpus.speakers=1", "the corpus tones has 1: give a `test_corpus`"),
        ("data.test_folds=2", "there is no fold 2"),
        ("data={corpus: tones, test_speakers: s11}", "no speaker is s11; try s1"),
        ("data.words=[none]", "no utterance is left to test"),
        ("data.clip=1", "clips have no transcripts"),
        ("data.corpus=an4", "anechoic data fetch an4"),
        ("systems.plain.model.table=missing", "missing: no such file"),
    ],
)
def test_data_that_cannot_serve_is_refused_before_any_work(lab, cli, override, message):
    done = cli(*lab.arguments(override, "--data", lab.folder))
    assert done.returncode == 1
    assert message in done.stderr
    assert lab.work()["fit"] == 0
    assert not lab.out.exists()


def test_users_text_stays_text(lab, read_csv):
    name = "'../=<b>&|_%'"
    lab.run("data.corpus.prefix==SUM(A1)", f"systems={{{name}: {{model: pitch}}}}", out=lab.out)
    assert read_csv(lab.out / "utterances.csv")[0]["utterance"] == "'=SUM(A1)s0-0"
    assert r"../=\<b\>\&\|\_%" in (lab.out / "tables.md").read_text()
    assert r"../=\textless{}b\textgreater{}\&\textbar{}\_\%" in (lab.out / "tables.tex").read_text()
    assert len(list(lab.out.glob("models/*/*.npz"))) == 2


@pytest.mark.parametrize("name", ["notes.txt", "solvers.csv"])
def test_only_the_results_of_a_run_are_replaced(lab, name):
    (lab.folder / name).write_text("mine")
    with pytest.raises(AnechoicError, match=f"{name} is not from a run"):
        lab.run(out=lab.folder)
    with pytest.raises(AnechoicError, match="cannot write results"):
        lab.run(out=lab.folder / name / "results")
    assert (lab.folder / name).read_text() == "mine"


def test_a_rerun_keeps_and_names_the_models_of_earlier_runs(lab, caplog):
    for system in ("first", "second"):
        assert "earlier runs" not in caplog.text
        lab.run("data.test_folds=0", f"systems={{{system}: {{model: pitch}}}}", out=lab.out)
    assert {file.parent.name for file in lab.out.glob("models/*/*.npz")} == {"first", "second"}
    assert "earlier runs, in first\n" in caplog.text


def test_the_clock_of_testing_leaves_out_training(lab, cli, monkeypatch):
    def clock():
        return 60 * sum(event == "fit" for event, _ in lab.journal())

    monkeypatch.setattr("rich.console.monotonic", clock)
    shown = re.findall(r"(Training|Testing) .* (\S+)", cli(*lab.arguments()).stderr)
    assert shown == [("Training", "0:02:00"), ("Testing", "0:00:00")]


def test_the_time_of_a_call_leaves_out_its_compilation(monkeypatch):
    double, calls = numba.njit(lambda x: 2 * x), []
    monkeypatch.setattr(time, "process_time", lambda: 100 * len(double.signatures) + len(calls))
    assert timed(lambda: calls.append(double(1))) == (None, 1)


def test_rtf_leaves_out_training(lab, monkeypatch):
    def clock():
        return sum({"fit": 1000, "recognize": 1}.get(event, 0) for event, _ in lab.journal())

    monkeypatch.setattr(time, "process_time", clock)
    two_calls_on_all_audio = 2 / (48 * 0.05)
    assert lab.run().value("plain", "clean", "rtf") == pytest.approx(two_calls_on_all_audio)
