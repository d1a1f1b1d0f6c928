"""The command line: a thin front, with no mathematics of its own."""

import os
import sys
from contextlib import suppress
from typing import NoReturn

from geonas.base.errors import InputError


def main() -> None:
    """Run a command. Exits 0, or 1 if a check failed, 2 on bad input, and 130 on Ctrl-C."""
    for stream in (sys.stdout, sys.stderr):
        with suppress(AttributeError):
            stream.reconfigure(errors="replace")  # type: ignore[union-attr]
    try:
        from geonas.cli.app import app

        app(prog_name="geonas")
    except InputError as error:
        _refuse(str(error))
    except MemoryError:
        _refuse("out of memory. Try a smaller problem; docs/limits.md gives the costs")
    except (KeyboardInterrupt, SystemExit) as stop:
        if getattr(stop, "code", 130) != 130:
            raise
        print("Interrupted.", file=sys.stderr, flush=True)
        os._exit(130)  # every file is closed by now; do not wait for the compiler or the solver


def _refuse(message: str) -> NoReturn:
    print(f"Error: {message}", file=sys.stderr)
    sys.exit(2)
