"""The errors that a user sees as one message, and not as a traceback."""

import importlib
from types import ModuleType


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


def quote(value: object) -> str:
    """A value as it stands in a message: its repr, cut short."""
    if isinstance(value, int) and value.bit_length() > 200:
        return "a number of more than 60 digits"
    text = repr(value.item() if getattr(value, "shape", None) == () else value)  # type: ignore[attr-defined]
    return text if len(text) <= 60 else text[:57] + "..."
