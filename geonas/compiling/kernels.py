"""Rules: code that runs as plain Python on lists, and that Numba compiles for arrays.

A rule is a function or a *record*: a named tuple of numbers, vectors and other records, with
methods. A loop that calls a record's method is compiled anew for each class of record, which is
how parts are put together at no cost. Rules must stay within what both Python and Numba understand:
none allocates, and none returns a bare vector.
"""

from array import array
from collections.abc import Callable
from typing import Any, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

Vector: TypeAlias = Any
"""Numbers in a list (plain loop) or in an array (compiled loop)."""

Rule = TypeVar("Rule", bound=Callable[..., Any])
Record = TypeVar("Record")

RULES: dict[Any, dict[str, Any]] = {}
"""Every rule, with its own options for the compiler."""


def compilable(code: Rule) -> Rule:
    """Let kernels use a function or a record. It stays as it is for plain callers."""
    RULES.setdefault(code, {})
    return code


def raising(code: Rule) -> Rule:
    """As `rule`, for a function that raises an error with a value in it, which takes memory."""
    RULES[code] = {"_nrt": True, "forceinline": False}
    return code


def zeros(*shape: int) -> NDArray[np.int64]:
    """A record's vector, or a table of them."""
    return np.zeros(shape, np.int64)


def convert(records: tuple[Any, ...], form: Callable[[NDArray[Any]], Vector]) -> tuple[Any, ...]:
    """Copies of some records, with each array in another form. What was one array stays one."""
    made: dict[int, Vector] = {}

    def walk(value: Any) -> Any:
        if isinstance(value, np.ndarray):
            if id(value) not in made:
                made[id(value)] = form(value)
            return made[id(value)]
        return value._make(map(walk, value)) if type(value) in RULES else value

    return tuple(map(walk, records))


def plain(*records: Any) -> tuple[Any, ...]:
    """Copies for Python, whose integers never overflow. Vectors of floats keep to floats."""
    return convert(records, lambda v: array("d", v) if v.dtype.kind == "f" else v.tolist())


def copy(source: Vector, target: Vector) -> None:
    """Copy one vector into another of its length. `jit` has its compiled form."""
    target[:] = source


def with_first(record: Record, value: Vector) -> Record:
    """A record with another value in its first field. `jit` has its compiled form."""
    return tuple.__new__(type(record), (value, *record[1:]))  # type: ignore[index,type-var]


def wrap(value: int) -> int:
    """The low 64 bits. `jit` has its compiled form."""
    return value & 0xFFFFFFFFFFFFFFFF


def scale(word: int, size: int) -> int:
    """Map a 64-bit word onto 0..size − 1, with a bias below size / 2⁶⁴. `jit` has its twin."""
    return word * size >> 64
