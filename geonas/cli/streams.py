"""stdout and stderr as they may really be: full, closed, or in an encoding without Greek."""

import io
import os
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout, suppress
from typing import Any, TextIO

from geonas.base.errors import InputError
from geonas.base.notes import Note

_ESCAPES = "backslashreplace"  # λ is printed as \u03bb where the encoding lacks it


def spelled(text: str, stream: object) -> str:
    """Text as a stream will print it, so that a table can measure its width."""
    encoding = getattr(stream, "encoding", None) or "utf-8"
    return text.encode(encoding, _ESCAPES).decode(encoding)


class _Guarded:
    """A stream that escapes what its encoding lacks, and fails at most with an InputError.

    Args:
        stream: stdout or stderr, which is None if the process was started without it.
        must_arrive: Whether it is an error to lose text, for any cause but a reader that has left.

    Attributes:
        abandoned: Whether text is dropped, as the stream is closed or has failed.
    """

    def __init__(self, stream: TextIO | None, must_arrive: bool) -> None:
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors=_ESCAPES)
        self._stream = stream
        self._must_arrive = must_arrive
        self._failure = ""
        self.abandoned = stream is None

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

    def isatty(self) -> bool:
        return self._stream is not None and self._stream.isatty()

    def write(self, text: str) -> int:
        self._call("write", text)
        return len(text)

    def flush(self) -> None:
        self._call("flush")

    def _call(self, method: str, *arguments: str) -> None:
        try:
            if not self.abandoned:
                getattr(self._stream, method)(*arguments)
        except OSError as error:
            self.abandoned = True
            if self._must_arrive and not isinstance(error, BrokenPipeError):
                self._failure = error.strerror or str(error)
            with suppress(OSError):  # or else Python fails again, on its way out
                os.dup2(os.open(os.devnull, os.O_WRONLY), self.fileno())
        if self._failure:  # every time, since a caller may have swallowed it
            raise InputError(f"cannot print the result: {self._failure}. Send it elsewhere")


def stdout_is_abandoned() -> bool:
    """Whether nobody reads what is printed any more, as after `| head`."""
    return bool(getattr(sys.stdout, "abandoned", False))


@contextmanager
def guarded_streams() -> Iterator[None]:
    """Inside, output that is lost raises an InputError. A reader that has had enough does not."""
    out: Any = _Guarded(sys.stdout, must_arrive=True)
    err: Any = _Guarded(sys.stderr, must_arrive=False)
    with redirect_stdout(out), redirect_stderr(err):
        yield


@contextmanager
def printing_notes() -> Iterator[None]:
    """Inside, each different `Note` is one line on stderr."""
    show_other = warnings.showwarning
    printed = set()

    def show(message: Warning | str, category: type[Warning], *where: Any, **more: Any) -> None:
        if not issubclass(category, Note):
            show_other(message, category, *where, **more)
        elif str(message) not in printed:
            printed.add(str(message))
            print(f"Note: {message}", file=sys.stderr)

    with warnings.catch_warnings(action="always", category=Note):
        warnings.showwarning = show
        yield
