"""The command line: a thin front, with no mathematics of its own."""

import os
import sys
from typing import NoReturn

from geonas.base.errors import CheckFailed, InputError
from geonas.cli.streams import guarded_streams, printing_notes


def main() -> None:
    """Run a command. Exits 0, or 1 if a check failed, 2 on bad input, and 130 on Ctrl-C."""
    with guarded_streams(), printing_notes():
        try:
            _run()
        except InputError as error:
            _fail(2, str(error))
        except CheckFailed as error:
            _fail(1, str(error))
        except MemoryError:
            _fail(2, "out of memory. Try a smaller problem; docs/limits.md gives the costs")
        except (KeyboardInterrupt, SystemExit) as stop:
            if getattr(stop, "code", 130) != 130:
                raise
            print("Interrupted.", file=sys.stderr, flush=True)
            os._exit(130)  # every file is closed by now; do not wait for the compiler or the solver


def _run() -> None:
    from geonas.cli.app import app

    try:
        app(prog_name="geonas")
    finally:
        sys.stdout.flush()


def _fail(code: int, message: str) -> NoReturn:
    print(f"Error: {message}", file=sys.stderr, flush=True)
    sys.exit(code)
