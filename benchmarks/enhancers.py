"""`auto` and `dereverb` beside nara_wpe and matchering, on LibriSpeech's test clips.

Usage: python benchmarks/enhancers.py [CLIPS]. The benchmark has 51; the default is 6.
"""

import os
import sys
import tempfile
from abc import abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import soxr
from _peers import dereverberated

import anechoic
from anechoic import SAMPLE_RATE, Parameters, Recording, Samples

CONDITIONS = ["clean", "device", "office-2m", "lecture"]
METRICS = ["filter_error", "fwsegsnr", "srmr", "pesq", "stoi"]


@dataclass(frozen=True, eq=False)
class Finished(anechoic.Correction):
    samples: Samples

    def apply(self, recording: Recording) -> Iterator[Samples]:
        yield np.pad(self.samples, (0, SAMPLE_RATE))[: recording.length, None].astype(np.float32)


class Peer(anechoic.Enhancer):
    """A library that takes a whole clip at once."""

    def analyse(
        self,
        recordings: Sequence[Recording],
        parameters: Parameters,
        clean: Sequence[Recording] = (),
    ) -> Finished:
        samples = np.concatenate(list(recordings[0].speech_blocks()))
        return Finished(self.process(samples.astype(float), parameters))

    @abstractmethod
    def process(self, samples: np.ndarray, parameters: Parameters) -> Samples: ...


class NaraWpe(Peer):
    name = "nara-wpe"

    def process(self, samples: np.ndarray, parameters: Parameters) -> Samples:
        return dereverberated(samples)


class Matchering(Peer):
    """matchering at its defaults, less the limiter. The reference is a second of 60 speakers."""

    name = "matchering"

    def fit(self, training: anechoic.Training) -> Parameters:
        seconds = [each.load()[SAMPLE_RATE : 2 * SAMPLE_RATE] for each in training.utterances[:60]]
        return {"reference": np.concatenate([0.05 * each / each.std() for each in seconds])}

    def process(self, samples: np.ndarray, parameters: Parameters) -> Samples:
        from matchering import Config, stages

        config = Config()
        target, reference = (
            np.tile(soxr.resample(each, SAMPLE_RATE, config.internal_sample_rate)[:, None], 2)
            for each in (samples, parameters["reference"].astype(float))
        )
        _, matched, _ = stages.main(
            target, reference, config, need_default=False, need_no_limiter=True
        )
        return soxr.resample(matched[:, 0], config.internal_sample_rate, SAMPLE_RATE)


class Peers:
    @anechoic.hookimpl
    def anechoic_enhancers(self) -> list[type[anechoic.Enhancer]]:
        return [Matchering, NaraWpe]


def main(clips: int = 6) -> None:
    anechoic.register(Peers())
    systems = ["none", "nara-wpe", "wpe", "matchering", "dereverb", "auto"]
    recipe = {
        "extends": "enhancers",
        "data": {"limit": clips},
        "systems": {
            "nara-wpe": {"enhancer": "nara-wpe", "conditions": CONDITIONS[2:]},
            "wpe": {"conditions": CONDITIONS[2:]},
            "matchering": {"enhancer": "matchering"},
        },
        "metrics": METRICS,
    }
    with tempfile.TemporaryDirectory() as cache:
        os.environ["XDG_CACHE_HOME"] = cache  # Cached results would bring old timings.
        results = anechoic.run(recipe, systems=systems, conditions=CONDITIONS, jobs=1)
    print(f"{'':22}" + "".join(f"{name:>13}" for name in [*METRICS, "rtf"]))
    for condition in CONDITIONS:
        for system in systems:
            values = [results.value(system, condition, name) for name in [*METRICS, "rtf"]]
            if None not in values:
                print(f"{condition:11}{system:11}" + "".join(f"{v:13.4f}" for v in values))
    print(*results.remarks(), sep="\n", file=sys.stderr)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
