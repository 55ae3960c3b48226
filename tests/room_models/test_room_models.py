import numpy as np
import pytest
import soundfile

from anechoic import AnechoicError, Corpus, Features, Responses, RoomModel, Training
from anechoic.testing import toys
from anechoic_plugins.degradations.filtering import convolve
from anechoic_plugins.features.mel import mel_energies
from anechoic_plugins.room_models.measured import measure

LOGMEL = Features.create("logmel")


def t60_of(room):
    """By the slope of the tail's energy, from 30 to 200 ms."""
    level_db = 10 * np.log10(room.tail[2:20].mean(axis=1))
    return -60 / np.polyfit(np.arange(2, 20) / 100, level_db, 1)[0]


def model_of(room, samples=None):
    return room.reverberation(room.fit(Training([]), LOGMEL), LOGMEL, samples)


def test_measured_recovers_the_decay_and_predicts_the_reverberant_energies():
    room = measure([toys.response(seed) for seed in range(8)], LOGMEL)
    assert t60_of(room) == pytest.approx(toys.T60, rel=0.05)
    rng = np.random.default_rng(0)
    bursts = rng.normal(size=96_000) * (np.arange(96_000) % 8000 < 2400)
    heard = mel_energies(toys.reverberate(bursts), 24).sum(axis=1)
    gains = np.vstack([np.exp(room.direct_mean), room.tail]).mean(axis=1)
    predicted = np.convolve(mel_energies(bursts, 24).sum(axis=1), gains)[: len(heard)]
    assert np.std(10 * np.log10(heard / predicted)) < 1.5


def test_a_responses_level_delay_and_noise_floor_hardly_matter():
    response = toys.response()
    recorded = 0.01 * np.pad(response, (3000, 32_000))
    recorded += np.random.default_rng(0).normal(0, 4e-5, len(recorded))
    clean, noisy = (measure([np.pad(each, (16, 0))], LOGMEL) for each in (response, recorded))
    np.testing.assert_allclose(noisy.direct_mean, clean.direct_mean, atol=0.2)
    np.testing.assert_allclose(noisy.tail.sum(), clean.tail.sum(), rtol=0.2)


def test_a_trained_room_outlives_its_files_and_yields_to_others(tmp_path):
    for name, response in (("hall", toys.response()), ("booth", toys.response()[:200])):
        soundfile.write(tmp_path / f"{name}.wav", response, 16000, "FLOAT")
    hall, booth = (
        RoomModel.create("measured", files=[tmp_path / name]) for name in ("hall.wav", "booth.wav")
    )
    parameters = hall.fit(Training([]), LOGMEL)
    (tmp_path / "hall.wav").unlink()
    assert t60_of(hall.reverberation(parameters, LOGMEL, None)) == pytest.approx(toys.T60, rel=0.2)
    assert booth.reverberation(parameters, LOGMEL, None).tail.sum() == 0


def test_a_condition_without_responses_is_dry_and_says_so(caplog):
    assert model_of(RoomModel.create("measured")).tail.sum() == 0
    assert "dry room" in caplog.text


@pytest.mark.parametrize("seconds", [0.3, 1.2])
def test_t60_decays_in_about_that_time(seconds):
    assert t60_of(model_of(RoomModel.create("t60", seconds=seconds))) == pytest.approx(
        seconds, rel=0.15
    )


def test_t60_can_take_the_time_alone_from_a_condition():
    room = RoomModel.create("t60")
    assert room.fit(toys.training(), LOGMEL) == {"seconds": pytest.approx(toys.T60, rel=0.05)}
    with pytest.raises(AnechoicError, match="needs `seconds`"):
        model_of(room)


def test_blind_hears_a_lecture_room_and_a_dry_one(data):
    speech = np.concatenate([u.load() for u in Corpus.create("an4").utterances(data)[:5]])
    response = Responses.create("air", room="lecture", positions=[3]).load(data)[0].samples
    blind, measured = RoomModel.create("blind"), measure([response], LOGMEL)
    room = model_of(blind, convolve(speech, response))
    assert t60_of(room) == pytest.approx(t60_of(measured), rel=0.4)
    assert model_of(blind, speech).tail.sum() < room.tail.sum() / 10
