import importlib
import shutil
import sys

import numpy as np
import pytest
import soundfile

from anechoic.experiment.code import code_digest

SIX_SOLVERS = "systems.plain.grid={model.solver.hertz: [0, 30, 60, 90, 120, 150]}"


def edit(file, old, new):
    assert old in file.read_text()
    file.write_text(file.read_text().replace(old, new))


def test_a_second_run_computes_nothing(lab):
    first = lab.run()
    assert lab.work()["fit"] == 2
    second = lab.run()
    assert lab.work().keys() == {"list"}
    assert lab.scores(second) == lab.scores(first)
    assert second.notes == first.notes == ["training pitch: heard 24 utterances"]


def test_a_sweep_of_six_solvers_trains_once_a_fold(lab):
    results = lab.run(SIX_SOLVERS)
    assert lab.work()["fit"] == 2
    assert len({results.value(system, "clean", "wer") for system in results.recipe.systems}) > 3


def test_a_nested_training_is_shared(lab):
    lab.run("systems.other={model: {name: borrowing, spoilt: true}, grid: {model.offset: [1, 2]}}")
    assert lab.work()["fit"] == 2


def test_a_model_outlives_the_solver_that_it_was_trained_beside(lab):
    extra = lab.folder / "extra.py"
    extra.write_text(
        "import anechoic\n"
        "class Idle(anechoic.Solver):\n"
        "    name = 'idle'\n"
        "    def solve(self, u, a, v, b): return u, v\n"
        "@anechoic.hookimpl\n"
        "def anechoic_solvers(): return [Idle]\n"
    )
    lab.run(f"plugins=[{lab.plugin}, {extra}]", "systems.plain.model.solver=idle")
    assert not lab.run().failures
    assert lab.work()["fit"] == 2


@pytest.mark.parametrize(
    ("override", "fits", "decodes"),
    [
        ("systems.plain.model.offset=5", 2, True),
        ("systems.plain.model.spoilt=true", 2, True),
        ("systems.plain.seed=1", 2, True),
        ("seed=1", 2, True),
        ("data.corpus.seed=1", 2, True),
        ("data.words=[low, high]", 2, True),
        ("systems.plain.model.solver.hertz=5", 0, True),
        ("conditions.room.test.1.snr=0", 0, True),
        ("conditions.room.test.0.responses.delays=[7]", 0, True),
        ("conditions.room.train.responses.delays=[7]", 0, False),
        ("systems={renamed: {model: pitch}}", 0, False),
        ("data.same={mid: low}", 0, False),
        ("description=Other words", 0, False),
    ],
)
def test_a_change_redoes_what_it_touches_and_no_more(lab, override, fits, decodes):
    lab.run()
    lab.work()
    changed = lab.run(override)
    work = lab.work()
    assert (work["fit"], work["recognize"] > 0) == (fits, decodes)
    lab.forget()
    assert lab.scores(lab.run(override)) == lab.scores(changed)


def test_changed_code_is_run_again_but_a_changed_comment_is_not(lab):
    before = lab.run().value("plain", "clean", "wer")
    lab.work()
    edit(lab.plugin, '"""Instant', '# A comment.\n"""Quick')
    lab.run()
    assert lab.work()["fit"] == 0
    edit(lab.plugin, "np.mean(pitches) +", "np.mean(pitches) * 2 +")
    assert lab.run().value("plain", "clean", "wer") > before + 30


def test_a_file_in_an_option_counts_by_its_content(lab):
    for name, content, fits in [("a", "1", 2), ("b", "1", 0), ("b", "2", 2)]:
        (lab.folder / name).write_text(content)
        lab.run(f"systems.plain.model.table={lab.folder / name}")
        assert lab.work()["fit"] == fits


def test_a_folder_in_an_option_counts_by_what_its_links_lead_to(lab):
    for name in ("tables", "elsewhere"):
        (lab.folder / name).mkdir()
    (lab.folder / "tables/link").symlink_to(lab.folder / "elsewhere")
    for content in "12":
        (lab.folder / "elsewhere/table").write_text(content)
        lab.run(f"systems.plain.model.table={lab.folder / 'tables'}")
        assert lab.work()["fit"] == 2


