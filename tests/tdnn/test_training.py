import sys

import pytest

import anechoic

WORDS = ["left", "right", "stop"]


def test_it_learns_other_words_and_finds_them_for_new_voices_in_a_room(tmp_path):
    pytest.importorskip("torch")
    pytest.importorskip("espeakng_loader")
    corpus = {"name": "synthetic", "words": WORDS, "speakers": 12, "per_speaker": 6}
    model = {
        "name": "tdnn",
        "width": 32,
        "dilations": [1, 2, 3],
        "steps": 200,
        "extra_speech": [corpus | {"speakers": 1, "seed": 1}],
    }
    recipe = {
        "data": {"corpus": corpus, "test_folds": [1]},
        "conditions": {"room": {"test": {"name": "random-room", "t60": 0.4, "drr": 3}}},
        "systems": {"small": {"model": model}},
    }
    results = anechoic.run(recipe, out=tmp_path, jobs=1)
    assert results.value("small", "room", "wer") < 15

    (saved,) = (tmp_path / "models/small").iterdir()
    said = anechoic.Corpus.from_spec(corpus).utterances(tmp_path)[0]
    assert anechoic.recognize(said.load(), model=saved).text.split() == list(said.words)


def test_the_bundled_model_does_not_pass_for_one_trained_otherwise():
    assert "network" in anechoic.AcousticModel.create("tdnn", word_penalty=2).bundled()
    with pytest.raises(anechoic.AnechoicError, match="default training options"):
        anechoic.AcousticModel.create("tdnn", width=64).bundled()


def test_without_pytorch_training_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    with pytest.raises(anechoic.MissingExtraError, match="train"):
        anechoic.AcousticModel.create("tdnn").fit(anechoic.Training(()))


def test_without_pytorch_a_recipe_skips_what_it_would_train(monkeypatch):
    pytest.importorskip("espeakng_loader")
    monkeypatch.setitem(sys.modules, "torch", None)
    systems = {
        "trained": {"model": "tdnn"},
        "nested": {"enhancer": "auto", "model": "tdnn", "model_from": "bundled"},
        "bundled": {"model": "tdnn", "model_from": "bundled"},
    }
    data = {"corpus": {"name": "synthetic", "speakers": 2, "per_speaker": 1}}
    cells = anechoic.run({"data": data, "systems": systems}, jobs=1).cells
    assert [cell.status for cell in cells.values()] == ["skipped", "skipped", "done"]
