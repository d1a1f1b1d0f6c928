"""An architecture: how many blocks of each type each cell has (Section 2.2)."""

from collections.abc import Iterable
from typing import Any, Self, TypeAlias

from geonas.base import limits
from geonas.base.errors import InputError, quote
from geonas.files.text import PathLike, located, read_text
from geonas.problem.notation import Counts, check_counts, parse_cells

ArchitectureLike: TypeAlias = str | Iterable[Iterable[Any]]


class Architecture(tuple[Counts, ...]):
    """M − 1 cells, each a triple (nA, nB, nC). It is a tuple, built from text or from numbers.

    Args:
        cells: A list of triples, an array of shape [M − 1, 3], or text such as "0,3,0;1,3,0".

    >>> x = Architecture("0,3,0; 1,3,0")
    >>> print(x, x.classes, x[1])
    {(0,3,0),(1,3,0)} 3 (1, 3, 0)
    """

    __slots__ = ()

    def __new__(cls, cells: ArchitectureLike) -> Self:
        if isinstance(cells, cls):
            return cells
        if isinstance(cells, str):
            counts = parse_cells(cells)
        elif isinstance(cells, set | frozenset):
            raise InputError(
                "architecture is a Python set, which loses the cells' order and repeats. "
                'Give a list, or the text "{(0,3,0),(1,3,0)}"'
            )
        elif isinstance(cells, Iterable):
            counts = [check_counts(cell, number) for number, cell in enumerate(cells, 1)]
        else:
            raise InputError(f"architecture must be a list of triples or text, not {quote(cells)}")
        if not counts:
            raise InputError("architecture needs at least one cell, such as {(2,2,2)}")
        limits.CLASSES.check(len(counts) + 1)
        return super().__new__(cls, counts)

    @classmethod
    def read(cls, path: PathLike) -> Self:
        """Read a file that holds an architecture, or one cell a line.

        Args:
            path: A text file or a table. See docs/inputs.md.

        Returns:
            The architecture.
        """
        with located(path):
            return cls(read_text(path))

    @property
    def classes(self) -> int:
        """M, the number of classes: one more than the cells."""
        return len(self) + 1

    @property
    def blocks(self) -> int:
        """The number of blocks in all."""
        return sum(map(sum, self))

    def __str__(self) -> str:
        return "{" + ",".join(f"({a},{b},{c})" for a, b, c in self) + "}"

    def __repr__(self) -> str:
        return f"Architecture('{self}')"


def unchecked(cells: Iterable[Any]) -> Architecture:
    """An architecture from rows of three ints that geonas itself made."""
    return tuple.__new__(Architecture, map(tuple, cells))


def abbreviate(architecture: Architecture, cells: int = 6) -> str:
    """An architecture as text, with the middle left out if it has more than `cells` cells."""
    if len(architecture) <= cells:
        return str(architecture)
    head, tail = unchecked(architecture[: cells - 2]), unchecked(architecture[-1:])
    return f"{str(head)[:-1]},…,{str(tail)[1:]}"
