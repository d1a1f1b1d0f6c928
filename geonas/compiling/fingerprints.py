"""A digest of all the code and constants that can end up in a compiled function.

It is taken from the objects in memory and never from source files, which may have changed since
they were imported. It leaves out line numbers, and whatever the function cannot reach.
"""

import hashlib
import inspect
import sys
from collections.abc import Iterable
from enum import Enum
from pathlib import Path
from types import CodeType
from typing import Any, NamedTuple

import numpy as np

from geonas.compiling.kernels import REGISTERED


class _Definition(NamedTuple):
    """One function or kernel class, without the insides of the others that it uses."""

    text: str
    uses: list[Any]


_first_seen: dict[Any, _Definition] = {}


def fingerprint(roots: Iterable[Any]) -> str | None:
    """The digest of some functions, named tuples and code objects, and of all that they use.

    It is None if any of these has been redefined since this process first saw it, as by a
    notebook's autoreload. Numba may then hold either version, so that no digest would be true.
    """
    digest = hashlib.sha256()
    reached = list(roots)
    redefined = False
    for code in reached:  # the list grows meanwhile
        definition = _define(code)
        redefined |= _first_seen.setdefault(code, definition) != definition
        reached += [used for used in dict.fromkeys(definition.uses) if used not in reached]
        places = [reached.index(used) for used in definition.uses]
        digest.update(f"{definition.text} {places}\n".encode())
    return None if redefined else digest.hexdigest()


def remember(code: Any) -> None:
    """Note a function or a kernel class as it is now, when Numba is told of it."""
    _first_seen.setdefault(code, _define(code))


def global_names(code: CodeType) -> list[str]:
    """The names of the globals and attributes in some code, nested code included, in order."""
    names = set(code.co_names)
    for constant in code.co_consts:
        if inspect.iscode(constant):
            names.update(global_names(constant))
    return sorted(names)


def is_library(module: str) -> bool:
    """Whether the module of this name is Python's own or installed, and no part of geonas."""
    package = module.partition(".")[0]
    if package == "geonas":
        return False
    folders = Path(getattr(sys.modules.get(module), "__file__", None) or "").parts
    installed = "site-packages" in folders or "dist-packages" in folders
    return installed or package in sys.stdlib_module_names


def _define(code: Any) -> _Definition:
    uses: list[Any] = []
    if inspect.iscode(code):
        return _Definition(_describe(code, (), uses), uses)
    if inspect.isclass(code):
        names: list[str] = []
        fields = code._fields  # type: ignore[attr-defined]
        contents = [code.__module__, code.__qualname__, fields, *_methods(code)]
    else:
        names = global_names(code.__code__)
        contents = [code.__code__, code.__defaults__, repr(REGISTERED.get(code))]
        contents += [cell.cell_contents for cell in code.__closure__ or ()]
        contents += _read(code.__globals__, names)
    return _Definition(_describe(tuple(contents), names, uses), uses)


def _methods(kernel_class: type) -> list[tuple[str, Any]]:
    """A kernel class's public methods and properties, inherited ones included."""
    public = [(name, member) for name, member in inspect.getmembers(kernel_class) if name[0] != "_"]
    functions = [(name, getattr(member, "fget", member)) for name, member in public]
    return [(name, function) for name, function in functions if inspect.isfunction(function)]


def _read(namespace: dict[str, Any], names: Iterable[str]) -> list[tuple[str, Any]]:
    return [(name, namespace[name]) for name in names if name in namespace]


def _describe(value: Any, names: Iterable[str], uses: list[Any]) -> str:
    """A value as text. Functions and kernel classes in it are appended to `uses` instead.

    Of a module, only the attributes with these `names` count.
    """
    value = getattr(value, "py_func", value) if callable(value) else value
    if isinstance(value, int | float | complex | str | bytes | np.generic | np.dtype | Enum | None):
        return repr(value)
    if isinstance(value, np.ndarray):
        return f"{value.dtype} {value.shape} {hashlib.sha256(value.tobytes()).hexdigest()}"
    if isinstance(value, frozenset):
        return repr(sorted(_describe(member, names, uses) for member in value))
    if isinstance(value, tuple):
        members = ", ".join(_describe(member, names, uses) for member in value)
        return f"{getattr(value, '_fields', '')}({members})"
    if inspect.iscode(value):
        arguments = (value.co_argcount, value.co_kwonlyargcount, value.co_flags, value.co_varnames)
        body = (value.co_code, value.co_exceptiontable, value.co_names, value.co_consts)
        return _describe((arguments, body), names, uses)
    if inspect.ismodule(value):
        if is_library(value.__name__):
            return value.__name__
        attributes = _read(vars(value), names)
        # A package and its modules may name each other, so no name is followed twice.
        left = [name for name in names if not inspect.ismodule(vars(value).get(name))]
        return _describe(tuple(attributes), left, uses)
    is_kernel_class = inspect.isclass(value) and value in REGISTERED
    if is_kernel_class or (inspect.isfunction(value) and not is_library(value.__module__ or "")):
        uses.append(value)
        return "used"
    if inspect.isclass(value) and issubclass(value, Enum):
        return repr(list(value))
    # Numba reads no list, dict or other object as a constant, so their contents do not count.
    named = value if hasattr(value, "__name__") else type(value)
    return f"{getattr(named, '__module__', '')}.{named.__name__}{getattr(named, '_fields', '')}"
