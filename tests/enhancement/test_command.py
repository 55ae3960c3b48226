"""`anechoic enhance` on files and folders."""

import os
import re
import resource
import signal
import subprocess
import sys
import tracemalloc

import numpy as np
import pytest
import soundfile
import soxr

import anechoic
from anechoic import open_audio

FAST = ("--method", "mean-log")


@pytest.fixture
def source(tmp_path, coloured):
    soundfile.write(tmp_path / "in.wav", coloured, 16000)
    return tmp_path / "in.wav"


def names(folder):
    return sorted(p.relative_to(folder).as_posix() for p in folder.rglob("*") if p.is_file())


def test_the_default_says_what_it_did_and_draws_it(cli, source, tmp_path):
    done = cli("enhance", source, tmp_path / "out.wav", "--plot", tmp_path / "filter.png")
    assert done.returncode == 0
    assert done.stdout.startswith(f"{tmp_path / 'out.wav'}\t")
    assert "coloration: " in done.stdout
    assert "spectrum changed by" in done.stdout
    assert (tmp_path / "filter.png").read_bytes().startswith(b"\x89PNG")
    written, expected = soundfile.read(tmp_path / "out.wav")[0], anechoic.enhance(source).samples
    np.testing.assert_allclose(written, expected, atol=1e-4)


@pytest.mark.parametrize(
    ("name", "subtype", "rate"),
    [
        ("é (1).WAV", "PCM_U8", 8000),
        ("a.wav", "FLOAT", 22050),
        ("a.flac", "PCM_24", 48000),
        ("a.aiff", "PCM_32", 44100),
        ("a.ogg", "VORBIS", 16000),
    ],
)
def test_the_output_is_like_the_input(cli, tmp_path, coloured, name, subtype, rate):
    with soundfile.SoundFile(tmp_path / name, "w", rate, 2, subtype) as file:
        file.title = "Minutes"
        file.write(np.outer(soxr.resample(coloured, 16000, rate), [1, 0.5]))
    done = cli("enhance", tmp_path / name, tmp_path / "out" / name, *FAST)
    assert "spectrum changed" in done.stdout
    with soundfile.SoundFile(tmp_path / "out" / name) as file:
        found = file.samplerate, file.channels, file.frames, file.subtype, file.title
    assert found == (rate, 2, 5 * rate, subtype, "Minutes")


def test_a_voice_memo_stays_one(cli, source, tmp_path):
    pytest.importorskip("av")
    assert cli("enhance", source, tmp_path / "memo.m4a", "--method", "none").returncode == 0
    done = cli("enhance", tmp_path / "memo.m4a", tmp_path / "out.m4a", *FAST)
    assert "spectrum changed" in done.stdout
    assert open_audio(tmp_path / "out.m4a").length == open_audio(tmp_path / "memo.m4a").length


def test_what_needs_no_change_is_copied_byte_for_byte(cli, tmp_path):
    hiss = np.random.default_rng(0).normal(0, 0.1, 32000)
    soundfile.write(tmp_path / "hiss.ogg", hiss, 16000)
    done = cli("enhance", tmp_path / "hiss.ogg", tmp_path / "out.ogg")
    assert "unchanged: it holds a steady sound" in done.stdout
    assert (tmp_path / "out.ogg").read_bytes() == (tmp_path / "hiss.ogg").read_bytes()


def test_a_peak_above_full_scale_lowers_the_whole(cli, tmp_path, coloured):
    loud = np.clip(30 * coloured, -0.99, 0.99)
    soundfile.write(tmp_path / "loud.wav", loud, 16000)
    done = cli("enhance", tmp_path / "loud.wav", tmp_path / "out.wav", *FAST)
    assert "so as not to clip" in done.stdout
    shape = anechoic.enhance(loud / 100, method="mean-log").samples
    expected = 0.98 * shape / np.abs(shape).max()
    np.testing.assert_allclose(soundfile.read(tmp_path / "out.wav")[0], expected, atol=2e-3)
    np.testing.assert_allclose(
        anechoic.enhance(loud, method="mean-log").samples, expected, atol=2e-3
    )


