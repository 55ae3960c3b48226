"""`srmr` beside torchmetrics' full SRMR, and the cost of each metric and of `anechoic score`."""

import os
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import soundfile
import soxr
from threadpoolctl import threadpool_limits

import anechoic
from anechoic import SAMPLE_RATE, Metric, Trial

DATA = Path(os.environ.get("ANECHOIC_DATA", "data"))


def reverberant_pair(seconds: int) -> Trial:
    utterances = anechoic.Corpus.create("librispeech").utterances(DATA)[: 1 + seconds // 5]
    clean = np.concatenate([each.load() for each in utterances])[: seconds * SAMPLE_RATE]
    room = anechoic.Degradation.create("convolve", responses={"name": "air", "room": "office"})
    return Trial(clean, room.apply(clean, anechoic.Draw("", 0, np.random.default_rng(0), DATA)))


def best_seconds(call: Callable[[], object], repeats: int = 3) -> float:
    times = []
    for _ in range(repeats):
        start = time.process_time()
        call()
        times.append(time.process_time() - start)
    return min(times)


def against_torchmetrics() -> None:
    try:
        import torch
        from torchaudio._extension import _IS_TORCHAUDIO_EXT_AVAILABLE as is_compiled
        from torchmetrics.functional.audio import speech_reverberation_modulation_energy_ratio
    except (ImportError, OSError) as error:  # torchaudio must be built for this very torch.
        print(f"torchmetrics is skipped: {error}")
        return
    if not is_compiled:
        print("torchmetrics is skipped: this torchaudio filters in Python, which would flatter us")
        return
    torch.set_num_threads(1)
    print("audio, s     ours, s  torchmetrics, s   ratio")
    for seconds in (1, 3, 10):
        trial = reverberant_pair(seconds)
        signal = torch.from_numpy(trial.processed)
        peer = partial(speech_reverberation_modulation_energy_ratio, signal, SAMPLE_RATE)
        ours, theirs = best_seconds(partial(Metric.create("srmr").score, trial)), best_seconds(peer)
        print(f"{seconds:8}{ours:12.4f}{theirs:17.3f}{theirs / ours:8.1f}")


def each_metric() -> None:
    trial = reverberant_pair(10)
    print("\nmetric     seconds for 10 s of audio")
    for name in ("cd", "llr", "fwsegsnr", "srmr", "pesq", "stoi"):
        print(f"{name:11}{best_seconds(partial(Metric.create(name).score, trial)):7.4f}")


def whole_command(folder: Path) -> None:
    print("\nanechoic score: audio, s   rate  processor, s")
    files = folder / "clean.wav", folder / "processed.wav"
    for seconds, rate in [(3, SAMPLE_RATE), (300, 48_000)]:
        trial = reverberant_pair(seconds)
        for file, samples in zip(files, (trial.clean, trial.processed), strict=True):
            soundfile.write(file, soxr.resample(samples, SAMPLE_RATE, rate), rate, "FLOAT")
        before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        command = [sys.executable, "-m", "anechoic", "score", *files]
        subprocess.run(command, check=True, capture_output=True)
        spent = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before
        print(f"{seconds:24}{rate:7}{spent:14.2f}")


if __name__ == "__main__":
    with threadpool_limits(1), tempfile.TemporaryDirectory() as scratch:
        against_torchmetrics()
        each_metric()
        whole_command(Path(scratch))
