"""What the exact runtime asks of a search's parts, and which searches it can take."""

import math
from collections.abc import Iterable
from decimal import Decimal, localcontext
from itertools import islice
from typing import NamedTuple

from geonas.base import limits
from geonas.base.checks import whole
from geonas.base.errors import InputError
from geonas.search.parts import INNERS, OUTERS, SELECTIONS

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
    r, mutation, survival = whole("r", r, 2), INNERS.parse(inner), SELECTIONS.parse(selection)
    init_max = r if init_max is None else whole("init_max", init_max, 1)
    if survival.accepts_ties is None:
        raise InputError(
            f"there is no exact method for selection {survival.spelled}, which may lose the best "
            f"or keep several. {_INSTEAD}"
        )
    law = _law(mutation.chances(min(r, limits.RUNTIME_LOCAL.most)))
    cell = Cell(r, init_max, law, survival.accepts_ties, mutation.spelled, survival.spelled)
    size = limits.RUNTIME_LOCAL if cell.is_local else limits.RUNTIME_GLOBAL
    size.check(max(r, init_max), _INSTEAD)
    limits.RUNTIME_OPERATIONS.check(math.ceil(cell.operations), _INSTEAD)
    if len(law) < 2 or not law[1]:
        raise InputError(
            f"there is no exact method for inner {cell.inner}: the bound on its error needs "
            f"mutations of a single operation. {_INSTEAD}"
        )
    limits.RUNTIME_IDLE.check(round(1 / math.fsum(law[1:])), _INSTEAD)
    return cell


def check_outer(outer: str, cells: int) -> None:
    """Refuse an outer mutation under which the cells are no independent chains."""
    if not (part := OUTERS.parse(outer)).picks_one(cells):
        raise InputError(
            f"there is no exact method for outer {part.spelled} at M = {cells + 1}: it needs "
            f"exactly one cell to change at a time. {_INSTEAD} --outer {part.spelled}"
        )


def _law(chances: Iterable[Decimal | float]) -> tuple[float, ...]:
    """A law that may go on for ever, up to where the rest is far below any error bound."""
    law, left = [], Decimal(1)
    with localcontext(prec=70):
        for chance in islice(chances, 2 * limits.OPERATIONS.most):
            law.append(float(chance))
            if 0 <= (left := left - Decimal(chance)) < 1e-50:
                break
    return tuple(law)
