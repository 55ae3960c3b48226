import contextlib
import os
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import pytest

from anechoic import AnechoicError

SYSTEMS = (
    "systems.plain.model.pause=0.05",
    "systems.plain.grid={model.solver.hertz: [0, 100, 200]}",
    "systems.more={model: {name: borrowing, spoilt: yes, pause: 0.05}, enhancer: gain}",
)


def wait_for(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return found


@contextlib.contextmanager
def started(*arguments):
    command = [sys.executable, "-m", *map(str, arguments)]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            yield process
        finally:
            process.kill()


def test_processes_give_the_same_scores_and_survive_a_crash(lab):
    one_fold = *SYSTEMS, "data.test_folds=0"
    alone = lab.scores(lab.run(*one_fold))
    lab.forget()
    crash = "systems.crash={model: {name: pitch, solver: {trouble: crash}}, conditions: room}"
    together = lab.run(*one_fold, crash, jobs=2)
    assert str(os.getpid()) not in {pid for event, pid in lab.journal() if event != "list"}
    assert lab.work()["fit"] == 1
    assert [(c.system, c.reason) for c in together.failures] == [
        ("crash", "its process crashed or ran out of memory")
    ]
    assert {key: lab.scores(together)[key] for key in alone} == alone


def test_dask_gives_the_same_scores_though_a_worker_is_killed(lab):
    distributed = pytest.importorskip("distributed")
    alone = lab.scores(lab.run(*SYSTEMS))
    lab.forget()
    with contextlib.ExitStack() as stack:
        loopback = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
        cluster = stack.enter_context(distributed.LocalCluster(n_workers=0, **loopback))
        options = "--nthreads", 1, "--no-nanny", "--no-dashboard", "--host", "127.0.0.1"
        command = "distributed.cli.dask_worker", cluster.scheduler_address, *options
        workers = [stack.enter_context(started(*command)) for _ in range(2)]
        wait_for(lambda: len(cluster.scheduler.workers) == 2)

        def kill_one_at_work():
            at_work = [["recognize", str(worker.pid)] for worker in workers]
            first = wait_for(lambda: [event for event in lab.journal() if event in at_work])[0]
            os.kill(int(first[1]), signal.SIGKILL)

        threading.Thread(target=kill_one_at_work, daemon=True).start()
        results = lab.run(*SYSTEMS, scheduler=cluster.scheduler_address)
        assert {worker.poll() for worker in workers} == {None, -signal.SIGKILL}
    assert lab.scores(results) == alone


def test_a_scheduler_that_cannot_be_reached_is_named(lab):
    pytest.importorskip("distributed")
    with pytest.raises(AnechoicError, match="no Dask scheduler answers at nonsense://"):
        lab.run(scheduler="nonsense://")


def test_workers_end_with_a_killed_run(lab):
    psutil = pytest.importorskip("psutil")
    arguments = lab.arguments("systems.plain.model.pause=100", "--jobs", 2)
    with started("anechoic", *arguments):
        pids = wait_for(lambda: [pid for event, pid in lab.journal() if event == "fit"])

    def ended():
        with contextlib.suppress(psutil.NoSuchProcess):
            return psutil.Process(int(pids[0])).status() == psutil.STATUS_ZOMBIE
        return True

    assert wait_for(ended, seconds=30)


@pytest.mark.skipif(not hasattr(os, "fork"), reason="forks, to start many runs quickly")
def test_killed_and_simultaneous_runs_leave_nothing_wrong(lab):
    script = Path(__file__).with_name("killing.py")
    done = subprocess.run([sys.executable, script, lab.recipe], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr[-2000:]
    assert done.stdout.split() == ["20", "kills"]
