"""What large inputs cost: an hour of 48 kHz stereo in `recognize`, and a long manifest."""

import csv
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

DATA = Path(os.environ.get("ANECHOIC_DATA", "data"))
DIGITS = {"zero", "oh", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine"}
RATE = 48_000
RECOGNISERS = {"default": [], "--t60 0.6": ["--t60", "0.6"]}


def record(path: Path, seconds: int) -> int:
    """Write AN4's digit strings in the office, one after another. Returns the number of words."""
    corpus = anechoic.Corpus.create("an4").utterances(DATA)
    strings = [each for each in corpus if each.words and set(each.words) <= DIGITS]
    responses = {"name": "air", "room": "office", "positions": [1, 3]}
    room, words = anechoic.Degradation.create("convolve", responses=responses), 0
    draw = anechoic.Draw("", 0, np.random.default_rng(0), DATA)
    with soundfile.SoundFile(path, "w", RATE, 2, "PCM_16") as file:
        for utterance in itertools.cycle(strings):
            mono = soxr.resample(room.apply(utterance.load(), draw), SAMPLE_RATE, RATE)
            file.write(np.outer(mono / np.abs(mono).max(), np.float32([0.5, 0.3])))
            words += len(utterance.words or ())
            if file.tell() >= seconds * RATE:
                break
    return words


def recognize(path: Path, options: list[str]) -> tuple[float, float, int]:
    """The command's processor seconds, its peak memory in MB, and the words that it found."""
    command = [sys.executable, "-m", "anechoic", "recognize", str(path), *options]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        _, text = process.stdout.read().split("\t")
        usage = os.wait4(process.pid, 0)[2]
    peak_bytes = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return usage.ru_utime + usage.ru_stime, peak_bytes / 1e6, len(text.split())


def long_recordings(file: Path) -> None:
    record(file, 5)
    for options in RECOGNISERS.values():
        recognize(file, options)  # Compiles.
    print("recognize   minutes  processor, s  peak, MB  words said  words found")
    for minutes in (6, 60):
        said = record(file, 60 * minutes)
        for name, options in RECOGNISERS.items():
            seconds, megabytes, found = recognize(file, options)
            print(f"{name:12}{minutes:7}{seconds:14.1f}{megabytes:10.0f}{said:12}{found:13}")


def long_manifest(folder: Path, rows: int = 100_000) -> None:
    (folder / "session.wav").touch()
    with (folder / "list.csv").open("w", encoding="utf-8", newline="") as file:
        table = csv.writer(file)
        table.writerow(["audio", "words", "speaker", "start", "end"])
        sentence = "Öffne bitte die Tür, und mach das Licht im Flur Nummer {} aus."
        table.writerows(["session.wav", sentence.format(n), n % 500, n, n + 1] for n in range(rows))
    corpus = anechoic.Corpus.create("manifest", path=folder / "list.csv")
    began = time.process_time()
    count = len(corpus.utterances(DATA))
    print(f"\nmanifest of {count:,} rows: {time.process_time() - began:.1f} s")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        long_recordings(Path(scratch, "long.wav"))
        long_manifest(Path(scratch))
