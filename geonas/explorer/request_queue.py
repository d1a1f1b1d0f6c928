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

Argument = TypeVar("Argument", bound=Hashable)
Result = TypeVar("Result")

_abandoned: ContextVar[threading.Event | None] = ContextVar("abandoned", default=None)


def stop_if_abandoned() -> None:
    """End the work at hand if the page no longer waits for it, or the server is stopping."""
    abandoned = _abandoned.get()
    if abandoned is not None and abandoned.is_set():
        raise HTTPException(408, "the page has moved on")


class RequestQueue:
    """Runs a few requests at a time, and drops those whose page has moved on while they waited.

    Equal requests run one after another, so that the later ones find the first one's result cached.

    Args:
        width: how many requests may run at once.
        stopping: is set when the server shuts down. Every open request is then answered with the
            status 503, which tells the page to ask again.
    """

    def __init__(self, width: int, stopping: asyncio.Event) -> None:
        self._places = asyncio.Semaphore(width)
        self._turns: WeakValueDictionary[Hashable, asyncio.Lock] = WeakValueDictionary()
        self._stopping = stopping

    async def run(
        self, request: Request, work: Callable[[Argument], Result], argument: Argument
    ) -> Result:
        """`work(argument)`, run in a side thread. The request's body must have been read."""
        abandoned = threading.Event()
        _abandoned.set(abandoned)
        watcher = asyncio.create_task(_watch_for_disconnect(request, abandoned))
        stopped = asyncio.create_task(self._stopping.wait())
        worker = asyncio.create_task(self._run_in_turn(work, argument))
        try:
            await asyncio.wait([worker, stopped], return_when=asyncio.FIRST_COMPLETED)
            if not worker.done():
                raise HTTPException(503, "the server is stopping")
            return worker.result()
        finally:
            abandoned.set()
            for task in (watcher, stopped, worker):
                task.cancel()

    async def _run_in_turn(self, work: Callable[[Argument], Result], argument: Argument) -> Result:
        async with self._turns.setdefault(argument, asyncio.Lock()), self._places:
            stop_if_abandoned()
            return await run_in_threadpool(work, argument)


async def _watch_for_disconnect(request: Request, abandoned: threading.Event) -> None:
    while (await request.receive())["type"] != "http.disconnect":
        pass
    abandoned.set()
