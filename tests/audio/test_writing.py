import subprocess
import sys

import numpy as np
import pytest
import soundfile

from anechoic import AnechoicError, open_audio, write_audio
from anechoic.audio.reading import SUFFIXES


def whole(path):
    return np.concatenate(list(open_audio(path).blocks()))


def copy(source, target, gain=1):
    recording = open_audio(source)
    return write_audio(target, (gain * block for block in recording.blocks()), like=recording)


@pytest.mark.parametrize(
    ("name", "major", "subtype"),
    [
        ("a.wav", "WAV", "PCM_U8"),
        ("a.WAV", "WAV", "PCM_16"),
        ("a.wav", "WAVEX", "PCM_24"),
        ("a.wav", "WAV", "PCM_32"),
        ("a.wav", "WAV", "FLOAT"),
        ("a.wav", "WAV", "ULAW"),
        ("a.flac", "FLAC", "PCM_24"),
        ("a.aiff", "AIFF", "PCM_16"),
        ("a.ogg", "OGG", "VORBIS"),
        ("a.ogg", "OGG", "OPUS"),
        ("a.mp3", "MP3", "MPEG_LAYER_III"),
    ],
)
def test_a_copy_keeps_all_that_the_file_was(tmp_path, sound, name, major, subtype):
    source, target = tmp_path / name, tmp_path / "out" / name
    lossy = major in ("OGG", "MP3")
    samples = np.stack([sound(0.7, 24000), sound(0.7, 24000, seed=1)], axis=1)
    if not lossy:
        samples[0] = -1, 1
    with soundfile.SoundFile(source, "w", 24000, 2, subtype, format=major) as file:
        file.title, file.artist = "Café", "Me"
        file.write(samples)
    assert copy(source, target) == 1
    with soundfile.SoundFile(target) as file:
        assert (file.format, file.subtype, file.samplerate) == (major, subtype, 24000)
        assert (file.title, file.artist) == ("Café", "Me")
    np.testing.assert_allclose(whole(target), whole(source), rtol=0, atol=0.05 if lossy else 0)


@pytest.mark.parametrize(
    ("subtype", "name", "wanted"),
    [("FLOAT", "b.flac", "PCM_24"), ("PCM_24", "b.aiff", "PCM_24"), ("GSM610", "b.wav", "PCM_16")],
)
def test_another_format_gets_the_nearest_sample_type(tmp_path, sound, subtype, name, wanted):
    soundfile.write(tmp_path / "a.wav", sound(), 16000, subtype)
    copy(tmp_path / "a.wav", tmp_path / name)
    assert soundfile.info(tmp_path / name).subtype == wanted


@pytest.mark.parametrize("subtype", ["PCM_16", "FLOAT"])
def test_a_peak_above_full_scale_turns_the_whole_file_down(tmp_path, sound, subtype):
    soundfile.write(tmp_path / "a.wav", sound(), 16000, subtype)
    gain = copy(tmp_path / "a.wav", tmp_path / "b.wav", 10)
    written = whole(tmp_path / "b.wav")
    assert 0.9 < abs(written).max() < 1
    np.testing.assert_allclose(written, 10 * gain * whole(tmp_path / "a.wav"), rtol=0, atol=1e-4)


def test_floats_that_were_above_full_scale_stay_there(tmp_path, sound):
    soundfile.write(tmp_path / "a.wav", 100 * sound(), 16000, "FLOAT")
    copy(tmp_path / "a.wav", tmp_path / "b.wav")
    np.testing.assert_array_equal(whole(tmp_path / "b.wav")[:, 0], 100 * sound())


@pytest.mark.parametrize("name", ["memo.m4a", "film.mp4", "film.mov"])
def test_memos_and_videos_keep_length_tags_and_picture(tmp_path, sound, encode, name):
    import av

    def pictures(path):
        with av.open(str(path)) as container:
            return [bytes(p) for p in container.demux() if p.stream.type == "video"]

    source = encode(tmp_path / name, sound(2.0005, 44100), 44100, picture=name.startswith("film"))
    target = tmp_path / "out" / name
    copy(source, target)
    np.testing.assert_allclose(whole(target), whole(source), rtol=0, atol=0.05)
    memory = open_audio(sound(2.0005, 44100), 44100)
    write_audio(tmp_path / "new.m4a", memory.blocks(), like=memory)
    assert open_audio(tmp_path / "new.m4a").length == memory.length
    assert open_audio(target).tags["title"] == "Mémo"
    assert pictures(target) == pictures(source)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("suffix", sorted(SUFFIXES))
def test_every_format_that_is_read_is_written(tmp_path, sound, suffix):
    pytest.importorskip("av")
    recording = open_audio(np.stack([sound(0.5, 48000)] * 2, axis=1), 48000)
    write_audio(tmp_path / f"a{suffix}", recording.blocks(), like=recording)
    written = open_audio(tmp_path / f"a{suffix}")
    assert (written.rate, written.channels) == (48000, 2)
    assert abs(written.length - 24000) <= (2048 if suffix in (".aac", ".wma") else 0)


def test_a_tag_that_is_not_unicode_does_not_stop_the_copy(tmp_path, sound, encode):
    memo = encode(tmp_path / "a.m4a", sound(0.3))
    memo.write_bytes(memo.read_bytes().replace("Mémo".encode(), b"M\xe9mos"))
    copy(memo, tmp_path / "a.flac")
    assert open_audio(tmp_path / "a.flac").tags["title"] == "M?mos"


@pytest.mark.parametrize(
    ("name", "cause"), [("b.txt", r"\.wav"), ("b.opus", "48000"), ("b.webm", "48000")]
)
def test_a_format_that_cannot_hold_the_audio_is_refused(tmp_path, sound, name, cause):
    if name == "b.webm":
        pytest.importorskip("av")
    recording = open_audio(sound(), 44100)
    with pytest.raises(AnechoicError, match=f"{name}.*{cause}"):
        write_audio(tmp_path / name, recording.blocks(), like=recording)
    assert not list(tmp_path.iterdir())


def test_an_interruption_leaves_the_old_file(tmp_path, sound):
    def interrupted():
        yield sound()[:, None]
        raise KeyboardInterrupt

    path = tmp_path / "a.wav"
    path.write_text("old")
    with pytest.raises(KeyboardInterrupt):
        write_audio(path, interrupted(), like=open_audio(sound()))
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


FULL_DISK = """
import pathlib, resource, numpy, anechoic
audio = anechoic.open_audio(numpy.random.default_rng(0).uniform(-0.5, 0.5, 32000))
for suffix in ".wav", ".flac", ".ogg", ".mp3", ".m4a":
    path = pathlib.Path("a" + suffix)
    resource.setrlimit(resource.RLIMIT_FSIZE, (10**6, 10**6))
    anechoic.write_audio(path, audio.blocks(), like=audio)
    size = path.stat().st_size
    path.unlink()
    for room in size // 2, size - 20:
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, 10**6))
        try:
            anechoic.write_audio(path, audio.blocks(), like=audio)
        except anechoic.AnechoicError as error:
            print(error)
"""


def test_a_full_disk_leaves_no_file(tmp_path):
    pytest.importorskip("resource")
    pytest.importorskip("av")
    command = [sys.executable, "-B", "-c", FULL_DISK]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True)
    assert result.stdout.count("cannot be written") == 10
    assert not list(tmp_path.iterdir())
