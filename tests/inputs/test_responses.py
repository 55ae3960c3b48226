"""However an impulse response was measured and saved, REMOS gets the same room."""

import numpy as np
import pytest
import soundfile
import soxr

from anechoic import Features, RoomModel
from anechoic.testing import toys

RESPONSE = np.pad(toys.response(), (100, 4000))
NOISY = RESPONSE + 2e-3 * np.random.default_rng(1).standard_normal(len(RESPONSE))

FORMS = {
    "leading silence": (np.pad(RESPONSE, (12_345, 0)), 16_000),
    "a noise floor": (NOISY, 16_000),
    "a noise floor, then digital silence": (np.pad(NOISY, (0, 16_000)), 16_000),
    "opposite channels": (np.c_[RESPONSE, -RESPONSE], 16_000),
    "a dead channel": (np.c_[0 * RESPONSE, RESPONSE], 16_000),
    "44.1 kHz": (soxr.resample(RESPONSE, 16_000, 44_100), 44_100),
    "40 dB quieter": (RESPONSE / 100, 16_000),
}


def energies(path, samples, rate):
    """Of the direct sound, the early echo and the late echo, in each band."""
    soundfile.write(path, samples, rate, "FLOAT")
    measured = RoomModel.create("measured", files=[path])
    room = measured.reverberation({}, Features.create("logmel"), toys.silence())
    return np.array([np.exp(room.direct_mean), room.tail[:20].sum(0), room.tail[20:].sum(0)])


@pytest.mark.parametrize("form", FORMS)
def test_the_room_model_is_the_same(tmp_path, form):
    usual = energies(tmp_path / "usual.wav", RESPONSE, 16_000)
    found = energies(tmp_path / "other.wav", *FORMS[form])
    errors = (np.abs(found - usual) / usual.sum(axis=0)).mean(axis=1)
    np.testing.assert_array_less(errors, [0.04, 0.04, 0.01])


def test_the_command_hears_the_same_words(cli, spoken, tmp_path):
    samples, text = spoken
    audio, response = tmp_path / "a.wav", tmp_path / "room.flac"
    soundfile.write(audio, toys.reverberate(samples), 16_000)
    messy = soxr.resample(np.pad(NOISY, (8000, 0)), 16_000, 48_000) / 2
    soundfile.write(response, np.c_[0 * messy, messy], 48_000)
    soundfile.write(tmp_path / "tidy.wav", RESPONSE, 16_000, "FLOAT")
    tidy, found = (cli("recognize", audio, "--rir", f) for f in (tmp_path / "tidy.wav", response))
    assert found.stdout == tidy.stdout
    assert set(text.split()) & set(found.stdout.split())
