"""The exact runtime of (1+1)-ENAS where one cell changes at a time."""

from dataclasses import dataclass, fields
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from geonas.base import limits
from geonas.base.arrays import Floats, Ints
from geonas.base.checks import positive
from geonas.base.errors import InputError, quote
from geonas.problem.disk import Problem
from geonas.runtime.cell import cell_chain, check_outer, mcc_size
from geonas.runtime.theorems import Bounds as Bounds
from geonas.runtime.theorems import theorem_bounds as theorem_bounds
from geonas.search.algorithm import Algorithm
from geonas.search.parts import INNERS

if TYPE_CHECKING:
    from geonas.runtime.distribution import Distribution

LEVELS = (0.01, 0.05, 0.1, 0.25, 0.5, 0.75, 0.9, 0.95, 0.99)
"""The levels of the quantiles that are reported by default."""

_FINEST_TOLERANCE = 1e-10  # a hundred times the allowance for rounding
_LATEST_GENERATION = 2**62  # it stands for any later one, infinity included

# The fields of an Algorithm that the chains describe, and those that do not change the runtime:
# every evaluator with a name gives Lemma 3.2. Any other field, a future one too, must be at its
# default for a search to have an exact runtime.
_MODELLED_FIELDS = ("inner", "outer", "selection", "init_max")
_IRRELEVANT_FIELDS = ("evaluator", "max_generations", "name")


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
        from geonas.runtime.solving import solve

        cell = cell_chain(self.r, self.inner, self.selection, self.init_max)
        return solve(cell, self.classes - 1, self.tolerance).distribution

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
        distinct, which = np.unique(
            np.floor(asked).clip(0, _LATEST_GENERATION), return_inverse=True
        )
        return np.where(asked >= 0, self._distribution.cdf(distinct)[which], 0.0)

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
    """The levels of quantiles as an array, if all are above 0 and below 1."""
    asked = _numbers("the quantiles' levels", levels)
    if not ((asked > 0) & (asked < 1)).all():
        raise InputError(f"the quantiles' levels must be above 0 and below 1, not {quote(levels)}")
    return asked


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
    classes, r = mcc_size(classes, r, "an exact runtime")
    cells = limits.RUNTIME_CLASSES.check(classes) - 1
    cell = cell_chain(r, inner, selection, init_max)
    check_outer(outer, cells)
    tolerance = positive("tolerance", tolerance)
    if not _FINEST_TOLERANCE <= tolerance <= 1:
        raise InputError(f"tolerance must be between {_FINEST_TOLERANCE} and 1, not {tolerance}")

    from geonas.runtime.solving import solve  # Numba and SciPy, once all is checked

    solution = solve(cell, cells, tolerance)
    return Runtime(
        classes=classes,
        r=r,
        inner=cell.inner,
        init_max=cell.init_max,
        mean=solution.mean,
        sd=solution.sd,
        error_bound=solution.mean_error,
        selection=cell.selection,
        tolerance=tolerance,
        cdf_error=solution.cdf_error,
    )


def has_exact_runtime(problem: Problem, algorithm: Algorithm) -> bool:
    """Whether `exact_runtime` describes a search, up to its budget, and is within its limits.

    Args:
        problem: What is searched.
        algorithm: How. Its `inner`, `outer`, `selection` and `init_max` go to `exact_runtime`.

    Returns:
        True for (1+1) on Mcc with the paper's placement and exact areas, if one cell changes at a
        time, the best always survives, and there is no cap, target or choice of parents. It is
        quick: no chain is solved.
    """
    if not problem.has_formula:
        return False
    for field in fields(algorithm):
        may_differ = field.name in _MODELLED_FIELDS + _IRRELEVANT_FIELDS
        if not may_differ and getattr(algorithm, field.name) != field.default:
            return False
    selection = algorithm.selection or "best"
    if not (isinstance(algorithm.evaluator, str) and isinstance(selection, str)):
        return False
    try:
        cell_chain(problem.r, algorithm.inner or INNERS.default, selection, algorithm.init_max)
        check_outer(algorithm.outer, problem.classes - 1)
    except InputError:
        return False
    return True
