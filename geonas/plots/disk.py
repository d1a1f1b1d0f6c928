"""One disk on one axes: regions in their classes' colours, marks over them, and the legends."""

import textwrap
from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Any, Generic, Literal, NamedTuple, TypeAlias, TypeVar

import numpy as np
import shapely
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb
from matplotlib.patches import Patch
from matplotlib.path import Path

from geonas.base import limits
from geonas.base.arrays import Bools, Floats, Ints
from geonas.measure.overlays import common, solid, without
from geonas.measure.polygons import Polygons
from geonas.plots.blend import blend, is_blended
from geonas.plots.paths import (
    CIRCLE,
    clipped_path,
    draw,
    joined,
    polar,
    region_path,
    wedge_numbers,
)
from geonas.plots.rim import INNER, check_rim, face_lines, magnify_path, scale_note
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
from geonas.problem.disk import TAU, Problem
from geonas.problem.points import Points

_POINTERS = 360  # places around the rim; segments in the same one share a mark
_NOTE_HEIGHT = 0.13
_LONGEST_NAME = 14
# About a pixel, and the width of the errors that a well-learnt shape is left with.
_HAIRLINE = 0.004

Fill: TypeAlias = Literal["labels", "decisions"] | None
Area = TypeVar("Area")


def class_title(problem: Problem, label: int, unnamed: str = "class {}") -> str:
    """A class's number and the start of its name, or `unnamed` filled with its number."""
    name = " ".join(problem.class_names[label - 1].split())
    if len(name) > _LONGEST_NAME:
        name = name[: _LONGEST_NAME - 1] + "…"
    return f"{label} {name}" if name else unnamed.format(label)


class Changes(NamedTuple):
    """Where one network decides otherwise than another, as areas for `Disk.mark`."""

    gained: Any
    lost: Any
    wrong_otherwise: Any


