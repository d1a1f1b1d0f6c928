"""Rank tests between the algorithms on each problem, with effect sizes and Holm's correction."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np

from geonas.base.arrays import Floats
from geonas.experiments.setting import Setting, rivals
from geonas.experiments.statistics import Tally

UNITS = ("generations", "evaluations")
_NEVER = 2**62


@dataclass(frozen=True)
class RankTest:
    """A two-sided Mann–Whitney test of two algorithms' runtimes on one problem.

    Runs that last beyond the earlier of the two budgets tie for the last rank.

    Attributes:
        classes: M.
        r: the problem's.
        labelling: the name of a problem other than Mcc.
        algorithm: one label.
        baseline: the other.
        unit: "generations" or "evaluations".
        faster: the effect size of Vargha and Delaney: the chance that a run of `algorithm` is
            shorter than one of `baseline`, with a tie as half.
        p: the p-value.
        holm: the p-value after Holm's correction for all pairs on this problem.
    """

    classes: int
    r: int
    labelling: str | None
    algorithm: str
    baseline: str
    unit: str
    faster: float
    p: float
    holm: float


def rank_tests(tallies: dict[Setting, Tally], unit: str) -> list[RankTest]:
    """Every pair of settings that have one goal."""
    tests = []
    for settings in rivals(tallies):
        pairs = list(combinations(settings, 2))
        found = [_test(unit, *((s, tallies[s]) for s in pair)) for pair in pairs]
        adjusted = holm([p for _, p in found]).tolist()
        for (base, other), (faster, p), corrected in zip(pairs, found, adjusted, strict=True):
            names = (base.classes, base.r, base.labelling, other.label, base.label, unit)
            tests.append(RankTest(*names, faster, p, corrected))
    return tests


def _test(unit: str, *pair: tuple[Setting, Tally]) -> tuple[float, float]:
    """The chance that the second is faster, and the p-value."""
    from scipy.stats import mannwhitneyu

    sides = [(s.cost(t.times) if unit == "evaluations" else t.times, t) for s, t in pair]
    cut = min(times[~tally.reached].min(initial=_NEVER) for times, tally in sides)
    first, second = (
        np.repeat(np.where(tally.reached & (times <= cut), times, _NEVER), tally.counts)
        for times, tally in sides
    )
    if min(first.min(), second.min()) == max(first.max(), second.max()):
        return 0.5, 1.0
    result = mannwhitneyu(first, second)
    return float(result.statistic) / len(first) / len(second), float(result.pvalue)


def holm(chances: list[float]) -> Floats:
    """Holm's step-down adjustment of a family of p-values.

    >>> holm([0.01, 0.04, 0.03]).round(2).tolist()
    [0.03, 0.06, 0.06]
    """
    order, adjusted = np.argsort(chances), np.empty(len(chances))
    scaled = np.sort(chances) * np.arange(len(chances), 0, -1)
    adjusted[order] = np.minimum(1, np.maximum.accumulate(scaled))
    return adjusted
