"""The look of a chart's series, parity with the formula, and hitting times."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import NullLocator

from geonas.hitting.times import HittingTime
from geonas.plots.style import (
    ALERT,
    FAINT,
    MARKERS,
    SERIES,
    axes_row,
    chart,
    new_figure,
)
from geonas.problem.mcc import Mcc
from geonas.validation.validate import Validation


def series_style(index: int) -> dict[str, Any]:
    """The colour and the dashes of a chart's nth series."""
    dashes = ("-", "--", ":", "-.")[index // len(SERIES) % 4]
    return {"color": SERIES[index % len(SERIES)], "linestyle": dashes}


def with_intervals(ax: Axes, rows: Iterable[Sequence[float | None]], **style: Any) -> None:
    """Plot rows of (x, value, low, high). A missing value leaves a gap."""
    x, value, low, high = np.array(list(rows), dtype=float).T
    ax.plot(x, value, markersize=4, linewidth=1.3, **style)
    ax.vlines(x, low, high, color=style["color"], linewidth=1)


def plot_parity(validation: Validation, axes: Iterable[Axes] | None = None) -> list[Axes]:
    """The accuracy by polygons against Lemma 3.2, and the residuals.

    Args:
        validation: from `validate`.
        axes: two; by default new ones.

    Returns:
        The two axes.
    """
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
    """Measured hitting times and their lower bounds, over λ, or over n if only that varies.

    Args:
        results: from `hitting_time`.
        ax: where to draw; by default on new axes.

    Returns:
        The axes.
    """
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
        colour = series_style(index)["color"]
        if stalled := [str(x) for x, h in curve if h.cut_off]:
            label += f" (cut off at {', '.join(stalled)})"
        means = [(x, h.mean, h.low, h.high) for x, h in curve]
        bounds = [(x, h.lower_bound, h.lower_bound_low, h.lower_bound_high) for x, h in curve]
        with_intervals(ax, means, label=label, color=colour, marker=MARKERS[index % len(MARKERS)])
        with_intervals(ax, bounds, color=colour, linestyle="--", marker="_")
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
