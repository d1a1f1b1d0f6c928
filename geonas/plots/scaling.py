"""Charts of a report: a runtime, error or size along any parameter, and its distribution."""

import math
import textwrap
from collections.abc import Iterable, Sequence
from typing import Any, Literal, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, NullLocator

from geonas.base.checks import choice
from geonas.base.errors import InputError
from geonas.base.notes import note
from geonas.experiments.exact import exact_law, exact_running_time
from geonas.experiments.families import PROBLEM_SYMBOLS, Line, coordinates, largest, lines_along
from geonas.experiments.measures import (
    checked_measure,
    default_measure,
    mean_words,
    quantity_of,
    quantity_words,
)
from geonas.experiments.names import Naming, Series
from geonas.experiments.parameters import Parameter, find_parameter
from geonas.experiments.reports import Report
from geonas.experiments.samples import UNITS, Statistic
from geonas.experiments.statistics import Summary
from geonas.plots.charts import one_of, series_marker, series_style, with_intervals
from geonas.plots.fonts import name_ticks
from geonas.plots.legends import axes_legend, legend_label, shared_legend
from geonas.plots.style import MUTED, axes_row, chart, new_figure
from geonas.problem.disk import Problem

_BY_PROBLEM = "problem"
"""What `along` is for a chart with a place for each problem, in place of a numeric axis."""

_LOG_AXES = ("x", "y", "xy", "none")
_WIDE_VALUES = 100  # the ratio of the ends of a range that a linear axis would flatten
_WIDE_ERRORS = 10  # less, as it is the small errors that matter
_WIDE_PARAMETER = 16
_MOST_TICKS = 12
_LABEL_LETTERS = 30  # on a line beside an axis
_MOST_MCC_LINES = 4
_MOST_PANELS = 12
_SHARE_OF_PLACE = 0.6  # that a problem's algorithms take, side by side
_EXACT: dict[str, Any] = {
    "color": "k",
    "linestyle": ":",
    "linewidth": 1,
    "label": "exact",
    "gid": "exact",
    "zorder": 3,
}


class _Options(NamedTuple):
    """How every panel of a figure is drawn. The fields are the arguments of `plot_scaling`."""

    measure: str | None
    unit: str
    exact: bool
    log: str | None

    def quantity(self, summaries: Sequence[Summary]) -> str:
        """What a panel of these settings shows. If their measures differ, all their runs decide."""
        measures = {self.measure or summary.measure for summary in summaries}
        measure = measures.pop() if len(measures) == 1 else default_measure(summaries)
        return quantity_of(measure, self.unit)

    def exact_mean(self, summary: Summary, quantity: str) -> float | None:
        """The exact expected running time, if it is asked for and there is one."""
        return exact_running_time(summary, quantity) if self.exact and quantity in UNITS else None


class _Curve(NamedTuple):
    """One algorithm's settings in one panel. `look` numbers its colour and its marker."""

    name: str
    look: int
    settings: list[Summary]

    @property
    def style(self) -> dict[str, Any]:
        """The keywords of its line: colour, dashes and label."""
        return series_style(self.look) | {"label": legend_label(self.name)}


class _Panel(NamedTuple):
    """Some problems along a parameter, or side by side if that is None."""

    along: Parameter | None
    line: Line


