"""Spreading work over threads or processes, so that Ctrl-C always gets through."""

import os
import signal
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import (
    FIRST_COMPLETED,
    BrokenExecutor,
    Executor,
    Future,
    ThreadPoolExecutor,
    wait,
)
from contextlib import contextmanager
from itertools import islice
from typing import Any, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

from geonas.base import limits
from geonas.base.checks import whole
from geonas.base.errors import InputError
from geonas.base.notes import note

_TRIES = 4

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


class _Processes(Executor):
    """Single-threaded worker processes that take closures and die with their parent."""

    def __init__(self, workers: int) -> None:
        self._workers = workers
        self._start()

    def _start(self) -> None:
        from loky import ProcessPoolExecutor

        self._pool = ProcessPoolExecutor(
            self._workers,
            initializer=_follow_parent,
            initargs=(os.getpid(),),
            env={"OMP_NUM_THREADS": "1", "MKL_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"},
        )

    def submit(self, work: Callable[..., Result], /, *values: Any, **named: Any) -> Future[Result]:
        """One dead worker breaks the whole pool, which is then started anew."""
        try:
            return self._pool.submit(work, *values, **named)  # type: ignore[no-any-return]
        except BrokenExecutor:
            self.shutdown()
            self._start()
            return self._pool.submit(work, *values, **named)  # type: ignore[no-any-return]

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        self._pool.shutdown(kill_workers=True)
        for thread in threading.enumerate():
            if thread.name == "QueueFeederThread":  # it holds semaphores, which would be "leaked"
                thread.join(0.2)


def process_pool(workers: int) -> Executor:
    """Worker processes for a `with` block."""
    return _Processes(workers)


def _follow_parent(parent: int) -> None:
    def watch() -> None:
        while os.name != "posix" or os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's business
    threading.Thread(target=watch, daemon=True).start()


def as_finished(
    pool: Executor,
    work: Callable[[Task], Result],
    tasks: Iterable[Task],
    in_flight: int,
    idle: Callable[[], None] = lambda: None,
) -> Iterator[Result]:
    """Results as they finish. Tasks are drawn only as room opens, so there may be any number.

    The tasks of a worker process that was killed are done again. `idle` is called whenever nothing
    has finished for a fifth of a second.
    """
    waiting = ((task, 1) for task in tasks)
    running: dict[Future[Result], tuple[Task, int]] = {}
    while True:
        running |= {pool.submit(work, e[0]): e for e in islice(waiting, in_flight - len(running))}
        if not running:
            return
        finished = wait(running, timeout=0.2, return_when=FIRST_COMPLETED).done
        if not finished:
            idle()
        for future in finished:
            task, tries = running.pop(future)
            if future.cancelled() or not isinstance(error := future.exception(), BrokenExecutor):
                yield future.result()
            elif tries < _TRIES:
                note("a worker process died, and its work is done again")
                running[pool.submit(work, task)] = task, tries + 1
            else:
                raise InputError(
                    f"worker processes died {tries} times on the same work, perhaps for want of "
                    "memory. Try fewer workers; with one, the work runs in this process"
                ) from error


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
