"""Naming a user's function, and telling one version of it from another."""

import hashlib
import inspect
import sys
from collections.abc import Mapping
from contextlib import suppress
from functools import partial
from numbers import Number
from pathlib import Path, PurePath
from typing import Any

import numpy as np

_DEPTH = 6


def name_of(function: Any) -> str:
    """What to call a function in a report."""
    if isinstance(function, partial):
        given = [shown(value) for value in function.args]
        given += [f"{key}={shown(value)}" for key, value in function.keywords.items()]
        return f"{name_of(function.func)}({', '.join(given)})"
    return str(getattr(function, "__name__", type(function).__name__))


def shown(value: object) -> str:
    """A parameter's value in a name."""
    return _Reader(deep=False).describe(value, 2)[:30]


def held_values(function: Any) -> dict[str, str]:
    """The plain numbers and words that a function holds, which may tell it from its namesakes."""
    if inspect.ismethod(function):
        function = function.__self__
    if inspect.isfunction(function):
        parameters = inspect.signature(function).parameters
        values = {name: parameter.default for name, parameter in parameters.items()}
        values |= inspect.getclosurevars(function).nonlocals
    else:
        values = _attributes(function)
    return {k: shown(v) for k, v in values.items() if isinstance(v, int | float | str | np.generic)}


def digest(value: object, *, deep: bool = True) -> str:
    """A digest of some functions' code and of the values that they hold or read.

    It can never be complete. Result files of format 1 hold digests that are not `deep`.
    """
    text = _Reader(deep).describe(value, _DEPTH + 4 * deep)
    return hashlib.sha256(text.encode()).hexdigest()[:16]


class _Reader:
    """Makes text that is the same in every process, so with no address and no set order in it."""

    def __init__(self, deep: bool) -> None:
        self._deep = deep
        self._seen: dict[int, Any] = {}

    def describe(self, value: Any, depth: int) -> str:
        if isinstance(value, int | float | str | bytes | range | np.generic | None):
            return repr(value)
        tensor = (
            self._deep and type(value).__module__.startswith("torch") and hasattr(value, "tolist")
        )
        if isinstance(value, np.ndarray) or tensor:
            return hashlib.sha256(repr(value.tolist()).encode()).hexdigest()
        opened = self._deep and inspect.isclass(value) and is_users(value)
        if (
            inspect.ismodule(value) or inspect.isclass(value) or inspect.isbuiltin(value)
        ) and not opened:
            return str(value.__name__)
        if not depth or id(value) in self._seen:
            return type(value).__name__
        if self._deep and (opened or inspect.isfunction(value)):
            self._seen[id(value)] = value
        parts = [self.describe(part, depth - 1) for part in self._parts(value)]
        return f"({', '.join(sorted(parts) if isinstance(value, set | frozenset) else parts)})"

    def _parts(self, value: Any) -> list[Any]:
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
            return self._function_parts(value)
        if self._deep:
            return _deep_parts(value)
        own = type(value).__module__.partition(".")[0] not in ("geonas", "torch")
        call = inspect.getattr_static(type(value), "__call__", None)
        state = getattr(value, "__dict__", {}) if own else {}
        return [type(value), call if own and inspect.isfunction(call) else None, state]

    def _function_parts(self, function: Any) -> list[Any]:
        text, names = function.__code__, _names(function.__code__)
        with suppress(OSError):  # its source is the same under every Python, where there is one
            text = inspect.getsource(function)
        read = [function.__globals__[name] for name in names if name in function.__globals__]
        if self._deep:  # settings.RATE
            modules = [vars(m) for m in read if inspect.ismodule(m) and is_users(m)]
            read += [module[name] for module in modules for name in names if name in module]
        # Helpers beside the function count as part of it. A library's functions do not.
        own = [
            value
            for value in read
            if not callable(value)
            or getattr(value, "__module__", "") == function.__module__
            or (self._deep and (is_users(value) or not inspect.isroutine(value)))
        ]
        held = [cell.cell_contents for cell in function.__closure__ or ()]
        return [text, function.__defaults__, function.__kwdefaults__, *held, *own]


def _deep_parts(value: Any) -> list[Any]:
    if inspect.isclass(value):
        bases = [vars(base) for base in value.__mro__ if is_users(base)]
        members = [item for base in bases for item in base.items()]
        kept = [m for m in members if m[0] == "__call__" or not m[0].startswith(("__", "_abc"))]
        return [value.__name__, *kept]
    package = type(value).__module__
    if hasattr(value, "state_dict") and hasattr(value, "forward"):
        return [type(value), value.state_dict(), _public(value)]
    if is_users(type(value)) or package.startswith("geonas.search.custom"):
        return [type(value), _attributes(value)]
    for wrapped in ("py_func", "fget", "__wrapped__", "func"):  # Numba, property, cache
        if inspect.isfunction(inner := getattr(value, wrapped, None)):
            return [inner]
    if isinstance(value, PurePath | Number) or package.startswith("geonas.problem"):
        return [repr(value)]
    # A library's object counts by its settings, and not by its caches or whom it knows.
    settings = {k: v for k, v in _public(value).items() if not hasattr(v, "__dict__")}
    return [type(value), None if package.startswith("geonas") else settings]


def _public(value: Any) -> dict[str, Any]:
    return {k: v for k, v in getattr(value, "__dict__", {}).items() if not k.startswith("_")}


def _attributes(value: Any) -> dict[str, Any]:
    slots = [
        name
        for base in type(value).__mro__
        for name, member in vars(base).items()
        if inspect.ismemberdescriptor(member)
    ]
    held = {name: getattr(value, name, None) for name in slots if not name.startswith("__")}
    return held | dict(getattr(value, "__dict__", {}))


def is_users(code: Any) -> bool:
    """Whether a module, or that of a class or function, is neither a library's nor Python's own."""
    name = code.__name__ if inspect.ismodule(code) else getattr(code, "__module__", None) or ""
    if name.partition(".")[0] in (*sys.stdlib_module_names, "geonas"):
        return False
    folders = Path(getattr(sys.modules.get(name), "__file__", None) or "").parts
    return not {"site-packages", "dist-packages"} & set(folders)


def _names(code: Any) -> list[str]:
    inner = [name for part in code.co_consts if inspect.iscode(part) for name in _names(part)]
    return sorted({*code.co_names, *inner})