def test_nothing_is_overwritten_unasked_and_an_input_never(cli, source, tmp_path):
    original, out = source.read_bytes(), tmp_path / "out.wav"
    (tmp_path / "link.wav").symlink_to(source)
    for pair in [(source, source), (source, tmp_path / "link.wav"), (tmp_path, tmp_path)]:
        assert "never overwritten" in cli("enhance", *pair, "--overwrite").stderr
    out.write_text("precious")
    assert "--overwrite" in cli("enhance", source, out).stderr
    assert out.read_text() == "precious"
    assert cli("enhance", source, out, "--overwrite", *FAST).returncode == 0
    assert soundfile.info(out).frames == 80_000
    assert source.read_bytes() == original


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["out.txt"], "end the name in one of"),
        (["out.wav", "--method", "poff"], "pof"),
        (["out.wav", "--method", "missing.npz"], "missing.npz"),
        (["out.wav", "--method", "filter"], "--save-filter"),
        (["out.wav", "--method", "pof", "--set", "max_gain=-1"], "max_gain"),
        (["out.wav", "--method", "pof", "--set", "filters=5"], "default training options"),
        (["out.wav", "--set", "loud"], "KEY=VALUE"),
        (["out.wav", "--set", "decoloration.maxgain=5"], "unknown key; try max_gain"),
        (["out.wav", "--plot", "a.bmp"], ".png"),
        (["out.wav", "--clean", "in.wav"], "only an oracle"),
    ],
)
def test_a_bad_request_is_named(cli, source, monkeypatch, arguments, message):
    monkeypatch.chdir(source.parent)
    done = cli("enhance", "in.wav", *arguments)
    assert done.returncode == 1
    assert message in done.stderr
    assert names(source.parent) == ["in.wav"]


def test_a_saved_filter_is_applied_again(cli, source, tmp_path):
    saved = tmp_path / "desk.npz"
    assert cli("enhance", source, tmp_path / "a.wav", "--save-filter", saved).returncode == 0
    assert cli("enhance", source, tmp_path / "b.wav", "--method", saved).returncode == 0
    assert (tmp_path / "a.wav").read_bytes() == (tmp_path / "b.wav").read_bytes()
    assert (tmp_path / "a.wav").read_bytes() != source.read_bytes()


@pytest.mark.parametrize("jobs", [1, 2])
def test_a_folder_goes_on_past_bad_files(cli, source, tmp_path, coloured, monkeypatch, jobs):
    monkeypatch.setattr("anechoic.batch._SECONDS_PER_WORKER", 1e-9)
    folder = tmp_path / "in"
    (folder / "day 2").mkdir(parents=True)
    for good in ("a.wav", "day 2/z.wav"):
        (folder / good).write_bytes(source.read_bytes())
    (folder / "cut.wav").write_bytes(source.read_bytes()[:50_000])
    (folder / "empty.wav").touch()
    (folder / "text.wav").write_text("not audio")
    (folder / "notes.txt").write_text("not audio either")
    soundfile.write(folder / "nan.wav", np.append(coloured, np.nan), 16000, "FLOAT")

    done = cli("enhance", folder, tmp_path / "out", "--jobs", jobs, *FAST)
    assert done.returncode == 1
    assert names(tmp_path / "out") == ["a.wav", "day 2/z.wav"]
    *errors, last = done.stderr.splitlines()
    for line, bad in zip(errors, ("cut", "empty", "nan", "text"), strict=True):
        assert f"{bad}.wav" in line
    assert "4 of 6" in last


def test_workers_can_use_an_enhancer_that_was_only_registered(source, tmp_path):
    (tmp_path / "in").mkdir()
    for name in ("a.wav", "b.wav"):
        (tmp_path / "in" / name).write_bytes(source.read_bytes())
    script = """
import anechoic, anechoic.batch

class Idle(anechoic.Enhancer):
    name = "idle"

    def analyse(self, recordings, parameters, clean=()):
        return anechoic.Unchanged("it is idle")

class Plugin:
    @anechoic.hookimpl
    def anechoic_enhancers(self):
        return [Idle]

anechoic.register(Plugin())
anechoic.batch._BYTES_PER_WORKER = 1
anechoic.enhance_folder("in", "out", method="idle", jobs=2)
"""
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)
    assert names(tmp_path / "out") == ["a.wav", "b.wav"]


def test_damage_is_found_in_a_file_that_would_be_copied(cli, tmp_path, coloured):
    soundfile.write(tmp_path / "nan.wav", np.append(coloured, np.nan), 16000, "FLOAT")
    assert "NaN" in cli("enhance", tmp_path / "nan.wav", tmp_path / "o.wav", "--method=none").stderr
    assert names(tmp_path) == ["nan.wav"]


