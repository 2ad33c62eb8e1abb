"""Long work, on all cores and with a progress bar. This process takes its share, so it needs one worker fewer."""

import atexit
import gc
import os
import signal
import sys
import time
import warnings
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, Future
from contextlib import ExitStack, contextmanager
from functools import cache
from importlib import import_module
from multiprocessing import resource_tracker
from threading import RLock, Thread, Timer
from typing import Any

from threadpoolctl import threadpool_limits

Job = tuple[Any, ...]
_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
_ROOM = {"LOKY_MAX_MEMORY_LEAK_SIZE": "4e9"}  # by default, loading our libraries passes for a leak
_START_UP_S = 1.5  # about what it takes a worker to import its libraries
_BATCH_S, _SLOW_S = 0.1, 0.6
_WORTH_JOINING = 4  # jobs for each worker
_pool: Any = None
_changing_pool = RLock()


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
    from loky import cpu_count

    return max(cpu_count() - 1, 1)


def _working_pool(broken: Any = None) -> Any:
    """One for all threads. Unlike multiprocessing's workers, its own never run the caller's script again."""
    from loky import ProcessPoolExecutor

    global _pool
    with _changing_pool:
        if _pool is None or _pool is broken:
            _pool = ProcessPoolExecutor(
                _worker_count(), timeout=30, env=_ONE_THREAD | _ROOM, initializer=_prepare_worker
            )
        return _pool


def in_background[Result](function: Callable[..., Result], *arguments: Any) -> Future[Result]:
    pool = _working_pool()
    try:
        return _submit(pool, function, arguments)
    except BrokenExecutor:  # a worker was killed during earlier work
        return _submit(_working_pool(broken=pool), function, arguments)


def _submit[Result](pool: Any, function: Callable[..., Result], arguments: Job) -> Future[Result]:
    if sys.platform == "win32":
        return pool.submit(function, *arguments)
    # A new worker inherits this mask, and so cannot be interrupted before it has learnt to ignore Ctrl-C.
    resource_tracker.ensure_running()  # or starting it would lift the mask
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        return pool.submit(function, *arguments)
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def warm_up(module: str) -> None:
    """Let the workers import `module` and call its own `warm_up`, while this process does something else."""
    sys.setswitchinterval(0.0005)  # or each result waits for the threads that carry it to get their turn
    for _ in range(_worker_count()):
        in_background(_warm_up, module)


def _warm_up(module: str) -> None:
    import_module(module).warm_up()


def _load(module: str) -> None:
    import_module(module)


class Backlog:
    """Jobs that workers take one by one while this process does something else. It starts no worker itself."""

    def __init__(self) -> None:
        self._waiting: dict[str, tuple[Callable[..., Any], Job]] = {}
        self._sent: dict[str, Future[Any]] = {}
        self._busy, self._lock = 0, RLock()

    def add(self, name: str, function: Callable[..., Any], job: Job) -> None:
        with self._lock:
            if _pool and name not in self._sent:
                self._waiting[name] = function, job
                self._send()

    def finish(self) -> dict[str, Any]:
        """Every result. This process works from the other end, if enough is left to repay its own first imports."""
        results = {}
        with self._lock:
            if self._waiting and len(self._waiting) <= _WORTH_JOINING * _worker_count():
                self._sent |= {name: in_background(function, *job) for name, (function, job) in self._waiting.items()}
                self._waiting.clear()
        while True:
            with self._lock:
                if not self._waiting:
                    break
                name, (function, job) = self._waiting.popitem()
            results[name] = function(*job)
        sent, self._sent = self._sent, {}
        return results | {name: future.result() for name, future in sent.items()}

    def __contains__(self, name: str) -> bool:
        with self._lock:
            return name in self._waiting or name in self._sent

    def clear(self) -> None:
        with self._lock:
            self._waiting.clear()

    def _send(self, done: Future[Any] | None = None) -> None:
        with self._lock:
            self._busy -= done is not None
            if self._waiting and self._busy < _worker_count() and not (done and done.exception()):
                function, job = self._waiting.pop(name := next(iter(self._waiting)))
                self._sent[name], self._busy = in_background(function, *job), self._busy + 1
                self._sent[name].add_done_callback(self._send)


def _run_batch[Result](function: Callable[..., Result], jobs: Sequence[Job]) -> list[Result]:
    return [function(*job) for job in jobs]


def run_all[Result](
    function: Callable[..., Result], jobs: Sequence[Job], label: str, alone: bool = False
) -> list[Result]:
    """`function(*job)` for each job, in order. Work that is soon done starts no workers and shows no bar."""
    if len(jobs) < 2:
        return _run_batch(function, jobs)
    own: dict[int, list[Result]] = {}
    sent: dict[int, Future[list[Result]]] = {}
    taken, taking, each_s = 1, RLock(), _SLOW_S
    may_share, show = not alone, None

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

    def expect(left_s: float) -> None:
        nonlocal may_share, show
        with taking:
            if may_share and taken < len(jobs) and left_s > (_BATCH_S if _pool else _START_UP_S):
                may_share = False
                for _ in range(_worker_count()):
                    Thread(target=feed_a_worker, daemon=True).start()
            if show or (left_s > 1 and taken < len(jobs)):
                show = show or held.enter_context(_progress(label, len(jobs)))
                show(taken - 1)

    # A first job may be slow only because it loads libraries. One that is still running by then is really slow.
    slow_start = Timer(_SLOW_S if _pool else _START_UP_S, expect, [float("inf")])
    with ExitStack() as held:
        try:
            slow_start.start()
            own[0] = [function(*jobs[0])]
            slow_start.cancel()
            start, limited = time.perf_counter(), False
            while True:
                with taking:
                    index, taken = taken, taken + 1
                if index >= len(jobs):
                    break
                if not (alone or may_share or limited):  # the other cores are the workers' now
                    limited = bool(held.enter_context(threadpool_limits(1)))
                own[index] = [function(*jobs[index])]
                each_s = (time.perf_counter() - start + 1e-6) / (len(own) - 1)
                expect(each_s * (len(jobs) - index - 1))
        finally:
            slow_start.cancel()
            with taking:
                taken = len(jobs)
        batches = own | {index: future.result() for index, future in sent.items()}
    return [result for index in sorted(batches) for result in batches[index]]


def stop_workers() -> None:
    """After Ctrl-C, so that the process need not wait for the jobs that they have begun."""
    global _pool
    stopped, _pool = _pool, None
    if stopped:
        stopped.shutdown(kill_workers=True)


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
