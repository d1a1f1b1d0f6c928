"""Naming a user's function, and telling one version of it from another.

Result files hold the digests made here, so the text behind a digest must never change.
"""

import hashlib
import inspect
from collections.abc import Mapping
from contextlib import suppress
from functools import partial
from numbers import Number
from pathlib import PurePath
from typing import Any

import numpy as np

from geonas.compiling.fingerprints import global_names, is_library

# How many levels of members, attributes and helpers a description follows.
DEEP_LEVELS = 10
_SHALLOW_LEVELS = 6
_NAME_LEVELS = 2

_LONGEST_SHOWN = 30  # characters of a value in a name
_WRAPPED = ("py_func", "fget", "__wrapped__", "func")  # by njit, property, cache, cached_property
_OWN_WRAPPERS = "geonas.search.custom"  # the package of `OwnPart` and `NoisyEvaluator`


def name_of(function: Any) -> str:
    """What to call a function in a report."""
    if isinstance(function, partial):
        given = [shown(value) for value in function.args]
        given += [f"{key}={shown(value)}" for key, value in function.keywords.items()]
        return f"{name_of(function.func)}({', '.join(given)})"
    return str(getattr(function, "__name__", type(function).__name__))


def shown(value: object) -> str:
    """A parameter's value in a name."""
    return Describer(deep=False).describe(value, _NAME_LEVELS)[:_LONGEST_SHOWN]


def held_values(function: Any) -> dict[str, str]:
    """The plain numbers and words that a function holds, which may tell it from its namesakes."""
    if inspect.ismethod(function):
        function = function.__self__
    if inspect.isfunction(function):
        parameters = inspect.signature(function).parameters
        values = {name: parameter.default for name, parameter in parameters.items()}
        values |= inspect.getclosurevars(function).nonlocals
    elif isinstance(function, partial):
        values = function.keywords
    elif type(function).__module__.startswith(_OWN_WRAPPERS) and hasattr(function, "parameters"):
        values = function.parameters
    else:
        values = _attributes(function)
    return {
        name: shown(value.item() if isinstance(value, np.generic) else value)
        for name, value in values.items()
        if isinstance(value, int | float | str | np.generic)
    }


def digest(value: object, *, deep: bool = True) -> str:
    """A digest of some functions' code and of the values that they hold or read.

    It can never be complete. Result files of format 1 hold digests that are not `deep`.
    """
    text = Describer(deep).describe(value, DEEP_LEVELS if deep else _SHALLOW_LEVELS)
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def is_users(code: Any) -> bool:
    """Whether a module, or that of a class or function, is neither a library's nor Python's own.

    `__main__` is always the user's. On a worker it is the worker's own program, but the functions
    of the user's script arrive there under that name.
    """
    module = code.__name__ if inspect.ismodule(code) else getattr(code, "__module__", None) or ""
    if module in ("__main__", "__mp_main__"):
        return True
    return module.partition(".")[0] != "geonas" and not is_library(module)


