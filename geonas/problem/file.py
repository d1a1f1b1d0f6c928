"""The problem file, which holds wedges' classes, shapes or labelled points. See docs/formats.md."""

import json
import re
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from geonas.base import limits
from geonas.base.checks import whole
from geonas.base.errors import InputError, quote
from geonas.base.notes import kept_notes
from geonas.files.header import ColumnsLike, any_table, find_table, headed_table
from geonas.files.output import write_csv, write_text
from geonas.files.table import trimmed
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
from geonas.files.wkt import has_wkt
from geonas.problem import point_files
from geonas.problem.disk import Problem
from geonas.problem.mcc import check_problem, need_faces
from geonas.problem.points import Points
from geonas.problem.transform import IDENTITY, PROJECTED

if TYPE_CHECKING:
    from geonas.problem.regions import Treatment

FORMAT = 3
"""The newest format. A problem is written in the oldest that holds it.

Format 1 holds a labelling of wedges, and format 2 shapes as GeoJSON. Format 3 holds shapes with the
transform that fitted them, or labelled points.
"""

_JSON = re.compile(r'(?m)^[ \t]*(\{|\[\s*[\[{"\d])')

_LABELS = {
    shape: (f"{shape}s", *(form.format(shape) for form in ("{} class", "{} label", "class of {}")))
    for shape in ("triangle", "segment")
}
_OPTIONAL = {
    "wedge": ("wedges", "k", "wedge number", "wedge no", "wedge id", "wedge index"),
    "classes": ("M",),
}


class Reading(NamedTuple):
    """How to read a problem file. `load_problem` describes the fields."""

    fit: bool = False
    planar: bool = False
    mend: bool = False
    class_property: str | None = None
    columns: ColumnsLike | None = None
    test: PathLike | None = None
    test_share: float | None = None

    def refuse(self, names: tuple[str, ...], cause: str) -> None:
        """Refuse any of these fields that is set. `cause` has a place for its flag."""
        for name in names:
            if getattr(self, name) is not self._field_defaults[name]:
                raise InputError(cause.format("--" + name.replace("_", "-")))


_FOR_SHAPES = ("fit", "planar", "mend", "class_property")
_FOR_POINTS = ("columns", "test", "test_share")


def load_problem(
    path: PathLike,
    *,
    fit: bool = False,
    planar: bool = False,
    mend: bool = False,
    class_property: str | None = None,
    columns: ColumnsLike | None = None,
    test: PathLike | None = None,
    test_share: float | None = None,
    seed: int | None = None,
) -> Problem:
    """Read a problem file: a labelling of wedges, shapes as GeoJSON or WKT, or labelled points.

    Args:
        path: the file. Its name is the problem's, unless the file gives another.
        fit: whether to move and scale shapes, so that their smallest enclosing circle is the disk.
            GeoJSON is first projected by equal area, unless its `crs` is not in degrees.
        planar: whether to fit GeoJSON without projecting it.
        mend: whether to mend shapes even if that changes 1% of their area or more, and to simplify
            detailed outlines.
        class_property: the property or the column that holds a shape's class; by default "class".
        columns: those of x, y and the label in a table of points, by name or by number from 1.
        test: a table of points to hold out.
        test_share: or else the share of the points to hold out, as `Points.split` draws it.
        seed: for that draw, which needs one.

    Returns:
        `Shapes`, `Points`, an `Mcc` if it has those labels, or else a plain `Problem`.
    """
    reading = Reading(
        bool(fit), bool(planar), bool(mend), class_property, columns, test, test_share
    )
    return read_problem_file(path, Path(path).stem, reading, seed)


def read_problem_file(path: PathLike, name: str, reading: Reading, seed: int | None) -> Problem:
    """As `load_problem`. `name` serves if the problem has none of its own."""
    if reading.test is not None and reading.test_share is not None:
        raise InputError("give either --test FILE or --test-share S")
    if reading.test_share is not None and seed is None:
        raise InputError("test_share needs a seed, so that the same points can be held out again")
    with located(path):
        problem = parse_problem(read_text(path), name, **reading._asdict())
        if isinstance(problem, Points) and reading.test_share is not None and seed is not None:
            return problem.split(reading.test_share, seed=seed)
    if isinstance(problem, Points) and reading.test is not None:
        return point_files.with_test_file(problem, reading.test, reading.columns)
    return problem


def save_problem(problem: Problem, path: PathLike) -> None:
    """Write a problem file. If that fails, an existing file stays as it was.

    Args:
        problem: any problem, `Mcc`, `Shapes` and `Points` included.
        path: the file. One that ends in .csv gets a table of wedges, one in .wkt the regions with a
            line for each class, and one in .geojson the regions as GeoJSON. Any other gets JSON,
            which for shapes is that GeoJSON. A table and WKT hold no names and no transform.
    """
    problem = check_problem(problem)
    suffix = Path(path).suffix.lower()
    if suffix in (".csv", ".wkt", ".geojson") and not problem.has_areas:
        raise InputError(f"{problem} is made of points. Save it as .json")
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


