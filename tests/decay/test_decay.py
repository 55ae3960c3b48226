from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import signal

from anechoic import Corpus, Responses
from anechoic.testing import toys
from anechoic_plugins.decay import estimate_decay, measure_decay

RATE = 16_000


def room(t60, strength=0.04):
    time = np.arange(int(1.5 * t60 * RATE)) / RATE
    response = np.random.default_rng(0).normal(0, strength, len(time)) * 1e-3 ** (time / t60)
    response[0] = 1
    return response.astype(np.float32)


def heard(speech, response):
    return signal.fftconvolve(speech, response)[abs(response).argmax() :][: len(speech)]


@pytest.fixture(scope="module")
def speech():
    pytest.importorskip("espeakng_loader")
    voice = Corpus.create("synthetic", speakers=1, per_speaker=6).utterances(Path())
    return np.concatenate([utterance.load() for utterance in voice])


@pytest.fixture(scope="module")
def voices(data):
    """10 s by each of eight speakers."""
    return [u.load()[: 10 * RATE] for u in Corpus.create("librispeech").utterances(data)[1:33:4]]


@given(t60=st.floats(0.25, 2), strength=st.floats(0.02, 0.2))
def test_a_known_response_is_measured(t60, strength):
    response = room(t60, strength)
    decay = measure_decay(response)
    assert decay.t60 == pytest.approx(t60, rel=0.07)
    late, early = np.sum(response[800:] ** 2), np.sum(response[:800] ** 2)
    assert decay.late_db == pytest.approx(10 * np.log10(late / early), abs=0.1)


def test_an_impulse_is_dry():
    assert measure_decay(np.ones(1, np.float32)).dry


@pytest.mark.parametrize("t60", [0.4, 0.9])
def test_a_known_decay_is_recovered(speech, t60):
    decay = estimate_decay([heard(speech, room(t60))])
    assert not decay.dry
    assert decay.t60 == pytest.approx(t60, rel=0.25)


@pytest.mark.parametrize(("name", "t60"), [("meeting", 0.35), ("office", 0.62), ("lecture", 0.88)])
def test_measured_rooms(data, voices, name, t60):
    responses = Responses.create("air", room=name, positions=[3]).load(data) * 2
    found = [estimate_decay([heard(v, r.samples)]) for v, r in zip(voices, responses, strict=True)]
    assert np.mean([abs(decay.t60 - t60) for decay in found]) < 0.15


def test_dry_voices_are_dry(voices):
    assert all(estimate_decay([voice]).dry for voice in voices)


def test_even_single_dry_utterances_are_mostly_dry(data):
    utterances = Corpus.create("an4").utterances(data)[::40]
    assert np.mean([estimate_decay([utterance.load()]).dry for utterance in utterances]) > 0.9


def _faint_noise(seconds):
    return np.random.default_rng(0).normal(0, 1e-5, seconds * RATE).astype(np.float32)


CHANGES = {
    "quiet": lambda x: [x / 100],
    "loud": lambda x: [x * 100],
    "offset": lambda x: [x + np.float32(0.2)],
    "small blocks": lambda x: np.array_split(x, 300),
    "digital silence": lambda x: [toys.silence(3), x, toys.silence(20)],
    "faint noise": lambda x: [_faint_noise(3), x, _faint_noise(60)],
    "cuts": lambda x: [x[:30_000], _faint_noise(1), x[30_000:70_000], toys.silence(), x[70_000:]],
    "longer than a stretch": lambda x: [x] * 12,
}


@pytest.mark.parametrize("change", CHANGES)
def test_what_is_not_the_room_changes_little(speech, change):
    wet = heard(speech, room(0.6))
    plain, changed = estimate_decay([wet]), estimate_decay(CHANGES[change](wet))
    assert changed.t60 == pytest.approx(plain.t60, rel=0.1)
    assert changed.late_db == pytest.approx(plain.late_db, abs=1.5)


@pytest.mark.parametrize(
    "sound",
    [
        toys.silence(0),
        toys.silence(),
        _faint_noise(5),
        np.sin(np.arange(3 * RATE, dtype=np.float32) / 4),
        np.full(3 * RATE, 0.1, np.float32),
        toys.speech()[6000:6800],
    ],
    ids=["nothing", "silence", "noise", "tone", "offset", "50 ms"],
)
def test_there_is_no_estimate_without_speech(sound):
    assert estimate_decay([sound]) is None
