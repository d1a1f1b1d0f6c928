"""Notes: what a user should know about a result that is no error."""

import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path

# The files of geonas, and the methods that `dataclass` generates for it.
_OWN_CODE = (str(Path(__file__).parents[1]), "<string>")
_places: ContextVar[tuple[object, ...]] = ContextVar("places", default=())
_collected: ContextVar[list[str] | None] = ContextVar("collected", default=None)
_kept: ContextVar[tuple[list[str], ...]] = ContextVar("kept", default=())


class Note(UserWarning):
    """A choice that geonas made for you, or something that it left out.

    In Python it is a warning. The command line prints it as one line on stderr.
    """


def note(message: str) -> None:
    """Warn with a `Note`, which points at the first caller outside geonas.

    Args:
        message: One line. Within `geonas.files.text.located`, the file's name goes before it.
    """
    for kept in _kept.get():
        kept.append(message)
    located = ": ".join(map(str, (*_places.get(), message)))
    if (collected := _collected.get()) is not None:
        collected.append(located)
        return
    frame = sys._getframe()
    level = 1
    while frame.f_back and frame.f_code.co_filename.startswith(_OWN_CODE):
        frame = frame.f_back
        level += 1
    warnings.warn(located, Note, stacklevel=level)


@contextmanager
def noting_at(place: object) -> Iterator[None]:
    """Put `place`, such as a file's name, before every note that is given inside."""
    outer = _places.get()
    _places.set((*outer, place))
    try:
        yield
    finally:
        _places.set(outer)


@contextmanager
def kept_notes() -> Iterator[list[str]]:
    """Keep a copy of each note that is given inside, without its place. They are still given."""
    messages: list[str] = []
    token = _kept.set((*_kept.get(), messages))
    try:
        yield messages
    finally:
        _kept.reset(token)


@contextmanager
def collected_notes() -> Iterator[list[str]]:
    """Gather this thread's notes in place of warning, as a worker does for the user's process."""
    messages: list[str] = []
    token = _collected.set(messages)
    try:
        yield messages
    finally:
        _collected.reset(token)
