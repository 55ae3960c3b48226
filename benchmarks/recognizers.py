"""Each recogniser from samples to words, beside PocketSphinx on the same reverberant digits."""

import functools
import itertools

import jiwer
import numpy as np
from _meter import fastest
from _speech import DATA, DIGITS, ROOMS

from anechoic import (
    SAMPLE_RATE,
    AcousticModel,
    Corpus,
    Degradation,
    Draw,
    Solver,
    Training,
)

# For a band of a live state, counted in the kernels: to pose, solve, judge and reverberate.
SOLVER_OPERATIONS = 110
OPERATIONS = 5 + SOLVER_OPERATIONS + 33 + 42

create = AcousticModel.create
MFCC_HMM = create("hmm", features="mfcc", gaussians=4)


class Counting(Solver):
    name = "counting"
    sizes: list[int]

    def solve(self, *problems):
        self.sizes.append(problems[0].size)
        return Solver.create("april-5").solve(*problems)


class Remembering(Training):
    trained = {}  # noqa: RUF012

    def fit(self, component):
        if (key := (repr(component), self.vocabulary)) not in self.trained:
            self.trained[key] = component.fit(self)
        return self.trained[key]


def room(name, positions):
    responses = {"name": "air", "room": name, "positions": positions}
    return Degradation.create("convolve", responses=responses)


def widened(tdnn, words):
    """A `tdnn` with outputs for these words. It takes a trained one's time, and hears nonsense."""
    if words == DIGITS:
        return tdnn
    layers = dict(tdnn["network"]["layers"])
    last, outputs = str(len(layers) - 1), np.arange(1 + (len(words) + 1) * tdnn["states"])
    layers[last] = {k: v.take(outputs, axis=-1, mode="wrap") for k, v in layers[last].items()}
    return {**tdnn, "vocabulary": np.array(words), "network": {**tdnn["network"], "layers": layers}}


class Bench:
    """Fold 0 of the digit benchmark, in each room."""

    def __init__(self):
        corpus = Corpus.create("an4").utterances(DATA)
        held_out = sorted({utterance.speaker for utterance in corpus})[::4]
        self.training = [u for u in corpus if u.speaker not in held_out]
        self.tests = [u for u in corpus if u.speaker in held_out and set(u.words) <= set(DIGITS)]
        self.signals = {name: self.spoilt(room(name, ROOMS[name][1])) for name in ROOMS}

    def spoilt(self, degradation):
        return [
            degradation.apply(u.load(), Draw(u.id, index, np.random.default_rng(index), DATA))
            for index, u in enumerate(self.tests)
        ]

    def recognizer(self, model, name, words=DIGITS):
        if model.name == "tdnn":
            return model.recognizer(widened(model.bundled(), words))
        training = Remembering(self.training, words, (room(name, ROOMS[name][0]),), DATA)
        return model.recognizer(model.fit(training))

    def run(self, model, how, words=DIGITS, repeats=3):
        """The real-time factor, by the fastest of the repeats, and the words."""
        seconds, heard = 0, []
        for name, signals in self.signals.items():
            decode = functools.partial(how, self.recognizer(model, name, words), signals)
            heard += decode()
            seconds += fastest(decode, repeats)
        return seconds / self.duration, heard

    @property
    def duration(self):
        return sum(map(len, itertools.chain(*self.signals.values()))) / SAMPLE_RATE

    def error(self, heard):
        def spelt(sentences):
            return [" ".join(words).replace("oh", "zero") for words in sentences]

        said = [utterance.words for utterance in self.tests] * len(ROOMS)
        return 100 * jiwer.wer(spelt(said), spelt([w.text for w in words] for words in heard))


def together(recognizer, signals):
    return recognizer.recognize(signals)


def singly(recognizer, signals):
    return [recognizer.recognize([samples])[0] for samples in signals]


def streamed(recognizer, signals):
    def words(stream, samples):
        chunks = np.split(samples, range(1600, len(samples), 1600))
        return [word for chunk in chunks for word in stream.feed(chunk)] + stream.finish()

    return [words(recognizer.stream(), samples) for samples in signals]


