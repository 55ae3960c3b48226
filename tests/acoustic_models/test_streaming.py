import pickle

import jiwer
import numpy as np
import pytest
import soxr

import anechoic
from anechoic import AcousticModel, AnechoicError, Corpus, Model
from anechoic.testing import toys

MODELS = ["hmm", "remos", "remos-plus"]
SAID = toys.utterance(7, 12)


def heard_by(name):
    return SAID.load() if name == "hmm" else toys.reverberate(SAID.load())


def streamed(stream, samples, chunk):
    starts = range(0, len(samples), chunk)
    return [
        w for start in starts for w in stream.feed(samples[start : start + chunk])
    ] + stream.finish()


def texts(words):
    return tuple(word.text for word in words)


@pytest.mark.parametrize("name", MODELS)
def test_any_chunks_give_the_words_and_times_of_the_whole_file(trained, name):
    recognizer, samples = trained(name), heard_by(name)
    [whole] = recognizer.recognize([samples])
    first, *others = (streamed(recognizer.stream(), samples, n) for n in (97, 4000, len(samples)))
    assert others == [first, first]
    assert texts(first) == texts(whole) == SAID.words
    np.testing.assert_allclose([w.start for w in first], [w.start for w in whole], atol=0.05)


@pytest.mark.parametrize("name", MODELS)
def test_words_come_promptly_and_long_pauses_give_none(trained, name):
    pause = np.random.default_rng(0).normal(0, 2e-4, 12 * 16000).astype(np.float32)
    samples = np.concatenate([pause, heard_by(name), pause, heard_by(name), pause[:32000]])
    stream, words = trained(name).stream(), []
    for start in range(0, len(samples), 1600):
        for word in stream.feed(samples[start : start + 1600]):
            assert start / 16000 - word.end < 2.5
            words.append(word)
    assert texts(words) == SAID.words * 2
    assert words[0].start == pytest.approx(12.25, abs=0.1)
    assert stream.finish() == []


@pytest.mark.parametrize("name", MODELS)
def test_what_a_stream_holds_does_not_grow(trained, name):
    stream, sizes = trained(name).stream(), []
    for _ in range(3):
        for _ in range(4):
            stream.feed(heard_by(name))
        sizes.append(len(pickle.dumps(stream)))
    # The number of live paths varies, and with it what a second pass is kept waiting for.
    assert sizes[2] < sizes[0] + (40_000 if name == "remos-plus" else 8000)


@pytest.mark.parametrize("name", MODELS)
@pytest.mark.parametrize("seconds", [0, 0.01, 3])
def test_silence_gives_no_words(trained, name, seconds):
    assert streamed(trained(name).stream(), toys.silence(seconds), 1000) == []


def test_the_public_stream_takes_integers_at_another_rate(training, tmp_path):
    hmm = AcousticModel.create("hmm")
    Model(hmm, training.fit(hmm)).save(tmp_path / "toy.npz")
    samples = (soxr.resample(SAID.load(), 16000, 44100) * 32767).astype(np.int16)
    stream = anechoic.stream(44100, model=tmp_path / "toy.npz")
    assert texts(streamed(stream, samples, 1024)) == SAID.words
    with pytest.raises(AnechoicError, match="has finished"):
        stream.feed(samples)


@pytest.mark.parametrize(
    ("chunk", "message"), [([0.1, np.nan], "NaN"), (np.zeros((99, 2)), "one channel")]
)
def test_a_bad_chunk_is_refused_and_the_stream_goes_on(chunk, message):
    stream = anechoic.stream()
    with pytest.raises(AnechoicError, match=message):
        stream.feed(chunk)
    assert streamed(stream, toys.silence(), 8000) == []


def test_the_bundled_model_streams_real_digits(data, digits):
    said = [u for u in Corpus.create("an4").utterances(data) if set(u.words) <= digits][:15]
    heard = [" ".join(texts(streamed(anechoic.stream(), u.load(), 800))) for u in said]
    assert jiwer.wer([" ".join(u.words) for u in said], heard) < 0.05


def test_a_stream_that_was_interrupted_in_its_search_says_so(monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    stream = anechoic.stream()
    monkeypatch.setattr("anechoic_plugins.solvers.april_linear.AprilLinear.solve", interrupt)
    with pytest.raises(KeyboardInterrupt):
        stream.feed(SAID.load())
    with pytest.raises(AnechoicError, match="broken off"):
        stream.finish()
