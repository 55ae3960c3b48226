"""Kills runs of a recipe at random moments, and checks what they leave and what follows."""

import csv
import os
import random
import shutil
import signal
import sys
import time
from pathlib import Path

import anechoic
import anechoic.report

RECIPE = Path(sys.argv[1])
OUT, JOURNAL = RECIPE.with_name("out"), RECIPE.with_name("journal")


def run():
    more = "systems.more={model: {name: borrowing, spoilt: yes}, enhancer: gain}"
    anechoic.run(RECIPE, [more], out=OUT, jobs=1, allow_code=True)


def start():
    if not (child := os.fork()):
        run()
        os._exit(0)
    return child


def forget():
    shutil.rmtree(OUT, ignore_errors=True)
    shutil.rmtree(RECIPE.with_name("cache"), ignore_errors=True)
    JOURNAL.write_text("")


def written():
    """The files of results, without their timings."""
    files = {file: file.read_bytes() for file in OUT.rglob("[!.]*.*")}
    for file, content in files.items():
        if file.name == "results.csv":
            files[file] = [r for r in csv.reader(content.decode().splitlines()) if r[2] != "rtf"]
        elif file.stem == "tables":
            files[file] = content.partition(b"rtf")[0], content[-25:]
    return files


anechoic.report.write_report = lambda results, folder: None
run()
expected = written()

forget()
began = time.monotonic()
assert [os.waitpid(child, 0)[1] for child in [start(), start()]] == [0, 0]
seconds = time.monotonic() - began
assert written() == expected
assert JOURNAL.read_text().count("fit") == 2, "two runs in one cache share their trainings"

chance, kills = random.Random(0), 0
while kills < 20:
    forget()
    child = start()
    time.sleep(chance.uniform(0, seconds))
    os.kill(child, signal.SIGKILL)
    if os.waitpid(child, 0)[1] == 0:
        seconds *= 0.9
        continue
    kills += 1
    assert all(content == expected[file] for file, content in written().items())
    run()
    assert written() == expected
    assert JOURNAL.read_text().count("fit") <= 3, "only the training under way is lost"
print(kills, "kills")
