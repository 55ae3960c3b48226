"""The commands with little memory, nowhere to write, or no Unicode."""

import io
import os
import shutil
import struct
import subprocess
import sys
import zipfile
from pathlib import Path

import numpy as np
import pytest
import soundfile

import anechoic
import anechoic_plugins

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="confines a process as Linux does")

CAPPED = """
import resource, sys, time
resource.setrlimit(resource.RLIMIT_AS, (10**9, 10**9))
from anechoic.cli import main

for line in sys.argv[1:]:
    sys.argv[1:], began = line.split(), time.process_time()
    try:
        main()
    except SystemExit as ending:
        print(time.process_time() - began, ending.code)
"""


def wav(rate=16_000, channels=1, size=2000):
    layout = struct.pack("<IHHIIHH", 16, 1, channels, rate, 2 * rate, 2 * channels, 16)
    return b"RIFF\xff\xff\xff\0WAVEfmt " + layout + b"data" + struct.pack("<I", size) + bytes(2000)


def flac_of_49_days():
    soundfile.write(file := io.BytesIO(), np.zeros(100), 16_000, format="FLAC")
    content = bytearray(file.getvalue())
    content[21:26] = bytes([content[21] | 15]) + b"\xff" * 4  # The 36 bits of the length.
    return content


def archive(content, stated_size=None):
    with zipfile.ZipFile(file := io.BytesIO(), "w") as zipped:
        zipped.writestr("__header__.npy", content)
        zipped.getinfo("__header__.npy").file_size = stated_size or len(content)
    return file.getvalue()


def array_of_8_terabytes():
    header = {"descr": "<f8", "fortran_order": False, "shape": (10**12,)}
    np.lib.format.write_array_header_1_0(file := io.BytesIO(), header)
    return file.getvalue()


def test_what_is_past_a_limit_is_refused_in_two_seconds_and_a_gigabyte(tmp_path):
    cases = {
        "fast.wav": (wav(rate=10**9), "enhance {} out.wav", "the limits are 4000 and 384000"),
        "slow.wav": (wav(rate=1), "score {} {}", "the limits are 4000 and 384000"),
        "wide.wav": (wav(channels=1000), "enhance {} out.wav", "the limit is 64"),
        "cut.wav": (wav(size=3 << 30), "enhance {} out.wav", "is cut off"),
        "long.flac": (flac_of_49_days(), "enhance {} out.wav", "the limit is 48"),
        "big.npz": (archive(b"", 3 << 30), "recognize cut.wav --model {}", "the limit is 256"),
        "vast.npz": (archive(array_of_8_terabytes()), "recognize cut.wav --model {}", "damaged"),
    }
    for name, (content, _, _) in cases.items():
        (tmp_path / name).write_bytes(content)
    commands = [command.replace("{}", name) for name, (_, command, _) in cases.items()]
    done = subprocess.run(
        [sys.executable, "-c", CAPPED, *commands],
        cwd=tmp_path,
        env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},
        capture_output=True,
        text=True,
    )
    assert not done.stderr
    for (name, (_, _, cause)), line in zip(cases.items(), done.stdout.splitlines(), strict=True):
        seconds, message = line.split(maxsplit=1)
        assert message.startswith(f"error: {name}: ")
        assert cause in message
        assert float(seconds) < 2


def test_a_read_only_install_with_no_home_folder_works(spoken, tmp_path):
    samples, text = spoken
    soundfile.write(tmp_path / "a.wav", samples, 16_000)
    for package in (anechoic, anechoic_plugins):
        source, copy = Path(package.__file__).parent, tmp_path / package.__name__
        shutil.copytree(source, copy, ignore=shutil.ignore_patterns("__pycache__"))
        # A file in a folder's place stops even root, whom permissions do not.
        for folder in {module.parent for module in copy.rglob("*.py")}:
            (folder / "__pycache__").touch()
    done = subprocess.run(
        [sys.executable, "-m", "anechoic", "recognize", "a.wav"],
        cwd=tmp_path,
        env={"HOME": os.devnull, "PYTHONPATH": str(tmp_path)},
        capture_output=True,
        text=True,
    )
    assert (done.stdout, done.stderr) == (f"a.wav\t{text}\n", "")


def test_a_terminal_without_unicode_gets_escapes(tmp_path):
    soundfile.write(tmp_path / "Zoë.wav", np.zeros(100), 16_000)
    done = subprocess.run(
        [sys.executable, "-m", "anechoic", "recognize", "Zoë.wav"],
        cwd=tmp_path,
        env=os.environ | {"PYTHONIOENCODING": "cp1251"},
        capture_output=True,
        text=True,
    )
    assert (done.stdout, done.stderr) == ("Zo\\xeb.wav\t\n", "")
