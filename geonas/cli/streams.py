"""stdout and stderr as they may really be: full, closed, or in an encoding without Greek."""

import os
import sys
import unicodedata
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout, suppress
from typing import Any, TextIO

from geonas.base.errors import InputError
from geonas.base.notes import Note

_SIGNS = {"−": "-", "–": "-", "×": "x", "·": "*", "±": "+-", "≤": "<=", "≥": ">=", "≠": "!="}
_SPELLED = _SIGNS | {"Σ": "sum ", "λ": "lambda", "≈": "~", "→": "->", "∞": "infinity", "√": "sqrt "}


def spelled(text: str, stream: object) -> str:
    """Text in which each character that the stream's encoding lacks is spelled out."""
    encoding = getattr(stream, "encoding", None) or "utf-8"
    if text.isascii() or _fits(text, encoding):
        return text
    lacking = (character for character in set(text) if not _fits(character, encoding))
    return text.translate({ord(character): _spell(character) for character in lacking})


def _fits(text: str, encoding: str) -> bool:
    try:
        text.encode(encoding)
    except UnicodeEncodeError:
        return False
    return True


def _spell(character: str) -> str:
    """A character in ASCII: by the table, its Greek name, its base letter, or else its escape."""
    if character in _SPELLED:
        return _SPELLED[character]
    name = unicodedata.name(character, "")
    plain = unicodedata.normalize("NFKD", character).encode("ascii", "ignore").decode()
    if name.startswith("GREEK") and not plain:
        letter = name.split(" WITH ")[0].split()[-1]
        return letter.title() if character.isupper() else letter.lower()
    if name.startswith("SUPERSCRIPT") and plain:
        return f"^{plain}"
    return plain or character.encode("ascii", "backslashreplace").decode()


class _Guarded:
    """A stream that spells out what its encoding lacks, and fails at most with an InputError.

    Args:
        stream: stdout or stderr, which is None if the process was started without it.
        must_arrive: Whether it is an error to lose text, for any cause but a reader that has left.

    Attributes:
        abandoned: Whether text is dropped, as the stream is closed or has failed.
    """

    def __init__(self, stream: TextIO | None, must_arrive: bool) -> None:
        self._stream = stream
        self._must_arrive = must_arrive
        self._failure = ""
        self.abandoned = stream is None

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

    def isatty(self) -> bool:
        return self._stream is not None and self._stream.isatty()

    def write(self, text: str) -> int:
        self._call("write", spelled(text, self._stream))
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