def plot_scaling(
    report: Report | Iterable[Summary],
    ax: Axes | None = None,
    *,
    along: str = "classes",
    exact: bool = False,
    labels: Sequence[str] = (),
    measure: str | None = None,
    unit: str = "generations",
    log: str | None = None,
    legend: bool = True,
) -> Axes:
    """The expected running time, error or blocks along a parameter, with a curve per algorithm.

    Problems with one name, or with names that differ only in a number, are joined as Mcc's are.

    Args:
        report: a `Report`, or some of its settings.
        ax: where to draw; by default on new axes.
        along: a numeric field such as "classes", "population" or "max_blocks"; a symbol such as
            "M", "n", "C", "β", "N" or "T", be it of a part of your own; "outer", "inner" or
            "selection" for that part's parameter; "number" for the one in a problem's name; or
            "problem" for the problems side by side. A setting without it is a level line.
        exact: adds the exact curve wherever `exact_runtime` has one.
        labels: fixes the order of the colours, by the curves' names in the legend.
        measure: "time", "error" or "blocks"; by default the report's. If the settings' measures
            differ, it is "error" if most of all their runs missed their goals.
        unit: what a time counts: "generations" or "evaluations".
        log: the logarithmic axes: "x", "y", "xy" or "none". By default those with a wide range.
        legend: whether to add one.

    Returns:
        The axes.
    """
    summaries = report.settings if isinstance(report, Report) else list(report)
    _refuse_empty(summaries)
    options = _options(measure, unit, exact, log)
    parameter = None if along == _BY_PROBLEM else find_parameter(summaries, along)
    naming = Naming(summaries, parameter)
    lines = _lines(summaries, parameter)
    curves: list[_Curve] = []
    for series in naming.series:
        for line in lines:
            name = series.name if len(lines) == 1 else f"{series.name}, {line.title}"
            curves += _curves_on([series._replace(name=name)], line.problems, first=len(curves))
    if labels:
        curves = _coloured_as(labels, curves)

    is_ours = ax is None
    (ax,) = axes_row(ax, 1, (6, 4))
    _draw(ax, curves, parameter, lines[0].title if len(lines) == 1 else "", options)
    if legend:
        axes_legend(ax, naming.common, may_grow=is_ours)
    return ax


def plot_ecdf(
    report: Report,
    ax: Axes | None = None,
    *,
    problem: Problem | None = None,
    exact: bool = False,
    measure: str | None = None,
    unit: str = "generations",
    log: str | None = None,
    legend: bool = True,
) -> Axes:
    """The share of runs that are done by each time, or that end with at most each error or size.

    Args:
        report: a `Report`.
        ax: where to draw; by default on new axes.
        problem: by default the report's largest.
        exact: overlays the exact distribution wherever `exact_runtime` has one.
        measure: as in `plot_scaling`.
        unit: as in `plot_scaling`.
        log: as in `plot_scaling`, where the measure is y: "y" or "xy" make it logarithmic.
        legend: whether to add one.

    Returns:
        The axes.
    """
    _refuse_empty(report.settings)
    options = _options(measure, unit, exact, log)
    naming = Naming(report.settings)
    problems = [summary.problem for summary in report.settings]
    curves = _curves_on(naming.series, [problem or largest(problems)])
    if not curves:
        raise InputError(f"the report has no runs on {problem}")
    is_ours = ax is None
    (ax,) = axes_row(ax, 1, (6, 4))
    _draw_distributions(ax, curves, problems, options)
    if legend:
        axes_legend(ax, naming.common, may_grow=is_ours)
    return ax


def report_figure(
    report: Report,
    *,
    exact: bool = False,
    along: str | None = None,
    unit: str = "generations",
    log: str | None = None,
) -> Figure:
    """The figure of `geonas report --plot`. The arguments are those of `plot_scaling`.

    It has a panel for each problem or line of problems. Without `along`, the lines run along
    whatever varies in each family, and a last panel has the ECDFs of the largest problem.
    """
    summaries = report.settings
    _refuse_empty(summaries)
    options = _options(None, unit, exact, log)
    parameter = None if along in (None, _BY_PROBLEM) else find_parameter(summaries, along)
    naming = Naming(summaries, parameter)
    panels = _default_panels(summaries) if along is None else _panels_along(summaries, parameter)
    panels = panels[-_MOST_PANELS:]
    problems = list(dict.fromkeys(summary.problem for summary in summaries))
    drawn = {problem for panel in panels for problem in panel.line.problems}
    if len(drawn) < len(problems):
        titles = "; ".join(panel.line.title or "those side by side" for panel in panels)
        note(f"the plot shows {len(drawn)} of {len(problems)} problems: {titles}")

    count = len(panels) + (1 if along is None else 0)
    columns = 2 if count == 4 else min(3, count)  # four panels make a square
    rows = math.ceil(count / columns)
    figure = new_figure(max(6.4, 4.8 * columns), 3.8 * rows + 0.6)
    for place, panel in enumerate(panels, 1):
        ax = figure.add_subplot(rows, columns, place)
        curves = _curves_on(naming.series, panel.line.problems)
        _draw(ax, curves, panel.along, panel.line.title, options)
    if along is None:
        ax = figure.add_subplot(rows, columns, count)
        _draw_distributions(ax, _curves_on(naming.series, [largest(problems)]), problems, options)
    if exact and not any(line.get_gid() == "exact" for ax in figure.axes for line in ax.lines):
        note(
            "no setting in the plot has an exact runtime, or its measure is not time: see "
            "geonas runtime --help"
        )
    shared_legend(figure, 2 * columns, naming.common)
    return figure