def test_an_output_folder_inside_the_input_is_not_enhanced_again(source, tmp_path):
    for _ in range(2):
        anechoic.enhance_folder(tmp_path, tmp_path / "out", method="mean-log", overwrite=True)
    assert names(tmp_path) == ["in.wav", "out/in.wav"]


def test_a_full_disk_leaves_the_old_output(cli, source, tmp_path):
    (tmp_path / "out.wav").write_text("old")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (50_000, limits[1]))
    try:
        done = cli("enhance", source, tmp_path / "out.wav", "--overwrite", *FAST)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert "out.wav: cannot be written" in done.stderr
    assert (tmp_path / "out.wav").read_text() == "old"
    assert names(tmp_path) == ["in.wav", "out.wav"]


def test_memory_does_not_grow_and_blocks_leave_no_seams(tmp_path, coloured):
    peaks, shares = [], []
    anechoic.enhance(coloured)
    for repeats in (110, 220):  # Both are past what the writer holds in memory.
        soundfile.write(tmp_path / "long.wav", np.tile(coloured, repeats), 16000)
        tracemalloc.start()
        anechoic.enhance(
            tmp_path / "long.wav",
            tmp_path / "out.wav",
            overwrite=True,
            progress=lambda stage, share: shares.append(share),
        )
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] < 1.1 * peaks[0]
    assert min(shares) < 0.05
    assert shares[-1] == 1
    periods = soundfile.read(tmp_path / "out.wav", dtype="float32")[0].reshape(220, -1)
    assert np.abs(periods[1] - coloured).max() > 0.01
    assert np.abs(periods[1:] - periods[1]).max() < 1e-4


# Forks of one warm process, so that the signals land in the work and not in the imports.
KILLER = """
import os, random, sys, time
from anechoic.cli import main

def start(output):
    if child := os.fork():
        return child
    sys.argv = ["anechoic", "enhance", "in", output, "--method", "mean-log", "--jobs", "1"]
    main()

import anechoic
anechoic.enhance_folder("in", "whole", method="mean-log", jobs=1)
began = time.monotonic()
os.waitpid(start("timed"), 0)
seconds = time.monotonic() - began
random.seed(0)
for turn, number in enumerate(sys.argv[1:]):
    child = start(f"out{turn}")
    while not os.path.exists(f"out{turn}"):
        time.sleep(0.001)
    time.sleep(random.random() ** 2 * seconds / 3)
    os.kill(child, int(number))
    os.waitpid(child, 0)
"""


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_a_kill_at_any_moment_leaves_whole_files_or_none(source, tmp_path):
    (tmp_path / "in").mkdir()
    for index in range(8):
        (tmp_path / "in" / f"{index}.wav").write_bytes(source.read_bytes())
    signals = [signal.SIGKILL] * 20 + [signal.SIGINT] * 4
    command = [sys.executable, "-c", KILLER, *(str(int(each)) for each in signals)]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True, timeout=300)

    whole, counts = (tmp_path / "whole" / "0.wav").read_bytes(), []
    for turn, sent in enumerate(signals):
        outputs = list((tmp_path / f"out{turn}").glob("*.wav"))
        assert all(each.read_bytes() == whole for each in outputs)
        assert sent == signal.SIGKILL or len(names(tmp_path / f"out{turn}")) == len(outputs)
        counts.append(len(outputs))
    assert sum(count < 8 for count in counts) >= 5
    assert (tmp_path / "in" / "0.wav").read_bytes() == source.read_bytes()


def test_an_option_inside_the_default_method_can_be_set(cli, source, tmp_path):
    options = ["--set", "least_coloration=0", "--set", "dereverberation=none"]
    loose = cli("enhance", source, tmp_path / "a.wav", *options)
    tight = cli("enhance", source, tmp_path / "b.wav", *options, "--set", "decoloration.max_gain=1")
    loose_gain, tight_gain = (
        int(re.search(r"to \+?(\d+) dB", d.stdout)[1]) for d in (loose, tight)
    )
    assert tight_gain <= 1 < loose_gain


def test_a_rate_in_the_place_of_the_output_is_explained():
    with pytest.raises(anechoic.AnechoicError, match="rate=44100"):
        anechoic.enhance(np.zeros(100), 44100)
