import os
import signal
import subprocess
import sys
import time
from concurrent.futures import BrokenExecutor, ThreadPoolExecutor

import psutil
import pytest
from loky import cpu_count

from dotlab.workers import Backlog, in_background, run_all
from tests.window import ROOT


def slow_root(number):
    time.sleep(0.02)
    if number < 0 and os.getpid() != -number:
        raise ValueError("in a worker")
    return abs(number) ** 0.5, os.getpid()


def test_shared_work_comes_back_whole_and_in_order():
    in_background(slow_root, 1).result()
    roots, processes = zip(*run_all(slow_root, [(n * n,) for n in range(60)], "Roots"), strict=True)
    assert roots == tuple(range(60)) and len(set(processes)) > 1


def test_a_workers_error_reaches_the_caller():
    in_background(slow_root, 1).result()
    with pytest.raises(ValueError, match="in a worker"):
        run_all(slow_root, [(-os.getpid(),)] * 60, "Roots")


def test_jobs_from_many_threads_share_the_same_workers():
    def worker_for_a_new_thread():
        with ThreadPoolExecutor(1) as thread:
            return thread.submit(in_background, os.getpid).result().result()

    assert len({worker_for_a_new_thread() for _ in range(cpu_count() + 1)}) <= cpu_count()


def hold(megabytes):
    sys.ballast = b"x" * megabytes * 10**6
    time.sleep(1.1)  # loky weighs a worker once a second
    return os.getpid()


def test_a_worker_that_grows_as_much_as_our_libraries_make_it_is_kept():
    first = in_background(hold, 0).result()
    grown = in_background(hold, 600).result()
    in_background(hold, 0).result()
    assert psutil.pid_exists(first) and psutil.pid_exists(grown)


def test_work_goes_on_after_a_worker_has_died():
    with pytest.raises(BrokenExecutor):
        in_background(os._exit, 1).result()
    assert in_background(slow_root, 4).result()[0] == 2


@pytest.mark.parametrize("count", [0, 1, 2])
def test_a_few_jobs_are_done_here(count):
    assert run_all(slow_root, [(4,)] * count, "Roots") == [(2, os.getpid())] * count


def test_a_backlog_gives_every_result_once_whoever_worked_on_it():
    in_background(slow_root, 1).result()
    backlog = Backlog()
    for n in [*range(60), 0]:
        backlog.add(str(n), slow_root, (n * n,))
    results = backlog.finish()
    assert {name: root for name, (root, _) in results.items()} == {str(n): n for n in range(60)}
    assert len({process for _, process in results.values()}) > 1 and not backlog.finish()


@pytest.mark.skipif(sys.platform == "win32", reason="needs process groups")
def test_ctrl_c_ends_long_work_and_its_workers_without_a_traceback():
    command = [sys.executable, ROOT / "run.py", "plan", "groups"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, start_new_session=True) as process:
        assert "…" in process.stderr.readline()
        time.sleep(1)
        os.killpg(process.pid, signal.SIGINT)
        # The pipe closes only when every worker has gone too.
        said = process.communicate(timeout=60)[1]
    assert process.returncode == 130 and "Traceback" not in said and "Warning" not in said, said