def _refuse_empty(summaries: Sequence[Summary]) -> None:
    if not summaries:
        raise InputError("there are no finished runs to plot. Resume the sweep first")


def _options(measure: str | None, unit: str, exact: bool, log: str | None) -> _Options:
    axes = None if log is None else choice("log", log, _LOG_AXES)
    return _Options(checked_measure(measure), choice("unit", unit, UNITS), exact, axes)


def _lines(summaries: Sequence[Summary], along: Parameter | None) -> list[Line]:
    """The sets of problems that a curve may join."""
    names = {summary.problem: summary.problem_name for summary in summaries}
    if along is None:
        return [Line("", list(names))]
    if not along.is_of_problem:
        return [Line(name, [problem]) for problem, name in names.items()]
    lines = lines_along(names, along.field)
    return [Line(title or names[problems[0]], problems) for title, problems in lines]


def _panels_along(summaries: Sequence[Summary], along: Parameter | None) -> list[_Panel]:
    """A panel for each line on which the parameter varies, or else for every line."""
    lines = _lines(summaries, along)
    if along is not None:

        def varies(line: Line) -> bool:
            return len({along.value(s) for s in summaries if s.problem in line.problems}) > 1

        lines = [line for line in lines if varies(line)] or lines
    return [_Panel(along, line) for line in lines]


def _default_panels(summaries: Sequence[Summary]) -> list[_Panel]:
    """Mcc along M and along r, other families along what varies, and the rest side by side."""
    problems = list(dict.fromkeys(summary.problem for summary in summaries))

    def long_lines(among: list[Problem], coordinate: str) -> list[_Panel]:
        along = Parameter(coordinate, PROBLEM_SYMBOLS[coordinate])
        placed = [problem for problem in among if coordinate in coordinates(problem)]
        lines = lines_along(placed, coordinate)
        return [_Panel(along, line) for line in lines if len(line.problems) > 1]

    def left_out(panels: list[_Panel]) -> list[Problem]:
        drawn = {problem for panel in panels for problem in panel.line.problems}
        return [problem for problem in problems if problem not in drawn]

    mcc = [problem for problem in problems if problem.has_formula]
    along_classes = long_lines(mcc, "classes")
    along_r = long_lines(mcc, "r")
    others: list[_Panel] = []
    for coordinate in ("classes", "number", "n"):
        others += long_lines([p for p in left_out(others) if not p.has_formula], coordinate)
    if rest := left_out([*along_classes, *along_r, *others]):
        others.append(_Panel(None, Line("", rest)))
    return [*along_classes[-_MOST_MCC_LINES:], *along_r[-_MOST_MCC_LINES:], *others]


def _curves_on(
    algorithms: Sequence[Series[Summary]], problems: Sequence[Problem], first: int = 0
) -> list[_Curve]:
    """The algorithms that ran on some of these problems. Their looks count on from `first`."""
    curves = []
    for index, (name, settings) in enumerate(algorithms, first):
        if chosen := [summary for summary in settings if summary.problem in problems]:
            curves.append(_Curve(name, index, chosen))
    return curves


