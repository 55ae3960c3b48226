import os
import struct
import sys

import numpy as np
import pytest
import soundfile
from hypothesis import given
from hypothesis import strategies as st

from anechoic import AnechoicError, MissingExtraError, audio_files, open_audio, read_speech

FORMATS = [
    ("a.wav", "WAV", "PCM_U8"),
    ("a.WAV", "WAV", "PCM_16"),
    ("é [1] (2).wav", "WAVEX", "PCM_24"),
    ("b.wav", "WAV", "PCM_32"),
    ("c.wav", "WAV", "FLOAT"),
    ("a.rf64", "RF64", "PCM_16"),
    ("a.w64", "W64", "PCM_16"),
    ("a.au", "AU", "ULAW"),
    ("a.flac", "FLAC", "PCM_16"),
    ("a.ogg", "OGG", "VORBIS"),
    ("a.opus", "OGG", "OPUS"),
    ("a.mp3", "MP3", "MPEG_LAYER_III"),
    ("a.aiff", "AIFF", "PCM_16"),
    ("a.sph", "NIST", "PCM_16"),
]


def whole(source, **options):
    return np.concatenate(list(open_audio(source, **options).blocks()))


def mono(samples, rate=16000):
    return np.concatenate(list(open_audio(samples, rate).speech_blocks()))


def error_db(found, wanted):
    return 20 * np.log10(np.linalg.norm(found - wanted) / np.linalg.norm(wanted) + 1e-12)


