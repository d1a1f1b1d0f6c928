"""Views of the disk itself: labels, decisions and errors, and the difference of two networks."""

from collections.abc import Iterable
from typing import Any

from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from geonas.measure.polygons import Polygons, measure_polygons, measure_together
from geonas.network.classifier import Network, problem_of
from geonas.plots.disk import Disk, draw_disk
from geonas.plots.labelled import draw_labelled
from geonas.plots.points import checked_points, draw_points
from geonas.plots.rim import check_rim
from geonas.plots.style import INK, WRONG, axes_row, percent, set_title
from geonas.problem.points import Points

REGIONS_SIZE = (12.0, 5.2)
_HATCHED: dict[str, Any] = {"facecolor": "none", "edgecolor": INK, "hatch": "////"}
_GAINED: dict[str, Any] = {"facecolor": "#cfe6f7", "edgecolor": "#0072b2", "hatch": "ooo"}
_CHANGED: dict[str, Any] = {"facecolor": "#dddddd", "edgecolor": "#555555", "hatch": "..."}


def draw_labels(ax: Axes, polygons: Polygons, rim: bool) -> Disk[Any]:
    """Fill the disk with the colours of the true classes."""
    return draw_disk(ax, polygons, f"Labels of {polygons.problem}", "labels", rim=rim)


def draw_decisions(
    ax: Axes, polygons: Polygons, title: str, rim: bool, *, legend: bool = False
) -> Disk[Any]:
    """Decision regions, with the errors hatched over them."""
    disk = draw_disk(ax, polygons, title, "decisions", rim=rim)
    key = disk.mark(disk.errors(), _HATCHED, "errors")
    if legend:
        disk.legend({"misclassified": key})
    return disk


def plot_regions(
    network: Network,
    axes: Iterable[Axes] | None = None,
    *,
    rim: bool = False,
    points: ArrayLike | None = None,
    labels: ArrayLike | None = None,
) -> list[Axes]:
    """Draw true labels, decision regions and errors, in the manner of Figure 2.

    On `Points` it draws the decisions alone, under the training points, and under the held-out
    points or else your own.

    Args:
        network: with any weights, on any problem.
        axes: three to draw on; by default on a new figure.
        rim: whether to magnify the rim, so that every segment is a band.
        points: your own, [..., 2], in the problem's units, to draw over the decisions.
        labels: the class that each should get, as for `classify`. Wrong ones are ringed.

    Returns:
        The three axes.
    """
    problem = problem_of(network)
    own = checked_points(problem, points, labels)
    if isinstance(problem, Points):
        check_rim(problem, rim)
        row = axes_row(axes, 3, REGIONS_SIZE)
        draw_labelled(row, network, problem, own)
        return row
    polygons = measure_polygons(network)
    row = axes_row(axes, 3, REGIONS_SIZE)
    truth = draw_labels(row[0], polygons, rim)
    decisions = draw_disk(row[1], polygons, "Decisions", "decisions", rim=rim)
    if own is None:
        decisions.class_legend()
    else:
        truth.class_legend()
        decisions.legend(draw_points(decisions, network, *own))
    title = f"Errors (accuracy {percent(polygons.accuracy)})"
    blank = draw_disk(row[2], polygons, title, None, rim=rim)
    blank.legend({"misclassified": blank.mark(blank.errors(), WRONG, "errors")})
    return row


def plot_comparison(
    first: Network,
    second: Network,
    axes: Iterable[Axes] | None = None,
    *,
    rim: bool = False,
    points: ArrayLike | None = None,
    labels: ArrayLike | None = None,
) -> list[Axes]:
    """Draw two networks' decisions, and where the second differs from the first.

    Args:
        first: a network.
        second: another, on the same problem.
        axes: three to draw on; by default on a new figure.
        rim: whether to magnify the rim, so that every segment is a band.
        points: your own, [..., 2], in the problem's units, to draw over both networks' decisions.
        labels: the class that each should get, as for `classify`. Wrong ones are ringed.

    Returns:
        The three axes.
    """
    old, new = measure_together([first, second])
    row = axes_row(axes, 3, REGIONS_SIZE)
    before = draw_decisions(row[0], old, _placement_title(first, old), rim)
    after = draw_decisions(row[1], new, _placement_title(second, new), rim, legend=True)
    before.class_legend()
    for disk, network in ((before, first), (after, second)):
        if own := checked_points(network.problem, points, labels):
            counts = ", ".join(draw_points(disk, network, *own))
            set_title(disk.ax, f"{disk.ax.get_title()}\n{counts}")
    title = f"Difference: {new.accuracy - old.accuracy:+.2g}"
    blank = draw_disk(row[2], new, title, None, rim=rim)
    changes = blank.changes_from(old)
    keys = {
        "gained": blank.mark(changes.gained, _GAINED, "gained"),
        "lost": blank.mark(changes.lost, WRONG, "lost"),
        "wrong in another way": blank.mark(changes.wrong_otherwise, _CHANGED, "wrong"),
    }
    blank.legend(keys)
    return row


def _placement_title(network: Network, polygons: Polygons) -> str:
    return f"{network.placement.capitalize()} placement: {polygons.accuracy:.6f}"
