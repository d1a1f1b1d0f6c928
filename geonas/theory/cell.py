"""What the exact runtime asks of a search's parts, and which searches it can take."""

import math
from typing import NamedTuple

from geonas.base import limits
from geonas.base.checks import choice, whole
from geonas.base.errors import InputError

_LAWS = {"local": (0.0, 1.0), "global": tuple(math.exp(-1) / math.factorial(k) for k in range(45))}
_INSTEAD = "Simulate it with geonas sweep"


class Cell(NamedTuple):
    """All that a cell's chain depends on, and the names of the parts that gave it."""

    r: int
    init_max: int
    law: tuple[float, ...]  # the chance of 0 operations in a mutation, of 1, and so on
    accepts_ties: bool
    inner: str
    selection: str

    @property
    def operations(self) -> float:
        """The mean number in a mutation."""
        return round(math.fsum(k * chance for k, chance in enumerate(self.law)), 9)

    @property
    def is_local(self) -> bool:
        """Whether a mutation is always one operation."""
        return self.law == (0, 1)


def cell_of(r: int, inner: str, selection: str, init_max: int | None) -> Cell:
    """The cell of a (1+1) search, or an InputError that says why it has no exact runtime."""
    r, inner = whole("r", r, 2), choice("inner", inner, list(_LAWS))
    selection = choice("selection", selection, ("best", "strict"))
    init_max = r if init_max is None else whole("init_max", init_max, 1)
    cell = Cell(r, init_max, _LAWS[inner], selection == "best", inner, selection)
    size = limits.RUNTIME_LOCAL if cell.is_local else limits.RUNTIME_GLOBAL
    size.check(max(r, init_max), _INSTEAD)
    return cell


def check_outer(outer: str, cells: int) -> None:
    """Refuse an outer mutation under which the cells are no independent chains."""
    if choice("outer", outer, ("one-bit", "bit-wise")) != "one-bit" and cells > 1:
        raise InputError(
            f"there is no exact method for outer {outer} at M = {cells + 1}: it needs "
            f"exactly one cell to change at a time. {_INSTEAD} --outer {outer}"
        )