def _coloured_as(labels: Sequence[str], curves: list[_Curve]) -> list[_Curve]:
    """Give each curve the place of its name in `labels`, or else one after them."""
    order = list(dict.fromkeys([*labels, *(curve.name for curve in curves)]))
    return [curve._replace(look=order.index(curve.name)) for curve in curves]


def _draw(
    ax: Axes, curves: list[_Curve], along: Parameter | None, title: str, options: _Options
) -> None:
    """One panel of means."""
    summaries = [summary for curve in curves for summary in curve.settings]
    quantity = options.quantity(summaries)
    means = [summary.sample(quantity).estimate().value for summary in summaries]
    known = [mean for mean in means if mean is not None]
    has_log_means = _is_logarithmic(known, quantity, options.log)
    if along is None:
        _draw_by_problem(ax, curves, quantity, options)
        x_label = ""
    else:
        for curve in curves:
            _draw_curve(ax, curve, along, quantity, options)
        _scale_parameter(ax, along, summaries, options.log, has_log_means)
        symbols = {along.resolved(summary).symbol for summary in summaries}
        x_label = " or ".join(sorted(symbols - {""}))
    chart(ax, x_label, textwrap.fill(mean_words(summaries, quantity), _LABEL_LETTERS), title)
    if has_log_means:
        _make_logarithmic(ax, "y", known)
    else:
        ax.set_ylim(bottom=0)
    if missing := means.count(None):
        lack = "a success" if quantity in UNITS else f"a record of {quantity}"
        remark = f"not drawn: {missing} without {lack}"
        ax.text(0.02, 0.98, remark, transform=ax.transAxes, va="top", fontsize=8, color=MUTED)


def _draw_curve(
    ax: Axes, curve: _Curve, along: Parameter, quantity: str, options: _Options
) -> None:
    """One algorithm along a parameter. A setting without that is a level line in its interval."""
    level_style: dict[str, Any] = curve.style | {"linestyle": "--", "linewidth": 1.1}
    points = []
    for summary in curve.settings:
        if (x := along.value(summary)) is not None:
            points.append((x, summary))
            continue
        level, low, high = summary.sample(quantity).estimate()
        ax.axhline(math.nan if level is None else level, **level_style)
        if low is not None and high is not None:
            ax.axhspan(low, high, color=level_style["color"], alpha=0.12, linewidth=0)
        if (exact := options.exact_mean(summary, quantity)) is not None:
            ax.axhline(exact, **_EXACT)
    points.sort(key=lambda point: point[0])
    _draw_points(ax, curve, points, quantity, options)


def _draw_points(
    ax: Axes,
    curve: _Curve,
    points: Sequence[tuple[float, Summary | None]],
    quantity: str,
    options: _Options,
) -> None:
    """Means with their intervals, and the exact ones if asked. None leaves a gap."""
    if not points:
        return
    rows = [(x, *(s.sample(quantity).estimate() if s else Statistic())) for x, s in points]
    with_intervals(ax, rows, marker=series_marker(curve.look), **curve.style)
    exact = [options.exact_mean(s, quantity) if s else None for _, s in points]
    if any(time is not None for time in exact):
        places = [x for x, _ in points]
        ax.plot(places, np.array(exact, dtype=float), marker="_", markersize=11, **_EXACT)


def _draw_by_problem(ax: Axes, curves: list[_Curve], quantity: str, options: _Options) -> None:
    """A place for each problem, in which the algorithms stand side by side."""
    names = {s.problem: s.problem_name for curve in curves for s in curve.settings}
    places = {problem: place for place, problem in enumerate(names)}
    step = _SHARE_OF_PLACE / len(curves)
    for rank, curve in enumerate(curves):
        offset = step * (rank - (len(curves) - 1) / 2)
        points: list[tuple[float, Summary | None]] = []
        for summary in curve.settings:
            points += [(places[summary.problem] + offset, summary), (math.nan, None)]
        _draw_points(ax, curve, points, quantity, options)
    slant: dict[str, Any] = {}
    if len(names) > 1:
        slant = {"rotation": 30, "ha": "right", "rotation_mode": "anchor"}
    name_ticks(ax.xaxis, range(len(names)), list(names.values()), fontsize=9, **slant)
    ax.set_xlim(-0.5, len(names) - 0.5)


