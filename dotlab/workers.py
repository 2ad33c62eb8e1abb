"""Long work, on all cores and with a progress bar. This process takes its share, so it needs one worker fewer."""

import atexit
import gc
import os
import signal
import time
import warnings
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future
from contextlib import ExitStack, contextmanager
from functools import cache
from importlib import import_module
from threading import Lock, Thread
from typing import Any, TypeVar

from threadpoolctl import threadpool_limits

Result = TypeVar("Result")
Job = tuple[Any, ...]
_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
_START_UP_S = 1.5  # about what it takes a worker to import its libraries
_BATCH_S = 0.1
_started = False


def tune_process() -> None:
    """Our matrices are too small for threads, and our many small objects are seldom garbage."""
    os.environ.update(_ONE_THREAD | dict(os.environ))
    warnings.filterwarnings("ignore", "A worker stopped while some jobs were given")  # it is replaced, and loses none
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)  # spares a last collection of everything


def _prepare_worker() -> None:
    tune_process()
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the caller's to handle


@cache
def _worker_count() -> int:
    from joblib.externals.loky import cpu_count

    return max(cpu_count() - 1, 1)


def _pool() -> Any:
    """Unlike multiprocessing's workers, these never run the caller's script again."""
    from joblib.externals.loky import get_reusable_executor

    global _started
    _started = True
    return get_reusable_executor(_worker_count(), timeout=30, env=_ONE_THREAD, initializer=_prepare_worker)


def in_background(function: Callable[..., Result], *arguments: Any) -> Future[Result]:
    return _pool().submit(function, *arguments)


def warm_up(module: str) -> None:
    """Let the workers import `module` while this process does something else."""
    for _ in range(_worker_count()):
        in_background(_load, module)


def _load(module: str) -> None:
    import_module(module)


def _run_batch(function: Callable[..., Result], jobs: Sequence[Job]) -> list[Result]:
    return [function(*job) for job in jobs]


def run_all(function: Callable[..., Result], jobs: Sequence[Job], label: str, alone: bool = False) -> list[Result]:
    """`function(*job)` for each job, in order. Work that is soon done starts no workers and shows no bar."""
    # The first job is done before any worker starts, so that what it compiles is compiled once.
    start = time.perf_counter()
    own = {0: _run_batch(function, jobs[:1])}
    each_s, start = (time.perf_counter() - start) * _started, time.perf_counter()
    sent: dict[int, Future[list[Result]]] = {}
    taken, taking = 1, Lock()

    def feed_a_worker() -> None:
        """It takes no job until the worker is ready, so a slow start keeps no one waiting."""
        nonlocal taken
        pending: Future[Any] = in_background(_load, function.__module__)
        while not pending.exception():
            with taking:
                if not (batch := jobs[taken : taken + 1 + int(_BATCH_S / each_s)]):
                    return
                sent[taken] = pending = in_background(_run_batch, function, batch)
                taken += len(batch)

    with ExitStack() as held:
        may_share, show = not alone, None
        try:
            while True:
                with taking:
                    index, taken = taken, taken + 1
                if index >= len(jobs):
                    break
                left_s = each_s * (len(jobs) - index - 1)
                if may_share and left_s > (_BATCH_S if _started else _START_UP_S):
                    may_share = False
                    held.enter_context(threadpool_limits(1))  # the other cores are the workers' now
                    for _ in range(_worker_count()):
                        Thread(target=feed_a_worker, daemon=True).start()
                if show or left_s > 1:
                    show = show or held.enter_context(_progress(label, len(jobs)))
                    show(index)
                own[index] = [function(*jobs[index])]
                each_s = (time.perf_counter() - start + 1e-6) / (len(own) - 1)
        finally:
            with taking:
                taken = len(jobs)
        batches = own | {index: future.result() for index, future in sent.items()}
    return [result for index in sorted(batches) for result in batches[index]]


@contextmanager
def _progress(label: str, total: int) -> Iterator[Callable[[int], None]]:
    from rich.console import Console
    from rich.progress import Progress

    console = Console(stderr=True)
    if not console.is_terminal:
        console.print(f"{label} ({total})…", markup=False, highlight=False)
    with Progress(console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task(label, total=total)
        yield lambda done: bar.update(task, completed=done)
