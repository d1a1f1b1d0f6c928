"""Notes: what a user should know about a result that is no error."""

import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path

_PACKAGE = str(Path(__file__).parents[1])
_places: ContextVar[tuple[object, ...]] = ContextVar("places", default=())


class Note(UserWarning):
    """A choice that geonas made for you, or something that it left out.

    In Python it is a warning. The command line prints it as one line on stderr.
    """


def note(message: str) -> None:
    """Warn with a `Note`, which points at the first caller outside geonas.

    Args:
        message: One line. Within `geonas.files.text.located`, the file's name goes before it.
    """
    frame, level = sys._getframe(), 1
    while frame.f_back and frame.f_code.co_filename.startswith((_PACKAGE, "<string>")):
        frame, level = frame.f_back, level + 1
    warnings.warn(": ".join(map(str, (*_places.get(), message))), Note, stacklevel=level)


@contextmanager
def noting_at(place: object) -> Iterator[None]:
    """Put `place` before every note inside."""
    outer = _places.get()
    _places.set((*outer, place))
    try:
        yield
    finally:
        _places.set(outer)