class Describer:
    """Turns a value into text that is the same in every process: no address or set order is in it.

    A `deep` one also looks into a user's classes and modules, tensors and wrapped functions.
    """

    def __init__(self, deep: bool) -> None:
        self._deep = deep
        self._described: dict[int, Any] = {}  # functions and classes, which may refer to each other

    def describe(self, value: Any, levels: int) -> str:
        """The text of a value, which follows what it holds for so many `levels`."""
        if isinstance(value, int | float | str | bytes | range | np.generic | None):
            return repr(value)
        if isinstance(value, np.ndarray) or (self._deep and _is_tensor(value)):
            return hashlib.sha256(repr(value.tolist()).encode()).hexdigest()
        is_open_class = self._deep and inspect.isclass(value) and is_users(value)
        is_named = inspect.ismodule(value) or inspect.isclass(value) or inspect.isbuiltin(value)
        if is_named and not is_open_class:
            return str(value.__name__)
        if not levels or id(value) in self._described:
            return type(value).__name__
        if self._deep and (is_open_class or inspect.isfunction(value)):
            self._described[id(value)] = value
        texts = self.describe_contents(value, levels - 1)
        if isinstance(value, set | frozenset):
            texts.sort()
        return f"({', '.join(texts)})"

    def describe_contents(self, value: Any, levels: int) -> list[str]:
        """The text of each thing that a container, a function, a class or an object holds."""
        return [self.describe(content, levels) for content in self._contents(value)]

    def _contents(self, value: Any) -> list[Any]:
        if isinstance(value, Mapping):
            return [half for item in value.items() for half in item]
        if isinstance(value, list | tuple | set | frozenset):
            return list(value)
        if isinstance(value, partial):
            return [value.func, *value.args, value.keywords]
        if inspect.ismethod(value):
            return [value.__func__, value.__self__]
        if inspect.iscode(value):
            return [value.co_code, value.co_names, *value.co_consts]
        if inspect.isfunction(value):
            return self._function_contents(value)
        if not self._deep:
            return _shallow_object_contents(value)
        return _class_contents(value) if inspect.isclass(value) else _object_contents(value)

    def _function_contents(self, function: Any) -> list[Any]:
        code = function.__code__
        names = global_names(code)
        with suppress(OSError):  # its source is the same under every Python, where there is one
            code = inspect.getsource(function)
        read = [function.__globals__[name] for name in names if name in function.__globals__]
        if self._deep:  # such as `settings.RATE`
            modules = [vars(value) for value in read if inspect.ismodule(value) and is_users(value)]
            read += [module[name] for module in modules for name in names if name in module]
        counted = [value for value in read if self._is_part_of(function, value)]
        held = [cell.cell_contents for cell in function.__closure__ or ()]
        return [code, function.__defaults__, function.__kwdefaults__, *held, *counted]

    def _is_part_of(self, function: Any, value: Any) -> bool:
        """Whether a global is part of a function that reads it, as all but library routines are."""
        if not callable(value) or getattr(value, "__module__", "") == function.__module__:
            return True
        # From Python 3.14 on, `inspect` takes a partial for a routine.
        is_object = isinstance(value, partial) or not inspect.isroutine(value)
        return self._deep and (is_object or is_users(value))


def _is_tensor(value: Any) -> bool:
    return type(value).__module__.startswith("torch") and hasattr(value, "tolist")


def _shallow_object_contents(value: Any) -> list[Any]:
    if type(value).__module__.partition(".")[0] in ("geonas", "torch"):
        return [type(value), None, {}]
    call = inspect.getattr_static(type(value), "__call__", None)
    return [type(value), call if inspect.isfunction(call) else None, getattr(value, "__dict__", {})]


def _class_contents(users_class: type) -> list[Any]:
    bases = [base for base in users_class.__mro__ if is_users(base)]
    members = [
        (name, member)
        for base in bases
        for name, member in vars(base).items()
        if name == "__call__" or not name.startswith(("__", "_abc"))
    ]
    return [users_class.__name__, *members]


def _object_contents(value: Any) -> list[Any]:
    kind = type(value)
    if hasattr(value, "state_dict") and hasattr(value, "forward"):  # a torch module
        return [kind, value.state_dict(), _public_attributes(value)]
    if is_users(kind) or kind.__module__.startswith(_OWN_WRAPPERS):
        return [kind, _attributes(value)]
    for name in _WRAPPED:
        if inspect.isfunction(inner := getattr(value, name, None)):
            return [inner]
    if isinstance(value, PurePath | Number) or kind.__module__.startswith("geonas.problem"):
        return [repr(value)]
    if kind.__module__.startswith("geonas"):
        return [kind, None]
    # A library's object counts by its settings, and not by its caches or the objects it refers to.
    attributes = _public_attributes(value).items()
    return [kind, {name: held for name, held in attributes if not hasattr(held, "__dict__")}]


def _public_attributes(value: Any) -> dict[str, Any]:
    attributes = getattr(value, "__dict__", {})
    return {name: held for name, held in attributes.items() if not name.startswith("_")}


def _attributes(value: Any) -> dict[str, Any]:
    """An object's attributes, be they in slots or in its `__dict__`."""
    slots = [
        name
        for base in type(value).__mro__
        for name, member in vars(base).items()
        if inspect.ismemberdescriptor(member) and not name.startswith("__")
    ]
    in_slots = {name: getattr(value, name, None) for name in slots}
    return in_slots | dict(getattr(value, "__dict__", {}))
