"""Instant components with known results, whose names and words try to be markup."""

import numpy as np

import anechoic
from anechoic.testing import toys

SCRIPT = "<script>document.title='run'</script>"


class Toys(anechoic.Corpus):
    name = "toys"

    def utterances(self, data):
        said = [("why", "you", "air"), ("why",), ("why", "you"), ("you", "you", "air", "air")]
        return [
            anechoic.Utterance(f"{SCRIPT}{n}", f'"><b>{n}', toys.utterance(n, 1).load(), words)
            for n, words in enumerate(said)
        ]


class Parroting(anechoic.Recognizer):
    vocabulary = ("why",)

    def __init__(self, times, solver):
        self.times, self.solver = times, solver

    def recognize(self, signals):
        if self.solver:
            # Of each problem's two channels, the first is best explained as speech, the second not.
            mean_u = np.tile(np.float32([-10, -12]), (100, 1))
            ones = np.ones_like(mean_u)
            self.solver.solve(mean_u, ones, -11 * ones, ones)
        return [[anechoic.Word("why", 0, 0)] * self.times for _ in signals]


class Parrot(anechoic.AcousticModel):
    name = "parrot"
    times: int = 1
    solver: anechoic.Solver | None = None

    def recognizer(self, parameters):
        if self.times < 0:
            raise RuntimeError(SCRIPT)
        return Parroting(self.times, self.solver)


class AlwaysSpeech(anechoic.Solver):
    name = "always-speech"
    nan: bool = False

    def solve(self, mean_u, var_u, mean_v, var_v):
        return np.full_like(mean_u, np.nan if self.nan else 0), mean_v


class Smoothing(anechoic.Correction):
    coloration = np.linspace(-3, 3, 513, dtype=np.float32)

    def apply(self, recording):
        return ((block + np.roll(block, 1, axis=0)) / 2 for block in recording.blocks())


class Smooth(anechoic.Enhancer):
    name = "smooth"
    broken_chart: bool = False

    def analyse(self, recordings, parameters, clean=()):
        return Smoothing()

    def charts(self, parameters):
        y = [1, 2] if self.broken_chart else [1, 2, 4]
        panels = {r"$\oops{$": {"_hidden 字": ([1, 2, 3], y)}}
        return [anechoic.Chart("../escape", SCRIPT, panels, "x", "y")]


@anechoic.hookimpl
def anechoic_corpora():
    return [Toys]


@anechoic.hookimpl
def anechoic_acoustic_models():
    return [Parrot]


@anechoic.hookimpl
def anechoic_solvers():
    return [AlwaysSpeech]


@anechoic.hookimpl
def anechoic_enhancers():
    return [Smooth]
