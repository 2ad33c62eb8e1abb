"""Long work, on all cores and with a progress bar."""

import time
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from importlib import import_module
from typing import Any, TypeVar

Result = TypeVar("Result")
_START_UP_S = 2.0  # about what it takes to start workers and import their libraries
_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
_started = False


def _pool(workers: int | None = None) -> Any:
    """Unlike multiprocessing's workers, these never run the caller's script again."""
    from joblib.externals.loky import get_reusable_executor

    global _started
    _started = True
    return get_reusable_executor(workers, timeout=30, env=_ONE_THREAD)


def in_background(function: Callable[..., Result], *arguments: Any) -> Future[Result]:
    return _pool().submit(function, *arguments)


def warm_up(module: str) -> None:
    """Let the workers import `module` while this process does something else."""
    from joblib import cpu_count

    for _ in range(cpu_count()):
        in_background(_load, module)


def _load(module: str) -> None:
    import_module(module)


def run_all(
    function: Callable[..., Result], jobs: Sequence[tuple[Any, ...]], label: str, workers: int | None = None
) -> list[Result]:
    """`function(*job)` for each job, in order. Work that is soon done starts no workers and shows no bar."""
    # The first job runs here, so that what it compiles is compiled once.
    results = [function(*job) for job in jobs[:1]]
    start, each_s, worth_s = time.perf_counter(), 0.0, 0.3 if _started else 2 * _START_UP_S
    while len(results) < len(jobs) and each_s * (len(jobs) - len(results)) < worth_s:
        results.append(function(*jobs[len(results)]))
        each_s = (time.perf_counter() - start) / (len(results) - 1)
    if not (rest := jobs[len(results) :]):
        return results
    shared = workers != 1
    columns = list(zip(*rest, strict=True))
    done = (
        _pool(workers).map(function, *columns, chunksize=1 + int(0.05 / each_s)) if shared else map(function, *columns)
    )
    try:
        if each_s * len(rest) > 1:
            from rich.console import Console
            from rich.progress import track

            console = Console(stderr=True)
            if not console.is_terminal:
                console.print(f"{label} ({len(jobs)})…", markup=False, highlight=False)
            hidden = not console.is_terminal
            done = track(done, label, len(jobs), len(results), console=console, transient=True, disable=hidden)
        return [*results, *done]
    except KeyboardInterrupt:
        if shared:
            _pool(workers).shutdown(kill_workers=True)
        raise
