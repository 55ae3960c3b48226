"""Whatever form a recording takes, the bundled model finds the same words."""

import tracemalloc

import numpy as np
import pytest
import soxr

import anechoic
from anechoic import SAMPLE_RATE

TIME = np.arange(3 * SAMPLE_RATE) / SAMPLE_RATE
NOISE = np.random.default_rng(0).standard_normal(len(TIME))
FAINT = np.tile(NOISE, 3) * 1e-4

FORMS = {
    "as it is": lambda x: x,
    "40 dB quieter": lambda x: x / 100,
    "40 dB louder": lambda x: x * 100,
    "with an offset": lambda x: x + 0.3,
    "upside down": lambda x: -x,
    "stereo": lambda x: np.c_[x, x],
    "a dead channel": lambda x: np.c_[0 * x, x],
    "opposite phase": lambda x: np.c_[x, -x],
    "in digital silence": lambda x: np.pad(x, 8 * SAMPLE_RATE),
    "in faint noise": lambda x: np.r_[FAINT, x, FAINT],
    "clipped": lambda x: x.clip(-x.max() / 3, x.max() / 3),
    "with hum": lambda x: x + x.std() * np.sin(2 * np.pi * 50 * np.arange(len(x)) / SAMPLE_RATE),
}

WORDLESS = {
    "no samples": np.zeros(0),
    "one sample": np.ones(1),
    "silence": 0 * TIME,
    "an offset": 0 * TIME + 0.2,
    "50 ms": NOISE[:800],
    "white noise": NOISE,
    "brown noise": np.cumsum(NOISE) / 1000,
    "a tone": np.sin(2 * np.pi * 440 * TIME),
    "a buzz": np.sign(np.sin(2 * np.pi * 120 * TIME)),
    "a sweep": np.sin(2 * np.pi * (100 + 600 * TIME) * TIME),
    "beeps": np.sin(2 * np.pi * 1000 * TIME) * (TIME % 0.5 < 0.25),
    "key tones": np.sin(2 * np.pi * np.outer(TIME, [697, 1209])).sum(1) * (TIME % 0.4 < 0.2),
    "claps": NOISE * np.exp(-30 * (TIME % 0.7)),
    "gusts": NOISE * np.sin(2 * np.pi * TIME) ** 2,
    "noise after silence": NOISE * (TIME > 1.5),
    "clicks": 1.0 * (np.arange(len(TIME)) % 9000 == 4000),
}


@pytest.mark.parametrize("form", FORMS)
def test_the_same_words(speech, form):
    samples, text = speech
    assert anechoic.recognize(FORMS[form](samples)).text == text


@pytest.mark.parametrize("rate", [8000, 22_050, 44_100, 48_000, 96_000])
def test_any_sample_rate(speech, write, rate):
    samples, text = speech
    assert (
        anechoic.recognize(write("a.wav", soxr.resample(samples, SAMPLE_RATE, rate), rate)).text
        == text
    )


@pytest.mark.parametrize("sound", WORDLESS)
def test_no_speech_gives_no_words(sound):
    assert anechoic.recognize(WORDLESS[sound]).words == ()


def test_words_that_are_trimmed_tightly_are_heard(utterances):
    heard = []
    for utterance in utterances:
        samples = utterance.load()
        for word in anechoic.recognize(samples).words:
            cut = samples[int(word.start * SAMPLE_RATE) : int(word.end * SAMPLE_RATE)]
            loud = np.flatnonzero(np.abs(cut) > np.abs(cut).max() / 20)
            heard.append(anechoic.recognize(cut[loud[0] : loud[-1]]).text == word.text)
    assert np.mean(heard) >= 0.9


def test_a_quiet_speaker_is_heard_after_a_loud_one(speech):
    samples, text = speech
    turns = np.r_[samples, np.zeros(SAMPLE_RATE), samples / 10]
    assert anechoic.recognize(turns).text == f"{text} {text}"


def test_word_times_cover_the_sound(speech):
    samples, _ = speech
    words = anechoic.recognize(np.pad(samples, 2 * SAMPLE_RATE)).words
    assert words[0].start >= 2
    assert words[-1].end <= 2 + len(samples) / SAMPLE_RATE
    time = 2 + np.arange(len(samples)) / SAMPLE_RATE
    inside = sum((word.start <= time) & (time < word.end) for word in words)
    assert inside.max() == 1
    assert np.square(samples) @ inside > 0.9 * np.square(samples).sum()


def test_a_long_recording_loses_no_word_and_takes_no_more_memory(speech, write):
    samples, text = speech
    anechoic.recognize(samples)
    peaks = []
    for minutes in (1, 6):
        repeats = minutes * 60 * SAMPLE_RATE // len(samples)
        path = write("long.wav", np.tile(samples, repeats))
        tracemalloc.start()
        transcript = anechoic.recognize(path)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
        assert transcript.text.split() == text.split() * repeats
    assert peaks[1] < 1.3 * peaks[0]


def test_real_speech_in_a_measured_room_reads_as_it_does_dry(data):
    """The bundled model has heard these speakers, so this checks the room and is no score."""
    recipe = {
        "data": {"corpus": "an4", "words": ["one", "two", "three", "four", "five"], "limit": 12},
        "conditions": {
            "office": {
                "test": {
                    "name": "convolve",
                    "responses": {"name": "air", "room": "office", "positions": [1, 3]},
                }
            }
        },
        "systems": {"bundled": {"model": "tdnn", "model_from": "bundled"}},
    }
    assert anechoic.run(recipe, data=data, jobs=1).value("bundled", "office", "wer") < 8
