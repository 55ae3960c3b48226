import sys

import numpy as np
import pytest

import anechoic
from anechoic import AcousticModel, AnechoicError, Training, Utterance

DIGITS = {"zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine"}


@pytest.fixture(scope="module")
def spoken(data):
    corpus = anechoic.Corpus.create("an4").utterances(data)
    return [u for u in corpus if set(u.words) <= DIGITS and len(u.words) >= 4][:2]


def texts(recognizer, utterances):
    found = recognizer.recognize([utterance.load() for utterance in utterances])
    return [tuple(word.text for word in words) for words in found]


def test_pocketsphinx_reads_digits_whatever_came_before(spoken):
    pytest.importorskip("pocketsphinx")
    model = AcousticModel.create("pocketsphinx")
    recognizer = model.recognizer(model.bundled())
    assert texts(recognizer, spoken) == [utterance.words for utterance in spoken]
    first, noise = spoken[0].load(), np.random.default_rng(0).standard_normal(8000, np.float32)
    before, _, after, silent = recognizer.recognize([first, noise, first, 0 * first])
    assert before == after
    assert silent == []


def test_pocketsphinx_names_a_word_that_it_cannot_say():
    pytest.importorskip("pocketsphinx")
    model = AcousticModel.create("pocketsphinx")
    with pytest.raises(AnechoicError, match="lacks xqzzy"):
        model.recognizer(model.fit(Training((), vocabulary=("yes", "xqzzy"))))


def test_a_peer_takes_the_words_of_the_transcripts():
    heard = [Utterance("a", "ann", np.zeros(1, np.float32), ("yes", "no", "yes"))]
    model = AcousticModel.create("whisper")
    assert model.fit(Training(heard))["vocabulary"].tolist() == ["no", "yes"]
    with pytest.raises(AnechoicError, match="needs the task's words"):
        model.fit(Training(()))


def test_whisper_writes_only_the_tasks_words(spoken):
    hub = pytest.importorskip("huggingface_hub")
    if not hub.try_to_load_from_cache("openai/whisper-tiny", "model.safetensors"):
        pytest.skip("needs a model: hf download openai/whisper-tiny")
    pytest.importorskip("torch")
    pytest.importorskip("transformers")
    model = AcousticModel.create("whisper")
    assert texts(model.recognizer(model.bundled()), spoken[:1]) == [spoken[0].words]


@pytest.mark.parametrize(
    ("name", "module"), [("pocketsphinx", "pocketsphinx"), ("whisper", "torch")]
)
def test_a_peer_without_its_extra_is_skipped(name, module, monkeypatch):
    pytest.importorskip("espeakng_loader")
    monkeypatch.setitem(sys.modules, module, None)
    corpus = {"name": "synthetic", "speakers": 4, "per_speaker": 1}
    results = anechoic.run(
        {"data": {"corpus": corpus}, "systems": {"peer": {"model": name}}}, jobs=1
    )
    cell = results.cells["peer", "clean"]
    assert cell.status == "skipped"
    assert f"[{name}]" in cell.reason