@pytest.mark.parametrize(("name", "major", "subtype"), FORMATS)
def test_blocks_join_to_the_whole_file_and_a_cut_is_noticed(
    tmp_path, monkeypatch, sound, name, major, subtype
):
    monkeypatch.setattr("anechoic.audio.recording.BLOCK", 5000)
    path = tmp_path / name
    soundfile.write(path, sound(4), 16000, subtype, format=major)
    np.testing.assert_allclose(read_speech(path), soundfile.read(path)[0], rtol=0, atol=1e-6)
    assert error_db(read_speech(path), sound(4)) < -20
    np.testing.assert_array_equal(
        read_speech(path, start=1.5, end=2), read_speech(path)[24000:32000]
    )

    path.write_bytes(path.read_bytes()[: path.stat().st_size * 3 // 4])
    with pytest.raises(AnechoicError, match="cut off") as error:
        read_speech(path)
    assert name in str(error.value)


@pytest.mark.parametrize("rate", [8000, 22050, 44100, 48000, 96000])
def test_any_rate_gives_the_same_speech(tmp_path, sound, rate):
    soundfile.write(tmp_path / "a.wav", sound(rate=rate), rate, "FLOAT")
    assert error_db(read_speech(tmp_path / "a.wav"), sound()) < -40


@pytest.mark.parametrize("name", ["memo.m4a", "film.mp4"])
def test_memos_and_videos_are_read_to_the_sample(tmp_path, sound, encode, name):
    path = encode(tmp_path / name, sound(rate=48000), 48000, picture=name == "film.mp4")
    assert open_audio(path).length == len(whole(path)) == 96000
    assert error_db(read_speech(path), sound()) < -20


@pytest.mark.parametrize("name", ["a.m4a", "a.mka"])
def test_a_cut_off_container_is_refused(tmp_path, sound, encode, name):
    options = {"movflags": "faststart"} if name == "a.m4a" else {}
    path = encode(tmp_path / name, sound(6), **options)
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    with pytest.raises(AnechoicError, match="cut off"):
        open_audio(path)


@pytest.mark.parametrize("variable", [False, True])
def test_an_mp3_that_states_no_length_is_read_to_its_end(tmp_path, sound, encode, variable):
    noise = np.random.default_rng(0).normal(0, 0.1, 16000).astype(np.float32)
    samples = np.concatenate([noise, np.zeros(48000, np.float32), sound(1)])
    path = encode(
        tmp_path / "a.mp3", samples, codec="libmp3lame", variable=variable, write_xing="0"
    )
    assert 80000 <= open_audio(path).length == len(whole(path)) < 83000


@pytest.mark.parametrize(("name", "subtype"), [("a.mp3", None), ("a.ogg", None), ("a.ogg", "OPUS")])
def test_joined_files_are_read_to_their_end(tmp_path, sound, name, subtype):
    pytest.importorskip("av")
    path, parts = tmp_path / name, []
    for samples in (sound(2) / 10, sound(3)):
        soundfile.write(path, samples, 16000, subtype)
        parts.append(path.read_bytes())
    path.write_bytes(b"".join(parts))
    speech = read_speech(path)
    assert len(speech) == pytest.approx(80000, rel=0.05)
    assert np.linalg.norm(speech) == pytest.approx(np.linalg.norm(sound(3)), rel=0.1)


def test_the_decoder_adds_no_lines_about_a_cut_off_mp3(tmp_path, sound, capfd):
    soundfile.write(tmp_path / "a.mp3", sound(), 16000)
    os.truncate(tmp_path / "a.mp3", 2000)
    with pytest.raises(AnechoicError, match="cut off"):
        read_speech(tmp_path / "a.mp3")
    assert capfd.readouterr().err == ""


def test_without_pyav_only_its_formats_ask_for_it(tmp_path, sound, encode, monkeypatch):
    memo = encode(tmp_path / "a.m4a", sound())
    (tmp_path / "a.wav").write_text("some text")
    monkeypatch.setitem(sys.modules, "av", None)
    with pytest.raises(MissingExtraError, match=r"a\.m4a.*\[video\]"):
        open_audio(memo)
    with pytest.raises(AnechoicError, match="not readable audio") as error:
        open_audio(tmp_path / "a.wav")
    assert "video" not in str(error.value)


def test_a_playlist_opens_no_other_file(tmp_path, sound, encode):
    encode(tmp_path / "other.m4a", sound())
    (tmp_path / "list.m4a").write_text("ffconcat version 1.0\nfile other.m4a\n")
    with pytest.raises(AnechoicError, match="not audio"):
        open_audio(tmp_path / "list.m4a")


def wav_with(path, samples, offset, layout, value):
    soundfile.write(path, samples, 16000, "PCM_16")
    content = bytearray(path.read_bytes())
    struct.pack_into(layout, content, offset, value)
    path.write_bytes(content)
    return path


@pytest.mark.parametrize("size", [0xFFFFFFFF, 0x7FFFF000])
def test_a_wav_from_a_pipe_is_not_taken_for_cut_off(tmp_path, sound, size):
    assert len(read_speech(wav_with(tmp_path / "a.wav", sound(), 40, "<I", size))) == 32000


@pytest.mark.parametrize(
    ("offset", "layout", "value", "cause"),
    [
        (24, "<I", 1, "sample rate of 1 Hz"),
        (24, "<I", 2_000_000_000, "sample rate"),
        (22, "<H", 1000, "1000 channels"),
        (40, "<I", 10**9, "cut off"),
        (40, "<I", 0, "unfinished"),
    ],
)
def test_a_lying_header_is_refused(tmp_path, sound, offset, layout, value, cause):
    with pytest.raises(AnechoicError, match=cause):
        open_audio(wav_with(tmp_path / "a.wav", sound(), offset, layout, value))


@pytest.mark.parametrize(("hours", "cause"), [(1, "cut off"), (4, "whole is 3"), (99, "is 48")])
def test_a_flac_that_claims_hours_is_refused(tmp_path, sound, hours, cause):
    path = tmp_path / "a.flac"
    soundfile.write(path, sound(), 16000)
    content = bytearray(path.read_bytes())
    (fields,) = struct.unpack_from(">Q", content, 18)
    struct.pack_into(">Q", content, 18, fields >> 36 << 36 | hours * 3600 * 16000)
    path.write_bytes(content)
    with pytest.raises(AnechoicError, match=cause):
        read_speech(path)


def test_what_is_not_audio_is_named_with_its_cause(tmp_path):
    (tmp_path / "empty.wav").touch()
    (tmp_path / "text.wav").write_text("not a sound\n" * 100)
    (tmp_path / "samples.raw").write_bytes(bytes(100))
    (tmp_path / "folder.wav").mkdir()
    soundfile.write(tmp_path / "nan.wav", [0, np.nan], 16000, "FLOAT")
    soundfile.write(tmp_path / "huge.wav", [0, 1e30], 16000, "FLOAT")
    causes = {
        "empty.wav": "empty",
        "text.wav": "not (readable )?audio",
        "samples.raw": "no header",
        "folder.wav": "folder",
        "missing.wav": "No such file",
        "nan.wav": "NaN",
        "huge.wav": "limit",
    }
    for name, cause in causes.items():
        with pytest.raises(AnechoicError, match=f"{name}: .*{cause}"):
            read_speech(tmp_path / name)


def test_a_part_outside_the_file_is_refused(tmp_path, sound):
    soundfile.write(tmp_path / "a.wav", sound(), 16000)
    assert len(read_speech(tmp_path / "a.wav", start=1, end=2.01)) == 16000
    with pytest.raises(AnechoicError, match=r"lasts 2\.00 s"):
        read_speech(tmp_path / "a.wav", start=1, end=1500)


@pytest.mark.parametrize(
    "second",
    [
        lambda x: x,
        lambda x: -x,
        lambda x: 0 * x,
        lambda x: 0 * x + 0.3,
        lambda x: np.roll(x, 8),
        lambda x: np.random.default_rng(0).normal(0, 1e-4, len(x)),
    ],
    ids=["twin", "opposite", "dead", "stuck", "spaced", "hiss"],
)
def test_stereo_loses_nothing(sound, second):
    speech = sound()
    np.testing.assert_array_equal(mono(np.stack([speech, second(speech)], axis=1)), speech)
    swapped = mono(np.stack([second(speech), speech], axis=1))
    np.testing.assert_allclose(np.sort(abs(swapped)), np.sort(abs(speech)), rtol=0, atol=1e-7)


def test_both_sides_of_a_call_are_kept(sound):
    first, second = np.pad(sound(), (0, 32000)), np.pad(0.2 * sound(seed=1), (32000, 0))
    np.testing.assert_array_equal(mono(np.stack([first, second], axis=1)), first + second)


def test_arrays_in_any_form_are_the_same_audio(sound):
    integers = (np.stack([sound(), sound(seed=1)], axis=1) * 2**15).astype(np.int16)
    wide = integers.astype(np.int32)
    unsigned = (wide + 2**15).astype(np.uint16)
    for form in (integers, integers.T, integers.tolist(), wide << 16, unsigned, integers / 2**15):
        np.testing.assert_array_equal(whole(form), integers / 2**15)


@pytest.mark.parametrize(
    ("samples", "rate", "cause"),
    [
        (np.zeros((2, 2, 2)), 16000, r"not \(2, 2, 2\)"),
        (np.zeros((500, 80)), 16000, "80 channels"),
        (np.zeros(9, complex), 16000, "real numbers"),
        (None, 16000, "real numbers"),
        ((np.zeros(9), 16000), 16000, "one array"),
        ([0, np.inf], 16000, "NaN or infinite"),
        (np.zeros(9), 44.1, "whole number"),
        (np.zeros(9), 16, "16 Hz"),
    ],
)
def test_a_bad_array_is_refused_with_its_cause(samples, rate, cause):
    with pytest.raises(AnechoicError, match=cause):
        open_audio(samples, rate)


def test_a_folder_lists_its_audio_once_and_in_order(tmp_path):
    for name in ["b.WAV", "a/é.m4a", "a/._é.m4a", ".git/x.wav", "notes.txt"]:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    (tmp_path / "a" / "up").symlink_to(tmp_path)
    assert audio_files(tmp_path) == [tmp_path / "a" / "é.m4a", tmp_path / "b.WAV"]
    with pytest.raises(AnechoicError, match="No such file"):
        audio_files(tmp_path / "missing")


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such names")
def test_a_name_that_is_not_unicode_is_read(tmp_path, sound):
    soundfile.write(tmp_path / "a.wav", sound(), 16000)
    path = (tmp_path / "a.wav").rename(tmp_path / os.fsdecode(b"caf\xe9.wav"))
    assert len(read_speech(path)) == 32000


@pytest.mark.parametrize("name", ["a.wav", "a.flac", "a.ogg", "a.mp3", "a.aiff", "a.sph", "a.m4a"])
def test_damaged_bytes_give_finite_audio_or_an_error(tmp_path, sound, encode, name):
    path = tmp_path / name
    if name == "a.m4a":
        encode(path, sound(0.3), movflags="faststart")
    else:
        soundfile.write(path, sound(0.3), 16000, format="NIST" if name == "a.sph" else None)
    intact = path.read_bytes()
    places = st.integers(0, 100) | st.integers(0, len(intact) - 1)

    @given(st.dictionaries(places, st.integers(0, 255), max_size=4), st.none() | places)
    def check(changes, cut):
        path.write_bytes(bytes(changes.get(i, byte) for i, byte in enumerate(intact[:cut])))
        try:
            samples = read_speech(path)
        except AnechoicError:
            return
        assert np.isfinite(samples).all()

    check()
