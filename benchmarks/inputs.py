"""How cost grows: six minutes and an hour of 48 kHz stereo, and a long manifest."""

import contextlib
import csv
import tempfile
from pathlib import Path

from _meter import fastest, python
from _speech import DATA, FAR_HALL, digit_strings, heard, lasting, readings, write

import anechoic


def long_recordings() -> None:
    digits = heard(digit_strings(), FAR_HALL, one=True)
    enhance = "enhance long.wav out.wav --overwrite"
    print(f"{'':22}{'6 min, s':>10}{'MB':>6}{'60 min, s':>11}{'MB':>6}{'ratio':>7}")
    for title, command, signals in [
        ("recognize", "recognize long.wav", digits),
        ("recognize --t60 0.6", "recognize long.wav --t60 0.6", digits),
        ("enhance, device", enhance, heard(readings(), "devices", one=True)),
        ("enhance, room", enhance, heard(readings(), FAR_HALL, one=True)),
    ]:
        costs = []
        for seconds in (5, 360, 3600):  # The first compiles.
            write(Path("long.wav"), lasting(signals, seconds), 48_000, gains=(1, 0.6))
            costs.append(python("-m", "anechoic", *command.split()))
        _, short, long = costs
        print(
            f"{title:22}{short.seconds:10.1f}{short.megabytes:6.0f}"
            f"{long.seconds:11.1f}{long.megabytes:6.0f}{long.seconds / short.seconds:7.1f}",
            flush=True,
        )


def long_manifest(rows: int = 100_000) -> None:
    Path("session.wav").touch()
    with Path("list.csv").open("w", encoding="utf-8", newline="") as file:
        table = csv.writer(file)
        table.writerow(["audio", "words", "speaker", "start", "end"])
        sentence = "Öffne bitte die Tür, und mach das Licht im Flur Nummer {} aus."
        table.writerows(["session.wav", sentence.format(n), n % 500, n, n + 1] for n in range(rows))
    corpus = anechoic.Corpus.create("manifest", path="list.csv")
    print(f"\nmanifest of {rows:,} rows: {fastest(lambda: corpus.utterances(DATA), 1):.1f} s")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch):
        long_recordings()
        long_manifest()
