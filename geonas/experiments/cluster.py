"""Dask distributed as an executor."""

from collections.abc import Iterator
from concurrent.futures import CancelledError, Executor
from contextlib import contextmanager

from geonas.base.errors import InputError, import_extra, quote

_CONNECT_SECONDS = 5
_WORKER_SECONDS = 60


@contextmanager
def cluster_pool(address: str) -> Iterator[tuple[Executor, int]]:
    """An executor on a running scheduler, and how many threads its workers now have.

    The scheduler itself gives a dead worker's tasks to the others.
    """
    distributed = import_extra("distributed", "cluster")
    try:
        client = distributed.Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, RuntimeError) as error:
        raise InputError(
            f"no Dask scheduler answers at {quote(address)} ({error}). Start one with "
            "'dask scheduler', and give its address, such as tcp://127.0.0.1:8786"
        ) from error
    try:
        client.wait_for_workers(1, timeout=_WORKER_SECONDS)
        yield client.get_executor(pure=False), sum(client.nthreads().values())
    except (OSError, CancelledError, distributed.KilledWorker) as error:
        raise InputError(
            f"the cluster at {address} failed: {str(error) or 'connection lost'}. Finished runs "
            "are safe. With a scheduler and workers running, the same command resumes"
        ) from error
    finally:
        client.close(timeout=1)
