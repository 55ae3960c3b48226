"""Corpora that are small, uneven or carelessly typed, from their files to the results."""

import csv
import json

import numpy as np
import pytest
import soundfile

import anechoic
from anechoic import AcousticModel, Model
from anechoic.testing import toys

SYSTEMS = {"hmm": {"model": {"name": "hmm", "features": "mfcc"}}}
WORDS = {"why": "tür", "you": "no", "air": "010"}


@pytest.fixture
def rows(tmp_path):
    """Audio file, words and speaker of 16 utterances by four voices."""
    rows = []
    for utterance in map(toys.utterance, range(16)):
        soundfile.write(tmp_path / f"{utterance.id}.wav", utterance.load(), 16_000)
        words = " ".join(WORDS[word] for word in utterance.words)
        rows.append([f"{utterance.id}.wav", words, utterance.speaker])
    return rows


def recipe(folder, rows, **dialect):
    with (folder / "list.csv").open("w", encoding="utf-8-sig", newline="") as file:
        csv.writer(file, **dialect).writerows([["Audio", "Words", "Speaker"], *rows])
    data = {"corpus": {"name": "manifest", "path": "list.csv"}, "test_speakers": ["voice-0"]}
    (folder / "recipe.yaml").write_text(json.dumps({"data": data, "systems": SYSTEMS}))
    return folder / "recipe.yaml"


def word_errors(recipe_file):
    return anechoic.run(recipe_file, jobs=1).value("hmm", "clean", "wer")


def test_the_typing_of_transcripts_does_not_move_the_score(tmp_path, rows):
    rows[0][1] += " no"  # One of 13 words is written but not said.
    tidy = word_errors(recipe(tmp_path, rows))
    for row in rows[::3]:
        row[1] = " " + row[1].upper().replace("Ü", "U\u0308").replace(" ", ",  ") + "!"
    assert word_errors(recipe(tmp_path, rows, delimiter=";")) == tidy == pytest.approx(100 / 13)


def test_a_kaldi_folder_scores_like_its_manifest(tmp_path, rows):
    rows[0][1] += " no"
    for name, column in {"wav.scp": 0, "text": 1, "utt2spk": 2}.items():
        lines = [f"u{index} {row[column]}\n" for index, row in enumerate(rows)]
        (tmp_path / name).write_text("".join(lines), encoding="utf-8")
    kaldi = f"data.corpus={json.dumps({'name': 'kaldi', 'path': str(tmp_path)})}"
    results = anechoic.run(recipe(tmp_path, []), [kaldi], jobs=1)
    assert results.value("hmm", "clean", "wer") == pytest.approx(100 / 13)


def test_what_cannot_be_learnt_is_left_out_and_reported(cli, tmp_path, rows):
    def add(name, samples, words, speaker):
        soundfile.write(tmp_path / name, samples, 16_000)
        rows.append([name, words, speaker])

    add("once.wav", toys.utterance(20, 1).load()[::-1], "once", "voice-1")
    add("short.wav", toys.utterance(21).load()[5000:5500], "no brief", "voice-2")
    add("empty.wav", np.zeros(0), "no", "voice-3")
    add("silent.wav", np.zeros(16_000), "no", "voice-3")
    add("new.wav", toys.utterance(24, 1).load(), "unheard", "voice-0")
    add("blip.wav", toys.utterance(28).load()[5000:5100], "no", "voice-0")

    done = cli("run", recipe(tmp_path, rows), "--out", tmp_path / "out", "--jobs", 1)

    assert done.returncode == 0, done.stderr
    notes = (tmp_path / "out/notes.txt").read_text(encoding="utf-8")
    assert all(part in notes for part in ("left out", "brief", "unheard")), notes
    (file,) = tmp_path.glob("out/models/hmm/*.npz")
    parameters = anechoic.load_model(file, AcousticModel).parameters
    assert set(parameters["vocabulary"]) == {*WORDS.values(), "once"}
    assert all(np.isfinite(v).all() for v in parameters.values() if v.dtype.kind == "f")
    assert word_errors(tmp_path / "recipe.yaml") == pytest.approx(100 * 2 / 14)


def test_a_formula_or_a_script_as_a_word_stays_text(cli, tmp_path, rows, read_csv):
    for row in rows:
        row[1] = row[1].replace("010", "=sum").replace("no", "<script>")
    assert cli("run", recipe(tmp_path, rows), "--out", tmp_path / "out", "--jobs", 1).stdout
    cells = [cell for row in read_csv(tmp_path / "out/utterances.csv") for cell in row.values()]
    assert any(cell.startswith("'=sum") for cell in cells)
    assert not any(cell.startswith("=") for cell in cells)
    assert "<script>" not in (tmp_path / "out/report.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    "model",
    ["{name: hmm, features: logmel}", "{name: hmm, features: {name: mfcc, bands: 30}}", "tdnn"],
)
def test_a_model_for_other_features_is_refused(cli, tmp_path, rows, model):
    trained = AcousticModel.from_spec(SYSTEMS["hmm"]["model"])
    Model(trained, trained.fit(toys.training())).save(tmp_path / "mfcc.npz")
    system = f"systems.hmm={{model: {model}, model_from: {json.dumps(str(tmp_path / 'mfcc.npz'))}}}"
    done = cli("run", recipe(tmp_path, rows), system, "--out", tmp_path / "out", "--jobs", 1)
    assert done.returncode == 1
    assert "mfcc.npz" in done.stderr
