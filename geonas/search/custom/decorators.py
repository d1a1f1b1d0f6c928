"""The decorators that let a user's function run in the compiled loop."""

import dis
import inspect
import random
from collections.abc import Callable
from itertools import pairwise
from types import CellType, FunctionType
from typing import Any

import numpy as np

from geonas.base.errors import InputError, quote
from geonas.search.custom.identity import digest, is_users, shown

_RECEIVES = {
    "mutation": ("x", "rng"),
    "crossover": ("x", "mate", "rng"),
    "selection": ("pool", "rng"),
}
_GENERATORS = (random.Random, np.random.RandomState, np.random.Generator)
_INTERNALS = ("genes", "status", "undo", "stamps", "state", "scores", "chosen", "kept")
_compiled: dict[tuple[Any, str], Any] = {}


class OwnPart:
    """A mutation, crossover or selection of your own, with values for its parameters.

    Call it with parameters for another: `burst(k=4)`. One compilation serves all their values.

    Attributes:
        kind: "mutation", "crossover" or "selection".
        function: the undecorated function.
        parameters: the value of each of its further arguments.
    """

    def __init__(self, kind: str, function: Callable[..., None], **parameters: Any) -> None:
        given, example = len(_RECEIVES[kind]), ", ".join(_RECEIVES[kind])
        if not inspect.isfunction(function):
            raise InputError(f"@geonas.{kind} goes on a function, not on {quote(function)}")
        takes = list(inspect.signature(function).parameters.values())
        if len(takes) < given or any(p.kind in (p.VAR_POSITIONAL, p.VAR_KEYWORD) for p in takes):
            raise InputError(
                f"{kind} {function.__name__} must take ({example}) and then named parameters"
            )
        defaults = {p.name: p.default for p in takes[given:]}
        if unknown := set(parameters) - set(defaults):
            raise InputError(f"{kind} {function.__name__} has no parameter {min(unknown)}")
        self.kind, self.function, self.parameters = kind, function, defaults | parameters
        self.__doc__ = function.__doc__

    def __call__(self, /, *values: Any, **parameters: Any) -> "OwnPart":
        """The same part with other `values` by position, or `parameters` by name."""
        if len(values) > len(self.parameters):
            raise InputError(f"{self!r} is called with its parameters alone. Give it to Algorithm")
        named = dict(zip(self.parameters, values, strict=False))
        return OwnPart(self.kind, self.function, **self.parameters | named | parameters)

    def __eq__(self, other: object) -> bool:
        same = isinstance(other, OwnPart) and (self.kind, self.function) == (
            other.kind,
            other.function,
        )
        return same and digest(self.parameters) == digest(other.parameters)  # type: ignore[attr-defined]

    def __hash__(self) -> int:
        return hash(self.function)

    @property
    def __name__(self) -> str:
        values = ", ".join(f"{name}={shown(value)}" for name, value in self.parameters.items())
        return self.function.__name__ + f"({values})" * bool(values)

    def __repr__(self) -> str:
        return f"{self.kind} {self.__name__}"

    def arguments(self) -> tuple[Any, ...]:
        """The parameters in order. Lists and arrays become arrays that no run can change."""
        values = []
        for name, value in self.parameters.items():
            if value is inspect.Parameter.empty:
                called = self.function.__name__
                raise InputError(f"{self.kind} {called} needs its {name}: {called}({name}=...)")
            values.append(_frozen(value))
        return tuple(values)

    def callee(self, compiled: bool) -> Any:
        """The function for one of the loops. It takes all its arguments by position."""
        _check_code(self, self.function, set())
        if not compiled:
            return _explained(repr(self), _with_helpers(self.function, lambda plain: plain))
        from geonas.compiling.jit import guarded

        key = (self.function.__code__, digest(self.function))  # Numba freezes what it reads
        if key not in _compiled:
            _compiled[key] = _with_helpers(self.function, guarded)
        return _compiled[key]


def _frozen(value: Any) -> Any:
    if isinstance(value, tuple):
        return getattr(value, "_make", tuple)(map(_frozen, value))
    if isinstance(value, list | np.ndarray):
        value = np.array(value)
        value.flags.writeable = False
    return value


