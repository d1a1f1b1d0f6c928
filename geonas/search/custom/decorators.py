"""The decorators that let a user's function run in the compiled loop."""

import inspect
from collections.abc import Callable
from numbers import Integral
from random import Random
from typing import Any

import numpy as np

from geonas.base.errors import InputError, quote
from geonas.search.custom.helpers import constants, frozen, with_helpers
from geonas.search.custom.identity import arguments, shown

_RECEIVES = {
    "mutation": ("x", "rng"),
    "crossover": ("x", "mate", "rng"),
    "selection": ("pool", "rng"),
    "parent_selection": ("pool", "rng"),
    "training": ("block", "rng"),
}
"""The kernels that each kind of part receives, before its parameters."""

_GENERATORS = (Random, np.random.RandomState, np.random.Generator, np.random.BitGenerator)

_compiled: dict[tuple[Any, ...], Any] = {}


class OwnPart:
    """A decorated function of your own, with values for its parameters.

    Call it with parameters for another: `burst(k=4)`. One compilation serves all their values.

    Attributes:
        kind: "mutation", "crossover", "selection", "parent_selection" or "training".
        function: the undecorated function.
        parameters: the value of each of its further arguments.
    """

    def __init__(self, kind: str, function: Callable[..., Any], **parameters: Any) -> None:
        if not inspect.isfunction(function):
            raise InputError(f"@geonas.{kind} goes on a function, not on {quote(function)}")
        received = _RECEIVES[kind]
        takes = list(inspect.signature(function).parameters.values())
        takes_any = any(each.kind in (each.VAR_POSITIONAL, each.VAR_KEYWORD) for each in takes)
        if len(takes) < len(received) or takes_any:
            raise InputError(
                f"{kind} {function.__name__} must take ({', '.join(received)}) and then named "
                "parameters"
            )
        defaults = {each.name: each.default for each in takes[len(received) :]}
        if unknown := set(parameters) - set(defaults):
            raise InputError(f"{kind} {function.__name__} has no parameter {min(unknown)}")
        self.kind = kind
        self.function = function
        self.parameters = defaults | parameters
        self.__doc__ = function.__doc__

    def __call__(self, /, *values: Any, **parameters: Any) -> "OwnPart":
        """The same part with other `values` by position, or `parameters` by name."""
        if len(values) > len(self.parameters):
            raise InputError(f"{self!r} is called with its parameters alone. Give it to Algorithm")
        named = dict(zip(self.parameters, values, strict=False))
        return OwnPart(self.kind, self.function, **self.parameters | named | parameters)

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, OwnPart)
            and self.kind == other.kind
            and self.function == other.function
            and repr(arguments(self)) == repr(arguments(other))
        )

    def __hash__(self) -> int:
        return hash(self.function)

    @property
    def __name__(self) -> str:
        if not self.parameters:
            return self.function.__name__
        values = ", ".join(f"{name}={shown(value)}" for name, value in self.parameters.items())
        return f"{self.function.__name__}({values})"

    def __repr__(self) -> str:
        return f"{self.kind} {self.__name__}"

    def arguments(self) -> tuple[Any, ...]:
        """The parameters in order. Lists and arrays become arrays that no run can change."""
        called = self.function.__name__
        for name, value in self.parameters.items():
            if value is inspect.Parameter.empty:
                raise InputError(f"{self.kind} {called} needs its {name}: {called}({name}=...)")
            if isinstance(value, _GENERATORS):
                raise InputError(
                    f"{self.kind} {called} has a generator as {name}. Draw only from rng"
                )
        return tuple(map(frozen, self.parameters.values()))

    def callee(self, compiled: bool) -> Any:
        """The function for one of the loops. It takes all its arguments by position."""
        if not compiled:
            return _PlainCallee(self)
        from geonas.compiling.jit import users

        key = tuple(constants(self.function))
        if key not in _compiled:
            _compiled[key] = with_helpers(self.function, users)
        return _compiled[key]


class _PlainCallee:
    """A decorated function in the plain loop, held to the rules of the compiled one."""

    def __init__(self, part: OwnPart) -> None:
        self._part = part
        self._function = with_helpers(part.function, None)

    def __reduce__(self) -> tuple[Any, ...]:
        return _PlainCallee, (self._part,)

    def __call__(self, *arguments: Any) -> int | None:
        part = self._part
        try:
            returned = self._function(*arguments)
        except Exception as error:
            raise InputError(f"{part!r} failed: {error}") from error
        if part.kind == "parent_selection":
            if not isinstance(returned, Integral):
                raise InputError(f"{part!r} must return a parent's index, not {quote(returned)}")
            return int(returned)
        if returned is not None:
            raise InputError(f"{part!r} must work in place, and not return {quote(returned)}")
        return None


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


def parent_selection(function: Callable[..., int]) -> OwnPart:
    """Make a choice of parents that runs at compiled speed, as `mutation` does.

    Args:
        function: `function(pool, rng, **parameters)`, which returns the index of the parent that
            breeds. It is called once for each offspring. The `Pool` holds only the μ parents, as
            its members 0..μ − 1.

    Returns:
        The value for `Algorithm(parent_selection=...)`.

    >>> @parent_selection
    ... def duel(pool, rng):
    ...     one = rng.randrange(pool.parents)
    ...     other = rng.randrange(pool.parents)
    ...     return other if pool.better(other, one) else one
    >>> duel
    parent_selection duel
    """
    return OwnPart("parent_selection", function)


def training(function: Callable[..., None]) -> OwnPart:
    """Make a training step that runs at compiled speed, as `mutation` does.

    Args:
        function: `function(block, rng, **parameters)`, which changes the `OwnBlock` that geonas
            drew. The change is undone, that of the block's memory too, if the fitness falls.

    Returns:
        The value for `Algorithm(training=...)`.

    >>> @training
    ... def gaussian(block, rng, sigma=0.05):
    ...     k = rng.randrange(block.neurons)
    ...     angle, bias = block.get(k)
    ...     block.set(k, angle + rng.gauss(0.0, sigma), bias + rng.gauss(0.0, sigma))
    >>> gaussian(sigma=0.02)
    training gaussian(sigma=0.02)
    """
    return OwnPart("training", function)
