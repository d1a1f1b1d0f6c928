"""Charts of a report: the runtime along any parameter, and its distribution."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, NullLocator

from geonas.base.checks import choice
from geonas.base.errors import InputError
from geonas.base.notes import note
from geonas.experiments.ranks import UNITS
from geonas.experiments.reports import Report
from geonas.experiments.setting import job_of
from geonas.experiments.statistics import Summary
from geonas.plots.charts import series_style, with_intervals
from geonas.plots.style import MARKERS, axes_row, chart, new_figure, shared_legend
from geonas.problem.disk import Problem
from geonas.runtime.exact import Runtime, exact_runtime, has_exact_runtime
from geonas.search.parts import REGISTRIES

_LETTERS = {
    "classes": "M",
    "r": "r",
    "population": "λ",
    "parents": "μ",
    "validation": "N",
    "init_max": "s",
}
_SPELLED = {"lambda": "λ", "mu": "μ", "beta": "β"}
_MOST_PANELS = 8
_WIDE = 100  # a range of runtimes that a linear axis would flatten


def _value(summary: Summary, along: str) -> float | None:
    if along in REGISTRIES:
        return part.parameter if (part := summary.part(along)) else None
    return getattr(summary, along)  # type: ignore[no-any-return]


def _letters(summaries: Sequence[Summary], along: str) -> list[str]:
    if along in _LETTERS:
        return [_LETTERS[along]]
    return sorted({part.symbol for s in summaries if (part := s.part(along)) and part.symbol})


def _field(summaries: Sequence[Summary], along: str) -> str:
    """The field that a name or a letter stands for in these settings."""
    names, letter = [*_LETTERS, *REGISTRIES], _SPELLED.get(str(along).lower(), along)
    found = [name for name in names if letter in _letters(summaries, name)]
    varied = [name for name in found if len({_value(s, name) for s in summaries}) > 1] or found
    if len(varied) > 1:
        raise InputError(f"along {along} could be {' or '.join(varied)}. Name one of them")
    name = varied[0] if varied else choice("along", along, names)
    if all(_value(summary, name) is None for summary in summaries) and summaries:
        raise InputError(f"along {along}: no setting has such a parameter")
    return name


def _exact(summary: Summary) -> Runtime | None:
    job = job_of(summary)
    if job is None or not has_exact_runtime(job.problem, job.algorithm):
        return None
    options = {name: getattr(summary, name) for name in ("outer", "inner", "selection", "init_max")}
    return exact_runtime(summary.classes, summary.r, **options)


def plot_scaling(
    report: Report | Iterable[Summary],
    ax: Axes | None = None,
    *,
    along: str = "classes",
    exact: bool = False,
    labels: Sequence[str] = (),
    unit: str = "generations",
) -> Axes:
    """The expected running time along one parameter, with a curve for each algorithm.

    Args:
        report: a `Report`, or some of its settings.
        ax: where to draw; by default on new axes.
        along: "classes", "r", "population", "parents", "validation" or "init_max"; "outer",
            "inner" or "selection" for that part's parameter; or a letter such as "C", "β" or "N".
            A setting that has no such parameter is a level line.
        exact: adds the exact curve wherever `exact_runtime` has one.
        labels: fixes the order of the colours.
        unit: "generations" or "evaluations".

    Returns:
        The axes.
    """
    summaries = report.settings if isinstance(report, Report) else list(report)
    along, unit = _field(summaries, along), choice("unit", unit, UNITS)
    if along == "population" and any(s.parents == 1 for s in summaries):  # (1+λ) begins at (1+1)
        summaries = [
            *summaries,
            *(replace(s, parents=1) for s in summaries if s.population == 1 and not s.parents),
        ]
    (ax,) = axes_row(ax, 1, (6, 4))
    sizes = [name for name in ("classes", "r") if name != along]
    where = [
        s.labelling or ", ".join(f"{_LETTERS[n]} = {getattr(s, n)}" for n in sizes)
        for s in summaries
    ]
    places, curves = set(where), defaultdict(list)
    for s, place in zip(summaries, where, strict=True):
        curves[s.label_without(along) + f", {place}" * (len(places) > 1)].append(s)
    order = list(dict.fromkeys([*labels, *curves]))
    columns = (
        ("ert", "ert_low", "ert_high")
        if unit == UNITS[0]
        else ("evaluations_ert", "evaluations_low", "evaluations_high")
    )
    for label, curve in curves.items():
        style: dict[str, Any] = series_style(order.index(label)) | {"label": label}
        curve.sort(key=lambda s: _value(s, along) or 0)
        laws = [(s, law.mean) for s in curve if exact and (law := _exact(s))]
        known = [(_value(s, along), t if unit == UNITS[0] else s.cost(t)) for s, t in laws]
        if _value(curve[0], along) is None:
            style.update(linewidth=1.1, linestyle="--")
            ax.axhline(getattr(curve[0], columns[0]) or math.nan, **style)
            for _, mean in known:
                ax.axhline(mean, color="k", linestyle=":", linewidth=1, label="exact")
            continue
        rows = [(_value(s, along), *(getattr(s, name) for name in columns)) for s in curve]
        with_intervals(ax, rows, marker=MARKERS[order.index(label) % len(MARKERS)], **style)
        if known:
            x, means = np.array(known).T
            ax.plot(x, means, "k:", marker="_", markersize=11, linewidth=1, label="exact", zorder=3)
    censored = any(summary.successes < summary.runs for summary in summaries)
    name = (
        ("expected running time" + ", in evaluations" * (unit == UNITS[1]))
        if censored
        else f"mean {unit}"
    )
    chart(ax, " or ".join(_letters(summaries, along)), name, "".join(places) * (len(places) == 1))
    _scale(ax, along, sorted({at for s in summaries if (at := _value(s, along)) is not None}))
    return ax


def _scale(ax: Axes, along: str, values: list[float]) -> None:
    """Sizes are linear, as in the paper. A parameter that spans a wide range is not."""
    if along not in ("classes", "r") and values and values[-1] >= 16 * values[0] > 0:
        ax.set_xscale("log")
        if len(values) <= 12 and values[-1] < 10_000:
            ax.set_xticks(values, [f"{value:g}" for value in values])
            ax.xaxis.set_minor_locator(NullLocator())
    elif all(value % 1 == 0 for value in values):
        ax.xaxis.set_major_locator(MaxNLocator(integer=True, steps=[1, 2, 4, 5, 10]))
    ax.set_ylim(bottom=0)


def plot_ecdf(
    report: Report,
    ax: Axes | None = None,
    *,
    problem: Problem | None = None,
    exact: bool = False,
    unit: str = "generations",
) -> Axes:
    """The share of runs that are done by each time.

    Args:
        report: a `Report`.
        ax: where to draw; by default on new axes.
        problem: by default the report's largest.
        exact: overlays the exact distribution wherever `exact_runtime` has one.
        unit: "generations" or "evaluations".

    Returns:
        The axes.
    """
    (ax,), unit = axes_row(ax, 1, (6, 4)), choice("unit", unit, UNITS)
    order = list(dict.fromkeys(summary.label for summary in report.settings))
    problem = problem or max((summary.problem for summary in report.settings), key=lambda p: p.n)
    for summary in (s for s in report.settings if s.problem == problem):
        tally, spent = report.tally(summary), summary.cost if unit == UNITS[1] else np.asarray
        done = np.append(0, tally.counts[tally.reached].cumsum() / summary.runs)
        x = np.array([0, *tally.times[tally.reached], tally.times[-1]])
        style = series_style(order.index(summary.label))
        ax.step(spent(x), [*done, done[-1]], where="post", label=summary.label, **style)
        if exact and (law := _exact(summary)):
            x = np.unique(np.linspace(0, x[-1], 400).round())
            ax.step(spent(x), law.cdf(x), "k:", where="post", linewidth=1, label="exact", zorder=3)
    chart(
        ax,
        unit,
        "share of runs at their goal"
        if any(s.size for s in report.settings)
        else "share of runs at the optimum",
        str(problem),
    )
    ax.set_ylim(-0.02, 1.02)
    return ax


def report_figure(
    report: Report, *, exact: bool = False, along: str | None = None, unit: str = "generations"
) -> Figure:
    """Curves `along` a parameter for the largest problems.

    Without one, scaling curves for the longest lines of the grid, and its largest problem's ECDFs.
    """
    if not report.settings:
        raise InputError("there are no finished runs to plot. Resume the sweep first")
    name = None if along is None else _field(report.settings, along)
    panels = []
    for axis in [name] if name else ["classes", "r"]:
        lines = defaultdict(list)
        for s in report.settings:
            lines[
                s.labels, *(getattr(s, size) for size in ("classes", "r") if size != axis)
            ].append(s)
        long = [line for line in lines.values() if len({_value(s, axis) for s in line}) > 1]
        panels += [(axis, line) for line in long[-_MOST_PANELS // 2 :]]
    panels = panels or [(name or "classes", report.settings)]
    labels = list(dict.fromkeys(s.label_without(name or "") for s in report.settings))
    count = len(panels) + (name is None)
    columns, rows = min(3, count), math.ceil(count / 3)
    figure = new_figure(
        max(6.4, 4.8 * columns), 3.8 * rows + 0.25 * math.ceil(len(labels) / columns) + 0.3
    )
    for index, (axis, line) in enumerate(panels, 1):
        ax = figure.add_subplot(rows, columns, index)
        plot_scaling(line, ax, along=axis, exact=exact, labels=labels, unit=unit)
        times = [s.ert for s in line if s.ert]
        if times and max(times) > _WIDE * min(times):
            ax.set_yscale("log")
            ax.autoscale(axis="y")
    if name is None:
        plot_ecdf(report, figure.add_subplot(rows, columns, count), exact=exact, unit=unit)
    if exact and not any(line.get_label() == "exact" for ax in figure.axes for line in ax.lines):
        note("no setting in the plot has an exact runtime: see geonas runtime --help")
    shared_legend(figure, columns)
    return figure
