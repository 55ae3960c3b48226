"""REMOS from samples to words, beside PocketSphinx on the same reverberant digits."""

import itertools
import time

import jiwer
import numpy as np

from anechoic import (
    SAMPLE_RATE,
    AcousticModel,
    Corpus,
    Degradation,
    Draw,
    Solver,
    Training,
    data_folder,
)

DIGITS = ("zero", "oh", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine")
ROOMS = {"meeting": ([1, 3, 5], [2, 4]), "office": ([1, 3], [2]), "lecture": ([1, 3, 5], [2, 4])}
OPERATIONS_PER_CHANNEL = 190
"""Counted in the kernels: 5 to pose, 110 for april-5, 33 to judge and 42 to reverberate."""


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


class Bench:
    """Fold 0 of the digit benchmark, in each room."""

    def __init__(self):
        self.data = data_folder(None)
        corpus = Corpus.create("an4").utterances(self.data)
        held_out = sorted({utterance.speaker for utterance in corpus})[::4]
        self.training = [u for u in corpus if u.speaker not in held_out]
        self.tests = [u for u in corpus if u.speaker in held_out and set(u.words) <= set(DIGITS)]
        self.signals = {name: self.spoilt(room(name, ROOMS[name][1])) for name in ROOMS}

    def spoilt(self, degradation):
        return [
            degradation.apply(u.load(), Draw(u.id, index, np.random.default_rng(index), self.data))
            for index, u in enumerate(self.tests)
        ]

    def recognizer(self, model, name, words=DIGITS):
        training = Remembering(self.training, words, (room(name, ROOMS[name][0]),), self.data)
        return model.recognizer(model.fit(training))

    def run(self, model, how, words=DIGITS, repeats=3):
        """The real-time factor, by the fastest of the repeats, and the words."""
        seconds, heard = 0, []
        for name, signals in self.signals.items():
            recognizer, times = self.recognizer(model, name, words), []
            how(recognizer, signals[:1])
            for _ in range(repeats):
                began = time.process_time()
                results = how(recognizer, signals)
                times.append(time.process_time() - began)
            seconds, heard = seconds + min(times), heard + results
        return seconds / self.duration, heard

    @property
    def duration(self):
        return sum(map(len, itertools.chain(*self.signals.values()))) / SAMPLE_RATE

    def error(self, heard):
        def spelt(sentences):
            return [" ".join(words).replace("oh", "zero") for words in sentences]

        said = [utterance.words for utterance in self.tests] * len(ROOMS)
        return 100 * jiwer.wer(spelt(said), spelt([w.text for w in words] for words in heard))


def batch(recognizer, signals):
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
    square, times = np.ones((1500, 1500), np.float32), []
    for _ in range(5):
        began = time.process_time()
        square @ square
        times.append(time.process_time() - began)
    return 2 * len(square) ** 3 / min(times)


def main():
    bench, create, rtf = Bench(), AcousticModel.create, {}
    mfcc = create("hmm", features="mfcc", gaussians=4)
    print(f"{'':32}{'rtf':>9}{'× PocketSphinx':>16}{'word error':>12}")
    for title, model, how in [
        ("pocketsphinx", create("pocketsphinx"), batch),
        ("remos april-5", create("remos"), batch),
        ("remos april-h", create("remos", solver="april-h"), batch),
        ("remos exact", create("remos", solver="exact"), batch),
        ("remos april-5, no pruning", create("remos", beam=1e9, live_states=10**6), batch),
        ("remos april-5, whole tail", create("remos", exact_delays=100), batch),
        ("remos april-5, one file a call", create("remos"), singly),
        ("remos april-5, streamed", create("remos"), streamed),
        ("remos-plus", create("remos-plus"), batch),
        ("remos-plus, blind", create("remos-plus", room="blind"), batch),
        ("remos-plus, streamed", create("remos-plus"), streamed),
        ("hmm mfcc", mfcc, batch),
        ("hmm mfcc, streamed", mfcc, streamed),
    ]:
        rtf[title], heard = bench.run(model, how, repeats=1 if how is streamed else 3)
        speed = rtf["pocketsphinx"] / rtf[title]
        print(f"{title:32}{rtf[title]:9.5f}{speed:16.1f}{bench.error(heard):12.1f}", flush=True)

    every_word = tuple(sorted({word for u in bench.training for word in u.words}))
    for title, model in [("remos april-5", create("remos")), ("hmm mfcc", mfcc)]:
        ratio = bench.run(model, batch, every_word, repeats=1)[0] / rtf[title]
        print(f"{title}: {len(every_word)} words take {ratio:.1f} times as long as {len(DIGITS)}")

    shortest = min(bench.signals["lecture"], key=len)
    slow, began = bench.recognizer(create("remos", solver="slsqp"), "lecture"), time.process_time()
    slow.recognize([shortest])
    slsqp = (time.process_time() - began) * SAMPLE_RATE / len(shortest)
    print(f"slsqp: rtf {slsqp:.1f}, {slsqp / rtf['remos april-5']:,.0f} times april-5's")

    counting = Counting(sizes=[])
    for name, signals in bench.signals.items():
        bench.recognizer(create("remos", solver=counting), name).recognize(signals)
    rate = OPERATIONS_PER_CHANNEL * sum(counting.sizes) / (rtf["remos april-5"] * bench.duration)
    peak = peak_operations()
    print(f"april-5: {rate / 1e9:.0f} of {peak / 1e9:.0f} Gflop/s, {rate / peak:.0%} of the limit")


if __name__ == "__main__":
    main()
