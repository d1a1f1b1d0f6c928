"""Rank tests between the algorithms on each problem, with effect sizes and Holm's correction."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import combinations

import numpy as np

from geonas.base.arrays import Floats
from geonas.experiments.measures import contests, quantity_of
from geonas.experiments.samples import Sample
from geonas.experiments.statistics import Summary

_DECIMALS = 12  # beyond which two errors differ only in the rounding of areas


@dataclass(frozen=True)
class RankTest:
    """A two-sided Mann–Whitney test of two algorithms' runtimes, errors or blocks on one problem.

    Runtimes beyond the earlier of the two budgets tie for the last rank. If all runs tie, there is
    nothing to compare, and `faster`, `p` and `holm` are None.

    Attributes:
        classes: M.
        r: the problem's r.
        labelling: the name of a problem other than Mcc.
        algorithm: the label of the later of the two settings.
        baseline: the label of the earlier.
        measure: "time", "error" or "blocks".
        unit: what was ranked: "generations", "evaluations", "error" or "blocks".
        faster: the effect size of Vargha and Delaney: the chance that a run of `algorithm` has a
            lower value than one of `baseline`, with a tie as half.
        p: the p-value.
        holm: the p-value after Holm's correction for all pairs that have one on this problem.
        untested: why there is nothing to compare, or None.
        pair: the `Summary` of `algorithm`, and that of `baseline`.
    """

    classes: int
    r: int
    labelling: str | None
    algorithm: str
    baseline: str
    measure: str
    unit: str
    faster: float | None
    p: float | None
    holm: float | None
    untested: str | None
    pair: tuple[Summary, ...] = field(default=(), repr=False, compare=False)


def rank_tests(summaries: Sequence[Summary], unit: str) -> list[RankTest]:
    """Test every pair of settings that have one goal. The earlier of the two is the baseline."""
    tests = []
    for group in contests(summaries):
        quantity = quantity_of(group[0].measure, unit)
        family = [_mann_whitney(*pair, quantity) for pair in combinations(group, 2)]
        adjusted = iter(holm([test.p for test in family if test.p is not None]).tolist())
        tests += [test if test.p is None else replace(test, holm=next(adjusted)) for test in family]
    return tests


def _mann_whitney(baseline: Summary, other: Summary, quantity: str) -> RankTest:
    """The test of one pair, before Holm's correction."""
    from scipy.stats import mannwhitneyu

    samples = [baseline.sample(quantity), other.sample(quantity)]
    budget = min(sample.cut_off.values.min(initial=np.inf) for sample in samples)
    first, second = (_values_within(sample, budget) for sample in samples)
    least = min(first.min(), second.min())
    faster = p = untested = None
    if least == np.inf:
        untested = "no run succeeded within both budgets"
    elif least == max(first.max(), second.max()):
        untested = "all runs are equal"
    else:
        result = mannwhitneyu(first, second)
        faster = float(result.statistic) / len(first) / len(second)
        p = float(result.pvalue)
    return RankTest(
        classes=baseline.classes,
        r=baseline.r,
        labelling=baseline.labelling,
        algorithm=other.label,
        baseline=baseline.label,
        measure=baseline.measure,
        unit=quantity,
        faster=faster,
        p=p,
        holm=None,
        untested=untested,
        pair=(other, baseline),
    )


def _values_within(sample: Sample, budget: float) -> Floats:
    """Each run's value, or infinity if it was cut off or took longer than the budget."""
    values = np.where(sample.known.values <= budget, sample.known.values.round(_DECIMALS), np.inf)
    return np.append(values.repeat(sample.known.counts), np.full(sample.cut_off.runs, np.inf))


def holm(p_values: list[float]) -> Floats:
    """Holm's step-down adjustment of a family of p-values.

    >>> holm([0.01, 0.04, 0.03]).round(2).tolist()
    [0.03, 0.06, 0.06]
    """
    order = np.argsort(p_values)
    tests_left = np.arange(len(p_values), 0, -1)
    adjusted = np.empty(len(p_values))
    adjusted[order] = np.minimum(1, np.maximum.accumulate(np.sort(p_values) * tests_left))
    return adjusted
