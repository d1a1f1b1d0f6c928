"""From a request to its problem, and back."""

import json
from functools import lru_cache
from typing import Any

from geonas.base.errors import InputError
from geonas.explorer.requests import (
    MOST_CLASSES,
    MOST_FILE_BYTES,
    MOST_NAME,
    MOST_POINTS,
    MOST_R,
    MOST_WEDGES,
    Labelling,
    OnProblem,
)
from geonas.problem.disk import Problem
from geonas.problem.file import parse_problem, problem_data
from geonas.problem.mcc import Mcc, check_problem
from geonas.problem.points import Points


def problem_asked(classes: int, request: OnProblem) -> Problem:
    """The problem that a request names, which must have so many classes."""
    given = [name for name in OnProblem.model_fields if getattr(request, name) is not None]
    if len(given) != 1:
        raise InputError("r: give either r or a problem or shapes or points")
    if request.r is not None:
        return Mcc(classes, request.r)
    if (labels := request.problem) is not None:
        return check_problem(Problem(labels.triangles, labels.segments, classes, name=labels.name))
    [field] = given
    problem = read_problem(field, getattr(request, field))
    if problem.classes != classes:
        raise InputError(f"{field}: they have {problem.classes} classes, not {classes}")
    return problem


@lru_cache(maxsize=8)
def read_problem(field: str, text: str) -> Problem:
    """The problem in a request's `shapes` or `points`."""
    problem = parse_problem(text)
    if _field_of(problem) != field:
        raise InputError(f"{field}: this text holds another kind of problem, {problem}")
    return _check_drawable(problem)


def _field_of(problem: Problem) -> str:
    if problem.has_faces:
        return "problem"
    return "shapes" if problem.has_areas else "points"


def _check_drawable(problem: Problem) -> Problem:
    if not problem.has_areas and problem.transform.meridian is not None:
        raise InputError("the explorer cannot draw points on a projected map. Use geonas plot")
    points = len(problem.xy) + len(problem.held_out) if isinstance(problem, Points) else 0
    if problem.classes > MOST_CLASSES:
        excess = f"{MOST_CLASSES} classes, not {problem.classes}"
    elif problem.has_faces and problem.n > MOST_WEDGES:
        excess = f"{MOST_WEDGES} wedges, not {problem.n}"
    elif points > MOST_POINTS:
        excess = f"{MOST_POINTS:,} points, not {points:,}"
    else:
        return problem
    raise InputError(f"the explorer takes up to {excess}. Use geonas plot for more")


def problem_fields(problem: Problem) -> dict[str, Any]:
    """A problem as the fields of a request that is `OnProblem`."""
    _check_drawable(problem)
    unset = dict.fromkeys(OnProblem.model_fields)
    if not problem.has_faces:
        return unset | {_field_of(problem): _text(problem)}
    if problem.has_formula and problem.r <= MOST_R:
        return unset | {"r": problem.r}
    triangles, segments = map(tuple, problem.face_labels.reshape(2, -1).tolist())
    labels = Labelling(triangles=triangles, segments=segments, name=problem.name[:MOST_NAME])
    return unset | {"problem": labels}


def _text(problem: Problem) -> str:
    text = json.dumps(problem_data(problem), separators=(",", ":"))
    if len(text) > MOST_FILE_BYTES:
        raise InputError(
            f"this problem takes {len(text):,} bytes as JSON, and the explorer holds up to "
            f"{MOST_FILE_BYTES:,}. Use geonas plot for more"
        )
    return text
