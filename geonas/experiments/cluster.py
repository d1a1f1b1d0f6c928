"""Dask distributed as an executor."""

import asyncio
import logging
import time
import warnings
from collections.abc import Iterator
from concurrent.futures import CancelledError, Executor
from contextlib import ExitStack, contextmanager, suppress
from typing import Any

from geonas.base.errors import InputError, import_extra, quote
from geonas.base.notes import note
from geonas.base.workers import interruptibly

_CONNECT_SECONDS = 5
_WORKER_SECONDS = 60
_LOOK_EVERY = 2


class Cluster:
    """A running scheduler, which itself gives a dead worker's tasks to the others.

    Attributes:
        threads: how many its workers had at first.
    """

    def __init__(self, client: Any) -> None:
        self._client, self._looked, self._staffed = client, 0.0, time.monotonic()
        self.threads = 0
        while not self.threads:
            self.threads = self._count_threads()
            time.sleep(0 if self.threads else 0.2)
        self.pool: Executor = client.get_executor(pure=False)

    def watch(self) -> None:
        """Raise `OSError` if the scheduler is gone, or has had no worker for too long."""
        if time.monotonic() > self._looked + _LOOK_EVERY:
            self._count_threads()

    def _count_threads(self) -> int:
        client = self._client
        if client.status != "running":
            raise OSError("its scheduler is gone")
        asked = client.sync(client.scheduler.ncores, callback_timeout=_WORKER_SECONDS)
        threads, self._looked = sum(asked.values()), time.monotonic()
        if threads:
            self._staffed = self._looked
        elif self._looked > self._staffed + _WORKER_SECONDS:
            raise OSError(f"it has had no worker for {_WORKER_SECONDS} s")
        else:
            note(f"the cluster has no worker. Waiting up to {_WORKER_SECONDS} s for one")
        return int(threads)


@contextmanager
def cluster_pool(address: str) -> Iterator[Cluster]:
    """Connect to a scheduler. Whatever goes wrong with it becomes one message."""
    distributed = import_extra("distributed", "cluster")
    with _quiet():
        client = _connect(distributed, address)
        try:
            yield Cluster(client)
        except (
            OSError,
            CancelledError,
            distributed.KilledWorker,
            distributed.client.ClosedClientError,
        ) as error:
            raise InputError(
                f"the cluster at {address} failed: {_brief(error) or 'connection lost'}. Finished "
                "runs are safe. With a scheduler and workers running, the same command resumes"
            ) from error
        finally:
            with suppress(Exception):
                client.close(timeout=1)


def _connect(distributed: Any, address: str) -> Any:
    async def ask_version() -> Any:  # a client of another version fails half built, and noisily
        security = distributed.Security().get_connection_args("client")
        async with distributed.rpc(
            address, timeout=_CONNECT_SECONDS, connection_args=security
        ) as scheduler:
            return await scheduler.versions()

    def check(peer: dict[str, Any]) -> None:
        if (theirs := peer["packages"]["distributed"]) != distributed.__version__:
            raise InputError(
                f"the cluster at {address} runs Dask {theirs}, but this machine has "
                f"{distributed.__version__}. Install one version everywhere"
            )

    with ExitStack() as unless_sound:
        try:
            check(interruptibly(lambda: asyncio.run(ask_version())))
            with warnings.catch_warnings(action="ignore"):  # of workers' versions, checked below
                client = distributed.Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
            unless_sound.callback(client.close, timeout=1)
            for worker in client.get_versions()["workers"].values():
                check(worker)
        except InputError:
            raise
        except (OSError, ValueError, RuntimeError) as error:
            raise InputError(
                f"no Dask scheduler answers at {quote(address)} ({_brief(error)}). Start one with "
                "'dask scheduler', and give its address, such as tcp://127.0.0.1:8786"
            ) from error
        unless_sound.pop_all()
    return client


def _brief(error: BaseException) -> str:
    return str(error).partition("\n")[0][:200]


@contextmanager
def _quiet() -> Iterator[None]:
    """Dask logs a traceback for each failure that it also raises."""
    loggers = [
        logging.getLogger(name)
        for name in ("distributed", "distributed.client", "tornado.application")
    ]
    levels = [logger.level for logger in loggers]
    for logger in loggers:
        logger.setLevel(logging.CRITICAL + 1)
    try:
        yield
    finally:
        for logger, level in zip(loggers, levels, strict=True):
            logger.setLevel(level)