def _check_code(part: OwnPart, function: Any, seen: set[Any]) -> None:
    """Refuse, in a function or its helpers, what would go round the run's seed or the checks."""
    seen.add(function)
    held = inspect.getclosurevars(function)
    known, steps = {**held.globals, **held.nonlocals}, list(dis.get_instructions(function))
    for step, following in pairwise(steps):
        value: Any = (
            known.get(step.argval) if step.opname in ("LOAD_GLOBAL", "LOAD_DEREF") else None
        )
        if value is np and following.argval == "random":
            value = np.random
        owner = getattr(value, "__self__", value)
        if owner is random or owner is np.random or isinstance(owner, _GENERATORS):
            raise InputError(f"{part!r} uses a generator of its own. Draw only from rng")
        inside = following.opname == "LOAD_ATTR" and following.argval in _INTERNALS
        if inside and step.opname.startswith("LOAD_FAST") and step.argval not in part.parameters:
            raise InputError(f"{part!r} uses .{following.argval}, which is the loop's own")
        if (helper := _helper(value)) and helper not in seen:
            _check_code(part, helper, seen)


def _helper(value: Any) -> Any:
    """The Python function, if this is one of the user's, be it under `numba.njit` or not."""
    function = getattr(value, "py_func", value)
    return function if inspect.isfunction(function) and is_users(function) else None


def _with_helpers(function: Any, form: Callable[[Any], Any], callers: tuple[Any, ...] = ()) -> Any:
    """A copy of a function in some `form`, whose helpers are in that form too."""

    def swap(value: Any) -> Any:
        helper, chain = _helper(value), (function, *callers)
        return _with_helpers(helper, form, chain) if helper and helper not in chain else value

    code, known = function.__code__, function.__globals__
    code = code.replace(co_argcount=code.co_argcount + code.co_kwonlyargcount, co_kwonlyargcount=0)
    names = known | {name: swap(known[name]) for name in code.co_names if name in known}
    cells = tuple(CellType(swap(cell.cell_contents)) for cell in function.__closure__ or ())
    signature = inspect.signature(function).parameters.values()
    defaults = tuple(p.default for p in signature if p.default is not p.empty)
    return form(FunctionType(code, names, function.__name__, defaults, cells))


def _explained(name: str, function: Callable[..., Any]) -> Callable[..., None]:
    def call(*arguments: Any) -> None:
        try:
            returned = function(*arguments)
        except Exception as error:
            raise InputError(f"{name} failed: {error}") from error
        if returned is not None:
            raise InputError(f"{name} must work in place, and not return {quote(returned)}")

    return call


def mutation(function: Callable[..., None]) -> OwnPart:
    """Make a mutation that runs at compiled speed, and uncompiled draw for draw.

    Args:
        function: `function(x, rng, **parameters)`, which changes the `Offspring` x in place and
            draws from the `Rng`. It may use what Numba compiles, and helpers of your own.

    Returns:
        The value for `Algorithm(mutation=...)`.

    >>> @mutation
    ... def burst(x, rng, k=2):
    ...     cell = rng.randrange(x.cells)
    ...     for _ in range(k):
    ...         x.operate(cell, rng)
    >>> burst, burst(k=4)
    (mutation burst(k=2), mutation burst(k=4))
    """
    return OwnPart("mutation", function)


def crossover(function: Callable[..., None]) -> OwnPart:
    """Make a crossover that runs at compiled speed, as `mutation` does.

    Args:
        function: `function(x, mate, rng, **parameters)`, which changes the `Offspring` x, a copy
            of the parent, and reads the `Mate`.

    Returns:
        The value for `Algorithm(crossover=...)`.
    """
    return OwnPart("crossover", function)


def selection(function: Callable[..., None]) -> OwnPart:
    """Make a selection that runs at compiled speed, as `mutation` does.

    Args:
        function: `function(pool, rng, **parameters)`, which calls `keep` on the `Pool` once for
            each next parent.

    Returns:
        The value for `Algorithm(selection=...)`.
    """
    return OwnPart("selection", function)
