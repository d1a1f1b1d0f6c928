"""Spreading work over threads or processes, so that Ctrl-C always gets through."""

import os
import signal
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Executor, Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from itertools import islice
from typing import TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

from geonas.base import limits
from geonas.base.checks import whole

Task = TypeVar("Task")
Result = TypeVar("Result")

Progress: TypeAlias = Callable[[float, float], None]
"""Called with the work done and the work in all."""


def count_workers(workers: int | None) -> int:
    """The number asked for, or all the cores that this process may use."""
    if workers is None:
        from loky import cpu_count

        return int(cpu_count())
    return limits.WORKERS.check(whole("workers", workers, 1))


@contextmanager
def process_pool(workers: int) -> Iterator[Executor]:
    """Single-threaded worker processes that take closures and die with their parent."""
    from loky import ProcessPoolExecutor

    pool = ProcessPoolExecutor(
        workers,
        initializer=_follow_parent,
        initargs=(os.getpid(),),
        env={"OMP_NUM_THREADS": "1", "MKL_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"},
    )
    try:
        yield pool
    finally:
        pool.shutdown(kill_workers=True)


def _follow_parent(parent: int) -> None:
    def watch() -> None:
        while os.name != "posix" or os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's business
    threading.Thread(target=watch, daemon=True).start()


def as_finished(
    pool: Executor, work: Callable[[Task], Result], tasks: Iterable[Task], in_flight: int
) -> Iterator[Result]:
    """Results as they finish. Tasks are drawn only as room opens, so there may be any number."""
    waiting = iter(tasks)
    running: set[Future[Result]] = set()
    while True:
        running |= {pool.submit(work, task) for task in islice(waiting, in_flight - len(running))}
        if not running:
            return
        finished, running = wait(running, timeout=0.2, return_when=FIRST_COMPLETED)
        yield from (future.result() for future in finished)


def interruptibly(work: Callable[[], Result]) -> Result:
    """Run native code that releases the GIL on a side thread, so that this one hears Ctrl-C."""
    future: Future[Result] = Future()

    def run() -> None:
        try:
            future.set_result(work())
        except BaseException as error:
            future.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    while not wait([future], timeout=0.2).done:
        pass
    return future.result()


@contextmanager
def thread_pool(workers: int) -> Iterator[tuple[Executor, NDArray[np.bool_]]]:
    """Threads for code that releases the GIL, and a flag that tells them to give up."""
    pool, stop = ThreadPoolExecutor(workers), np.zeros(1, dtype=bool)
    try:
        yield pool, stop
    finally:
        stop[0] = True
        pool.shutdown(wait=False, cancel_futures=True)
