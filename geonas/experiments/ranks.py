"""Rank tests between the algorithms on each problem, with effect sizes and Holm's correction."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import combinations
from typing import NamedTuple

import numpy as np

from geonas.base.arrays import Floats, Ints
from geonas.experiments.arrangement import rivals
from geonas.experiments.statistics import Summary
from geonas.experiments.tally import Tally

_NEVER = np.iinfo(np.int64).max
"""The time of a run that did not succeed, which ranks after every other."""


@dataclass(frozen=True)
class RankTest:
    """A two-sided Mann–Whitney test of two algorithms' runtimes on one problem.

    Runs that last beyond the earlier of the two budgets tie for the last rank.

    Attributes:
        classes: M.
        r: the problem's r.
        labelling: the name of a problem other than Mcc.
        algorithm: the label of the later of the two settings.
        baseline: the label of the earlier.
        unit: "generations" or "evaluations".
        faster: the effect size of Vargha and Delaney: the chance that a run of `algorithm` is
            shorter than one of `baseline`, with a tie as half.
        p: the p-value.
        holm: the p-value after Holm's correction for all pairs on this problem.
        pair: the `Summary` of `algorithm`, and that of `baseline`.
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
    pair: tuple[Summary, ...] = field(default=(), repr=False, compare=False)


class _Sample(NamedTuple):
    """One setting's runs, with the time of each of the tally's outcomes in the test's unit."""

    summary: Summary
    tally: Tally
    times: Ints


class _Outcome(NamedTuple):
    faster: float
    p: float


def rank_tests(
    summaries: Sequence[Summary], tally_of: Callable[[Summary], Tally], unit: str
) -> list[RankTest]:
    """Test every pair of settings that have one goal. The earlier of the two is the baseline."""
    tests = []
    for group in rivals(summaries):
        samples = [_sample(summary, tally_of(summary), unit) for summary in group]
        pairs = list(combinations(samples, 2))
        outcomes = [_mann_whitney(baseline, other) for baseline, other in pairs]
        adjusted = holm([outcome.p for outcome in outcomes]).tolist()
        for (baseline, other), outcome, p_holm in zip(pairs, outcomes, adjusted, strict=True):
            test = RankTest(
                classes=baseline.summary.classes,
                r=baseline.summary.r,
                labelling=baseline.summary.labelling,
                algorithm=other.summary.label,
                baseline=baseline.summary.label,
                unit=unit,
                faster=outcome.faster,
                p=outcome.p,
                holm=p_holm,
                pair=(other.summary, baseline.summary),
            )
            tests.append(test)
    return tests


def _sample(summary: Summary, tally: Tally, unit: str) -> _Sample:
    times = summary.cost(tally.times) if unit == "evaluations" else tally.times
    return _Sample(summary, tally, times)


def _mann_whitney(baseline: _Sample, other: _Sample) -> _Outcome:
    """The chance that a run of `other` is the shorter, and the two-sided p-value."""
    from scipy.stats import mannwhitneyu

    budget = min(side.times[~side.tally.reached].min(initial=_NEVER) for side in (baseline, other))
    first = _runtimes_within(baseline, budget)
    second = _runtimes_within(other, budget)
    if min(first.min(), second.min()) == max(first.max(), second.max()):
        return _Outcome(faster=0.5, p=1.0)  # all runs tie, and the test is not defined
    result = mannwhitneyu(first, second)
    return _Outcome(float(result.statistic) / len(first) / len(second), float(result.pvalue))


def _runtimes_within(sample: _Sample, budget: int) -> Ints:
    succeeded = sample.tally.reached & (sample.times <= budget)
    return np.repeat(np.where(succeeded, sample.times, _NEVER), sample.tally.counts)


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
