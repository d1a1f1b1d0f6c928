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
        _leave(2, f"Error: {error}")
    except MemoryError:
        _leave(2, "Error: out of memory. Try a smaller problem; docs/limits.md gives the costs")
    except (KeyboardInterrupt, SystemExit) as stop:
        if getattr(stop, "code", 130) != 130:
            raise
        _leave(130, "Interrupted.")


def _leave(code: int, message: str) -> NoReturn:
    """Exit without waiting for a thread that is still in the compiler or the solver."""
    print(message, file=sys.stderr, flush=True)
    with suppress(OSError):
        sys.stdout.flush()
    if "loky" in sys.modules or "scipy.optimize" in sys.modules or "numba" in sys.modules:
        os._exit(code)
    sys.exit(code)
