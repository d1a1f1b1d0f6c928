"""Charts of what runs did on their way: fixed budget, drift and size."""

from collections.abc import Iterable, Sequence

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from geonas.base.errors import InputError
from geonas.experiments.trajectories import Trajectory
from geonas.plots.charts import series_style
from geonas.plots.style import axes_row, chart, new_figure, shared_legend
from geonas.problem.disk import Problem


def _on(trajectories: Iterable[Trajectory], problem: Problem | None) -> Sequence[Trajectory]:
    given = list(trajectories)
    if problem is None and given:
        problem = max((each.setting.problem for each in given), key=lambda p: p.n)
    if chosen := [each for each in given if each.setting.problem == problem]:
        return chosen
    raise InputError(f"there are no trajectories to plot{f' on {problem}' if problem else ''}")


def _bands(ax: Axes, chosen: Sequence[Trajectory], table: str, name: str) -> Axes:
    for index, each in enumerate(chosen):
        rows, style = getattr(each, table), series_style(index)
        ax.plot(rows["evaluations"], rows["mean"], label=each.setting.label, **style)
        ax.fill_between(
            rows["evaluations"],
            rows["q25"],
            rows["q75"],
            color=style["color"],
            alpha=0.15,
            linewidth=0,
        )
    chart(ax, "evaluations", f"{name}: mean and quartiles", str(chosen[0].setting.problem))
    ax.set_xscale("log")
    return ax


def plot_fixed_budget(
    trajectories: Iterable[Trajectory], ax: Axes | None = None, *, problem: Problem | None = None
) -> Axes:
    """The best true accuracy within each budget.

    Args:
        trajectories: from `Report.trajectories`.
        ax: where to draw; by default on new axes.
        problem: by default the largest.

    Returns:
        The axes.
    """
    chosen = _on(trajectories, problem)
    return _bands(axes_row(ax, 1, (6, 4))[0], chosen, "fixed_budget", "best accuracy")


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

    Levels on which all runs together spent under 100 generations are left out, as mere noise.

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
            rows = each.drift[(each.drift["phase"] == phase) & (each.drift["generations"] >= 100)]
            style = series_style(index)
            style.update(marker=".", markersize=3, linewidth=1)
            ax.plot(rows["distance"], rows["drift"], label=each.setting.label, **style)
        title = f"Phase {phase} on {chosen[0].setting.problem}"
        chart(ax, f"wrong {faces}", f"{faces} gained per generation", title)
        ax.set_ylim(bottom=0)
    return row


def trajectory_figure(trajectories: Sequence[Trajectory], table: str) -> Figure:
    """One of the three charts on a figure of its own."""
    wide = table == "drift"
    figure = new_figure(10 if wide else 6.4, 4.2 + 0.25 * len(_on(trajectories, None)) / (1 + wide))
    if wide:
        plot_drift(trajectories, figure.subplots(1, 2))
    else:
        (plot_sizes if table == "sizes" else plot_fixed_budget)(trajectories, figure.subplots())
    shared_legend(figure, 1 + wide)
    return figure