def peak_operations():
    """Per second, in a large product of matrices: all that the processor can do."""
    square = np.ones((1500, 1500), np.float32)
    return 2 * len(square) ** 3 / fastest(lambda: square @ square, repeats=5)


def systems(bench):
    """Print each one's speed and errors, and return its real-time factor."""
    rtf = {}
    print(f"{'':32}{'rtf':>9}{'× PocketSphinx':>16}{'word error':>12}")
    for title, model, how in [
        ("pocketsphinx", create("pocketsphinx"), together),
        ("tdnn, bundled", create("tdnn"), together),
        ("remos april-5", create("remos"), together),
        ("remos april-h", create("remos", solver="april-h"), together),
        ("remos exact", create("remos", solver="exact"), together),
        ("remos april-5, no pruning", create("remos", beam=1e9, live_states=10**6), together),
        ("remos april-5, whole tail", create("remos", exact_delays=100), together),
        ("remos april-5, one file a call", create("remos"), singly),
        ("remos april-5, streamed", create("remos"), streamed),
        ("remos-plus", create("remos-plus"), together),
        ("remos-plus, blind", create("remos-plus", room="blind"), together),
        ("remos-plus, streamed", create("remos-plus"), streamed),
        ("hmm mfcc", MFCC_HMM, together),
        ("hmm mfcc, streamed", MFCC_HMM, streamed),
    ]:
        rtf[title], heard = bench.run(model, how)
        # The bundled model has heard these speakers, so its errors would mean nothing.
        error = "" if "bundled" in title else f"{bench.error(heard):12.1f}"
        print(
            f"{title:32}{rtf[title]:9.5f}{rtf['pocketsphinx'] / rtf[title]:16.1f}{error}",
            flush=True,
        )
    return rtf


def vocabularies(bench):
    every_word = tuple(sorted({word for u in bench.training for word in u.words}))
    for model in (create("remos"), create("remos-plus"), MFCC_HMM, create("tdnn")):
        few, many = (bench.run(model, together, words)[0] for words in (DIGITS, every_word))
        print(f"{model.label}: {len(every_word)} words take {many / few:.1f} times as long as 11")


def general_optimiser(bench, april_rtf):
    shortest = min(bench.signals["lecture"], key=len)
    slow = bench.recognizer(create("remos", solver="slsqp"), "lecture")
    rtf = fastest(lambda: slow.recognize([shortest]), repeats=1) * SAMPLE_RATE / len(shortest)
    print(f"slsqp: rtf {rtf:.1f}, {rtf / april_rtf:,.0f} times april-5's")


def arithmetic_limit(bench, april_rtf):
    counting = Counting(sizes=[])
    for name, signals in bench.signals.items():
        bench.recognizer(create("remos", solver=counting), name).recognize(signals)
    peak, channels = peak_operations(), sum(counting.sizes)
    print(f"limit: {peak / 1e9:.0f} Gflop/s; {channels / 2400 / bench.duration:.0f} states a frame")
    # The solver alone, on as many problems as stay in the cache and dwarf the call.
    problems = np.random.default_rng(0).uniform(0.5, 2, (4, 1000, 24)).astype(np.float32)
    solver = Solver.create("april-5")
    seconds = fastest(lambda: [solver.solve(*problems) for _ in range(200)]) / 200
    for title, rate in [
        ("the solver's kernel", SOLVER_OPERATIONS * problems[0].size / seconds),
        ("samples to words", OPERATIONS * channels / (april_rtf * bench.duration)),
    ]:
        print(f"{title}: {rate / 1e9:.0f} Gflop/s, {rate / peak:.0%} of the limit")


if __name__ == "__main__":
    digits = Bench()
    factors = systems(digits)
    vocabularies(digits)
    general_optimiser(digits, factors["remos april-5"])
    arithmetic_limit(digits, factors["remos april-5"])