def parse_problem(content: str | bytes, name: str = "", **options: Any) -> Problem:
    """The problem in the content of a file, with its `notes`. No point is held out here.

    Args:
        content: text, or bytes in any usual encoding.
        name: serves if the problem has none of its own.
        options: the fields of a `Reading`.
    """
    reading = Reading(**options)
    if reading.planar and not reading.fit:
        raise InputError("--planar goes with --fit, without which nothing is projected")
    text = tidy(content) if isinstance(content, str) else decode_text(content)
    with kept_notes() as notes:
        problem = check_problem(_any_problem(text, name, reading))
    if problem.has_faces:
        reading.refuse(_FOR_SHAPES, "it labels wedges, which fill the disk. {} goes with shapes")
        reading.refuse(_FOR_POINTS, "it labels wedges. {} goes with a table of points")
    elif problem.has_areas:
        reading.refuse(_FOR_POINTS, "it holds shapes. {} goes with a table of points")
    else:
        reading.refuse(_FOR_SHAPES, "it holds points, which are always scaled. {} goes with shapes")
    if problem.transform.meridian is not None:
        notes.append(PROJECTED)
    vars(problem).update(notes=tuple(notes))
    return problem


def _any_problem(text: str, name: str, reading: Reading) -> Problem:
    if _JSON.search(text[:10_000]):
        reading.refuse(("columns",), "it is JSON. {} goes with a table of points")
        return _from_json(parse_json(text), name, reading)
    if reading.columns is None and has_wkt(text):
        from geonas.problem.shape_files import from_wkt

        return from_wkt(text, name, _treatment(reading), reading.class_property)
    if reading.columns is None and _labels_wedges(text):
        return _table(text, name)
    return point_files.from_table(text, name, reading.columns)


def _labels_wedges(text: str) -> bool:
    """Whether a table has the headings of a labelling, or else no header and two columns."""
    if headed_table(text, _LABELS) is not None:
        return True
    table = any_table(text)
    return not any(table.headings) and all(len(trimmed(row)) < 3 for _, row in table.rows())


def _treatment(reading: Reading) -> "Treatment":
    from geonas.problem.regions import Treatment

    return Treatment(reading.fit, project=not reading.planar, mend=reading.mend)


def problem_text(problem: Problem) -> str:
    """A problem as the JSON of its file, with a line for each list or each region."""
    problem = check_problem(problem)
    if problem.has_areas and not problem.has_faces:
        return _geojson_text(problem)
    data = problem_data(problem)
    keys = ("triangles", "segments") if problem.has_faces else ("train", "test")
    lists = [f' "{key}": {json.dumps(data.pop(key))}' for key in keys]
    return ",\n".join([json.dumps(data)[:-1], *lists]) + "}"


def _geojson_text(problem: Problem) -> str:
    data = _geojson_data(problem)
    features = ",\n ".join(map(json.dumps, data.pop("features")))
    return f'{json.dumps(data)[:-1]}, "features": [\n {features}]}}'


def _geojson_data(problem: Problem) -> dict[str, Any]:
    from geonas.problem.shape_files import to_geojson

    return {"format": 2 if problem.transform == IDENTITY else 3, **to_geojson(problem)}


def problem_data(problem: Problem) -> dict[str, Any]:
    """Any problem as the JSON object of its file, from which `problem_from` makes an equal one."""
    if isinstance(problem, Points):
        return {"format": 3, **point_files.to_json(problem)}
    if not problem.has_faces:
        return _geojson_data(problem)
    limits.NETWORK_WEDGES.check(problem.n)
    triangles, segments = problem.face_labels.reshape(2, -1).tolist()
    named = {"name": problem.name} if problem.name else {}
    labels = {"classes": problem.classes, "triangles": triangles, "segments": segments}
    return {"format": 1, **named, **labels}


def problem_from(data: Any) -> Problem:
    """The problem in a JSON object that a network file or a result file holds."""
    return _from_json(data, "", Reading())


def _from_json(data: Any, name: str, reading: Reading) -> Problem:
    fields = {key.strip().lower(): data[key] for key in data} if isinstance(data, dict) else {}
    is_labelling = isinstance(fields.get("triangles"), list)
    if "type" in fields and not is_labelling and not isinstance(fields.get("cells"), list):
        return _from_geojson(data, fields.get("format"), name, reading)
    if "cells" in fields and not is_labelling:
        raise InputError("it is a network file, not a problem file. Give it as --network")
    has_points = "train" in fields and not is_labelling
    _check_format(fields.get("format", 1), FORMAT if has_points else 1)
    if has_points:
        return point_files.from_json(data, name)
    return _labelling(json_fields(data, "triangles", "segments"), name)


def _from_geojson(data: dict[str, Any], version: Any, name: str, reading: Reading) -> Problem:
    """Shapes. Only a file that gives one of geonas's formats for them is geonas's own."""
    from geonas.problem.shape_files import from_geojson, from_own_geojson

    if type(version) is not int or version < 2:
        return from_geojson(data, name, _treatment(reading), reading.class_property)
    _check_format(version, FORMAT)
    reading.refuse(("class_property",), "geonas has saved it with its classes. Leave out {}")
    return from_own_geojson(data, name, _treatment(reading))


def _check_format(version: Any, newest: int) -> None:
    if whole("format", version, 1) > newest:
        raise InputError(f"format {quote(version)} is newer than this geonas. Upgrade it")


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
