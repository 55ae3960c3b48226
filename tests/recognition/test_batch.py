import os
import time

import pytest

from anechoic.batch import for_each_file


@pytest.fixture
def files(tmp_path):
    paths = [tmp_path / str(number) for number in range(40)]
    for path in paths:
        path.write_bytes(bytes(1000))
    return paths


def names_and_processes(files, monkeypatch, seconds, jobs):
    """Each file seems to take `seconds`, and the first one half a second more."""
    done = []
    monkeypatch.setattr(time, "perf_counter", lambda: seconds * len(done) + 0.5 * bool(done))
    outcomes = for_each_file(lambda f: done.append(f) or (f, os.getpid()), files, jobs=jobs)
    return zip(*outcomes, strict=True)


@pytest.mark.parametrize(("seconds", "jobs"), [(0.04, 2), (10, 1)])
def test_quick_work_and_one_job_start_no_process(files, monkeypatch, seconds, jobs):
    names, processes = names_and_processes(files, monkeypatch, seconds, jobs)
    assert (list(names), set(processes)) == (files, {os.getpid()})


def test_slow_work_is_shared_after_its_first_file(files, monkeypatch):
    names, (first, *others) = names_and_processes(files, monkeypatch, 1, 2)
    assert list(names) == files
    assert first == os.getpid() not in others
