"""Running independent jobs on the local cores."""

import contextlib
import functools
import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from typing import Any

from norm_baselines.terminal import progress
from norm_envs.checks import integer
from norm_envs.plugins import portable

Job = Callable[[], Any]
Finished = Generator[tuple[int, Any], None, None]  # A job's index, and a future with its outcome.

MAX_WORKERS = 1024


def count_workers(workers: int | None) -> int:
    """The given number of workers; by default, the cores that this process may use."""
    if workers is not None:
        return integer("workers", workers, 1, MAX_WORKERS)
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def run_jobs(jobs: Sequence[Job], workers: int | None = None) -> Finished:
    """Yield each picklable job as it ends. `future.result()` gives its value or raises its error.

    One worker means this process. Otherwise each worker is an executor of its own, so that one
    that dies costs a single job. All exit when the iterator is closed or this process is killed.
    """
    workers = count_workers(workers)
    return _in_this_process(jobs) if workers == 1 else _in_workers(jobs, workers)


def results_of(jobs: Sequence[Job], workers: int | None, what: str) -> list[Any]:
    """What the jobs return, in their order. A terminal shows their progress as `what`."""
    results = {}
    with progress(what, len(jobs)) as report:
        for index, future in run_jobs(jobs, workers):
            results[index] = future.result()
            report(len(results))
    return [results[index] for index in range(len(jobs))]


def _in_this_process(jobs: Sequence[Job]) -> Finished:
    for index, job in enumerate(jobs):
        future: Future[Any] = Future()
        try:
            future.set_result(job())
        except (Exception, SystemExit) as error:
            future.set_exception(error)
        yield index, future


def _in_workers(jobs: Sequence[Job], workers: int) -> Finished:
    context = multiprocessing.get_context("spawn")
    watched, lifeline = context.Pipe(duplex=False)
    new_worker = functools.partial(ProcessPoolExecutor, 1, context, _follow_parent, (watched,))
    waiting = enumerate(jobs)
    running: dict[Future[Any], tuple[int, ProcessPoolExecutor]] = {}

    def employ(worker: ProcessPoolExecutor) -> None:
        if (entry := next(waiting, None)) is None:
            return worker.shutdown()
        job = portable(entry[1])
        try:
            future = worker.submit(job)
        except BrokenProcessPool:
            worker = new_worker()
            future = worker.submit(job)
        running[future] = entry[0], worker
        return None

    with watched, lifeline:
        for _ in range(min(workers, len(jobs))):
            employ(new_worker())
        while running:
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                index, worker = running.pop(future)
                employ(worker)
                yield index, future


def _follow_parent(watched: Any) -> None:
    """Exit when the parent's end of the pipe closes, as it does however the parent ends."""

    def watch() -> None:
        with contextlib.suppress(EOFError, OSError):
            watched.recv()
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    os.environ.setdefault("OMP_NUM_THREADS", "1")  # For a policy that imports torch.
    threading.Thread(target=watch, daemon=True).start()
