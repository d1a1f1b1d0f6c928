"""The exact runtime of (1+1)-ENAS where one cell changes at a time, and the bounds on it."""

import math
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from geonas.base import limits
from geonas.base.arrays import Floats, Ints
from geonas.base.checks import choice, positive, whole
from geonas.base.errors import InputError, quote
from geonas.problem.disk import Problem
from geonas.problem.mcc import need_formula
from geonas.runtime.cell import Cell, cell_of, check_outer
from geonas.search.algorithm import Algorithm

if TYPE_CHECKING:
    from geonas.runtime.distribution import Distribution

LEVELS = (0.01, 0.05, 0.1, 0.25, 0.5, 0.75, 0.9, 0.95, 0.99)
_ROUNDING = 1e-12  # relative allowance for floating point and quadrature
_FINEST = 1e-10
# The fields of an Algorithm that may differ from the default. All evaluators give Lemma 3.2.
_COVERED = ("inner", "outer", "selection", "evaluator", "init_max", "max_generations")


@dataclass(frozen=True)
class Runtime:
    """The number of generations T until (1+1)-ENAS first creates the optimum.

    Attributes:
        classes: M.
        r: That of Mcc(M, r).
        inner: The inner mutation.
        init_max: Initial counts are uniform in 1..init_max.
        mean: E[T].
        sd: The standard deviation of T.
        error_bound: The true mean is within so many generations of `mean`.
        selection: The selection.
        tolerance: The relative error that was allowed for the mean.
        cdf_error: Each value of `cdf` is within this of the true chance.
    """

    classes: int
    r: int
    inner: str
    init_max: int
    mean: float
    sd: float
    error_bound: float
    selection: str = "best"
    tolerance: float = 1e-6
    cdf_error: float = 0.0

    @property
    def _distribution(self) -> "Distribution":
        cell = cell_of(self.r, self.inner, self.selection, self.init_max)
        return _solve(cell, self.classes - 1, self.tolerance)[0]

    def cdf(self, generations: ArrayLike) -> Floats:
        """The chance that a run is done by each of these generations, P(T ≤ t).

        Args:
            generations: Numbers of any shape. T is whole, so a fraction counts as the number below.

        Returns:
            The chances, of the same shape.

        >>> exact_runtime(3, 2).cdf([0, 20, 100]).round(4).tolist()
        [0.0156, 0.475, 0.9992]
        """
        asked = _numbers("generations", generations)
        whole_ones, places = np.unique(np.floor(asked).clip(0, 2**62), return_inverse=True)
        return np.asarray(self._distribution.cdf(whole_ones)[places] * (asked >= 0))

    def quantile(self, levels: ArrayLike) -> Ints:
        """The first generation by which each of these shares of the runs is done.

        Each is the true quantile of some level within `cdf_error` of the one that was asked for.

        Args:
            levels: Chances of any shape, above 0 and below 1.

        Returns:
            The generations, of the same shape.
        """
        asked = check_levels(levels)
        return self._distribution.quantiles(asked.ravel()).astype(np.int64).reshape(asked.shape)

    @cached_property
    def quantiles(self) -> dict[float, int]:
        """The quantiles of 1, 5, 10, 25, 50, 75, 90, 95 and 99%, by their levels 0.01 and so on."""
        return dict(zip(LEVELS, self.quantile(LEVELS).tolist(), strict=True))


def _numbers(name: str, values: ArrayLike) -> Floats:
    try:
        numbers = np.asarray(values, dtype=np.float64)
    except (TypeError, ValueError, OverflowError):
        numbers = np.array(np.nan)
    if np.isnan(numbers).any():
        raise InputError(f"{name} must be numbers, not {quote(values)}")
    return numbers


def check_levels(levels: ArrayLike) -> Floats:
    """The levels of quantiles, as an array."""
    asked = _numbers("the quantiles' levels", levels)
    if not ((asked > 0) & (asked < 1)).all():
        raise InputError(f"the quantiles' levels must be above 0 and below 1, not {quote(levels)}")
    return asked


def _size(classes: int | Problem, r: int | Problem | None, what: str) -> tuple[int, int]:
    """M and r, from two numbers or from a problem that has Lemma 3.2."""
    for given in (classes, r):
        if isinstance(given, Problem):
            mcc = need_formula(given, what, "Measure its runtime with sweep")
            return mcc.classes, mcc.r
    return whole("classes (M)", classes, 2), whole("r", r, 2)


