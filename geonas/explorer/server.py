"""Serving the explorer on this machine alone."""

import socket
import webbrowser
from collections.abc import Callable
from contextlib import suppress

from geonas.base.checks import whole
from geonas.base.errors import InputError, import_extra

_HOST = "127.0.0.1"
_USUAL_PORT = 8765


def explore(
    *, port: int | None = None, browser: bool = True, announce: Callable[[str], object] = print
) -> None:
    """Serve the live explorer on 127.0.0.1, until Ctrl-C. It needs the `explorer` extra.

    In a notebook the cell runs until you interrupt it.

    Args:
        port: where to listen. 0 is any free port; None is 8765, or any free one if that is taken.
        browser: whether to open the page in the default browser.
        announce: is called once with the page's address.
    """
    import_extra("fastapi", "explorer")
    import_extra("uvicorn", "explorer")
    with _listen(port) as listener:
        from geonas.explorer.serving import ExplorerServer

        server = ExplorerServer()
        url = f"http://{_HOST}:{listener.getsockname()[1]}/"
        announce(url)
        if browser:
            webbrowser.open(url)
        server.serve_until_interrupted(listener)


def _listen(port: int | None) -> socket.socket:
    if port is None:
        with suppress(OSError):
            return socket.create_server((_HOST, _USUAL_PORT))
    elif whole("port", port) > 65535:
        raise InputError(f"port must be at most 65535, not {port}")
    try:
        return socket.create_server((_HOST, port or 0))
    except OSError as error:
        raise InputError(
            f"cannot listen on port {port}: {error.strerror}. Choose another, or 0 for any"
        ) from error
