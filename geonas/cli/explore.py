"""The command that serves the explorer."""

import json
from typing import Annotated

import geonas
from geonas.cli import options as o
from geonas.cli.options import option


def explore(
    port: Annotated[int | None, option(text="By default 8765, or any free one.", value="N")] = None,
    browser: Annotated[bool, option(text="Open the page in a browser.")] = True,
    as_json: o.Json = False,
) -> None:
    """Serve the live explorer on 127.0.0.1, until Ctrl-C.

    Example: geonas explore --port 8000
    """

    def announce(url: str) -> None:
        text = f"The explorer is at {url} (Ctrl-C stops it)"
        print(json.dumps({"url": url}) if as_json else text, flush=True)

    geonas.explore(port=port, browser=browser, announce=announce)
