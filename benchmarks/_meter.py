"""What a call or a process costs."""

import os
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

# A child's peak memory starts from its parent's, so a small process stands between.
_GO_BETWEEN = """
import resource, subprocess, sys, time
began = time.perf_counter()
status = subprocess.run(sys.argv[1:]).returncode
usage = resource.getrusage(resource.RUSAGE_CHILDREN)
print(usage.ru_utime + usage.ru_stime, time.perf_counter() - began, usage.ru_maxrss)
sys.exit(status)
"""


class Cost(NamedTuple):
    seconds: float
    """Of processor time."""
    wall_seconds: float
    megabytes: float
    output: str


def python(*arguments: str | Path, **environment: str) -> Cost:
    """Run Python with `arguments`, and stop everything if it fails."""
    command = [sys.executable, "-c", _GO_BETWEEN, sys.executable, *arguments]
    done = subprocess.run(command, env=os.environ | environment, capture_output=True, text=True)
    if done.returncode:
        sys.exit(done.stderr)
    output, _, usage = done.stdout.rstrip().rpartition("\n")
    seconds, wall_seconds, peak = map(float, usage.split())
    megabytes = peak * (1 if sys.platform == "darwin" else 1024) / 1e6
    return Cost(seconds, wall_seconds, megabytes, output)


def fastest(call: Callable[[], object], repeats: int = 3) -> float:
    """The least processor seconds of several calls."""
    times = []
    for _ in range(repeats):
        began = time.process_time()
        call()
        times.append(time.process_time() - began)
    return min(times)