def test_changed_audio_is_never_stale_even_with_its_size_and_date(lab):
    rows = ["audio,words,speaker"]
    for number in range(4):
        tone = 0.1 * np.sin(np.arange(800) * (0.2, 0.4)[number % 2] + number)
        soundfile.write(lab.folder / f"{number}.wav", tone, 16_000)
        rows.append(f"{number}.wav,{('low', 'high')[number % 2]},{number // 2}")
    (lab.folder / "list.csv").write_text("\n".join(rows))
    own = f"data={{corpus: {{name: manifest, path: {lab.folder / 'list.csv'}}}, test_speakers: 1}}"
    assert lab.run(own).value("plain", "clean", "wer") == 0
    soundfile.write(lab.folder / "3.wav", 0.1 * np.sin(np.arange(800) * 0.21), 16_000)
    shutil.copystat(lab.folder / "2.wav", lab.folder / "3.wav")
    assert lab.run(own).value("plain", "clean", "wer") == 50


@pytest.fixture
def package(tmp_path, monkeypatch):
    (folder := tmp_path / "own_package").mkdir()
    (folder / "__init__.py").touch()
    (folder / "main.py").write_text("class Own:\n    def run(self):\n        from . import helper")
    (folder / "helper.py").write_text("SIZE = 1")
    (folder / "unused.py").write_text("SIZE = 1")
    (folder / "weights.bin").write_text("1")
    monkeypatch.syspath_prepend(tmp_path)
    yield folder
    for name in [name for name in sys.modules if name.startswith("own_package")]:
        del sys.modules[name]


@pytest.mark.parametrize(
    ("file", "counts"), [("helper.py", True), ("weights.bin", True), ("unused.py", False)]
)
def test_code_includes_what_it_imports_and_the_data_beside_it(package, file, counts):
    own = importlib.import_module("own_package.main").Own
    before = code_digest(own)
    edit(package / file, "1", "2")
    assert (code_digest(own) != before) == counts


def test_an_edit_that_is_not_yet_reloaded_differs_from_one_that_is(package):
    own = importlib.import_module("own_package.main").Own
    helper = importlib.import_module("own_package.helper")
    edit(package / "helper.py", "1", "22")
    running_the_old = code_digest(own)
    assert code_digest(own) == running_the_old
    importlib.reload(helper)
    assert code_digest(own) != running_the_old


@pytest.mark.parametrize("damage", [lambda b: b[: len(b) // 2], lambda b: b[:99] + b"?" + b[100:]])
@pytest.mark.parametrize("entries", ["models/*.npz", "data/*"])
def test_a_damaged_entry_is_made_again(lab, entries, damage):
    first = lab.run("data.corpus=generated-tones")
    files = list(lab.cache.glob(entries))
    assert files
    for file in files:
        file.write_bytes(damage(file.read_bytes()))
    for file in lab.cache.glob("scores/*"):
        file.write_bytes(file.read_bytes()[:-5])
    assert lab.scores(lab.run("data.corpus=generated-tones")) == lab.scores(first)


def test_a_generated_corpus_is_made_once(lab):
    cached = [lab.run("data.corpus=generated-tones") for _ in range(2)][1]
    assert lab.work()["list"] == 1
    lab.forget()
    assert lab.scores(cached) == lab.scores(lab.run())


def test_a_run_needs_no_cache_that_it_can_write(lab):
    (lab.folder / "cache").write_text("a file in the way")
    results = lab.run()
    assert set(results.models(results.cells["plain", "clean"])[0].parameters) == {
        "low",
        "mid",
        "high",
    }


def test_a_dry_run_lists_what_is_left_to_do(lab, cli):
    lab.run(conditions=["clean"])
    lab.work()
    listed = cli(*lab.arguments("--dry-run", "systems.new.model={name: pitch, spoilt: yes}"))
    assert [line.split("\t") for line in listed.stdout.splitlines()] == [
        ["plain", "clean", "cached"],
        ["plain", "room", "test"],
        ["new", "clean", "inapplicable: it needs a condition with a `train` side"],
        ["new", "room", "train, test"],
    ]
    assert lab.work().keys() == {"list"}
    assert not lab.out.exists()


def test_the_cache_can_be_inspected_and_cleared(lab, cli):
    lab.run()
    lab.work()
    shown = cli("cache").stdout
    assert str(lab.cache) in shown
    assert "2 × pitch" in shown
    for what, fits in [("scores", 0), ("all", 2)]:
        assert cli("cache", "--clear", what).returncode == 0
        lab.run()
        work = lab.work()
        assert (work["fit"], work["recognize"] > 0) == (fits, True)
