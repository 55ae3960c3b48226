"""What `enhance` costs: one short file, a thousand of them, and an hour of 48 kHz stereo.

Usage: python benchmarks/enhance.py [short|many|long|long-room]... By default the first three.
"""

import itertools
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import soundfile
import soxr

import anechoic
from anechoic import SAMPLE_RATE

DATA = anechoic.data_folder(None).resolve()
CHANNELS = {"device": "devices", "room": {"name": "air", "room": "lecture", "positions": [4]}}
FILES = 1000


def speech(channel: str, rate: int) -> list[np.ndarray]:
    """Ten speakers that no bundled model has heard, through one response."""
    spoil = anechoic.Degradation.create("convolve", responses=CHANNELS[channel])
    draw = anechoic.Draw("", 0, np.random.default_rng(0), DATA)
    utterances = anechoic.Corpus.create("librispeech").utterances(DATA)[-41::4][:10]
    clips = [soxr.resample(spoil.apply(u.load(), draw), SAMPLE_RATE, rate) for u in utterances]
    return [0.3 * clip / np.abs(clip).max() for clip in clips]


def show(title: str, cpu: float, audio: float, more: str = "") -> None:
    print(f"{title:50}{cpu:9.3f}{cpu / audio:9.4f}{more}", flush=True)


def command(title: str, audio: float, *arguments: str) -> None:
    # A child's peak memory starts from its parent's, so a small process stands between.
    measure = (
        "import resource, subprocess, sys;"
        "subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL);"
        "print(*resource.getrusage(resource.RUSAGE_CHILDREN)[:3])"
    )
    line = [sys.executable, "-m", "anechoic", "enhance", *arguments, "--overwrite", "--jobs=1"]
    environment = os.environ | {"NUMBA_CACHE_DIR": str(Path("compiled").absolute())}
    began = time.perf_counter()
    output = subprocess.check_output([sys.executable, "-c", measure, *line], env=environment)
    user, system, peak = map(float, output.split())
    megabytes = peak * (1 if sys.platform == "darwin" else 1024) / 1e6
    show(title, user + system, audio, f"{time.perf_counter() - began:9.1f}{megabytes:7.0f}")


def function(title: str, clips: list[np.ndarray], rate: int) -> None:
    anechoic.enhance(clips[0], rate=rate)
    began = time.process_time()
    for clip in clips:
        anechoic.enhance(clip, rate=rate)
    show(title, (time.process_time() - began) / len(clips), len(clips[0]) / rate)


def short() -> None:
    for channel, rate in itertools.product(CHANNELS, (16_000, 48_000)):
        clips = [clip[: 3 * rate] for clip in speech(channel, rate)]
        soundfile.write("short.wav", clips[0], rate)
        title = f"3 s, {channel}, {rate // 1000} kHz"
        command(f"{title}: command", 3, "short.wav", "out.wav")
        function(f"{title}: function", clips, rate)


def many() -> None:
    clips = speech("device", SAMPLE_RATE)
    Path("many").mkdir()
    for index in range(FILES):
        clip = np.roll(clips[index % len(clips)], -1000 * index)[: 3 * SAMPLE_RATE]
        soundfile.write(f"many/{index}.wav", clip, SAMPLE_RATE)
    command(f"{FILES:,} files of 3 s, device, 16 kHz: command", 3 * FILES, "many", "many-out")


def long(channel: str = "device") -> None:
    rate = 48_000
    clips = speech(channel, rate)
    for minutes in (6, 60):
        with soundfile.SoundFile("long.wav", "w", rate, 2, "PCM_16") as file:
            for clip in itertools.cycle(clips):
                stereo = np.stack([clip, 0.7 * np.roll(clip, 9)], axis=1)
                file.write(stereo[: 60 * minutes * rate - file.tell()])
                if file.tell() == 60 * minutes * rate:
                    break
        title = f"{minutes} minutes, {channel}, 48 kHz stereo: command"
        command(title, 60 * minutes, "long.wav", "out.wav")


PARTS = {"short": short, "many": many, "long": long, "long-room": lambda: long("room")}

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        print(f"{'':50}{'CPU, s':>9}{'RTF':>9}{'wall, s':>9}{'MB':>7}")
        soundfile.write("first.wav", speech("room", SAMPLE_RATE)[0][:48_000], SAMPLE_RATE)
        command("3 s, room, 16 kHz: the first call ever", 3, "first.wav", "out.wav")
        for part in sys.argv[1:] or list(PARTS)[:3]:
            PARTS[part]()
