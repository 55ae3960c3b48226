"""Instant components that note in a journal what they are made to do."""

import logging
import os
import signal
import time
from pathlib import Path
from typing import Annotated, ClassVar, Literal

import numpy as np

import anechoic

JOURNAL = Path(__file__).with_name("journal")
HERTZ = {"low": 400, "mid": 700, "high": 1000}
LENGTH = 800


def note(event):
    with JOURNAL.open("a") as journal:
        journal.write(f"{event} {os.getpid()}\n")


def peak(samples):
    return np.abs(np.fft.rfft(samples, LENGTH)).argmax() * anechoic.SAMPLE_RATE / LENGTH


class Tones(anechoic.Corpus):
    name = "tones"
    speakers: int = 8
    per_speaker: int = 6
    prefix: str = ""
    seed: int = 0

    def utterances(self, data):
        note("list")
        rng, words, found = np.random.default_rng(self.seed), list(HERTZ), []
        for speaker in range(self.speakers):
            for take in range(self.per_speaker):
                word = words[take % 3]
                cycles = (HERTZ[word] + rng.normal(0, 60)) * np.arange(LENGTH) / 16_000
                samples = np.float32(0.1 * np.sin(2 * np.pi * cycles))
                id = f"{self.prefix}s{speaker}-{take}"
                found.append(anechoic.Utterance(id, f"{self.prefix}s{speaker}", samples, (word,)))
        return found


class GeneratedTones(Tones):
    name = "generated-tones"
    generated: ClassVar[bool] = True


class Echoes(anechoic.Responses):
    name = "echoes"
    delays: tuple[int, ...]

    def load(self, data):
        return [
            anechoic.Response(f"echo{delay}", np.float32([1, *[0] * delay, 0.5]))
            for delay in self.delays
        ]


class Shift(anechoic.Solver):
    name = "shift"
    hertz: float = 0
    trouble: Literal["none", "raise", "crash"] = "none"

    def solve(self, mean_u, var_u, mean_v, var_v):
        if self.trouble == "raise":
            raise ZeroDivisionError("out of luck")
        if self.trouble == "crash":
            os.kill(os.getpid(), signal.SIGKILL)
        return mean_u + self.hertz, mean_v


class Nearest(anechoic.Recognizer):
    def __init__(self, pitches, model):
        self.vocabulary, self.pitches, self.model = tuple(pitches), pitches, model

    def recognize(self, signals):
        note("recognize")
        time.sleep(self.model.pause)
        heard, _ = self.model.solver.solve(np.array([*map(peak, signals)]), 1, 1, 1)
        words = [min(self.pitches, key=lambda word: abs(self.pitches[word] - h)) for h in heard]
        return [[anechoic.Word(word, 0, 0.05)] for word in words]


class Pitch(anechoic.AcousticModel):
    name = "pitch"
    offset: float = 0
    spoilt: bool = False
    table: anechoic.LocalPath | None = None
    solver: Annotated[anechoic.Solver, anechoic.AfterTraining] = anechoic.default("shift")
    pause: Annotated[float, anechoic.AfterTraining] = 0

    @property
    def needs_condition(self):
        return self.spoilt

    def fit(self, training):
        note("fit")
        time.sleep(self.pause)
        if self.offset < 0:
            raise ValueError("no pitch is that low")
        logging.getLogger(__name__).warning("heard %d utterances", len(training.utterances))
        heard = {}
        for utterance, samples in zip(training.utterances, training.degraded(), strict=True):
            heard.setdefault(utterance.words[0], []).append(peak(samples))
        return {word: np.mean(pitches) + self.offset for word, pitches in heard.items()}

    def recognizer(self, parameters):
        return Nearest(parameters, self)


class Borrowing(Pitch):
    name = "borrowing"

    def fit(self, training):
        return training.fit(Pitch(pause=self.pause))


class Absent(Pitch):
    name = "absent"

    def check_installed(self):
        anechoic.import_extra("no_such_library", extra="rare")


class Scaled(anechoic.Correction):
    def __init__(self, factor):
        self.factor = factor

    def apply(self, recording):
        return (block * self.factor for block in recording.blocks())


class Gain(anechoic.Enhancer):
    name = "gain"
    factor: float = 0.5

    def analyse(self, recordings, parameters, clean=()):
        note("enhance")
        return Scaled(self.factor or np.nan)


class Cheat(Gain):
    name = "cheat"
    oracle = True

    def analyse(self, recordings, parameters, clean=()):
        assert clean
        return Scaled(self.factor)


class Distance(anechoic.Metric):
    name = "distance"

    def score(self, trial):
        return anechoic.Score(float(np.abs(trial.processed - trial.clean).mean()))


class AbsentMetric(Distance):
    name = "absent"

    def check_installed(self):
        anechoic.import_extra("no_such_library", extra="rare")


@anechoic.hookimpl
def anechoic_corpora():
    return [Tones, GeneratedTones]


@anechoic.hookimpl
def anechoic_responses():
    return [Echoes]


@anechoic.hookimpl
def anechoic_solvers():
    return [Shift]


@anechoic.hookimpl
def anechoic_acoustic_models():
    return [Pitch, Borrowing, Absent]


@anechoic.hookimpl
def anechoic_enhancers():
    return [Gain, Cheat]


@anechoic.hookimpl
def anechoic_metrics():
    return [Distance, AbsentMetric]
