import json
import subprocess
import sys
from importlib.resources import files

import numpy as np
import pytest
import soundfile

import anechoic
from anechoic import SAMPLE_RATE

BUNDLED = files("anechoic_plugins.acoustic_models.tdnn") / "digits.npz"


def test_it_prints_the_path_and_the_words(cli, speech, write):
    samples, text = speech
    path = write("é [1].WAV", samples)
    done = cli("recognize", path)
    assert (done.returncode, done.stdout, done.stderr) == (0, f"{path}\t{text}\n", "")


def test_json_has_times_and_confidences(cli, speech, write):
    samples, text = speech
    done = cli("recognize", "--json", write("a.wav", samples), write("b.wav", 0 * samples))
    spoken, silent = map(json.loads, done.stdout.splitlines())
    assert spoken["text"] == " ".join(word["word"] for word in spoken["words"]) == text
    assert all(0 <= word["start"] < word["end"] for word in spoken["words"])
    assert 0.5 < spoken["confidence"] == min(w["confidence"] for w in spoken["words"]) <= 1
    assert (silent["text"], silent["words"], silent["confidence"]) == ("", [], None)


def test_bad_files_in_a_folder_are_named_and_the_others_go_on(cli, speech, write, tmp_path):
    samples, text = speech
    whole = write("a.wav", samples).read_bytes()
    (tmp_path / "cut.wav").write_bytes(whole[: len(whole) // 2])
    (tmp_path / "empty.wav").touch()
    (tmp_path / "text.wav").write_text("not sound")
    (tmp_path / "notes.txt").write_text("not meant as sound")
    soundfile.write(tmp_path / "nan.wav", np.r_[samples, np.nan], SAMPLE_RATE, "FLOAT")
    write("z/line\nbreak.flac", samples)

    done = cli("recognize", tmp_path, tmp_path / "missing.wav")

    assert done.returncode == 1
    assert done.stdout == f"{tmp_path}/a.wav\t{text}\n{tmp_path}/z/line\\nbreak.flac\t{text}\n"
    *faults, summary = done.stderr.splitlines()
    for name, fault in zip(["cut", "empty", "nan", "text", "missing"], faults, strict=True):
        assert f"{name}.wav" in fault
    assert "5 of 7" in summary


def test_a_folder_without_audio_is_an_error(cli, tmp_path):
    done = cli("recognize", tmp_path)
    assert done.returncode == 1
    assert "no audio files" in done.stderr


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--model", "tdn"], "tdnn"),
        (["--model", "absent.npz"], "absent.npz"),
        (["--model", "tdnn", "--t60", "0.5"], "tdnn takes no room"),
        (["--t60", "0.5", "--rir", "room.wav"], "not both"),
        (["--t60", "-1"], "seconds"),
        (["--rir", "absent.wav"], "absent.wav"),
        (["--solver", "april5"], "april-N"),
    ],
)
def test_a_wrong_option_is_one_error(cli, speech, write, options, message):
    path = write("a.wav", speech[0])
    done = cli("recognize", path, path, *options)
    assert (done.returncode, done.stdout) == (1, "")
    assert message in done.stderr
    assert done.stderr.count("error:") == 1


@pytest.mark.parametrize("option", ["--rir", "--t60", "--solver"])
def test_each_option_of_remos_selects_it(cli, data, write, option):
    said = next(u for u in anechoic.Corpus.create("an4").utterances(data) if u.id == "cen7-fash-b")
    room = anechoic.Degradation.create("random-room", t60=0.5, drr=3)
    response = room.response(np.random.default_rng(0))
    path = write("a.wav", np.convolve(said.load(), response))
    value = {"--rir": write("room.wav", response), "--t60": 0.5, "--solver": "april-1"}[option]
    result = json.loads(cli("recognize", "--json", path, option, value).stdout)
    assert result["text"] == " ".join(said.words)
    assert result["words"] != json.loads(cli("recognize", "--json", path).stdout)["words"]


