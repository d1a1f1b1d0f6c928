"""The look of a chart's series, parity with the formula, and hitting times."""

import math
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import NullLocator

from geonas.experiments.grouping import grouped
from geonas.hitting.times import HittingTime
from geonas.plots.legends import axes_legend
from geonas.plots.style import (
    ALERT,
    FAINT,
    MARKERS,
    SERIES,
    axes_row,
    chart,
    new_figure,
)
from geonas.problem.disk import Problem
from geonas.problem.mcc import Mcc
from geonas.validation.validate import Validation

_DASHES = ("-", "--", ":", "-.")
_MOST_TICKS = 12
_WIDE = 8  # the ratio of the ends of a range that gets a logarithmic axis


def series_style(index: int) -> dict[str, Any]:
    """The colour and the dashes of a chart's nth series."""
    lap, colour = divmod(index, len(SERIES))
    return {"color": SERIES[colour], "linestyle": _DASHES[lap % len(_DASHES)]}


def series_marker(index: int) -> str:
    """The marker of a chart's nth series."""
    return MARKERS[index % len(MARKERS)]


def with_intervals(ax: Axes, rows: Iterable[Sequence[float | None]], **style: Any) -> None:
    """Plot rows of (x, value, low, high). A missing value leaves a gap."""
    x, value, low, high = np.array(list(rows), dtype=float).T
    ax.plot(x, value, markersize=4, linewidth=1.3, **style)
    ax.vlines(x, low, high, color=style["color"], linewidth=1)


def one_of(title: str, problems: Iterable[Problem]) -> str:
    """The title of a chart of one problem, which says so if there are several `problems`."""
    count = len(set(problems))
    return title if count == 1 else f"{title}, 1 of {count} problems"


def plot_parity(validation: Validation, axes: Iterable[Axes] | None = None) -> list[Axes]:
    """The accuracy by polygons against Lemma 3.2, and the residuals.

    Args:
        validation: from `validate`.
        axes: two; by default new ones.

    Returns:
        The two axes.
    """
    parity, residual = axes_row(axes, 2, (10, 4.2))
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
    return [parity, residual]


def parity_figure(validation: Validation) -> Figure:
    """`plot_parity` on a figure of its own."""
    figure = new_figure(10, 4.2)
    plot_parity(validation, figure.subplots(1, 2))
    return figure


def plot_hitting_times(results: Sequence[HittingTime], ax: Axes | None = None) -> Axes:
    """Measured hitting times and their lower bounds, over λ, or over n if only that varies.

    Args:
        results: from `hitting_time`.
        ax: where to draw; by default on new axes.

    Returns:
        The axes.
    """
    (ax,) = axes_row(ax, 1, (7, 4.5))
    sizes = {result.bits + result.genes for result in results}
    over_n = len(sizes) > 1 and len({result.population for result in results}) == 1
    names_encoding = not over_n and len({(result.bits, result.genes) for result in results}) > 1

    def x_of(result: HittingTime) -> int:
        return result.bits + result.genes if over_n else result.population

    curves = grouped(results, lambda result: _hitting_label(result, names_encoding))
    for index, (label, curve) in enumerate(curves.items()):
        curve.sort(key=x_of)
        colour = series_style(index)["color"]
        if stalled := [str(x_of(result)) for result in curve if result.cut_off]:
            label += f" (cut off at {', '.join(stalled)})"
        means = [(x_of(h), h.mean, h.low, h.high) for h in curve]
        bounds = [(x_of(h), h.lower_bound, h.lower_bound_low, h.lower_bound_high) for h in curve]
        with_intervals(ax, means, label=label, color=colour, marker=series_marker(index))
        with_intervals(ax, bounds, color=colour, linestyle="--", marker="_")

    title = "Hitting time (solid) and lower bound (dashed)"
    chart(ax, "n" if over_n else "λ", "generations", title)
    if any(result.mean for result in results):
        ax.set_yscale("log")
    values = sorted(set(map(x_of, results)))
    if values[-1] > _WIDE * values[0]:
        ax.set_xscale("log")
    ticks = values[:: math.ceil(len(values) / _MOST_TICKS)]
    ax.set_xticks(ticks, map(str, ticks))
    ax.xaxis.set_minor_locator(NullLocator())
    axes_legend(ax)
    return ax


def _hitting_label(result: HittingTime, names_encoding: bool) -> str:
    label = f"mutation {result.mutation}"
    if result.q is not None:
        label += f" (q = {result.q})"
    if names_encoding:
        label += f", {result.bits} bits, {result.genes} genes"
    return label


def hitting_figure(results: Sequence[HittingTime]) -> Figure:
    """`plot_hitting_times` on a figure of its own."""
    figure = new_figure(7, 4.5)
    plot_hitting_times(results, figure.subplots())
    return figure
