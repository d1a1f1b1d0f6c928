"""Catching a decorated part that draws from anything but the run's `rng`, in the plain loop.

No seed sets another generator, so one seed would give many runs. The compiled loop has Numba's
generators instead, which `jit.generators_unused` watches.
"""

import ctypes
import inspect
import os
import pickle
import random
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from types import FrameType
from typing import Any

import numpy as np

from geonas.base.errors import InputError
from geonas.base.notes import note
from geonas.compiling.fingerprints import global_names
from geonas.search.custom.identity import is_users

GENERATORS = (random.Random, np.random.RandomState, np.random.Generator, np.random.BitGenerator)

_CLOSELY_WATCHED = 8  # calls at the start of a run
_REPEATS = 3  # of a call, to tell its draws from another thread's
_DEPTH = 8  # of the helpers, attributes and containers in which generators are looked for


class ForeignDraw(InputError):
    """A generator other than the run's was drawn from."""

    def __init__(self, message: str = "it uses a generator of its own. Draw only from rng") -> None:
        super().__init__(message)


class GeneratorWatch:
    """Calls a function, and raises `ForeignDraw` if a generator moved meanwhile.

    Watched are the generators of `random` and `numpy.random`, and those that `holders` hold.
    Outside the call anyone may use them.

    The first calls are watched more closely, which is slower. They may not seed a new generator
    from the system, nor draw from torch's. And they can be repeated on a copy of their arguments,
    which shows whether it was another thread that drew. Once a thread may have done so, every call
    is watched closely.
    """

    def __init__(self, function: Callable[..., Any], *holders: object) -> None:
        self._function = function
        shared = (random.random, np.random.random)  # methods of the two global generators
        generators = _held((*shared, *holders), _DEPTH, set())
        distinct = {id(generator): generator for generator in generators}
        self._readers = [_state_reader(generator) for generator in distinct.values()]
        self._close_calls_left: float = _CLOSELY_WATCHED

    def call(self, *arguments: Any) -> Any:
        """What the function returns for `arguments`."""
        if self._close_calls_left:
            self._close_calls_left -= 1
            return self._call_closely(arguments)
        before = self._states()
        returned = self._function(*arguments)
        if self._states() != before:
            self._blame(None)
        return returned

    def _states(self) -> list[bytes]:
        return [read() for read in self._readers]

    def _states_with_torch(self) -> list[bytes]:
        torch: Any = sys.modules.get("torch")
        if not hasattr(torch, "get_rng_state"):  # it is not imported, or only half
            return self._states()
        return [*self._states(), torch.get_rng_state().numpy().tobytes()]

    def _call_closely(self, arguments: tuple[Any, ...]) -> Any:
        saved = None
        if threading.active_count() > 1:
            with suppress(TypeError, AttributeError, pickle.PickleError):
                saved = pickle.dumps(arguments)
        before = self._states_with_torch()
        returned = _without_entropy(self._function, arguments)
        if self._states_with_torch() != before:
            self._blame(saved)
        return returned

    def _blame(self, saved_arguments: bytes | None) -> None:
        """A generator moved during a call. Raise, unless another thread may have moved it."""
        if threading.active_count() == 1:
            raise ForeignDraw
        self._close_calls_left = float("inf")
        if saved_arguments is None:
            note(
                "a generator other than rng moved while a decorated part ran. Unless another "
                "thread drew from it, this run will not replay"
            )
        elif all(self._moves_again(saved_arguments) for _ in range(_REPEATS)):
            raise ForeignDraw

    def _moves_again(self, saved_arguments: bytes) -> bool:
        arguments = pickle.loads(saved_arguments)  # made in this process, never from a file
        before = self._states_with_torch()
        self._function(*arguments)
        return self._states_with_torch() != before


def _without_entropy(function: Callable[..., Any], arguments: tuple[Any, ...]) -> Any:
    """Call a function that may not ask the system for a seed, as `default_rng()` does."""
    if sys.getprofile() is not None:  # the user's own profiler has the hook
        return function(*arguments)
    asked = False

    def observe(frame: FrameType, event: str, called: object) -> None:
        nonlocal asked
        seeding = event == "call" and frame.f_code is random.Random.seed.__code__
        if called is os.urandom or (seeding and frame.f_locals["a"] is None):
            asked = True

    sys.setprofile(observe)
    try:
        returned = function(*arguments)
    finally:
        sys.setprofile(None)
    if asked:
        raise ForeignDraw
    return returned


def _held(value: Any, depth: int, seen: set[int]) -> Iterator[Any]:
    """The generators in a value, in its members and attributes, and in what its code reads."""
    if isinstance(value, int | float | str | None) or not depth or id(value) in seen:
        return
    if isinstance(value, np.random.Generator):
        yield value.bit_generator
    elif isinstance(value, np.random.RandomState):
        yield value._bit_generator
    elif isinstance(value, GENERATORS):
        yield value
    else:
        if inspect.isfunction(value):
            seen.add(id(value))
        for member in _members(value):
            yield from _held(member, depth - 1, seen)


def _members(value: Any) -> list[Any]:
    if isinstance(value, tuple | list | set | frozenset):
        return list(value)
    if isinstance(value, dict):
        return list(value.values())
    if isinstance(value, partial):
        return [value.func, *value.args, *value.keywords.values()]
    if inspect.isfunction(value):
        return _read_by(value) if is_users(value) else []
    if inspect.isroutine(value):  # a method's object, or the function under `numba.njit`
        return [getattr(value, name, None) for name in ("__self__", "__func__", "py_func")]
    if inspect.ismodule(value) or not is_users(value if inspect.isclass(value) else type(value)):
        return []
    return [type(value), *getattr(value, "__dict__", {}).values()]


def _read_by(function: Any) -> list[Any]:
    """A function's defaults and closure, and the globals that it names, of a user's modules too."""
    names = global_names(function.__code__)
    read = [function.__globals__.get(name) for name in names]
    modules = [value for value in read if inspect.ismodule(value) and is_users(value)]
    read += [vars(module).get(name) for module in modules for name in names]
    read += [cell.cell_contents for cell in function.__closure__ or ()]
    return [*read, function.__defaults__, function.__kwdefaults__]


def _state_reader(generator: Any) -> Callable[[], bytes]:
    """A function that gives bytes which change whenever the generator moves.

    They are those of the object itself, in which Python's and NumPy's generators keep their state.
    That takes 0.1 µs, where `random.getstate` and `numpy.random.get_state` take 8 and 33 µs.
    """
    native = random.Random.__base__ if isinstance(generator, random.Random) else type(generator)
    assert native is not None
    header = object.__basicsize__  # the reference count, which changes for other reasons
    memory = (ctypes.c_char * (native.__basicsize__ - header)).from_address(id(generator) + header)
    memory.generator = generator  # type: ignore[attr-defined]  # keeps that memory alive
    return partial(bytes, memory)
