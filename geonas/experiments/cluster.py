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
_WORKER_SECONDS = 60  # how long a cluster may be without a worker
_SECONDS_BETWEEN_LOOKS = 2
_POLL_SECONDS = 0.2  # while waiting for the first worker


class Cluster:
    """A running scheduler, which itself gives a dead worker's tasks to the others.

    Attributes:
        threads: how many its workers had at first.
        pool: the executor that sends tasks to it.
    """

    def __init__(self, client: Any) -> None:
        self._client = client
        self._last_look = 0.0
        self._without_workers_since: float | None = None
        while not (threads := self._count_threads()):
            time.sleep(_POLL_SECONDS)
        self.threads = threads
        self.pool: Executor = client.get_executor(pure=False)

    def watch(self) -> None:
        """Raise `OSError` if the scheduler is gone, or has had no worker for too long."""
        if time.monotonic() > self._last_look + _SECONDS_BETWEEN_LOOKS:
            self._count_threads()

    def _count_threads(self) -> int:
        client = self._client
        if client.status != "running":
            raise OSError("its scheduler is gone")
        by_worker = client.sync(client.scheduler.ncores, callback_timeout=_WORKER_SECONDS)
        threads = int(sum(by_worker.values()))
        self._last_look = time.monotonic()
        if threads:
            self._without_workers_since = None
        elif self._without_workers_since is None:
            self._without_workers_since = self._last_look
            note(f"the cluster has no worker. Waiting up to {_WORKER_SECONDS} s for one")
        elif self._last_look > self._without_workers_since + _WORKER_SECONDS:
            raise OSError(f"it has had no worker for {_WORKER_SECONDS} s")
        return threads


@contextmanager
def cluster_pool(address: str) -> Iterator[Cluster]:
    """Connect to a scheduler. Whatever goes wrong with it becomes one message."""
    distributed = import_extra("distributed", "cluster")
    with _without_dask_logs():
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
                f"the cluster at {address} failed: {_first_line(error) or 'connection lost'}. "
                "Finished runs are safe. With a scheduler and workers running, the same command "
                "resumes"
            ) from error
        finally:
            with suppress(Exception):
                client.close(timeout=1)


def _connect(distributed: Any, address: str) -> Any:
    """A client, once the scheduler and its workers are known to run this machine's Dask."""

    # The scheduler is asked first, as a client of another version fails half built, and noisily.
    async def ask_version() -> Any:
        security = distributed.Security().get_connection_args("client")
        async with distributed.rpc(
            address, timeout=_CONNECT_SECONDS, connection_args=security
        ) as scheduler:
            return await scheduler.versions()

    def check_version(peer: dict[str, Any]) -> None:
        if (theirs := peer["packages"]["distributed"]) != distributed.__version__:
            raise InputError(
                f"the cluster at {address} runs Dask {theirs}, but this machine has "
                f"{distributed.__version__}. Install one version everywhere"
            )

    with ExitStack() as close_on_failure:
        try:
            check_version(interruptibly(lambda: asyncio.run(ask_version())))
            with warnings.catch_warnings(action="ignore"):  # of workers' versions, checked below
                client = distributed.Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
            close_on_failure.callback(client.close, timeout=1)
            for worker in client.get_versions()["workers"].values():
                check_version(worker)
        except InputError:
            raise
        except (OSError, ValueError, RuntimeError) as error:
            raise InputError(
                f"no Dask scheduler answers at {quote(address)} ({_first_line(error)}). Start one "
                "with 'dask scheduler', and give its address, such as tcp://127.0.0.1:8786"
            ) from error
        close_on_failure.pop_all()
    return client


def _first_line(error: BaseException) -> str:
    return str(error).partition("\n")[0][:200]


@contextmanager
def _without_dask_logs() -> Iterator[None]:
    """Silence Dask, which logs a traceback for each failure that it also raises."""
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
