"""Long work, on all cores and with a progress bar."""

import time
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

Result = TypeVar("Result")
_WORTH_WORKERS_S = 2.0  # about what it takes to start them


def run_all(
    function: Callable[..., Result], jobs: Sequence[tuple[Any, ...]], label: str, workers: int = -1
) -> list[Result]:
    """`function(*job)` for each job, in order. Work that is soon done starts no workers and shows no bar."""
    results: list[Result] = []
    start = time.perf_counter()
    while len(results) < len(jobs) and time.perf_counter() - start < 0.3:
        results.append(function(*jobs[len(results)]))
    if not (rest := jobs[len(results) :]):
        return results
    from joblib import Parallel, delayed
    from rich.console import Console
    from rich.progress import track

    expected_s = (time.perf_counter() - start) / len(results) * len(rest)
    pool = Parallel(workers if expected_s > _WORTH_WORKERS_S else 1, return_as="generator", max_nbytes=None)
    console = Console(stderr=True)
    if not console.is_terminal and expected_s > _WORTH_WORKERS_S:
        console.print(f"{label} ({len(jobs)})…", markup=False, highlight=False)
    done = pool(delayed(function)(*job) for job in rest)
    quiet = not console.is_terminal
    results.extend(track(done, label, len(jobs), len(results), console=console, transient=True, disable=quiet))
    return results
