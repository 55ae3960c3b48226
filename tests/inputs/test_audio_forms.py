"""One sound in each form that users have it in, through every function and command."""

import contextlib
import json

import numpy as np
import pytest
import soundfile
from hypothesis import given, settings
from hypothesis import strategies as st

import anechoic
from anechoic import AnechoicError

ARRAYS = {
    "int16": lambda x: np.int16(x * 2**15),
    "int32": lambda x: np.int32(x * 2**31),
    "a list": lambda x: x.tolist(),
    "a list of integers": lambda x: np.int16(x * 2**15).tolist(),
    "channels first": lambda x: x[None],
    "two channels first": lambda x: np.stack([x, x]),
    "read-only": lambda x: np.frombuffer(np.float32(x).tobytes(), np.float32),
}
FILES = {
    "8 bits.wav": ("WAV", "PCM_U8"),
    "Zoë [24].WAV": ("WAV", "PCM_24"),
    "32.wav": ("WAV", "PCM_32"),
    "float.wav": ("WAV", "FLOAT"),
    "a.flac": ("FLAC", "PCM_16"),
    "a.ogg": ("OGG", "VORBIS"),
    "a.opus": ("OGG", "OPUS"),
    "a.mp3": ("MP3", "MPEG_LAYER_III"),
    "a.aiff": ("AIFF", "PCM_16"),
    "a.sph": ("NIST", "PCM_16"),
}


@pytest.mark.parametrize("form", ARRAYS)
def test_an_array_in_any_form_gives_the_same_result(spoken, form):
    samples, text = spoken
    given_as = ARRAYS[form](samples)
    assert anechoic.recognize(given_as).text == text
    usual, found = (anechoic.enhance(x, method="mean-log").samples for x in (samples, given_as))
    assert np.abs(usual - samples).max() > 0.01
    np.testing.assert_allclose(found.reshape(len(usual), -1)[:, 0], usual, atol=1e-5)
    assert anechoic.score(samples, given_as)["cd"] < 0.01


def test_every_format_goes_through_every_command(cli, spoken, tmp_path):
    samples, text = spoken
    source, output = tmp_path / "in", tmp_path / "out"
    source.mkdir()
    for name, (major, subtype) in FILES.items():
        soundfile.write(source / name, samples, 16000, subtype, format=major)

    heard = cli("recognize", source).stdout.splitlines()
    assert heard == [f"{source / name}\t{text}" for name in sorted(FILES)]
    assert cli("enhance", source, output, "--method", "mean-log").returncode == 0
    for name, encoding in FILES.items():
        found = soundfile.info(output / name)
        assert (found.format, found.subtype, found.frames) == (*encoding, len(samples))
    scored = cli("score", source / "a.sph", source / "a.opus", "--json")
    assert json.loads(scored.stdout)["stoi"] > 0.9


def test_a_memo_and_a_video_are_recognised(cli, spoken, tmp_path):
    pytest.importorskip("av")
    samples, text = spoken
    for name in ("memo.m4a", "clip.mkv"):
        anechoic.enhance(samples, tmp_path / name, method="none")
        assert cli("recognize", tmp_path / name).stdout == f"{tmp_path / name}\t{text}\n"


@st.composite
def odd_audio(draw, speech):
    """Pieces of speech, noise, silence, steps and clicks, at levels far apart."""
    rng = np.random.default_rng(draw(st.integers(0, 99)))
    kinds = {
        "speech": lambda n: np.resize(speech, n),
        "noise": rng.standard_normal,
        "silence": np.zeros,
        "step": np.ones,
        "click": lambda n: np.arange(n) == 0,
        "highest tone": lambda n: (-1) ** np.arange(n),
    }
    lengths = st.integers(0, 600) | st.integers(8000, 24_000)
    levels = st.sampled_from([1, 0.1, 1e-4, 1e-20, 1e-42, 3e4, 1e9])
    piece = st.tuples(st.sampled_from(list(kinds)), lengths, levels)
    pieces = draw(st.lists(piece, min_size=1, max_size=3))
    mono = np.concatenate([kinds[kind](length) * float(level) for kind, length, level in pieces])
    gains = draw(st.sampled_from([[1], [1, -1], [0, 1], [1, 1e-6, 0.5]]))
    return np.float32(np.outer(mono, gains) if len(mono) > 3 else mono)


RATES = st.sampled_from([16_000, 4000, 8000, 11_025, 44_100])


@pytest.mark.filterwarnings("error::RuntimeWarning")
class TestAnyAudio:
    @pytest.mark.parametrize("options", [{}, {"solver": "april-5"}], ids=["default", "remos"])
    @given(data=st.data(), rate=RATES)
    def test_gives_words_within_it(self, spoken, options, data, rate):
        audio = data.draw(odd_audio(spoken[0]))
        for word in anechoic.recognize(audio, rate, **options).words:
            assert 0 <= word.start < word.end <= len(audio) / rate + 0.03
            assert word.confidence is None or 0 <= word.confidence <= 1

    @pytest.mark.parametrize("method", ["auto", "dereverb"])
    @given(data=st.data(), rate=RATES)
    def test_is_enhanced_to_finite_audio(self, spoken, method, data, rate):
        audio = data.draw(odd_audio(spoken[0]))
        result = anechoic.enhance(audio, rate=rate, method=method)
        assert result.samples.size == audio.size
        assert np.isfinite(result.samples).all()
        assert "nan" not in result.summary().split()

    @settings(max_examples=25)
    @given(data=st.data(), rate=RATES)
    def test_has_finite_scores_or_none(self, spoken, data, rate):
        pair = data.draw(odd_audio(spoken[0])), data.draw(odd_audio(spoken[0]))
        with contextlib.suppress(AnechoicError):
            scores = anechoic.score(*pair, rate=rate)
            assert all(value is None or np.isfinite(value) for value in scores.values())
