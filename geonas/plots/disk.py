"""One disk on one axes: pieces in their classes' colours, marks over them, and the legends."""

import textwrap
from typing import Any

import numpy as np
import shapely
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb
from matplotlib.patches import Patch
from matplotlib.path import Path

from geonas.base import limits
from geonas.base.arrays import Bools, Floats, Ints
from geonas.measure.polygons import Polygons
from geonas.plots.blend import blend, is_blended
from geonas.plots.paths import CIRCLE, draw, polar, region_path, rings_path, wedge_numbers
from geonas.plots.rim import INNER, face_lines, magnify_path, scale_note
from geonas.plots.style import (
    ALERT,
    DISTINCT,
    INK,
    MUTED,
    PALE,
    SIMILAR,
    canvas,
    class_colour,
    class_colours,
    set_title,
)
from geonas.problem.disk import TAU

_POINTERS = 360  # places around the rim; segments in the same one share a mark


class Disk:
    """Draws the pieces of one measurement, to scale or with the rim magnified."""

    def __init__(
        self, ax: Axes, polygons: Polygons, title: str, classes: Ints | None, *, rim: bool
    ) -> None:
        """Give each piece the colour of its entry in `classes`, under the wedges' lines."""
        self.ax, self.polygons, self.rim = ax, polygons, rim
        self.problem = problem = polygons.problem
        limits.PLOT_CLASSES.check(problem.classes)
        notes = [scale_note(problem)] * rim
        notes += ["Wedges are finer than a pixel, so colours blend"] * is_blended(problem)
        reach = np.array([1.12, 1.09]) + 0.07 * rim + (0.04 * (problem.n > 999), 0)
        right, top = reach + (0.1, 0.09)  # noqa: RUF005
        unit = canvas(ax, (-right, right), (-top - 0.13 * len(notes), top))
        draw(ax, CIRCLE, facecolor=PALE)
        if classes is not None and is_blended(problem):
            self._image(np.arange(len(classes)), class_colours(classes), 0, "classes")
        elif classes is not None:
            for label in range(1, problem.classes + 1):
                path = self._path(polygons.outline(classes == label))
                draw(ax, path, facecolor=class_colour(label), gid=f"class-{label}")
        if problem.n <= 120:  # finer lines would only grey the disk
            draw(ax, face_lines(problem, rim), edgecolor=INK, linewidth=0.3, alpha=0.55)
        elif rim:
            draw(ax, Path.circle(radius=INNER), edgecolor=INK, linewidth=0.3, alpha=0.55)
        draw(ax, CIRCLE, edgecolor=INK, linewidth=0.5)
        style: dict[str, Any] = {"ha": "center", "va": "center", "color": MUTED}
        for wedge, direction in wedge_numbers(problem, 24 if problem.n < 1000 else 12):
            x, y = direction * reach
            ax.text(x, y, str(wedge), fontsize=min(9, unit / 12), **style)
        for line, note in enumerate(notes):
            y = -top - 0.06 - 0.13 * line
            ax.text(0, y, note, fontsize=min(9, unit / 11), style="italic", gid="note", **style)
        set_title(ax, textwrap.fill(title, 46))

    def mark(self, chosen: Bools, style: dict[str, Any], name: str) -> Patch:
        """Hatch some pieces, and point out those too thin to see. Returns a key for a legend."""
        problem, colour = self.problem, style["edgecolor"]
        if is_blended(problem):
            indices = np.flatnonzero(chosen)
            self._image(indices, np.tile(to_rgb(colour), (len(indices), 1)), 0.5, name)
            slivers = polar(1.0, self._segment_angles(chosen))
        else:
            region = self.polygons.outline(chosen)
            width = 0.9 if problem.n <= 120 else 0.3  # stroked, so that a hairline shows
            draw(self.ax, self._path(region), linewidth=width, gid=name, **style)
            parts = shapely.get_parts(region)
            thin = parts[shapely.area(parts) < problem.triangle_area / 8]
            slivers = shapely.get_coordinates(shapely.centroid(thin))
        if self.rim:
            corners = self._segment_angles(chosen)[:, None] + (0, -0.03, 0.03)
            pointers = rings_path(polar(np.array([1.012, 1.075, 1.075]), corners))
            filling = ALERT if colour == INK else colour
            draw(self.ax, pointers, facecolor=filling, gid=f"{name}-segments")
        elif problem.n > 32:
            self.ax.plot(*slivers.T, "o", markersize=3, color=colour, gid=f"{name}-slivers")
        return Patch(color=colour) if is_blended(problem) else Patch(**style)

    def legend(self, keys: dict[str, Patch], columns: int = 8) -> None:
        """A compact legend under the disk."""
        self.ax.legend(
            keys.values(),
            keys,
            loc="upper center",
            bbox_to_anchor=(0.5, 0.0),
            ncols=columns,
            frameon=False,
            fontsize=8,
            handlelength=1.3,
            handletextpad=0.4,
            columnspacing=0.8,
        )

    def class_legend(self) -> None:
        """Every class's colour: as a list, or as a bar where a list would not fit."""
        classes = self.problem.classes
        labels = range(1, classes + 1)
        if classes <= DISTINCT:
            name = "class {}" if classes <= 4 else "{}"
            self.legend({name.format(k): Patch(color=class_colour(k)) for k in labels})
            return
        bar = self.ax.inset_axes((0.0, -0.06, 1.0, 0.045), gid="class-bar")
        extent = (0.5, classes + 0.5, 0, 1)
        bar.imshow(class_colours(labels)[None], extent=extent, aspect="auto", interpolation="none")
        bar.set(xticks=np.linspace(1, classes, 7).round(), yticks=[])
        bar.tick_params(labelsize=8)
        bar.set_xlabel(f"class. {SIMILAR}", fontsize=8)

    def _path(self, region: shapely.Geometry) -> Path:
        path = region_path(region)
        return magnify_path(self.problem, path) if self.rim else path

    def _image(self, chosen: Ints, colours: Floats, least: float, name: str) -> None:
        image = blend(self.polygons, chosen, colours, rim=self.rim, pixels=720, least=least)
        self.ax.imshow(image, extent=(-1, 1, -1, 1), zorder=1, gid=name)

    def _segment_angles(self, chosen: Bools) -> Floats:
        """The bisectors of the segments that hold chosen pieces, thinned to what can be seen."""
        polygons, n = self.polygons, self.problem.n
        areas = np.bincount(polygons.faces, polygons.areas * chosen, 2 * n)[n:]
        wedges = np.flatnonzero(areas > 1e-9 * self.problem.segment_area)
        first = np.unique(wedges * _POINTERS // n, return_index=True)[1]
        return np.asarray((wedges[first] + 0.5) * TAU / n)
