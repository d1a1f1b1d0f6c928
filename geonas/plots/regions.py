"""Views of the disk itself: labels, decisions and errors, and the difference of two networks."""

from collections.abc import Iterable
from typing import Any

from matplotlib.axes import Axes

from geonas.measure.polygons import Polygons, measure_polygons, measure_together
from geonas.network.classifier import Network
from geonas.plots.disk import Disk
from geonas.plots.style import INK, WRONG, axes_row

REGIONS_SIZE = (12.0, 5.2)
_HATCHED: dict[str, Any] = {"facecolor": "none", "edgecolor": INK, "hatch": "////"}
_GAINED: dict[str, Any] = {"facecolor": "#cfe6f7", "edgecolor": "#0072b2", "hatch": "ooo"}
_CHANGED: dict[str, Any] = {"facecolor": "#dddddd", "edgecolor": "#555555", "hatch": "..."}


def percent(accuracy: float) -> str:
    """An accuracy that never rounds to 100% unless it is perfect."""
    digits = next((k for k in range(2, 15) if round(100 * accuracy, k) < 100), 0)
    return f"{100 * accuracy:.{digits}f}%"


def draw_labels(ax: Axes, polygons: Polygons, rim: bool) -> Disk:
    """The true classes."""
    return Disk(ax, polygons, f"Labels of {polygons.problem}", polygons.labels, rim=rim)


def draw_decisions(
    ax: Axes, polygons: Polygons, title: str, rim: bool, *, legend: bool = False
) -> Disk:
    """Decision regions, with the errors hatched over them."""
    disk = Disk(ax, polygons, title, polygons.predicted, rim=rim)
    key = disk.mark(polygons.predicted != polygons.labels, _HATCHED, "errors")
    if legend:
        disk.legend({"misclassified": key})
    return disk


def plot_regions(
    network: Network, axes: Iterable[Axes] | None = None, *, rim: bool = False
) -> list[Axes]:
    """Draw true labels, decision regions and errors, in the manner of Figure 2.

    Args:
        network: with blocks at any angles, on any problem.
        axes: three to draw on; by default on a new figure.
        rim: whether to magnify the rim, so that every segment is a band.

    Returns:
        The three axes.
    """
    polygons = measure_polygons(network)
    row = labels, decisions, errors = axes_row(axes, 3, REGIONS_SIZE)
    draw_labels(labels, polygons, rim)
    Disk(decisions, polygons, "Decisions", polygons.predicted, rim=rim).class_legend()
    blank = Disk(errors, polygons, f"Errors (accuracy {percent(polygons.accuracy)})", None, rim=rim)
    key = blank.mark(polygons.predicted != polygons.labels, WRONG, "errors")
    blank.legend({"misclassified": key})
    return row


def plot_comparison(
    first: Network, second: Network, axes: Iterable[Axes] | None = None, *, rim: bool = False
) -> list[Axes]:
    """Draw two networks' decisions, and where the second differs from the first.

    Args:
        first: a network.
        second: another, on the same problem.
        axes: three to draw on; by default on a new figure.
        rim: whether to magnify the rim, so that every segment is a band.

    Returns:
        The three axes.
    """
    old, new = measure_together([first, second])
    row = axes_row(axes, 3, REGIONS_SIZE)
    titles = [
        f"{network.placement.capitalize()} placement: {polygons.accuracy:.6f}"
        for network, polygons in ((first, old), (second, new))
    ]
    draw_decisions(row[0], old, titles[0], rim).class_legend()
    draw_decisions(row[1], new, titles[1], rim, legend=True)
    blank = Disk(row[2], new, f"Difference: {new.accuracy - old.accuracy:+.2g}", None, rim=rim)
    was_right, is_right = old.predicted == old.labels, new.predicted == new.labels
    otherwise = ~was_right & ~is_right & (old.predicted != new.predicted)
    keys = {
        "gained": blank.mark(is_right & ~was_right, _GAINED, "gained"),
        "lost": blank.mark(was_right & ~is_right, WRONG, "lost"),
        "wrong in another way": blank.mark(otherwise, _CHANGED, "wrong"),
    }
    blank.legend(keys)
    return row
