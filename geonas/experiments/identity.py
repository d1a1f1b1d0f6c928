"""Naming a user's function, and telling one version of it from another."""

import hashlib
import inspect
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np

_DEPTH = 6


def name_of(function: Callable[..., Any]) -> str:
    """What to call a function in a report."""
    if isinstance(function, partial):
        given = [_describe(value, 2)[:30] for value in function.args]
        given += [f"{key}={_describe(value, 2)[:30]}" for key, value in function.keywords.items()]
        return f"{name_of(function.func)}({', '.join(given)})"
    return getattr(function, "__name__", type(function).__name__)


def digest(value: object) -> str:
    """A digest of some functions' code and of the values that they hold or read."""
    return hashlib.sha256(_describe(value, _DEPTH).encode()).hexdigest()[:16]


def _describe(value: Any, depth: int) -> str:
    """Text that is the same in every process, so with no address and no set order in it."""
    if isinstance(value, int | float | str | bytes | range | np.generic | None):
        return repr(value)
    if isinstance(value, np.ndarray):
        return hashlib.sha256(repr(value.tolist()).encode()).hexdigest()
    if inspect.ismodule(value) or inspect.isclass(value) or inspect.isbuiltin(value):
        return str(value.__name__)
    if not depth:
        return type(value).__name__
    parts = [_describe(part, depth - 1) for part in _parts(value)]
    return f"({', '.join(sorted(parts) if isinstance(value, set | frozenset) else parts)})"


def _parts(value: Any) -> list[Any]:
    if isinstance(value, Mapping):
        return [part for item in value.items() for part in item]
    if isinstance(value, list | tuple | set | frozenset):
        return list(value)
    if isinstance(value, partial):
        return [value.func, *value.args, value.keywords]
    if inspect.ismethod(value):
        return [value.__func__, value.__self__]
    if inspect.iscode(value):
        return [value.co_code, value.co_names, *value.co_consts]
    if inspect.isfunction(value):
        return _function_parts(value)
    own = type(value).__module__.partition(".")[0] not in ("geonas", "torch")
    call = inspect.getattr_static(type(value), "__call__", None)
    state = getattr(value, "__dict__", {}) if own else {}
    return [type(value), call if own and inspect.isfunction(call) else None, state]


def _function_parts(function: Any) -> list[Any]:
    text, names = function.__code__, _names(function.__code__)
    with suppress(OSError):  # its source is the same under every Python, where there is one
        text = inspect.getsource(function)
    read = [function.__globals__[name] for name in names if name in function.__globals__]
    # Helpers beside the function count as part of it. A library's functions do not.
    own = [
        v for v in read if not callable(v) or getattr(v, "__module__", "") == function.__module__
    ]
    held = [cell.cell_contents for cell in function.__closure__ or ()]
    return [text, function.__defaults__, function.__kwdefaults__, *held, *own]


def _names(code: Any) -> list[str]:
    inner = [name for part in code.co_consts if inspect.iscode(part) for name in _names(part)]
    return sorted({*code.co_names, *inner})
