import json
import sys

import numpy as np
import pytest
import soundfile
import soxr
from hypothesis import given
from hypothesis import strategies as st

import anechoic
from anechoic.scoring import pairs
from anechoic.testing import toys

RATE = 16_000
CLEAN = toys.speech()
SPOILT = toys.reverberate(CLEAN)


def delayed(samples, delay):
    return np.pad(samples, (max(delay, 0), 0))[max(-delay, 0) :]


@pytest.fixture(scope="module")
def aligned():
    return anechoic.score(CLEAN, SPOILT)


@pytest.fixture
def save(tmp_path):
    def save(name, samples, rate=RATE):
        soundfile.write(tmp_path / name, samples, rate, "FLOAT")
        return tmp_path / name

    return save


@given(delay=st.integers(-8000, 40_000) | st.integers(-40, 40), sign=st.sampled_from([1, -1]))
def test_a_delay_is_found_unless_it_is_under_2_ms(delay, sign):
    found = anechoic.find_delay(CLEAN, sign * delayed(SPOILT, delay))
    assert found == (delay if abs(delay) >= 32 else 0)


def test_unrelated_signals_have_no_delay():
    noise = np.random.default_rng(0).standard_normal(RATE, np.float32)
    assert anechoic.find_delay(CLEAN, noise) == 0


def test_a_delay_is_removed_and_reported(cli, save, aligned):
    files = save("clean.wav", CLEAN), save("late.wav", np.pad(SPOILT, (320, 9000)))
    result = cli("score", *files, "--json")
    assert json.loads(result.stdout) == pytest.approx(aligned)
    assert "20.0 ms" in result.stderr
    unaligned = json.loads(cli("score", *files, "--json", "--no-align").stdout)
    assert unaligned["stoi"] < aligned["stoi"] - 0.02


def test_another_rate_and_channels_in_opposite_phase(save, aligned):
    wide = soxr.resample(delayed(SPOILT, 800), RATE, 48_000)
    scores = anechoic.score(save("a.wav", CLEAN), save("b.wav", np.c_[wide, -wide], 48_000))
    assert (scores.rate, scores.delay) == (RATE, 0.05)
    for name in ("fwsegsnr", "srmr", "stoi"):
        assert scores[name] == pytest.approx(aligned[name], rel=0.03), name


def test_the_lower_rate_is_the_common_one(save):
    narrow = save("narrow.wav", soxr.resample(CLEAN, RATE, 8000), 8000)
    scores = anechoic.score(save("clean.wav", CLEAN), narrow)
    assert scores.rate == 8000
    assert scores["cd"] < 0.01


def test_a_long_pair_is_scored_in_pieces(monkeypatch, aligned):
    monkeypatch.setattr(pairs, "_LONGEST_PIECE_SECONDS", 4)
    shares = []
    scores = anechoic.score(
        np.tile(CLEAN, 2), delayed(np.tile(SPOILT, 2), 500), progress=shares.append
    )
    assert shares == [0.5, 1]
    assert scores == pytest.approx(aligned)


@pytest.mark.parametrize("length", [1, 800])
def test_what_is_too_short_to_measure_is_missing(cli, save, length):
    brief = save("brief.wav", CLEAN[6000:][:length])
    result = cli("score", brief, brief)
    assert result.returncode == 0
    assert result.stdout.splitlines()[-1].split()[:2] == ["stoi", "missing"]


def test_without_pesq_the_rest_is_scored(monkeypatch, caplog, aligned):
    monkeypatch.setitem(sys.modules, "pesq", None)
    assert anechoic.score(CLEAN, SPOILT) == aligned | {"pesq": None}
    assert "pip install" in caplog.text


@pytest.mark.parametrize(
    ("samples", "cause"), [(toys.silence(), "silent"), (CLEAN * np.nan, "NaN")]
)
def test_a_bad_file_is_named_with_the_cause(cli, save, samples, cause):
    result = cli("score", save("clean.wav", CLEAN), save("bad.wav", samples))
    assert result.returncode == 1
    assert "bad.wav" in result.stderr
    assert cause in result.stderr
