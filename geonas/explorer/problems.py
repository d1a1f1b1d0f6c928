"""From a request to its problem, and back."""

import json
from functools import lru_cache
from typing import Any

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
)
from geonas.problem.disk import Problem
from geonas.problem.file import parse_problem, problem_data
from geonas.problem.mcc import Mcc, check_problem


def problem_asked(classes: int, request: State | Run) -> Problem:
    """The problem that a request names: by `r`, by its labels or by its shapes."""
    labels = request.problem
    if [request.r, labels, request.shapes].count(None) != 2:
        raise InputError("r: give either r or a problem or shapes")
    if request.r is not None:
        return Mcc(classes, request.r)
    if labels is not None:
        return check_problem(Problem(labels.triangles, labels.segments, classes, name=labels.name))
    shapes = read_shapes(request.shapes)
    if shapes.classes != classes:
        raise InputError(f"shapes: they have {shapes.classes} classes, not {classes}")
    return shapes


@lru_cache(maxsize=8)
def read_shapes(text: str) -> Problem:
    """The problem in a request's `shapes`."""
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
