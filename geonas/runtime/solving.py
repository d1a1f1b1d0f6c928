"""Choosing how finely the cells' chains are cut, so that the mean runtime meets a tolerance."""

import math
from functools import lru_cache
from typing import NamedTuple

from geonas.base import limits
from geonas.runtime.cell import CellChain
from geonas.runtime.chain import survival
from geonas.runtime.distribution import Distribution

_ROUNDING = 1e-12  # the allowance for floating point and quadrature; for the mean, it is relative
_REFINEMENTS = (0, 2, 4)  # the further digits to try, until the error bound is met

# The losses of all cells add up, so more cells need finer chains. Short mutations are cheap enough
# to be cut for the most cells at once. Longer ones are cut for the first of these that suffices.
_CELLS_SERVED = (10**2, 10**4)


class Solution(NamedTuple):
    """The runtime of a search, in generations.

    Attributes:
        distribution: Its law.
        mean: E[T].
        sd: The standard deviation of T.
        mean_error: A bound on the error of `mean`.
        cdf_error: A bound on the error of each P(T ≤ t).
    """

    distribution: Distribution
    mean: float
    sd: float
    mean_error: float
    cdf_error: float


@lru_cache(maxsize=256)
def solve(cell: CellChain, cells: int, tolerance: float) -> Solution:
    """The runtime of so many cells, with a relative error of the mean within `tolerance`."""
    single = cell.law[1]  # the chance that a mutation is one operation
    # A cell that was lost needs at most 2r more triangles, each won with chance 2/9 by a single
    # operation, and then 2r segments, at 1/9: on average 2r · 9/2 + 2r · 9 such mutations.
    visits_left = 27 * cell.r / single
    # The mean is some cells · 3r or more, so its relative error is about lost · 10 / single. The
    # other cells share one such allowance. The last gets a third of one, and at least 3 digits.
    other_digits = round(math.log10(10 * _cells_served(cell, cells) / single))
    last_digits = max(3, round(math.log10(30 / single)))
    tolerance_digits = math.ceil(-math.log10(tolerance) - 1e-9)  # 1e-6 is 6, however log10 rounds
    for refinement in _REFINEMENTS:
        digits = tolerance_digits + refinement
        last = survival(cell, True, digits + last_digits)
        other = survival(cell, False, digits + other_digits) if cells > 1 else last
        distribution = Distribution(other, last, cells)
        mean, sd = distribution.moments()
        mean_error = cells * distribution.lost * visits_left + _ROUNDING * mean
        if mean_error <= tolerance * mean:
            break
    return Solution(distribution, mean, sd, mean_error, cdf_error=distribution.lost + _ROUNDING)


def _cells_served(cell: CellChain, cells: int) -> int:
    """The number of cells for which the chains are cut, which is then remembered for fewer too."""
    if cell.operations > 1:
        for served in _CELLS_SERVED:
            if cells <= served:
                return served
    return limits.RUNTIME_CLASSES.most
