"""The errors that a user sees as one message, and not as a traceback."""

import importlib
from types import ModuleType
from typing import Any

_QUOTED_CHARACTERS = 60
_QUOTED_BITS = 200  # 2²⁰⁰ has 61 digits; Python refuses to print some much longer numbers


class InputError(ValueError):
    """A value, file or request that geonas cannot use. The message names it and the remedy."""


class Refusal(InputError):
    """An `InputError` from compiled code, which cannot format: a template, and then its values."""

    def __str__(self) -> str:
        return str(self.args[0].format(*self.args[1:]))


class MissingExtraError(InputError, ImportError):
    """An optional dependency is not installed."""


class CheckFailed(RuntimeError):
    """Two routes that must agree did not, so there is no result. The command line exits with 1."""


def import_extra(module: str, extra: str) -> ModuleType:
    """Import an optional dependency, or say which line installs it."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise MissingExtraError(
            f"this needs {module}, from the '{extra}' extra. In the geonas folder, run: "
            f'pip install -c constraints.txt ".[{extra}]"'
        ) from error


def quote(value: Any) -> str:
    """A value as it stands in a message: its repr, cut short."""
    if isinstance(value, int) and value.bit_length() > _QUOTED_BITS:
        return f"a number of more than {_QUOTED_CHARACTERS} digits"
    if getattr(value, "shape", None) == ():  # a scalar of NumPy or torch
        value = value.item()
    text = repr(value)
    if len(text) <= _QUOTED_CHARACTERS:
        return text
    return text[: _QUOTED_CHARACTERS - len("...")] + "..."
