"""Each command and its Python function: on a short file, on thousands, and on a long one.

Usage: python benchmarks/commands.py [start|recognize|enhance|score]... By default, all.
"""

import contextlib
import functools
import sys
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from _meter import Cost, python
from _speech import BOOTH, FAR_HALL, digit_strings, heard, lasting, readings, write

from anechoic import SAMPLE_RATE, Samples

PEERS = Path(__file__).with_name("_peers.py").absolute()
RATES = (16_000, 48_000)
MANY = 2000
REPEAT_UNDER_SECONDS = 10
TIMED_CALL = """
import sys, time, anechoic
from pathlib import Path
for source in map(Path, sys.argv[1:]):
    began = time.process_time()
    {}
print(time.process_time() - began)
"""


@dataclass(frozen=True)
class Source:
    """A file or a folder of them."""

    title: str
    path: Path
    seconds: float


@dataclass(frozen=True)
class Job:
    """A command's arguments, in which ``{}`` is the source; and the same in Python."""

    command: str
    call: str
    peer: str | None = None

    def by_command(self, source: Path, **environment: str) -> Cost:
        arguments = (each.format(source) for each in self.command.split())
        return python("-m", "anechoic", *arguments, **environment)


def best(measure) -> Cost:
    """Quick things get three tries, as they feel the machine's other work most."""
    first = measure()
    return first if first.seconds > REPEAT_UNDER_SECONDS else min(first, measure(), measure())


@functools.cache
def by_peer(name: str, source: Path) -> Cost:
    return best(lambda: python(PEERS, name, source))


def table(title: str, job: Job, sources: Sequence[Source]) -> None:
    """Time a job on each source, of which the first is a short file."""
    short = sources[0]
    print(f"\n{title:34}{'command, s':>11}{'MB':>6}{'Python, s':>11}{'MB':>6}{'rtf':>9}", end="")
    print(f"{job.peer + ', s':>17}{'MB':>6}{'ratio':>7}" if job.peer else "")
    with tempfile.TemporaryDirectory() as empty:
        cold = job.by_command(short.path, NUMBA_CACHE_DIR=empty)
    print(f"{short.title + ', the first call ever':34}{cold.seconds:11.2f}{cold.megabytes:6.0f}")
    for source in sources:
        command = best(functools.partial(job.by_command, source.path))
        function = python("-c", TIMED_CALL.format(job.call), short.path, source.path)
        seconds = float(function.output)
        line = f"{source.title:34}{command.seconds:11.2f}{command.megabytes:6.0f}"
        line += f"{seconds:11.3f}{function.megabytes:6.0f}{seconds / source.seconds:9.4f}"
        if job.peer:
            peer = by_peer(job.peer, source.path)
            line += (
                f"{peer.seconds:17.2f}{peer.megabytes:6.0f}{peer.seconds / command.seconds:7.1f}"
            )
        print(line, flush=True)


def files(
    name: str, signals: Sequence[Samples], seconds: float, count: int = 1
) -> Iterator[Source]:
    """At each rate: one file that lasts `seconds`, or a folder of `count` such files."""
    pieces = np.split(np.concatenate(list(lasting(signals, count * seconds))), count)
    length = f"{seconds / 60:g} min" if seconds >= 60 else f"{seconds:g} s"
    for rate in RATES:
        path = Path(f"{name}-{count}-{seconds}-{rate}" + ".wav" * (count == 1))
        for index, samples in enumerate(pieces):
            write(path if count == 1 else path / f"{index}.wav", [samples], rate)
        title = f"{length}, {rate // 1000} kHz"
        yield Source(title if count == 1 else f"{count:,} × {title}", path, count * seconds)


def start() -> None:
    print(f"{'':34}{'wall, s':>11}{'MB':>6}")
    lines = ["--help", "recognize --help", "recipes", "cache", "plugins"]
    starts = {f"anechoic {line}": ["-m", "anechoic", *line.split()] for line in lines}
    for title, arguments in {"import anechoic": ["-c", "import anechoic"], **starts}.items():
        cost = best(functools.partial(python, *arguments))
        print(f"{title:34}{cost.wall_seconds:11.2f}{cost.megabytes:6.0f}")


def recognize() -> None:
    signals = heard(digit_strings(), BOOTH) + heard(digit_strings(), FAR_HALL)
    total, strings = 25 * 60, Path("strings")
    for index, samples in enumerate(lasting(signals, total)):
        write(strings / f"{index}.wav", [samples], SAMPLE_RATE)
    sources = [
        *files("digits", signals, 3),
        Source("25 min, a file for each string", strings, total),
        *files("digits", signals, total / MANY, MANY),
        *files("digits", signals, total),
    ]
    for options in ({}, {"model": "remos", "t60": 0.6}, {"t60": 0.6}):
        flags = "".join(f" --{option}={value}" for option, value in options.items())
        call = f"list(anechoic.recognize_files(source, jobs=1, **{options}))"
        table(
            f"recognize{flags}",
            Job(f"recognize {{}} --jobs=1{flags}", call, "pocketsphinx"),
            sources,
        )


def enhance() -> None:
    arguments = "(source, f'out-{source}', overwrite=True"
    one, many = f"anechoic.enhance{arguments})", f"anechoic.enhance_folder{arguments}, jobs=1)"
    call = f"{one} if source.is_file() else {many}"
    for name, responses, peer in (("device", "devices", None), ("room", FAR_HALL, "nara_wpe")):
        signals = heard(readings(), responses, one=True)
        sources = [
            *files(name, signals, 3),
            *files(name, signals, 1.5, MANY),
            *files(name, signals, 600),
        ]
        table(
            f"enhance, {name}", Job("enhance {0} out-{0} --overwrite --jobs=1", call, peer), sources
        )


def score() -> None:
    clean, sources = [each.load() for each in readings()], []
    signals = heard(readings(), FAR_HALL, one=True)
    for seconds in (3, 300):
        list(files("clean-pair", clean, seconds))
        sources += files("pair", signals, seconds)
    call = "anechoic.score(f'clean-{source}', source)"
    table("score", Job("score clean-{0} {0}", call), sources)
    # The command takes one pair, so thousands are a loop in Python.
    call = "[anechoic.score(f'clean-{f}', f) for f in list(source.glob('*')) or [source]]"
    list(files("clean-pair", clean, 1.5, MANY))
    for source in files("pair", signals, 1.5, MANY):
        cost = python("-c", TIMED_CALL.format(call), sources[0].path, source.path)
        seconds = float(cost.output)
        print(
            f"{source.title:51}{seconds:11.3f}{cost.megabytes:6.0f}{seconds / source.seconds:9.4f}"
        )


if __name__ == "__main__":
    parts = {part.__name__: part for part in (start, recognize, enhance, score)}
    for name in sys.argv[1:] or parts:
        with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
            parts[name]()
