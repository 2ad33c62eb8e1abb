import os
import time

import pytest

from dotlab.workers import in_background, run_all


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


@pytest.mark.parametrize("count", [0, 1, 2])
def test_a_few_jobs_are_done_here(count):
    assert run_all(slow_root, [(4,)] * count, "Roots") == [(2, os.getpid())] * count
