"""Charts of many runs: scaling curves, ECDFs, parity with the formula, and hitting times."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, NullLocator

from geonas.base.checks import choice
from geonas.base.errors import InputError
from geonas.experiments.reports import Report, pooled
from geonas.experiments.statistics import Summary
from geonas.hitting.times import HittingTime
from geonas.plots.style import (
    ALERT,
    FAINT,
    MARKERS,
    SERIES,
    axes_row,
    chart,
    new_figure,
    shared_legend,
)
from geonas.problem.mcc import Mcc
from geonas.theory.runtime import LIMITS, exact_runtime
from geonas.theory.validation import Validation

_NAMES = {"classes": "M", "r": "r"}
_MOST_PANELS = 8


def _style(index: int) -> dict[str, Any]:
    dashes = ("-", "--", ":", "-.")[index // len(SERIES) % 4]
    return {"color": SERIES[index % len(SERIES)], "linestyle": dashes}


def _with_intervals(ax: Axes, rows: Iterable[Sequence[float | None]], **style: Any) -> None:
    """Plot rows of (x, value, low, high). A missing value leaves a gap."""
    x, value, low, high = np.array(list(rows), dtype=float).T
    ax.plot(x, value, markersize=4, linewidth=1.3, **style)
    ax.vlines(x, low, high, color=style["color"], linewidth=1)


def plot_scaling(
    report: Report | Iterable[Summary],
    ax: Axes | None = None,
    *,
    along: str = "classes",
    exact: bool = False,
    labels: Sequence[str] = (),
) -> Axes:
    """The expected running time along "classes" or "r", with a curve for each algorithm.

    It takes a report, or some of its settings. `exact` adds the exact curve wherever
    `exact_runtime` has one. `labels` fixes the colours' order.
    """
    along = choice("along", "classes" if along == "M" else along, list(_NAMES))
    other = "r" if along == "classes" else "classes"
    summaries = report.settings if isinstance(report, Report) else list(report)
    (ax,) = axes_row(ax, 1, (6, 4))
    fixed = {getattr(summary, other) for summary in summaries}
    curves = defaultdict(list)
    for s in sorted(summaries, key=lambda s: getattr(s, along)):
        curves[s.label + f", {_NAMES[other]} = {getattr(s, other)}" * (len(fixed) > 1)].append(s)
    order = list(dict.fromkeys([*labels, *curves]))
    for label, curve in curves.items():
        index, x = order.index(label), [getattr(s, along) for s in curve]
        rows = [(at, s.ert, s.ert_low, s.ert_high) for at, s in zip(x, curve, strict=True)]
        _with_intervals(
            ax, rows, label=label, marker=MARKERS[index % len(MARKERS)], **_style(index)
        )
        if exact and (known := list(filter(_has_exact_runtime, curve))):
            x = [getattr(s, along) for s in known]
            means = [
                exact_runtime(s.classes, s.r, inner=s.inner, init_max=s.init_max).mean
                for s in known
            ]
            ax.plot(x, means, "k:", marker="_", markersize=11, linewidth=1, label="exact", zorder=3)
    title = f"{_NAMES[other]} = {fixed.pop()}" if len(fixed) == 1 else ""
    censored = any(summary.successes < summary.runs for summary in summaries)
    chart(ax, _NAMES[along], "expected running time" if censored else "mean generations", title)
    ax.xaxis.set_major_locator(MaxNLocator(integer=True, steps=[1, 2, 4, 5, 10]))
    ax.set_ylim(bottom=0)
    return ax


def _has_exact_runtime(summary: Summary) -> bool:
    """Whether `exact_runtime` describes this setting."""
    plain = not summary.code and summary.placement == "paper"
    covered = plain and summary.population == 1 and summary.outer == "one-bit"
    return covered and max(summary.r, summary.init_max) <= LIMITS[summary.inner].most


def plot_ecdf(report: Report, ax: Axes | None = None, *, problem: Mcc | None = None) -> Axes:
    """The share of runs that are done by each generation, by default on the largest problem."""
    (ax,) = axes_row(ax, 1, (6, 4))
    order = list(dict.fromkeys(summary.label for summary in report.settings))
    problem = problem or max((summary.problem for summary in report.settings), key=lambda p: p.n)
    for setting, records in pooled(r for r in report.runs if r.setting.problem == problem).items():
        times, counts = np.unique(
            records["generations"][records["reached_optimum"]], return_counts=True
        )
        done = np.append(0, counts.cumsum() / len(records))
        x, y = [0, *times, records["generations"].max()], [*done, done[-1]]
        ax.step(x, y, where="post", label=setting.label, **_style(order.index(setting.label)))
    chart(ax, "generations", "share of runs at the optimum", str(problem))
    ax.set_ylim(-0.02, 1.02)
    return ax


def report_figure(report: Report, *, exact: bool = False) -> Figure:
    """Scaling curves for the longest lines of the grid, and the ECDFs of its largest problem."""
    if not report.settings:
        raise InputError("there are no finished runs to plot. Resume the sweep first")
    panels = []
    for along, other in (("classes", "r"), ("r", "classes")):
        lines = defaultdict(list)
        for summary in report.settings:
            lines[getattr(summary, other)].append(summary)
        long = [line for line in lines.values() if len({getattr(s, along) for s in line}) > 1]
        panels += [(along, line) for line in long[-_MOST_PANELS // 2 :]]
    panels = panels or [("classes", report.settings)]
    labels = list(dict.fromkeys(summary.label for summary in report.settings))
    columns = min(3, len(panels) + 1)
    rows = math.ceil((len(panels) + 1) / columns)
    figure = new_figure(4.8 * columns, 3.8 * rows + 0.25 * math.ceil(len(labels) / columns) + 0.3)
    for index, (along, line) in enumerate(panels, 1):
        ax = figure.add_subplot(rows, columns, index)
        plot_scaling(line, ax, along=along, exact=exact, labels=labels)
    plot_ecdf(report, figure.add_subplot(rows, columns, len(panels) + 1))
    shared_legend(figure, columns)
    return figure


def plot_parity(validation: Validation, axes: Iterable[Axes] | None = None) -> list[Axes]:
    """The accuracy by polygons against Lemma 3.2, and the residuals, on two axes."""
    row = parity, residual = axes_row(axes, 2, (10, 4.2))
    rows = validation.rows
    groups = {
        "equal": (rows["passed"] & (rows["versus_formula"] == "equal"), SERIES[0], "o"),
        "above the lemma": (rows["passed"] & (rows["versus_formula"] == "above"), SERIES[4], "^"),
        "failures": (~rows["passed"], ALERT, "x"),
    }
    for name, (chosen, colour, marker) in groups.items():
        x, y = np.unique([rows["formula"][chosen], rows["polygons"][chosen]], axis=1)
        style: dict[str, Any] = {"color": colour, "markersize": 4, "alpha": 0.7}
        parity.plot(x, y, marker, label=f"{name}: {chosen.sum():,}", **style)
        residual.plot(x, y - x, marker, **style)
    parity.axline((1, 1), slope=1, color=FAINT, linewidth=0.8, zorder=0)
    parity.legend(frameon=False, loc="upper left")
    title = f"{Mcc(validation.classes, validation.r)}, {validation.placement} placement"
    chart(parity, "Lemma 3.2", "accuracy by polygons", title)
    chart(residual, "Lemma 3.2", "polygons − lemma", "Residuals")
    return row


def parity_figure(validation: Validation) -> Figure:
    """`plot_parity` on a figure of its own."""
    figure = new_figure(10, 4.2)
    plot_parity(validation, figure.subplots(1, 2))
    return figure


def plot_hitting_times(results: Sequence[HittingTime], ax: Axes | None = None) -> Axes:
    """Measured hitting times and their lower bounds, over λ, or over n if only that varies."""
    (ax,) = axes_row(ax, 1, (7, 4.5))
    over_n = len({h.population for h in results}) == 1 < len({h.bits + h.genes for h in results})
    curves = defaultdict(list)
    for h in results:
        label = f"mutation {h.mutation}" + f" (q = {h.q})" * (h.q is not None)
        if not over_n and len({(other.bits, other.genes) for other in results}) > 1:
            label += f", {h.bits} bits, {h.genes} genes"
        curves[label].append((h.bits + h.genes if over_n else h.population, h))
    for index, (label, curve) in enumerate(curves.items()):
        curve.sort(key=lambda point: point[0])
        colour = _style(index)["color"]
        if stalled := [str(x) for x, h in curve if h.cut_off]:
            label += f" (cut off at {', '.join(stalled)})"
        means = [(x, h.mean, h.low, h.high) for x, h in curve]
        bounds = [(x, h.lower_bound, h.lower_bound_low, h.lower_bound_high) for x, h in curve]
        _with_intervals(ax, means, label=label, color=colour, marker=MARKERS[index % len(MARKERS)])
        _with_intervals(ax, bounds, color=colour, linestyle="--", marker="_")
    chart(
        ax, "n" if over_n else "λ", "generations", "Hitting time (solid) and lower bound (dashed)"
    )
    ticks = sorted({x for curve in curves.values() for x, _ in curve})
    if any(h.mean for h in results):
        ax.set_yscale("log")
    if ticks[-1] > 8 * ticks[0]:
        ax.set_xscale("log")
    ticks = ticks[:: 1 + len(ticks) // 13]
    ax.set_xticks(ticks, map(str, ticks))
    ax.xaxis.set_minor_locator(NullLocator())
    ax.legend(frameon=False, fontsize=9)
    return ax


def hitting_figure(results: Sequence[HittingTime]) -> Figure:
    """`plot_hitting_times` on a figure of its own."""
    figure = new_figure(7, 4.5)
    plot_hitting_times(results, figure.subplots())
    return figure
