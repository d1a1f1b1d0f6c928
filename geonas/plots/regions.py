"""Views of the disk itself: labels, decisions and errors, and the difference of two networks."""

from collections.abc import Iterable, Mapping
from typing import Any

import shapely
from matplotlib.axes import Axes
from matplotlib.patches import Patch

from geonas.base import limits
from geonas.measure.polygons import Polygons, measure_polygons, measure_together
from geonas.network.classifier import Network
from geonas.plots.paths import CIRCLE, draw, region_path, wedge_lines, wedge_numbers
from geonas.plots.style import INK, PALE, WRONG, axes_row, canvas, class_colour
from geonas.problem.disk import Problem

REGIONS_SIZE = (12.0, 5.2)
_GAINED: dict[str, Any] = {"facecolor": "#cfe6f7", "edgecolor": "#0072b2", "hatch": "ooo"}
_CHANGED: dict[str, Any] = {"facecolor": "#dddddd", "edgecolor": "#555555", "hatch": "..."}


def percent(accuracy: float) -> str:
    """An accuracy that never rounds to 100% unless it is perfect."""
    digits = next((k for k in range(2, 12) if round(100 * accuracy, k) < 100), 0)
    return f"{100 * accuracy:.{digits}f}%"


def draw_disk(
    ax: Axes, problem: Problem, regions: Mapping[int, shapely.Geometry], title: str
) -> None:
    """Regions in their classes' colours, under the wedges' lines and numbers."""
    limits.PLOT_CLASSES.check(problem.classes)
    unit = canvas(ax, (-1.22, 1.22), (-1.18, 1.18))
    draw(ax, CIRCLE, facecolor=PALE)
    for label, region in regions.items():
        draw(ax, region_path(region), facecolor=class_colour(label), gid=f"class-{label}")
    if problem.n <= 120:  # finer lines would only grey the disk
        draw(ax, wedge_lines(problem), edgecolor=INK, linewidth=0.3, alpha=0.55)
    draw(ax, CIRCLE, edgecolor=INK, linewidth=0.5)
    for wedge, direction in wedge_numbers(problem):
        x, y = direction * (1.12, 1.09)
        size = min(9, unit / 14)
        ax.text(x, y, str(wedge), ha="center", va="center", fontsize=size, color="#555")
    ax.set_title(title, fontsize=11)


def mark(
    ax: Axes, problem: Problem, region: shapely.Geometry, style: dict[str, Any], name: str
) -> None:
    """Hatch a region. Its outline is stroked, so that even a segment thinner than a pixel shows."""
    path = region_path(region)
    draw(ax, path, linewidth=0.9 if problem.n <= 120 else 0.3, gid=name, **style)
    if problem.n > 32:
        parts = shapely.get_parts(region)
        thin = parts[shapely.area(parts) < problem.triangle_area / 8]
        x, y = shapely.get_coordinates(shapely.centroid(thin)).T
        ax.plot(x, y, "o", markersize=3, color=style["edgecolor"], gid=f"{name}-slivers")


def draw_decisions(ax: Axes, polygons: Polygons, title: str) -> None:
    """Decision regions, with the errors hatched over them."""
    draw_disk(ax, polygons.problem, polygons.regions, title)
    style = {"edgecolor": INK, "hatch": "////"}
    mark(ax, polygons.problem, polygons.errors, style, "errors")


def legend_below(ax: Axes, handles: list[Patch], columns: int) -> None:
    """A compact legend under a disk."""
    ax.legend(
        handles=handles,
        loc="upper center",
        bbox_to_anchor=(0.5, 0.0),
        ncols=columns,
        frameon=False,
        fontsize=8,
        handlelength=1.3,
        handletextpad=0.4,
        columnspacing=0.8,
    )


def class_legend(ax: Axes, classes: int) -> None:
    """The classes' colours, under a disk."""
    name = "class {}" if classes <= 4 else "{}"
    shown = range(1, min(classes, 24) + 1)
    legend_below(ax, [Patch(color=class_colour(k), label=name.format(k)) for k in shown], 8)


def plot_regions(network: Network, axes: Iterable[Axes] | None = None) -> list[Axes]:
    """True labels, decision regions and errors, on three axes, in the manner of Figure 2."""
    row = labels, decisions, errors = axes_row(axes, 3, REGIONS_SIZE)
    problem, polygons = network.problem, measure_polygons(network)
    draw_disk(labels, problem, polygons.label_regions, f"Labels of {problem}")
    draw_disk(decisions, problem, polygons.regions, "Decisions")
    draw_disk(errors, problem, {}, f"Errors (accuracy {percent(polygons.accuracy)})")
    mark(errors, problem, polygons.errors, WRONG, "errors")
    class_legend(decisions, problem.classes)
    legend_below(errors, [Patch(label="misclassified", **WRONG)], 1)
    return row


def plot_comparison(
    first: Network, second: Network, axes: Iterable[Axes] | None = None
) -> list[Axes]:
    """Two networks' decisions, and where the second differs from the first, on three axes."""
    row = axes_row(axes, 3, REGIONS_SIZE)
    problem, (old, new) = first.problem, measure_together([first, second])
    for ax, network, polygons in zip(row, (first, second), (old, new), strict=False):
        title = f"{network.placement.capitalize()} placement: {polygons.accuracy:.6f}"
        draw_decisions(ax, polygons, title)
    draw_disk(row[2], problem, {}, f"Difference: {new.accuracy - old.accuracy:+.2g}")
    was_right, is_right = old.predicted == old.labels, new.predicted == new.labels
    changes = {
        "gained": (is_right & ~was_right, _GAINED),
        "lost": (was_right & ~is_right, WRONG),
        "wrong in another way": (
            ~was_right & ~is_right & (old.predicted != new.predicted),
            _CHANGED,
        ),
    }
    for name, (pieces, style) in changes.items():
        mark(row[2], problem, new.outline(pieces), style, name.split()[0])
    class_legend(row[0], problem.classes)
    legend_below(row[1], [Patch(label="misclassified", fill=False, hatch="////")], 1)
    legend_below(row[2], [Patch(label=name, **style) for name, (_, style) in changes.items()], 3)
    return row