def _scale_parameter(
    ax: Axes, along: Parameter, summaries: Sequence[Summary], log: str | None, has_log_means: bool
) -> None:
    """Make x logarithmic if it is asked to be, or spans a wide range.

    A problem's sizes stay linear while the means are, as in the paper.
    """
    values = sorted({value for s in summaries if (value := along.value(s)) is not None})
    if not values:
        return
    if log is None:
        is_wide = values[-1] >= _WIDE_PARAMETER * values[0] > 0
        is_logarithmic = is_wide and (has_log_means or not along.is_of_problem)
    else:
        is_logarithmic = "x" in log
    if not is_logarithmic:
        if all(value % 1 == 0 for value in values):
            ax.xaxis.set_major_locator(MaxNLocator(integer=True, steps=[1, 2, 4, 5, 10]))
        return
    _make_logarithmic(ax, "x", values)
    ticks = [f"{value:g}" for value in values]
    if len(ticks) <= _MOST_TICKS and max(map(len, ticks)) <= 4:
        ax.set_xticks(values, ticks)
        ax.xaxis.set_minor_locator(NullLocator())


def _is_logarithmic(values: Iterable[float], quantity: str, log: str | None) -> bool:
    """Whether the measure's axis is: if it is asked to be, or spans a wide range."""
    positive = [value for value in values if value > 0]
    if not positive:
        return False
    if log is None:
        wide = _WIDE_ERRORS if quantity == "error" else _WIDE_VALUES
        return max(positive) > wide * min(positive)
    return "y" in log


def _make_logarithmic(ax: Axes, axis: Literal["x", "y"], values: Sequence[float]) -> None:
    """Make an axis logarithmic. If it needs a place for 0, it is linear around that."""
    set_scale = ax.set_xscale if axis == "x" else ax.set_yscale
    if min(values) > 0:
        set_scale("log")
        return
    least = min((abs(value) for value in values if value), default=1)
    set_scale("symlog", linthresh=10 ** math.floor(math.log10(least)))
    ax.autoscale(axis=axis)  # the margins of a linear axis would span many negative powers


def _draw_distributions(
    ax: Axes, curves: list[_Curve], problems: Sequence[Problem], options: _Options
) -> None:
    """The ECDF of each curve's one setting, which is on one of the report's `problems`."""
    summaries = [curve.settings[0] for curve in curves]
    quantity = options.quantity(summaries)
    is_time = quantity in UNITS
    extremes = []
    for curve, summary in zip(curves, summaries, strict=True):
        known, cut_off, _ = summary.sample(quantity)
        seen = np.append(known.values, cut_off.values)
        if not len(seen):  # its runs do not record their blocks
            continue
        last = seen.max()
        extremes += [last] if is_time else [seen.min(), last]
        shares = np.append(0, known.counts.cumsum() / summary.runs)
        steps = [0 if is_time else seen.min(), *known.values, last]
        ax.step(steps, [*shares, shares[-1]], where="post", **curve.style)
        if options.exact and is_time and (law := exact_law(summary)):
            longest = (summary.tally["runtime"] + summary.tally["cut_off"]).values[-1]
            times = np.unique(np.linspace(0, longest, 400).round())
            in_unit = summary.cost(times) if quantity == "evaluations" else times
            ax.step(in_unit, law.cdf(times), where="post", **_EXACT)
    if not is_time:
        y_label = "share of runs with at most that"
    elif any(summary.size or summary.target for summary in summaries):
        y_label = "share of runs at their goal"
    else:
        y_label = "share of runs at the optimum"
    title = one_of(summaries[0].problem_name, problems)
    chart(ax, quantity_words(summaries, quantity), y_label, title)
    ax.set_ylim(-0.02, 1.02)
    if _is_logarithmic(extremes, quantity, options.log):
        _make_logarithmic(ax, "x", extremes)
    else:
        ax.locator_params(axis="x", nbins=6)  # more numbers of five digits would touch
