"""The problem file, which lists each wedge's classes or holds shapes. See docs/formats.md."""

import json
import re
from pathlib import Path
from typing import Any

from geonas.base import limits
from geonas.base.checks import whole
from geonas.base.errors import InputError, quote
from geonas.files.header import find_table
from geonas.files.output import write_csv, write_text
from geonas.files.text import (
    PathLike,
    decode_text,
    json_fields,
    located,
    parse_json,
    parse_whole,
    read_text,
    tidy,
)
from geonas.problem.disk import Problem
from geonas.problem.mcc import check_problem, need_faces

FORMAT = 2
"""The newest format, which is GeoJSON. A labelling of wedges is written in format 1."""

_JSON = re.compile(r'(?m)^[ \t]*(\{|\[\s*[\[{"\d])')
_WKT = re.compile(
    r"(?im)^[^#%\n]{0,200}?(POLYGON|POINT|STRING|COLLECTION|CURVE|SURFACE) *[ZM]* *"
    r"(EMPTY *$|\(\s*([-+.\d]+\s+[-+.\d]|\(|[A-Z]+ *[ZM]* *\())"
)

_LABELS = {
    shape: (f"{shape}s", *(form.format(shape) for form in ("{} class", "{} label", "class of {}")))
    for shape in ("triangle", "segment")
}
_OPTIONAL = {
    "wedge": ("wedges", "k", "wedge number", "wedge no", "wedge id", "wedge index"),
    "classes": ("M",),
}


def load_problem(path: PathLike, *, fit: bool = False) -> Problem:
    """Read a problem file: the wedges' classes as JSON or a table, or shapes as GeoJSON or WKT.

    Args:
        path: the file. Its name is the problem's, unless the file gives another.
        fit: whether to move and scale shapes, so that their smallest enclosing circle is the disk.

    Returns:
        The problem: `Shapes`, an `Mcc` if it has those labels, or else a plain `Problem`.
    """
    with located(path):
        return parse_problem(read_text(path), Path(path).stem, fit=fit)


def save_problem(problem: Problem, path: PathLike) -> None:
    """Write a problem file. If that fails, an existing file stays as it was.

    Args:
        problem: any problem, `Mcc` and `Shapes` included.
        path: the file. One that ends in .csv gets a table of wedges, one in .wkt the regions with a
            line for each class, and one in .geojson the regions as GeoJSON. Any other gets JSON,
            which for shapes is that GeoJSON. A table and WKT hold no names.
    """
    problem = check_problem(problem)
    suffix = Path(path).suffix.lower()
    if suffix == ".csv":
        _write_table(problem, path)
    elif suffix == ".wkt":
        from geonas.problem.shape_files import to_wkt

        write_text(path, to_wkt(problem) + "\n")
    elif suffix == ".geojson":
        write_text(path, _geojson_text(problem) + "\n")
    else:
        write_text(path, problem_text(problem) + "\n")


def _write_table(problem: Problem, path: PathLike) -> None:
    data = problem_data(need_faces(problem, "a table", "Save it as .geojson or .wkt"))
    columns = {
        "wedge": range(1, problem.n + 1),
        "triangle": data["triangles"],
        "segment": data["segments"],
    }
    if problem.classes > problem.face_labels.max():
        columns["classes"] = [problem.classes] * problem.n
    write_csv(path, list(columns), zip(*columns.values(), strict=True))


def parse_problem(content: str | bytes, name: str = "", *, fit: bool = False) -> Problem:
    """The problem in the content of a file. `name` serves if it has none of its own."""
    text = tidy(content) if isinstance(content, str) else decode_text(content)
    if _JSON.search(text[:10_000]):
        return check_problem(problem_from(parse_json(text), name, fit=fit))
    if _WKT.search(text[:10_000]):
        from geonas.problem.shape_files import from_wkt

        return from_wkt(text, name, fit)
    return check_problem(_not_fitted(_table(text, name), fit))


def problem_text(problem: Problem) -> str:
    """A problem as the JSON of its file, with a line for each list of labels or each region."""
    problem = check_problem(problem)
    if not problem.has_faces:
        return _geojson_text(problem)
    data = problem_data(problem)
    lists = [f' "{key}": {data.pop(key)}' for key in ("triangles", "segments")]
    return ",\n".join([json.dumps(data)[:-1], *lists]) + "}"


