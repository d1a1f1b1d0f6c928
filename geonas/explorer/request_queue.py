"""Queues for the server's work, so that a quick hand does not pile it up."""

import asyncio
import threading
from collections.abc import Callable, Hashable
from contextvars import ContextVar
from typing import TypeVar
from weakref import WeakValueDictionary

from fastapi import Request
from fastapi.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException

Job = TypeVar("Job", bound=Hashable)
Result = TypeVar("Result")

_abandoned: ContextVar[threading.Event | None] = ContextVar("abandoned", default=None)


def stop_if_abandoned() -> None:
    """End the work at hand if the page no longer waits for it."""
    abandoned = _abandoned.get()
    if abandoned is not None and abandoned.is_set():
        raise HTTPException(408, "the page has moved on")


class Lane:
    """Runs a few jobs at a time, and drops those whose page has moved on while they waited.

    Equal jobs run one after another, so that the later ones find the first one's result cached.
    """

    def __init__(self, width: int) -> None:
        self._places = asyncio.Semaphore(width)
        self._turns: WeakValueDictionary[Hashable, asyncio.Lock] = WeakValueDictionary()

    async def run(self, request: Request, work: Callable[[Job], Result], job: Job) -> Result:
        """The result of `work(job)`, from a side thread. The request's body must have been read."""
        abandoned = threading.Event()
        _abandoned.set(abandoned)
        watcher = asyncio.create_task(_watch(request, abandoned))
        try:
            async with self._turns.setdefault(job, asyncio.Lock()), self._places:
                stop_if_abandoned()
                return await run_in_threadpool(work, job)
        finally:
            watcher.cancel()


async def _watch(request: Request, abandoned: threading.Event) -> None:
    while (await request.receive())["type"] != "http.disconnect":
        pass
    abandoned.set()
