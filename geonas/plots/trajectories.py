"""Charts of what runs did on their way: fixed budget, drift and size."""

from collections.abc import Iterable, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from geonas.base.errors import InputError
from geonas.experiments.trajectories import Trajectory
from geonas.plots.charts import series_style
from geonas.plots.style import axes_row, chart, error_axis, new_figure, shared_legend
from geonas.problem.disk import Problem


def _on(trajectories: Iterable[Trajectory], problem: Problem | None) -> Sequence[Trajectory]:
    given = list(trajectories)
    if problem is None and given:
        problem = max((each.setting.problem for each in given), key=lambda p: p.n)
    if chosen := [each for each in given if each.setting.problem == problem]:
        return chosen
    raise InputError(f"there are no trajectories to plot{f' on {problem}' if problem else ''}")


def _bands(
    ax: Axes, chosen: Sequence[Trajectory], table: str, name: str, error: bool = False
) -> Axes:
    for index, each in enumerate(chosen):
        rows, style = getattr(each, table), series_style(index)
        mean, low, high = (1 - rows[key] if error else rows[key] for key in ("mean", "q25", "q75"))
        ax.plot(rows["evaluations"], mean, label=each.setting.label, **style)
        ax.fill_between(rows["evaluations"], low, high, color=style["color"], alpha=0.15, lw=0)
    problem = chosen[0].setting.problem
    chart(ax, "evaluations", f"{name}: mean and quartiles", str(problem))
    ax.set_xscale("log")
    if error:
        error_axis(ax, problem)
    return ax


def plot_fixed_budget(
    trajectories: Iterable[Trajectory],
    ax: Axes | None = None,
    *,
    problem: Problem | None = None,
    error: bool = False,
) -> Axes:
    """The best true accuracy within each budget.

    Args:
        trajectories: from `Report.trajectories`.
        ax: where to draw; by default on new axes.
        problem: by default the largest.
        error: draws 1 − accuracy on a logarithmic axis, where single segments show.

    Returns:
        The axes.
    """
    chosen, name = _on(trajectories, problem), "least error" if error else "best accuracy"
    return _bands(axes_row(ax, 1, (6, 4))[0], chosen, "fixed_budget", name, error)


def plot_sizes(
    trajectories: Iterable[Trajectory], ax: Axes | None = None, *, problem: Problem | None = None
) -> Axes:
    """The blocks of the best parent over time.

    Args:
        trajectories: from `Report.trajectories`.
        ax: where to draw; by default on new axes.
        problem: by default the largest.

    Returns:
        The axes.
    """
    chosen = _on(trajectories, problem)
    return _bands(axes_row(ax, 1, (6, 4))[0], chosen, "sizes", "blocks")


def plot_drift(
    trajectories: Iterable[Trajectory],
    axes: Iterable[Axes] | None = None,
    *,
    problem: Problem | None = None,
) -> list[Axes]:
    """The progress per generation at each distance from the optimum, for each phase.

    Levels on which all runs together gained under 100 faces are left out, as mere noise.

    Args:
        trajectories: from `Report.trajectories`.
        axes: two; by default new ones.
        problem: by default the largest.

    Returns:
        The two axes.
    """
    chosen, row = _on(trajectories, problem), axes_row(axes, 2, (10, 4))
    for phase, (ax, faces) in enumerate(zip(row, ("triangles", "segments"), strict=True), 1):
        for index, each in enumerate(chosen):
            gained = each.drift["generations"] * each.drift["drift"]
            rows = each.drift[(each.drift["phase"] == phase) & (gained >= 99.5)]
            style = series_style(index)
            style.update(marker=".", markersize=3, linewidth=1)
            ax.plot(rows["distance"], rows["drift"], label=each.setting.label, **style)
        title = f"Phase {phase} on {chosen[0].setting.problem}"
        chart(ax, f"wrong {faces}", f"{faces} gained per generation", title)
        ax.set_ylim(bottom=0)
    return row


def trajectory_figure(trajectories: Sequence[Trajectory], table: str) -> Figure:
    """One of the three charts on a figure of its own."""
    wide = table != "sizes"
    figure = new_figure(10 if wide else 6.4, 4.2 + 0.25 * len(_on(trajectories, None)) / (1 + wide))
    axes = np.ravel(figure.subplots(1, 1 + wide))
    if table == "drift":
        plot_drift(trajectories, axes)
    elif table == "sizes":
        plot_sizes(trajectories, axes[0])
    else:
        for ax, error in zip(axes, (False, True), strict=True):
            plot_fixed_budget(trajectories, ax, error=error)
    shared_legend(figure, 1 + wide)
    return figure
