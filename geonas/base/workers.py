"""Spreading work over threads or processes, so that Ctrl-C always gets through."""

import os
import signal
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import (
    FIRST_COMPLETED,
    BrokenExecutor,
    Executor,
    Future,
    ThreadPoolExecutor,
    wait,
)
from contextlib import contextmanager, suppress
from itertools import islice
from multiprocessing.connection import Connection, Pipe
from typing import Any, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

from geonas.base import limits
from geonas.base.checks import whole
from geonas.base.errors import InputError
from geonas.base.notes import note

_MOST_ATTEMPTS = 4  # at a task whose worker dies
_POLL_SECONDS = 0.2  # a wait without a timeout can be deaf to Ctrl-C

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


class _ProcessPool(Executor):
    """Single-threaded worker processes that take closures and die with their parent."""

    def __init__(self, workers: int) -> None:
        self._workers = workers
        # Nothing is ever sent. The system closes the sending end when this process dies.
        self._lifeline, self._own_end = Pipe(duplex=False)
        self._start()

    def _start(self) -> None:
        from loky import ProcessPoolExecutor

        self._pool = ProcessPoolExecutor(
            self._workers,
            initializer=_exit_with_parent,
            initargs=(self._lifeline,),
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
                thread.join(_POLL_SECONDS)


def process_pool(workers: int) -> Executor:
    """Worker processes for a `with` block."""
    return _ProcessPool(workers)


def _exit_with_parent(lifeline: Connection) -> None:
    """In a new worker: end the process once the parent's end of a pipe closes, as after a kill."""

    def watch() -> None:
        with suppress(EOFError, OSError):
            lifeline.recv_bytes()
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
    """Do `work` on each task, and yield the results as they finish.

    The tasks of a worker process that was killed are done again.

    Args:
        pool: Threads or processes.
        work: What to do with a task.
        tasks: They are drawn only as room opens, so there may be any number.
        in_flight: The most tasks that are submitted and not yet finished.
        idle: Called whenever nothing has finished for a fifth of a second.
    """
    waiting = iter(tasks)
    running: dict[Future[Result], tuple[Task, int]] = {}  # each task, and the attempts at it
    while True:
        for task in islice(waiting, in_flight - len(running)):
            running[pool.submit(work, task)] = task, 1
        if not running:
            return
        finished = wait(running, timeout=_POLL_SECONDS, return_when=FIRST_COMPLETED).done
        if not finished:
            idle()
        for future in finished:
            task, attempts = running.pop(future)
            error = None if future.cancelled() else future.exception()
            if not isinstance(error, BrokenExecutor):
                yield future.result()
            elif attempts < _MOST_ATTEMPTS:
                note("a worker process died, and its work is done again")
                running[pool.submit(work, task)] = task, attempts + 1
            else:
                raise InputError(
                    f"worker processes died {attempts} times on the same work, {_why(error)}"
                ) from error


def _why(error: BrokenExecutor) -> str:
    """The cause of a broken pool, and the remedy. A worker that was killed leaves no cause."""
    if error.__cause__ is None:
        return (
            "perhaps for want of memory. Try fewer workers; with one, the work runs in this process"
        )
    # The cause is the worker's traceback as text, between quotes, as when a task is not unpickled.
    last_line = str(error.__cause__).strip('"\n').rpartition("\n")[-1]
    return f"with {last_line}. Put your code in a module that they can import, or use one worker"


def interruptibly(work: Callable[[], Result]) -> Result:
    """Run native code that releases the GIL on a side thread, so that this one hears Ctrl-C."""
    future: Future[Result] = Future()

    def run() -> None:
        try:
            future.set_result(work())
        except BaseException as error:
            future.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    wait_for(future)
    return future.result()


def wait_for(future: Future[Any], meanwhile: Callable[[], None] = lambda: None) -> None:
    """Wait in such a way that Ctrl-C is heard, and call `meanwhile` five times a second."""
    while not wait([future], timeout=_POLL_SECONDS).done:
        meanwhile()


@contextmanager
def thread_pool(workers: int) -> Iterator[tuple[Executor, NDArray[np.bool_]]]:
    """Threads for code that releases the GIL, and a flag that tells them to give up."""
    pool = ThreadPoolExecutor(workers)
    stop = np.zeros(1, dtype=bool)  # an array, so that compiled code can watch it
    try:
        yield pool, stop
    finally:
        stop[0] = True
        pool.shutdown(wait=False, cancel_futures=True)
