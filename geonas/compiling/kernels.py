"""Writing code once, so that it runs as Python on lists and compiled by Numba on arrays.

A *kernel* is a `@compilable` named tuple with methods, whose fields are numbers, vectors and other
kernels. A loop that calls a kernel's method is compiled anew for each class of kernel, which is how
parts are put together at no cost when they run.

Compilable code must stay within what both Python and Numba understand. It allocates nothing, and
returns no bare vector. This module does not import Numba.
"""

from array import array
from collections.abc import Callable
from typing import Any, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

Vector: TypeAlias = Any
"""Numbers in a list (plain loop) or in an array (compiled loop)."""

NONNEGATIVE = 2**30 - 1
"""A mask that changes no index: `index & NONNEGATIVE` is `index`.

It shows Numba that the index is not negative, which spares the check for one at every access. The
innermost loops spend much of their time on such accesses. A function would slow the plain loop.
"""

Code = TypeVar("Code", bound=Callable[..., Any])
Kernel = TypeVar("Kernel")

REGISTERED: dict[Any, dict[str, Any]] = {}
"""Every compilable function and kernel class, with its own options for the compiler."""


def compilable(code: Code) -> Code:
    """Let compiled code use a function or a kernel class. It stays as it is for plain callers."""
    REGISTERED.setdefault(code, {})
    return code


def subroutine(code: Code) -> Code:
    """As `compilable`, for a long function: it is compiled once, and not into each caller."""
    REGISTERED[code] = {"forceinline": False}
    return code


def raising(code: Code) -> Code:
    """As `compilable`, for a function that raises an error with a value in it, which allocates."""
    REGISTERED[code] = {"_nrt": True, "forceinline": False}
    return code


def zeros(*shape: int) -> NDArray[np.int64]:
    """A vector of integers for a kernel's field, or a table of such vectors."""
    return np.zeros(shape, np.int64)


def convert(kernels: tuple[Any, ...], form: Callable[[NDArray[Any]], Vector]) -> tuple[Any, ...]:
    """Copies of some kernels, with `form` applied to each array. Shared arrays stay shared."""
    converted: dict[int, Vector] = {}

    def walk(value: Any) -> Any:
        if isinstance(value, np.ndarray):
            if id(value) not in converted:
                converted[id(value)] = form(value)
            return converted[id(value)]
        return value._make(map(walk, value)) if type(value) in REGISTERED else value

    return tuple(map(walk, kernels))


def plain(*kernels: Any) -> tuple[Any, ...]:
    """Copies of some kernels for the plain loop, in which integers never overflow."""
    return convert(kernels, _plain_vector)


def _plain_vector(vector: NDArray[Any]) -> Vector:
    """A list, or for floats an `array`, which turns an integer into a float as NumPy's does."""
    return array("d", vector) if vector.dtype.kind == "f" else vector.tolist()


# The four functions below alone have a second, compiled form, which is in `jit`.


def copy(source: Vector, target: Vector) -> None:
    """Copy one vector into another of the same length."""
    target[:] = source


def with_first(kernel: Kernel, value: Vector) -> Kernel:
    """A kernel with another value in its first field."""
    return tuple.__new__(type(kernel), (value, *kernel[1:]))  # type: ignore[index,type-var]


def wrap(value: int) -> int:
    """The low 64 bits of an integer."""
    return value & 0xFFFFFFFFFFFFFFFF


def scale(word: int, size: int) -> int:
    """Map a 64-bit word onto 0..size − 1, with a bias below size / 2⁶⁴."""
    return word * size >> 64