def test_the_help_names_the_words_that_the_model_knows(cli):
    vocabulary = anechoic.load_model(BUNDLED, anechoic.AcousticModel).parameters["vocabulary"]
    shown = set(cli("recognize", "--help").stdout.replace(",", " ").replace(".", " ").split())
    assert len(vocabulary) == 11
    assert set(vocabulary.tolist()) <= shown


def test_the_bundled_model_is_small_and_has_the_default_options():
    assert len(BUNDLED.read_bytes()) <= 2_000_000
    saved = anechoic.load_model(BUNDLED, anechoic.AcousticModel).component
    assert saved.features == anechoic.AcousticModel.create("tdnn").features


def test_a_model_that_a_recipe_saved_knows_its_own_words(cli, write, tmp_path):
    pytest.importorskip("espeakng_loader")
    corpus = {"name": "synthetic", "words": ["left", "stop"], "speakers": 4, "per_speaker": 5}
    recipe = {
        "data": {"corpus": corpus, "test_folds": []},
        "systems": {"mine": {"model": {"name": "hmm", "features": "mfcc"}}},
    }
    anechoic.run(recipe, out=tmp_path / "out", jobs=1)
    said = anechoic.Corpus.from_spec(corpus).utterances(tmp_path)[0]
    path = write("a.wav", said.load())
    done = cli("recognize", path, "--model", tmp_path / "out/models/mine/model.npz")
    assert done.stdout == f"{path}\t{' '.join(said.words)}\n"


def test_workers_give_the_same_words_in_order(utterances, write, monkeypatch):
    monkeypatch.setattr("anechoic.batch._SECONDS_PER_WORKER", 1e-9)
    paths = [write(f"{index}.wav", each.load()) for index, each in enumerate(utterances)]
    shares = []
    shared = list(anechoic.recognize_files(paths, jobs=2, progress=shares.append))
    assert shared == [(path, anechoic.recognize(path)) for path in paths]
    assert shares == sorted(shares)
    assert shares[-1] == 1


def test_recognition_imports_no_training_library(speech, write):
    script = "import anechoic, sys; print(anechoic.recognize(sys.argv[1]), *sys.modules, sep='\\n')"
    command = [sys.executable, "-c", script, write("a.wav", speech[0])]
    text, *modules = subprocess.check_output(command, text=True).splitlines()
    assert text == speech[1]
    assert not {"torch", "sklearn", "hmmlearn", "matplotlib", "scipy.signal"} & set(modules)


def test_many_files_can_take_a_solver_that_is_only_registered(
    speech, write, monkeypatch, fresh_registry
):
    class Mine(anechoic.Solver):
        name = "mine"

        def solve(self, *problems):
            return anechoic.Solver.create("april-2").solve(*problems)

    class Plugin:
        @anechoic.hookimpl
        def anechoic_solvers(self):
            return [Mine]

    anechoic.register(Plugin())
    monkeypatch.setattr("anechoic.batch._SECONDS_PER_WORKER", 1e-9)
    paths = [write(name, speech[0]) for name in ("a.wav", "b.wav")]
    expected = [(path, anechoic.recognize(path, solver="april-2")) for path in paths]
    assert list(anechoic.recognize_files(paths, solver="mine", jobs=2)) == expected


def test_speech_is_not_taken_for_an_impulse_response(cli, speech, write):
    path = write("a.wav", speech[0])
    done = cli("recognize", path, "--rir", path)
    assert (done.returncode, done.stdout) == (1, "")
    assert "a.wav: is not an impulse response" in done.stderr


def test_a_late_response_with_a_loud_echo_is_taken(cli, speech, write):
    response = np.random.default_rng(0).normal(0, 1e-4, 2 * SAMPLE_RATE)
    response[[8000, 12_000]] = 0.9, 0.6
    assert cli("recognize", write("a.wav", speech[0]), "--rir", write("r.wav", response)).stdout
