"""From a request to its problem and back, and drawing on a problem of shapes."""

import json
from functools import lru_cache
from typing import Any

import shapely

from geonas.base.errors import InputError
from geonas.explorer.requests import (
    MOST_CLASSES,
    MOST_FILE_BYTES,
    MOST_NAME,
    MOST_R,
    MOST_WEDGES,
    Labelling,
    Run,
    State,
    Stroke,
)
from geonas.problem.disk import Problem
from geonas.problem.file import parse_problem, problem_data
from geonas.problem.mcc import Mcc, check_problem
from geonas.problem.regions import polygon_parts
from geonas.problem.shapes import Shapes

_AROUND_THE_DISK = shapely.box(-1, -1, 1, 1)
_REDRAW = "Undo takes back a corner, and Esc all of them"


def problem_asked(classes: int, request: State | Run) -> Problem:
    """The problem that a request names: by `r`, by its labels or by its shapes."""
    labels = request.problem
    if [request.r, labels, request.shapes].count(None) != 2:
        raise InputError("r: give either r or a problem or shapes")
    if request.r is not None:
        return Mcc(classes, request.r)
    if labels is not None:
        return check_problem(Problem(labels.triangles, labels.segments, classes, name=labels.name))
    shapes = _read_shapes(request.shapes)
    if shapes.classes != classes:
        raise InputError(f"shapes: they have {shapes.classes} classes, not {classes}")
    return shapes


@lru_cache(maxsize=8)
def _read_shapes(text: str) -> Problem:
    problem = parse_problem(text)
    if problem.has_faces:
        raise InputError("shapes must be GeoJSON or WKT, but this labels wedges")
    return _check_size(problem)


def _check_size(problem: Problem) -> Problem:
    if not problem.has_areas:
        raise InputError("the explorer takes no labelled points. Use geonas search --problem FILE")
    if problem.classes > MOST_CLASSES:
        excess = f"{MOST_CLASSES} classes, not {problem.classes}"
    elif problem.has_faces and problem.n > MOST_WEDGES:
        excess = f"{MOST_WEDGES} wedges, not {problem.n}"
    else:
        return problem
    raise InputError(f"the explorer takes up to {excess}. Use geonas plot for more")


def problem_fields(problem: Problem) -> dict[str, Any]:
    """A problem as the `r`, the `problem` and the `shapes` of a request."""
    _check_size(problem)
    unset = {"r": None, "problem": None, "shapes": None}
    if not problem.has_faces:
        return unset | {"shapes": _shapes_text(problem)}
    if problem.has_formula and problem.r <= MOST_R:
        return unset | {"r": problem.r}
    triangles, segments = map(tuple, problem.face_labels.reshape(2, -1).tolist())
    labels = Labelling(triangles=triangles, segments=segments, name=problem.name[:MOST_NAME])
    return unset | {"problem": labels}


def _shapes_text(problem: Problem) -> str:
    text = json.dumps(problem_data(problem), separators=(",", ":"))
    if len(text) > MOST_FILE_BYTES:
        raise InputError(
            f"these shapes take {len(text):,} bytes as GeoJSON, and the explorer holds up to "
            f"{MOST_FILE_BYTES:,}. Use geonas plot for more"
        )
    return text


def draw(stroke: Stroke) -> dict[str, Any]:
    """The `shapes` and `classes` after a polygon has been drawn over whatever lay there.

    A new class comes before the last, which is always the rest of the disk.
    """
    polygon = shapely.Polygon(stroke.corners)
    if not polygon.is_valid:
        raise InputError(f"the outline crosses itself or encloses nothing. {_REDRAW}")
    if polygon.distance(shapely.Point(0, 0)) >= 1:
        raise InputError(f"the polygon lies outside the disk. {_REDRAW}")
    drawn = polygon_parts(polygon & _AROUND_THE_DISK)
    before = None if stroke.shapes is None else _read_shapes(stroke.shapes)
    regions = list(before.regions[:-1]) if before else []
    names = list(before.class_names) if before else [""]
    label = stroke.label
    if label is None:
        regions.append(shapely.MultiPolygon())
        names.insert(-1, "")
        label = len(regions)
    if label > len(names):
        raise InputError(f"label must be at most {len(names)}, not {label}")
    regions = [
        polygon_parts(region | drawn if number == label else region - drawn)
        for number, region in enumerate(regions, 1)
    ]
    name = before.name if before else ""
    after = Shapes(regions, name=name, class_names=names, classes=len(names))
    return {**problem_fields(after), "classes": after.classes}