def exact_runtime(
    classes: int | Problem,
    r: int | None = None,
    *,
    inner: str = "local",
    outer: str = "one-bit",
    selection: str = "best",
    init_max: int | None = None,
    tolerance: float = 1e-6,
) -> Runtime:
    """The distribution of the runtime of (1+1)-ENAS on Mcc(M, r), without simulation.

    The cells' chains do not depend on M and are remembered, so further M cost milliseconds. With
    more than one operation on average, M above 101 and above 10,001 need finer chains.

    Args:
        classes: M, or an `Mcc` in place of both.
        r: That of Mcc(M, r).
        inner: Any inner mutation, such as "local", "global:3" or "heavy-tailed:1.5".
        outer: One that always picks exactly one cell: "one-bit", or at M = 2 also "bit-wise".
        selection: "best" or "strict".
        init_max: Initial counts are uniform in 1..init_max. None means r.
        tolerance: The relative error allowed for the mean, from 1e-10 to 1.

    Returns:
        The mean, the standard deviation and the whole distribution, with bounds on their errors.

    >>> round(exact_runtime(3, 2).mean, 4)
    24.1314
    """
    classes, r = _size(classes, r, "an exact runtime")
    cells = limits.RUNTIME_CLASSES.check(classes) - 1
    cell = cell_of(r, inner, selection, init_max)
    check_outer(outer, cells)
    if not _FINEST <= (tolerance := positive("tolerance", tolerance)) <= 1:
        raise InputError(f"tolerance must be between {_FINEST} and 1, not {tolerance}")
    distribution, mean, sd, error = _solve(cell, cells, tolerance)
    setting, lost = (cells + 1, cell.r, cell.inner, cell.init_max), distribution.lost + _ROUNDING
    return Runtime(*setting, mean, sd, error, cell.selection, tolerance, lost)


def has_exact_runtime(problem: Problem, algorithm: Algorithm) -> bool:
    """Whether `exact_runtime` describes a search, up to its budget, and is within its limits.

    Args:
        problem: What is searched.
        algorithm: How. Its `inner`, `outer`, `selection` and `init_max` go to `exact_runtime`.

    Returns:
        True for (1+1) on Mcc with the paper's placement and exact areas, if one cell changes at a
        time and the best always survives. It is quick: no chain is solved.
    """
    selection = algorithm.selection or "best"
    if not (isinstance(algorithm.evaluator, str) and isinstance(selection, str)):
        return False
    try:
        cell_of(problem.r, algorithm.inner, selection, algorithm.init_max)
        check_outer(algorithm.outer, problem.classes - 1)
        rest = replace(algorithm, **{name: getattr(Algorithm, name) for name in _COVERED})
    except InputError:
        return False
    return problem.has_formula and rest == Algorithm()


@lru_cache(maxsize=256)
def _solve(cell: Cell, cells: int, tolerance: float) -> tuple["Distribution", float, float, float]:
    """The distribution, its mean and sd, and the mean's error, with cuts that are fine enough."""
    from geonas.runtime.chain import survival
    from geonas.runtime.distribution import Distribution

    # A cell that was lost needs at most 2r more triangles, each won with chance 2/9 by a mutation
    # of a single operation, and then 2r segments, at 1/9.
    visits_left = 27 * cell.r / cell.law[1]
    # The losses of all cells add up. Where that is cheap, one chain serves every M.
    sizes = (10**2, 10**4) if cell.operations > 1 else ()
    served = next((size for size in sizes if size >= cells), limits.RUNTIME_CLASSES.most)
    more_other = round(math.log10(10 * served / cell.law[1]))
    more_last = max(3, round(math.log10(30 / cell.law[1])))
    first = math.ceil(-math.log10(tolerance) - 1e-9)
    for digits in range(first, first + 6, 2):
        last = survival(cell, True, digits + more_last)
        other = survival(cell, False, digits + more_other) if cells > 1 else last
        distribution = Distribution(other, last, cells)
        mean, sd = distribution.moments()
        error = cells * distribution.lost * visits_left + _ROUNDING * mean
        if error <= tolerance * mean:
            break
    return distribution, mean, sd, error


class Bounds(NamedTuple):
    """Bounds on the expected runtime, with the explicit constants of their proofs.

    Attributes:
        upper: By Theorem 4.1 or 4.3.
        lower: By Theorem 4.2 or 4.4.
        per_cell: The O(M(r + ln M)) bound of docs/runtime.md for one-bit local mutation, or None.
    """

    upper: float
    lower: float
    per_cell: float | None


def theorem_bounds(classes: int | Problem, r: int | None = None, outer: str = "one-bit") -> Bounds:
    """Theorems 4.1 and 4.2 (one-bit) or 4.3 and 4.4 (bit-wise), as the paper states them.

    Args:
        classes: M, or an `Mcc` in place of both.
        r: That of Mcc(M, r).
        outer: "one-bit" or "bit-wise".

    Returns:
        The bounds on E[T].
    """
    classes, r = _size(classes, r, "each of the theorems")
    outer = choice("outer", outer, ("one-bit", "bit-wise"))
    cells, levels = classes - 1, 2 * r * (classes - 1)
    upper = (9 / 2 + 9) * levels * (1 + math.log(levels))  # the two phases
    lower = max(1, classes - 2) * math.log(cells) * r * (1 - 1 / math.e) / 2  # Appendix C.1
    if outer == "bit-wise":
        return Bounds(math.e * upper, lower, None)  # Appendix C.2
    return Bounds(upper, lower, 18 * cells * (4 * r * math.log(2) + math.log(cells)))
