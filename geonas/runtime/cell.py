"""What the exact runtime asks of a search's parts, and which searches it can take."""

import math
from collections.abc import Iterable
from decimal import Decimal, localcontext
from itertools import islice
from typing import NamedTuple

from geonas.base import limits
from geonas.base.checks import whole
from geonas.base.errors import InputError
from geonas.placements.paper import Paper
from geonas.problem.disk import Problem
from geonas.problem.mcc import need_formula
from geonas.search.parts import INNERS, OUTERS, SELECTIONS

_INSTEAD = "Simulate it with geonas sweep"

_NEGLIGIBLE_TAIL = 1e-50  # far below the finest cut of a chain, which is 1e-24
_DECIMAL_DIGITS = 70  # enough to tell such a tail from 0, after subtracting from 1


class CellChain(NamedTuple):
    """All that the Markov chain of one cell depends on.

    Attributes:
        r: That of Mcc(M, r).
        init_max: Initial counts are uniform in 1..init_max.
        law: The chance that a mutation has 0 operations, that it has 1, and so on.
        accepts_ties: Whether an offspring replaces a parent of the same score.
        inner: The name of the inner mutation that gave `law`.
        selection: The name of the selection that gave `accepts_ties`.
    """

    r: int
    init_max: int
    law: tuple[float, ...]
    accepts_ties: bool
    inner: str
    selection: str

    @property
    def operations(self) -> float:
        """The mean number of operations in a mutation, rounded so that Poisson(1) gives 1."""
        return round(math.fsum(k * chance for k, chance in enumerate(self.law)), 9)

    @property
    def is_local(self) -> bool:
        """Whether a mutation is always one operation."""
        return self.law == (0, 1)


def mcc_size(classes: int | Problem, r: int | Problem | None, what: str) -> tuple[int, int]:
    """M and r, from two numbers or from an `Mcc`. `what` is refused on any other problem."""
    for given in (classes, r):
        if isinstance(given, Problem):
            mcc = need_formula(given, what, "Measure its runtime with sweep")
            return mcc.classes, mcc.r
    return whole("classes (M)", classes, 2), whole("r", r, 2)


def cell_chain(r: int, inner: str, selection: str, init_max: int | None) -> CellChain:
    """The chain of a cell in a (1+1) search, or an InputError that says why there is none."""
    r = whole("r", r, 2)
    mutation = INNERS.parse(inner)
    mutation.check_placement(Paper())
    survival = SELECTIONS.parse(selection)
    init_max = r if init_max is None else whole("init_max", init_max, 1)
    if survival.archives or not survival.is_elitist:
        raise InputError(
            f"there is no exact method for selection {survival.spelled}, which may lose the best "
            f"or keep several. {_INSTEAD}"
        )
    law = _truncated(mutation.chances(min(r, limits.RUNTIME_LOCAL.most)))  # a larger r fails below
    cell = CellChain(r, init_max, law, survival.accepts_ties, mutation.spelled, survival.spelled)
    size_limit = limits.RUNTIME_LOCAL if cell.is_local else limits.RUNTIME_GLOBAL
    size_limit.check(max(r, init_max), _INSTEAD)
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
    part = OUTERS.parse(outer)
    if not part.picks_one(cells):
        raise InputError(
            f"there is no exact method for outer {part.spelled} at M = {cells + 1}: it needs "
            f"exactly one cell to change at a time. {_INSTEAD} --outer {part.spelled}"
        )


def _truncated(chances: Iterable[Decimal | float]) -> tuple[float, ...]:
    """A law that may go on for ever, up to where the rest is negligible."""
    law = []
    tail = Decimal(1)
    with localcontext(prec=_DECIMAL_DIGITS):
        for chance in islice(chances, 2 * limits.OPERATIONS.most):  # twice the highest mean
            law.append(float(chance))
            tail -= Decimal(chance)
            if 0 <= tail < _NEGLIGIBLE_TAIL:
                break
    return tuple(law)
