"""Rank tests between the algorithms on each problem, with effect sizes and Holm's correction."""

from dataclasses import dataclass
from itertools import combinations, groupby

import numpy as np

from geonas.base.arrays import Floats
from geonas.experiments.setting import Setting
from geonas.experiments.statistics import Tally

UNITS = ("generations", "evaluations")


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
    """Every pair of settings on one problem. The settings are in order of their problems."""
    from scipy.stats import mannwhitneyu

    tests = []
    for _, settings in groupby(tallies, lambda setting: setting.problem):
        pairs, effects, chances = list(combinations(settings, 2)), [], []
        for pair in pairs:
            times = [
                s.cost(tallies[s].times) if unit == "evaluations" else tallies[s].times
                for s in pair
            ]
            sides = [(time, tallies[s]) for time, s in zip(times, pair, strict=True)]
            cut = min(time[~tally.reached].min(initial=2**62) for time, tally in sides)
            slow, fast = (
                np.repeat(np.where(tally.reached & (time <= cut), time, 2**62), tally.counts)
                for time, tally in sides
            )
            tied = min(slow.min(), fast.min()) == max(slow.max(), fast.max())
            result = None if tied else mannwhitneyu(slow, fast)
            effects.append(
                0.5 if result is None else float(result.statistic) / len(slow) / len(fast)
            )
            chances.append(1.0 if result is None else float(result.pvalue))
        for (base, other), *numbers in zip(
            pairs, effects, chances, holm(chances).tolist(), strict=True
        ):
            tests.append(
                RankTest(
                    base.classes, base.r, base.labelling, other.label, base.label, unit, *numbers
                )
            )
    return tests


def holm(chances: list[float]) -> Floats:
    """Holm's step-down adjustment of a family of p-values.

    >>> holm([0.01, 0.04, 0.03]).round(2).tolist()
    [0.03, 0.06, 0.06]
    """
    order, adjusted = np.argsort(chances), np.empty(len(chances))
    scaled = np.sort(chances) * np.arange(len(chances), 0, -1)
    adjusted[order] = np.minimum(1, np.maximum.accumulate(scaled))
    return adjusted
