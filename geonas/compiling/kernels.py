"""Writing code once, so that it runs as Python on lists and compiled by Numba on arrays.

A *kernel* is an object of a `@compilable` class: a dataclass, or a named tuple if it has no number
that changes. Its fields are numbers, vectors and other kernels. Python makes it, and compiled code
gets a pointer to its fields. A method is compiled anew for each class of kernel that it meets,
which is how parts are put together at no cost when they run.

Compilable code must stay within what both Python and Numba understand. It allocates nothing, and
assigns only to the fields that are numbers. This module does not import Numba.
"""

from array import array
from collections.abc import Callable, Iterator
from copy import deepcopy
from typing import Any, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

Vector: TypeAlias = Any
"""Numbers in a list (plain loop) or in an array (compiled loop), or a table of such rows."""

NONNEGATIVE = 2**30 - 1
"""A mask that changes no index: `index & NONNEGATIVE` is `index`.

It shows Numba that the index is not negative, which spares the check for one at every access. The
innermost loops spend much of their time on such accesses. A function would slow the plain loop.
"""

Code = TypeVar("Code", bound=Callable[..., Any])
Kernel = TypeVar("Kernel")

COMPILABLE: dict[Any, str] = {}
"""Every compilable function and class, with the name of the decorator that says how."""


class OutOfRoom(Exception):
    """Compiled code, which cannot allocate, needs longer vectors. The run is made again."""


class Fixed(int):
    """A field's value that is compiled into the code, so that a loop over it can be unrolled."""


def compilable(code: Code) -> Code:
    """Let compiled code use a function or a kernel class. It stays as it is for plain callers."""
    COMPILABLE.setdefault(code, "compilable")
    return code


def subroutine(code: Code) -> Code:
    """For a long function or method: it is compiled once and kept on disk, not into each caller."""
    COMPILABLE[code] = "subroutine"
    return code


def allocating(code: Code) -> Code:
    """For a function or method that returns a vector, or raises an error with a value in it."""
    COMPILABLE[code] = "allocating"
    return code


def handle(code: Code) -> Code:
    """For a small frozen dataclass with methods, of which compiled code makes objects too."""
    COMPILABLE[code] = "handle"
    return code


def zeros(*shape: int) -> NDArray[np.int64]:
    """A vector of integers for a kernel's field, or a table of such vectors."""
    return np.zeros(shape, np.int64)


def fields_of(kernel: Any) -> dict[str, Any]:
    """A kernel's fields by name."""
    return kernel._asdict() if isinstance(kernel, tuple) else vars(kernel)  # type: ignore[attr-defined,no-any-return]


def is_kernel(value: Any) -> bool:
    """Whether a value can be compiled, as no stand-in for a kernel is in it."""
    if type(value) not in COMPILABLE:
        return False
    members = fields_of(value).values()
    return all(isinstance(each, int | float | np.ndarray) or is_kernel(each) for each in members)


def convert(kernel: Kernel, form: Callable[[NDArray[Any]], Vector]) -> Kernel:
    """A copy of a kernel, with `form` applied to each array. What it shares stays shared.

    A dataclass that stands in for a kernel in the plain loop is copied too, if it `holds_kernels`.
    """
    copies: dict[int, Any] = {}

    def copy_of(value: Any) -> Any:
        if isinstance(value, np.ndarray):
            make: Any = form
        elif type(value) in COMPILABLE or hasattr(value, "holds_kernels"):
            make = copy_kernel
        else:
            return value
        if id(value) not in copies:
            copies[id(value)] = make(value)
        return copies[id(value)]

    def copy_kernel(value: Any) -> Any:
        return type(value)(*map(copy_of, fields_of(value).values()))

    return copy_of(kernel)  # type: ignore[no-any-return]


def plain(kernel: Kernel) -> Kernel:
    """A copy of a kernel for the plain loop, in which integers never overflow."""
    return convert(kernel, _plain_vector)


def listed(vector: Vector) -> list[Any]:
    """A vector's numbers as Python's own, whichever loop holds it."""
    return vector if isinstance(vector, list) else vector.tolist()


def _plain_vector(vector: NDArray[Any]) -> Vector:
    """A list, or for floats an `array`, which turns an integer into a float as NumPy's does."""
    if vector.ndim > 1:
        return list(map(_plain_vector, vector))
    return array("d", vector.tobytes()) if vector.dtype == float else vector.tolist()


# The functions below alone have a second, compiled form, which is in `jit`.


def copy(source: Vector, target: Vector) -> None:
    """Copy one vector into another of the same length."""
    target[:] = source


def make_room(vector: Vector, length: int) -> None:
    """Let a vector have at least so many entries, or a table so many rows.

    A list gets further copies of its last entry. Compiled code raises `OutOfRoom` instead.
    """
    while len(vector) < length:
        vector.append(deepcopy(vector[-1]))


def window(vector: Vector, start: int, length: int) -> Vector:
    """A stretch of a vector, through which the vector can be changed."""
    return _Window(vector, range(start, start + length))


def wrap(value: int) -> int:
    """The low 64 bits of an integer."""
    return value & 0xFFFFFFFFFFFFFFFF


def scale(word: int, size: int) -> int:
    """Map a 64-bit word onto 0..size − 1, with a bias below size / 2⁶⁴."""
    return word * size >> 64


class _Window:
    """What a slice is for an array: that of a list is a copy."""

    def __init__(self, vector: Vector, places: range) -> None:
        self._vector = vector
        self._places = places

    def __len__(self) -> int:
        return len(self._places)

    def __iter__(self) -> Iterator[Any]:
        return map(self._vector.__getitem__, self._places)

    def __getitem__(self, index: Any) -> Any:
        places = self._places[index]
        return _Window(self._vector, places) if isinstance(places, range) else self._vector[places]

    def __setitem__(self, index: Any, value: Any) -> None:
        places = self._places[index]
        if isinstance(places, range):
            for place, number in zip(places, np.broadcast_to(value, len(places)), strict=True):
                self._vector[place] = number
        else:
            self._vector[places] = value
