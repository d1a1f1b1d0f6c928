"""Charts of what runs did on their way: fixed budget, drift and size."""

from collections.abc import Iterable, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from geonas.base.errors import InputError
from geonas.base.notes import note
from geonas.experiments.families import largest
from geonas.experiments.names import Naming
from geonas.experiments.setting import Setting
from geonas.experiments.trajectories import Trajectory, with_drift
from geonas.plots.charts import one_of, series_style
from geonas.plots.legends import legend_label, shared_legend
from geonas.plots.style import axes_row, chart, error_axis, new_figure, set_title
from geonas.problem.disk import Problem

_FEWEST_FACES_GAINED = 100  # on a level, by all runs together, for its drift to be drawn


def _on_problem(trajectories: Iterable[Trajectory], problem: Problem | None) -> list[Trajectory]:
    """The trajectories on one problem: by default the largest."""
    given = list(trajectories)
    if problem is None and given:
        problem = largest(each.setting.problem for each in given)
    chosen = [each for each in given if each.setting.problem == problem]
    if not chosen:
        where = "" if problem is None else f" on {problem}"
        raise InputError(f"there are no trajectories to plot{where}")
    return chosen


def _with_drift_on(trajectories: Iterable[Trajectory], problem: Problem | None) -> list[Trajectory]:
    given = list(trajectories) if problem is None else _on_problem(trajectories, problem)
    if given and not any(each.counts_faces for each in given):
        raise InputError(
            "drift counts faces, and these runs have an accuracy alone as their fitness. Plot the "
            "fixed-budget curve instead"
        )
    return _on_problem(with_drift(given), problem)


def _naming(chosen: Sequence[Trajectory]) -> Naming[Setting]:
    return Naming([each.setting for each in chosen])


def _legend_labels(chosen: Sequence[Trajectory]) -> list[str]:
    naming = _naming(chosen)
    return [legend_label(naming.name_of(each.setting)) for each in chosen]


def _draw_bands(
    ax: Axes, chosen: Sequence[Trajectory], table: str, quantity: str, *, error: bool = False
) -> Axes:
    """Each setting's mean as a line, and its quartiles as a band. `error` draws 1 less each."""
    for index, (each, name) in enumerate(zip(chosen, _legend_labels(chosen), strict=True)):
        rows = getattr(each, table)
        style = series_style(index)
        mean, low, high = (1 - rows[key] if error else rows[key] for key in ("mean", "q25", "q75"))
        ax.plot(rows["evaluations"], mean, label=name, **style)
        ax.fill_between(rows["evaluations"], low, high, color=style["color"], alpha=0.15, lw=0)
    chart(ax, "evaluations", f"{quantity}: mean and quartiles", chosen[0].setting.problem_name)
    ax.set_xscale("log")
    if error:
        error_axis(ax, chosen[0].setting.problem)
        have_targets = all(each.setting.target is not None for each in chosen)
        least_drawn = ax.dataLim.ymin
        if have_targets and least_drawn > 0:  # end at the next labelled power of ten
            ax.set_ylim(bottom=10 ** (np.ceil(np.log10(least_drawn)) - 1))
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
    chosen = _on_problem(trajectories, problem)
    (ax,) = axes_row(ax, 1, (6, 4))
    quantity = "least error" if error else "best accuracy"
    return _draw_bands(ax, chosen, "fixed_budget", quantity, error=error)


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
    chosen = _on_problem(trajectories, problem)
    (ax,) = axes_row(ax, 1, (6, 4))
    return _draw_bands(ax, chosen, "sizes", "blocks")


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
    chosen = _with_drift_on(trajectories, problem)
    row = axes_row(axes, 2, (10, 4))
    for phase, (ax, faces) in enumerate(zip(row, ("triangles", "segments"), strict=True), 1):
        for index, (each, name) in enumerate(zip(chosen, _legend_labels(chosen), strict=True)):
            gained = np.rint(each.drift["generations"] * each.drift["drift"])
            rows = each.drift[(each.drift["phase"] == phase) & (gained >= _FEWEST_FACES_GAINED)]
            style = series_style(index)
            style.update(marker=".", markersize=3, linewidth=1)
            ax.plot(rows["distance"], rows["drift"], label=name, **style)
        title = f"Phase {phase} on {chosen[0].setting.problem_name}"
        chart(ax, f"wrong {faces}", f"{faces} gained per generation", title)
        ax.set_ylim(bottom=0)
        ax.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    return row


def trajectory_figure(trajectories: Sequence[Trajectory], table: str) -> Figure:
    """The chart of one of the three tables for the largest problem, on a figure of its own."""
    choose = _with_drift_on if table == "drift" else _on_problem
    chosen = choose(trajectories, None)
    panels = 1 if table == "sizes" else 2
    figure = new_figure(6.4 if panels == 1 else 10, 4.6)
    axes = np.ravel(figure.subplots(1, panels))
    if table == "drift":
        plot_drift(chosen, axes)
    elif table == "sizes":
        plot_sizes(chosen, axes[0])
    else:
        plot_fixed_budget(chosen, axes[0])
        plot_fixed_budget(chosen, axes[1], error=True)
    problems = {each.setting.problem for each in trajectories}
    for ax in axes:
        set_title(ax, one_of(ax.get_title(), problems))
    if len(problems) > 1:
        note(
            f"the picture for --{table.replace('_', '-')} shows 1 of {len(problems)} problems: "
            f"{chosen[0].setting.problem_name}. A file that ends in .csv gets all"
        )
    shared_legend(figure, 2 * panels, _naming(chosen).common)
    return figure
