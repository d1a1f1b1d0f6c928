"""A decorated function and the helpers that it calls, made ready for one loop or the other."""

import inspect
import sys
from collections.abc import Callable
from pathlib import Path
from types import CellType, CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

from geonas.base.errors import InputError, quote


def frozen(value: Any) -> Any:
    """A value with each list or array in it turned into an array that no run can change."""
    if isinstance(value, tuple):
        make = getattr(value, "_make", tuple)
        return make(map(frozen, value))
    if isinstance(value, list | np.ndarray):
        try:
            value = np.array(value, order="C")
        except ValueError:
            raise InputError(
                f"a decorated part gets the list {quote(value)} as an array, so its rows must be "
                "equally long. Pad them, or pass each row by itself"
            ) from None
        value.flags.writeable = False
    return value


def with_helpers(
    function: Any, compile_one: Callable[[Any], Any] | None, callers: tuple[Any, ...] = ()
) -> Any:
    """A copy of a function that takes all its arguments by position, with copies of its helpers.

    A helper is a function of the user's, with or without `numba.njit`, that it names as a global,
    in its closure, or in a module of the user's.

    Args:
        function: a Python function.
        compile_one: is applied to the copy and to each helper's, or None to leave them as Python.
        callers: the functions on the way here. A recursive call is left as it is.
    """
    code = function.__code__
    names = _global_names(code)
    callers = (*callers, function)

    def prepared(value: Any, modules: tuple[ModuleType, ...] = ()) -> Any:
        if inspect.ismodule(value) and _is_users(value) and value not in modules:
            replaced = replacements(vars(value), (*modules, value))
            if replaced:
                stand_in = ModuleType(value.__name__)
                vars(stand_in).update(vars(value) | replaced)
                return stand_in
        helper = getattr(value, "py_func", value)
        if not inspect.isfunction(helper) or helper in callers:
            return value
        if _is_helper(helper, function):
            return with_helpers(helper, compile_one, callers)
        return value

    def replacements(namespace: dict[str, Any], modules: tuple[ModuleType, ...] = ()) -> Any:
        used = {name: prepared(namespace[name], modules) for name in names if name in namespace}
        return {name: value for name, value in used.items() if value is not namespace[name]}

    parameters = inspect.signature(function).parameters.values()
    defaults = tuple(each.default for each in parameters if each.default is not each.empty)
    copy = FunctionType(
        code.replace(co_argcount=code.co_argcount + code.co_kwonlyargcount, co_kwonlyargcount=0),
        function.__globals__ | replacements(function.__globals__),
        function.__name__,
        defaults if compile_one is None else frozen(defaults),  # Numba has no constant lists
        tuple(CellType(prepared(cell.cell_contents)) for cell in function.__closure__ or ()),
    )
    return copy if compile_one is None else compile_one(copy)


def constants(function: Any, callers: tuple[Any, ...] = ()) -> list[Any]:
    """All that Numba freezes when it compiles a function: its code, and the values it reads."""
    names = _global_names(function.__code__)
    values = [cell.cell_contents for cell in function.__closure__ or ()]
    values += [function.__globals__[name] for name in names if name in function.__globals__]
    found = [function.__code__, repr((function.__defaults__, function.__kwdefaults__))]
    modules = []
    for value in values:  # the list grows meanwhile
        helper = getattr(value, "py_func", value)
        if inspect.ismodule(value) and value not in modules:
            modules.append(value)
            values += [vars(value)[name] for name in names if name in vars(value)]
        elif inspect.isfunction(helper) and helper not in callers and _is_helper(helper, function):
            found += constants(helper, (*callers, function))
        else:
            with np.printoptions(threshold=sys.maxsize, floatmode="unique"):
                found.append(repr(value))
    return found


def _is_helper(helper: Any, function: Any) -> bool:
    return _is_users(helper) or helper.__module__ == function.__module__


def _global_names(code: CodeType) -> list[str]:
    """The names of the globals and attributes in some code, nested code included."""
    nested = [_global_names(value) for value in code.co_consts if inspect.iscode(value)]
    return sorted(set(code.co_names).union(*nested))


def _is_users(code: Any) -> bool:
    """Whether a module, or that of a function, is neither geonas's, a library's nor Python's own.

    `__main__` is always the user's. On a worker it is the worker's own program, but the functions
    of the user's script arrive there under that name.
    """
    module = code.__name__ if inspect.ismodule(code) else code.__module__ or ""
    if module in ("__main__", "__mp_main__"):
        return True
    folders = Path(getattr(sys.modules.get(module), "__file__", None) or "").parts
    is_installed = "site-packages" in folders or "dist-packages" in folders
    return not is_installed and module.partition(".")[0] not in {"geonas", *sys.stdlib_module_names}