class Disk(ABC, Generic[Area]):
    """Draws one measurement. An `Area` is a part of the disk, in a form that suits the problem."""

    def __init__(self, ax: Axes, polygons: Polygons, title: str, fill: Fill, rim: bool) -> None:
        self.ax = ax
        self.polygons = polygons
        self.problem = polygons.problem
        self.rim = rim
        limits.PLOT_CLASSES.check(self.problem.classes)
        check_rim(self.problem, rim)
        self._draw(fill)
        set_title(ax, textwrap.fill(title, 46))

    @abstractmethod
    def _draw(self, fill: Fill) -> None:
        """Set the axes' limits, colour the disk by `fill`, and draw the problem's lines over it."""

    @abstractmethod
    def errors(self) -> Area:
        """Where the decision is not the label."""

    @abstractmethod
    def changes_from(self, old: Polygons) -> Changes:
        """Where the decisions differ from those of `old`, which has the same pieces."""

    @abstractmethod
    def mark(self, chosen: Area, style: dict[str, Any], name: str) -> Patch:
        """Hatch an area in a patch's `style`, with the gid `name`. Returns a key for a legend."""

    def legend(self, keys: Mapping[str, Artist], columns: int = 8) -> None:
        """A compact legend under the disk."""
        legend = self.ax.legend(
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
        for text in legend.get_texts():  # it may hold the names of classes
            text.set_parse_math(False)

    def class_legend(self) -> None:
        """Every class's colour: as a list, or as a bar where a list would not fit."""
        classes = self.problem.classes
        labels = range(1, classes + 1)
        if classes <= DISTINCT:
            is_named = any(self.problem.class_names)
            unnamed = "class {}" if classes <= 4 else "{}"
            keys = {class_title(self.problem, k, unnamed): class_colour(k) for k in labels}
            patches = {title: Patch(color=colour) for title, colour in keys.items()}
            self.legend(patches, columns=4 if is_named else 8)
            return
        bar = self.ax.inset_axes((0.0, -0.06, 1.0, 0.045), gid="class-bar")
        extent = (0.5, classes + 0.5, 0, 1)
        bar.imshow(class_colours(labels)[None], extent=extent, aspect="auto", interpolation="none")
        bar.set(xticks=np.linspace(1, classes, 7).round(), yticks=[])
        bar.tick_params(labelsize=8)
        bar.set_xlabel(f"class. {SIMILAR}", fontsize=8)


def draw_disk(ax: Axes, polygons: Polygons, title: str, fill: Fill, *, rim: bool) -> Disk[Any]:
    """Draw a disk that shows the labels, the decisions or neither."""
    kind = _DiskOfFaces if polygons.problem.has_faces else _DiskOfShapes
    return kind(ax, polygons, title, fill, rim)


class _DiskOfShapes(Disk[shapely.Geometry]):
    """On shapes or labelled points, where an area is a geometry."""

    def _draw(self, fill: Fill) -> None:
        canvas(self.ax, (-1.1, 1.1), (-1.07, 1.07))
        draw(self.ax, CIRCLE, facecolor=PALE)
        if fill is not None:
            regions = self.polygons.label_regions if fill == "labels" else self.polygons.regions
            for label, region in regions.items():
                colour = class_colour(label)
                draw(self.ax, clipped_path(region), facecolor=colour, gid=f"class-{label}")
        if isinstance(self.problem, Points):
            x, y = self.problem.train_xy.T
            colours = class_colours(self.problem.train_labels)
            self.ax.scatter(x, y, 9, facecolors=colours, edgecolors=INK, lw=0.3, zorder=3)
        else:
            borders = joined(map(clipped_path, self.problem.regions[:-1]))
            draw(self.ax, borders, edgecolor=INK, linewidth=0.4, alpha=0.7)
        draw(self.ax, CIRCLE, edgecolor=INK, linewidth=0.5)

    def errors(self) -> shapely.Geometry:
        return self.polygons.errors if self.problem.has_areas else shapely.MultiPolygon()

    def changes_from(self, old: Polygons) -> Changes:
        new = self.polygons
        changed = new.outline(old.predicted != new.predicted)
        return Changes(
            gained=solid(without(old.errors, new.errors)),
            lost=solid(without(new.errors, old.errors)),
            wrong_otherwise=solid(common(common(old.errors, new.errors), changed)),
        )

    def mark(self, chosen: shapely.Geometry, style: dict[str, Any], name: str) -> Patch:
        """Hatch an area, but outline only what is wider than a stroke, which would magnify it."""
        draw(self.ax, clipped_path(chosen), linewidth=0, gid=name, **style)
        parts = shapely.get_parts(chosen)
        wide = parts[2 * shapely.area(parts) > _HAIRLINE * shapely.length(parts)]  # on average
        outline = joined(map(clipped_path, wide))
        draw(self.ax, outline, edgecolor=style["edgecolor"], linewidth=0.6, gid=f"{name}-outline")
        return Patch(**style)


class _DiskOfFaces(Disk[Bools]):
    """On wedges, to scale or with the rim magnified. An area is a choice of pieces."""

    def _draw(self, fill: Fill) -> None:
        ax = self.ax
        problem = self.problem
        notes = [scale_note(problem)] if self.rim else []
        if is_blended(problem):
            notes.append("Wedges are finer than a pixel, so colours blend")
        numbers_at = np.array([1.12, 1.09])  # the radii of the wedges' numbers, across and up
        if self.rim:
            numbers_at += 0.07  # room for the marks on segments
        if problem.n > 999:
            numbers_at[0] += 0.04
        right, top = numbers_at + np.array([0.1, 0.09])
        unit = canvas(ax, (-right, right), (-top - _NOTE_HEIGHT * len(notes), top))
        draw(ax, CIRCLE, facecolor=PALE)
        if fill is not None:
            self._fill(self.polygons.labels if fill == "labels" else self.polygons.predicted)
        if problem.n <= 120:  # finer lines would only grey the disk
            draw(ax, face_lines(problem, self.rim), edgecolor=INK, linewidth=0.3, alpha=0.55)
        elif self.rim:
            draw(ax, Path.circle(radius=INNER), edgecolor=INK, linewidth=0.3, alpha=0.55)
        draw(ax, CIRCLE, edgecolor=INK, linewidth=0.5)
        style: dict[str, Any] = {"ha": "center", "va": "center", "color": MUTED}
        for wedge, direction in wedge_numbers(problem, 24 if problem.n < 1000 else 12):
            x, y = direction * numbers_at
            ax.text(x, y, str(wedge), fontsize=min(9, unit / 12), **style)
        for line, note in enumerate(notes):
            y = -top - 0.06 - _NOTE_HEIGHT * line
            ax.text(0, y, note, fontsize=min(9, unit / 11), style="italic", gid="note", **style)

    def _fill(self, classes: Ints) -> None:
        if is_blended(self.problem):
            self._image(np.arange(len(classes)), class_colours(classes), 0, "classes")
            return
        for label in range(1, self.problem.classes + 1):
            path = self._path(self.polygons.outline(classes == label))
            draw(self.ax, path, facecolor=class_colour(label), gid=f"class-{label}")

    def errors(self) -> Bools:
        return np.asarray(self.polygons.predicted != self.polygons.labels)

    def changes_from(self, old: Polygons) -> Changes:
        was_wrong = old.predicted != old.labels
        is_wrong = self.errors()
        return Changes(
            gained=was_wrong & ~is_wrong,
            lost=is_wrong & ~was_wrong,
            wrong_otherwise=was_wrong & is_wrong & (old.predicted != self.polygons.predicted),
        )

    def mark(self, chosen: Bools, style: dict[str, Any], name: str) -> Patch:
        """Hatch some pieces, and point out those too thin to see."""
        problem = self.problem
        colour = style["edgecolor"]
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
            triangles = polar(np.array([1.012, 1.075, 1.075]), corners)
            pointers = Path.make_compound_path_from_polys(triangles)
            filling = ALERT if colour == INK else colour
            draw(self.ax, pointers, facecolor=filling, gid=f"{name}-segments")
        elif problem.n > 32:
            self.ax.plot(*slivers.T, "o", markersize=3, color=colour, gid=f"{name}-slivers")
        return Patch(color=colour) if is_blended(problem) else Patch(**style)

    def _path(self, region: shapely.Geometry) -> Path:
        path = region_path(region)
        return magnify_path(self.problem, path) if self.rim else path

    def _image(self, chosen: Ints, colours: Floats, least: float, name: str) -> None:
        image = blend(self.polygons, chosen, colours, rim=self.rim, pixels=720, least=least)
        self.ax.imshow(image, extent=(-1, 1, -1, 1), zorder=1, gid=name)

    def _segment_angles(self, chosen: Bools) -> Floats:
        """The bisectors of the segments that hold chosen pieces, thinned to what can be seen."""
        polygons = self.polygons
        n = self.problem.n
        areas = np.bincount(polygons.faces, polygons.areas * chosen, 2 * n)[n:]
        wedges = np.flatnonzero(areas > 1e-9 * self.problem.segment_area)
        first = np.unique(wedges * _POINTERS // n, return_index=True)[1]
        return np.asarray((wedges[first] + 0.5) * TAU / n)
