"""The default recogniser beside PocketSphinx: from samples to words, and as a whole command."""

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
from anechoic import SAMPLE_RATE, Samples

DATA = anechoic.data_folder()
DIGITS = "zero oh one two three four five six seven eight nine".split()  # noqa: SIM905
SECONDS = 25 * 60
PEER = f"""
import sys, wave
from pathlib import Path
from pocketsphinx import Decoder
decoder = Decoder(lm=None, wip=1e-2, bestpath=False, loglevel="FATAL")
decoder.add_jsgf_string("digits", "#JSGF V1.0; grammar g; public <s> = ({"|".join(DIGITS)})+;")
decoder.activate_search("digits")
for path in sorted(Path(sys.argv[1]).glob("*.wav")) or [sys.argv[1]]:
    decoder.start_utt()
    decoder.process_raw(wave.open(str(path)).readframes(10**9), full_utt=True)
    decoder.end_utt()
    print(path, decoder.hyp() and decoder.hyp().hypstr)
"""
# A child's peak memory starts at its parent's, so a small process stands between.
METER = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
usage = resource.getrusage(resource.RUSAGE_CHILDREN)
print(usage.ru_utime + usage.ru_stime, usage.ru_maxrss)
"""


def strings_in_the_office() -> list[Samples]:
    """AN4's digit strings, as many times over as `SECONDS` takes."""
    corpus = anechoic.Corpus.create("an4").utterances(DATA)
    strings = [each.load() for each in corpus if each.words and set(each.words) <= set(DIGITS)]
    room = anechoic.Degradation.create("convolve", responses={"name": "air", "room": "office"})
    signals, length = [], 0
    for index, dry in enumerate(itertools.cycle(strings)):
        if length >= SECONDS * SAMPLE_RATE:
            break
        heard = room.apply(dry, anechoic.Draw("", index, np.random.default_rng(0), DATA))
        signals.append(heard / np.abs(heard).max() / 2)
        length += len(heard)
    return signals


def write(path: Path, samples: Samples, rate: int = SAMPLE_RATE) -> Path:
    path.parent.mkdir(exist_ok=True)
    soundfile.write(path, soxr.resample(samples, SAMPLE_RATE, rate), rate)
    return path


def process(*arguments: str | Path, **environment: str) -> tuple[float, float]:
    """The processor seconds and the peak MB of a Python process."""
    command = [sys.executable, "-c", METER, sys.executable, *arguments]
    seconds, peak = map(
        float, subprocess.check_output(command, env=os.environ | environment).split()
    )
    return seconds, peak * (1 if sys.platform == "darwin" else 1024) / 1e6


def row(title: str, path: Path, *options: str, peer: bool = False, **environment: str) -> None:
    command = "-m", "anechoic", "recognize", "--jobs=1", path, *options
    seconds, megabytes = process(*command, **environment)
    line = f"{title:38}{seconds:9.2f}{megabytes:6.0f}"
    if not options and not environment:
        began = time.process_time()
        list(anechoic.recognize_files(path, jobs=1))
        line += f"{time.process_time() - began:11.3f}"
    if peer:
        theirs, _ = process("-c", PEER, path)
        line += f"{theirs:17.2f}{theirs / seconds:7.1f}"
    print(line, flush=True)


def samples_to_words(signals: list[Samples]) -> None:
    factors = []
    for name in ("tdnn", "pocketsphinx"):
        anechoic.recognize(signals[0], model=name)
        began = time.process_time()
        for samples in signals:
            anechoic.recognize(samples, model=name)
        factors.append((time.process_time() - began) * SAMPLE_RATE / sum(map(len, signals)))
    ours, theirs = factors
    print(f"Real-time factor: {ours:.4f}; PocketSphinx {theirs:.4f}; ratio {theirs / ours:.1f}\n")


def main(folder: Path) -> None:
    signals = strings_in_the_office()
    samples_to_words(signals[:100])
    joined = np.concatenate(signals)
    for index, samples in enumerate(signals):
        write(folder / f"strings/{index:04}.wav", samples)
    for index, samples in enumerate(np.array_split(joined, 3000)):
        write(folder / f"clips/{index:04}.wav", samples, 48_000)
    short = write(folder / "short.wav", joined[: 3 * SAMPLE_RATE])

    print(f"{'Processor seconds':38}  command    MB  in Python     PocketSphinx  ratio")
    row("3 s, the first call ever", short, NUMBA_CACHE_DIR=str(folder / "compiled"))
    row("3 s", short, peer=True)
    row("3 s, 48 kHz", write(folder / "short48.wav", joined[: 3 * SAMPLE_RATE], 48_000))
    row("25 min, a file for each string", folder / "strings", peer=True)
    row("25 min in one file", write(folder / "long.wav", joined))
    row("25 min in one file, 48 kHz", write(folder / "long48.wav", joined, 48_000))
    row("25 min in 3,000 files, 48 kHz", folder / "clips")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
