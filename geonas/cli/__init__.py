"""The command line: a thin front, with no mathematics of its own."""

import os
import sys
from typing import NoReturn

from geonas.base.errors import CheckFailed, InputError
from geonas.cli.streams import guarded_streams, printing_notes
from geonas.files.ledger import guarding_inputs

_CHECK_FAILED = 1
_CANNOT_RUN = 2  # bad input, or a failure outside geonas
_INTERRUPTED = 130  # as shells report SIGINT


def main() -> None:
    """Run a command. Exits 0, or 1 if a check failed, 2 if it could not run, and 130 on Ctrl-C."""
    with guarded_streams(), printing_notes(), guarding_inputs():
        try:
            _run()
        except InputError as error:
            _fail(_CANNOT_RUN, str(error))
        except CheckFailed as error:
            _fail(_CHECK_FAILED, str(error))
        except MemoryError:
            _fail(
                _CANNOT_RUN, "out of memory. Try a smaller problem; docs/limits.md gives the costs"
            )
        except OSError as error:
            if error.errno is None:  # not the system's refusal, but some code's own error
                raise
            place = "" if error.filename is None else f"cannot use {error.filename}: "
            _fail(_CANNOT_RUN, f"{place}{error.strerror}")
        except KeyboardInterrupt:
            _exit_interrupted()
        except SystemExit as stop:
            if stop.code == _INTERRUPTED:  # Typer turns Ctrl-C into this
                _exit_interrupted()
            raise


def _exit_interrupted() -> NoReturn:
    print("Interrupted.", file=sys.stderr, flush=True)
    os._exit(_INTERRUPTED)  # every file is closed by now; do not wait for the compiler or solver


def _run() -> None:
    from geonas.cli.app import app

    try:
        app(prog_name="geonas")
    finally:
        sys.stdout.flush()


def _fail(code: int, message: str) -> NoReturn:
    print(f"Error: {message}", file=sys.stderr, flush=True)
    sys.exit(code)