def _geojson_text(problem: Problem) -> str:
    data = _geojson_data(problem)
    features = ",\n ".join(map(json.dumps, data.pop("features")))
    return f'{json.dumps(data)[:-1]}, "features": [\n {features}]}}'


def _geojson_data(problem: Problem) -> dict[str, Any]:
    from geonas.problem.shape_files import to_geojson

    return {"format": 2, **to_geojson(problem)}


def problem_data(problem: Problem) -> dict[str, Any]:
    """Any problem as the JSON object of its file, from which `problem_from` makes an equal one."""
    if not problem.has_faces:
        return _geojson_data(problem)
    limits.NETWORK_WEDGES.check(problem.n)
    triangles, segments = problem.face_labels.reshape(2, -1).tolist()
    named = {"name": problem.name} if problem.name else {}
    labels = {"classes": problem.classes, "triangles": triangles, "segments": segments}
    return {"format": 1, **named, **labels}


def problem_from(data: Any, name: str = "", *, fit: bool = False) -> Problem:
    """The problem in a JSON object. `name` serves if it has none of its own."""
    fields = json_fields(data) if isinstance(data, dict) else {}
    if "cells" in fields and "triangles" not in fields:
        raise InputError("it is a network file, not a problem file. Give it as --network")
    version = whole("format", fields.get("format", 1), 1)
    is_geojson = "type" in fields and "triangles" not in fields
    if version > (FORMAT if is_geojson else 1):
        raise InputError(f"format {quote(version)} is newer than this geonas. Upgrade it")
    if is_geojson:
        from geonas.problem.shape_files import from_geojson

        return from_geojson(data, name, fit)
    return _not_fitted(_labelling(json_fields(data, "triangles", "segments"), name), fit)


def _labelling(fields: dict[str, Any], name: str) -> Problem:
    for key, value in fields.items():  # a note is harmless, but a misnamed M changes the network
        if (
            "classes" not in fields
            and re.search("^m$|class", key)
            and not isinstance(value, str | list | dict)
        ):
            raise InputError(f'if the key {quote(key)} is the number of classes, name it "classes"')
    if fields.get("name") is not None:
        name = fields["name"]
    return Problem(fields["triangles"], fields["segments"], fields.get("classes"), name=name)


def _not_fitted(labelling: Problem, fit: bool) -> Problem:
    if fit:
        raise InputError("it labels wedges, which fill the disk already. --fit goes with shapes")
    return labelling


def _table(text: str, name: str) -> Problem:
    table = find_table(text, _LABELS)
    positions = dict(zip(_LABELS, table.positions, strict=True))
    for key, headings in _OPTIONAL.items():
        if (position := table.position(key, *headings)) is not None:
            positions[key] = position
    rows = list(table._replace(positions=list(positions.values())).wanted_rows())
    limits.NETWORK_WEDGES.check(len(rows))
    columns = {
        key: [_whole(key, line, fields[k]) for line, fields in rows]
        for k, key in enumerate(positions)
    }
    classes = set(columns.get("classes", ()))
    if len(classes) > 1:
        raise InputError("the column of classes (M) must hold the same number in every row")
    wedges = columns.get("wedge", list(range(len(rows))))
    order = _order(wedges, [line for line, _ in rows])
    inner, outer = ([columns[key][k] for k in order] for key in _LABELS)
    return Problem(inner, outer, classes.pop() if classes else None, name=name)


def _whole(column: str, line: int, field: str) -> int:
    name = f"line {line}: {column}"
    return whole(name, parse_whole(name, field), 0 if column == "wedge" else 1)


def _order(wedges: list[int], lines: list[int]) -> list[int]:
    """The rows in the order of their wedges, which may count from 0 or from 1."""
    order = sorted(range(len(wedges)), key=wedges.__getitem__)
    for expected, row in enumerate(order, min(1, *wedges)):
        if wedges[row] < expected:
            raise InputError(f"line {lines[row]}: wedge {wedges[row]} stands twice")
        if wedges[row] > expected:
            raise InputError(f"wedge {expected} has no row. Each wedge needs one")
    return order
