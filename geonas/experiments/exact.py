"""The exact runtime of a setting, where the theory of `geonas.runtime` describes it."""

from dataclasses import replace

import numpy as np

from geonas.experiments.setting import Setting, plan_of
from geonas.experiments.statistics import Summary
from geonas.runtime.exact import Runtime, exact_runtime, has_exact_runtime


def exact_law(setting: Setting) -> Runtime | None:
    """The distribution of the generations that the setting takes without a budget, or None."""
    if setting.code or not setting.problem.has_formula:
        return None
    plan = plan_of(replace(setting, name=None))
    if plan is None or not has_exact_runtime(plan.problem, plan.algorithm):
        return None
    return exact_runtime(
        setting.classes,
        setting.r,
        outer=setting.outer,
        inner=setting.inner,
        selection=setting.selection,
        init_max=setting.init_max,
    )


def exact_running_time(summary: Summary, unit: str) -> float | None:
    """The exact expected running time, or None if no exact law describes the setting.

    With a budget b that is E[min(T, b)] / P(T ≤ b), and not the mean of T.
    """
    law = exact_law(summary)
    if law is None:
        return None
    spent = law.mean
    budget = summary.max_generations
    success = 1.0 if budget is None else float(law.cdf(budget))
    if success == 0:
        return None
    if budget is not None and success < 1 - 1e-9:
        spent = float((1 - law.cdf(np.arange(budget))).sum())
    return float(summary.cost(spent) if unit == "evaluations" else spent) / success
