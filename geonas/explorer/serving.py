"""Running uvicorn until Ctrl-C, whether or not the caller has an event loop of its own."""

import asyncio
import gc
import socket
from concurrent.futures import ThreadPoolExecutor, wait

import uvicorn

from geonas.explorer.app import create_app

_GRACE_SECONDS = 3  # for a client that is slow to take its last reply
_POLL_SECONDS = 0.2  # on Windows, Ctrl-C does not interrupt a wait that has no end


class ExplorerServer(uvicorn.Server):
    """The explorer's server. When it stops it answers its open requests, and waits for no work."""

    def __init__(self) -> None:
        self._stopping = asyncio.Event()
        config = uvicorn.Config(
            create_app(self._stopping),
            log_level="warning",
            lifespan="off",
            timeout_graceful_shutdown=_GRACE_SECONDS,
        )
        super().__init__(config)

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        for listener in sockets or ():  # or each reply's body waits 40 ms for an acknowledgement
            listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        await super().startup(sockets)

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        self._stopping.set()
        await super().shutdown(sockets)

    def serve_until_interrupted(self, listener: socket.socket) -> None:
        """Serve from a side thread, since in a notebook this one already runs an event loop."""
        gc.freeze()  # or each full collection walks through all of torch, in the midst of a redraw
        with ThreadPoolExecutor(1, "explorer") as thread:
            try:
                serving = thread.submit(self.run, [listener])
                while not serving.done():
                    wait([serving], _POLL_SECONDS)
                serving.result()
            finally:
                self.should_exit = True
                gc.unfreeze()
