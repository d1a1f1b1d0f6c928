"""The problem file, which lists each wedge's classes. See docs/formats.md."""

from pathlib import Path
from typing import Any

from geonas.base.checks import whole
from geonas.base.errors import InputError
from geonas.base.text import PathLike, json_fields, located, parse_json, read_text
from geonas.problem.disk import Problem

FORMAT = 1


def load_problem(path: PathLike) -> Problem:
    """Read a problem file."""
    with located(path):
        return problem_from(parse_json(read_text(path)), Path(path).stem)


def problem_data(problem: Problem) -> dict[str, Any]:
    """A problem as the JSON object of its file."""
    triangles, segments = problem.face_labels.reshape(2, -1).tolist()
    named = {"name": problem.name} if problem.name else {}
    labels = {"classes": problem.classes, "triangles": triangles, "segments": segments}
    return {"format": FORMAT, **named, **labels}


def problem_from(data: Any, name: str = "") -> Problem:
    """The problem in a JSON object. `name` serves if it has none of its own."""
    if whole("format", json_fields(data, "format")["format"], 1) > FORMAT:
        raise InputError("its format is newer than this geonas. Upgrade it")
    data = json_fields(data, "triangles", "segments")
    name = data.get("name", name)
    return Problem(data["triangles"], data["segments"], data.get("classes"), name=name)
