"""`srmr` beside torchmetrics' full SRMR, and the cost of each metric."""

from functools import partial

import numpy as np
import torch
from _meter import fastest
from _speech import FAR_HALL, heard, readings
from torchmetrics.functional.audio import speech_reverberation_modulation_energy_ratio as peer

from anechoic import SAMPLE_RATE, Metric, Trial


def reverberant_pair(seconds: int) -> Trial:
    clean = [each.load() for each in readings()[:3]]
    pair = (
        np.concatenate(signals) for signals in (clean, heard(readings()[:3], FAR_HALL, one=True))
    )
    return Trial(*(samples[: seconds * SAMPLE_RATE] for samples in pair))


def against_torchmetrics() -> None:
    print("audio, s     ours, s  torchmetrics, s   ratio   our SRMR   theirs")
    for seconds in (1, 3, 10):
        trial = reverberant_pair(seconds)
        ours = partial(Metric.create("srmr").score, trial)
        theirs = partial(peer, torch.from_numpy(trial.processed), SAMPLE_RATE, fast=False)
        our_time, their_time, score = fastest(ours), fastest(theirs), ours()
        print(
            f"{seconds:8}{our_time:12.4f}{their_time:17.3f}{their_time / our_time:8.1f}"
            f"{score.total / score.count:11.3f}{theirs().item():9.3f}"
        )


def each_metric() -> None:
    trial = reverberant_pair(10)
    print("\nmetric     seconds for 10 s of audio")
    for name in ("cd", "llr", "fwsegsnr", "srmr", "pesq", "stoi"):
        print(f"{name:11}{fastest(partial(Metric.create(name).score, trial)):7.4f}")


if __name__ == "__main__":
    against_torchmetrics()
    each_metric()
