"""The problem file, which lists each wedge's classes as JSON or as a table. See docs/formats.md."""

import json
import re
from contextlib import suppress
from pathlib import Path
from typing import Any

from geonas.base import limits
from geonas.base.checks import whole
from geonas.base.errors import InputError, quote
from geonas.files.output import write_csv, write_text
from geonas.files.table import read_columns, read_headed
from geonas.files.text import (
    PathLike,
    json_fields,
    located,
    parse_json,
    parse_number,
    read_text,
    tidy,
)
from geonas.problem.disk import Problem
from geonas.problem.mcc import check_problem

FORMAT = 1

_LABELS = {
    shape: (f"{shape}s", *(form.format(shape) for form in ("{} class", "{} label", "class of {}")))
    for shape in ("triangle", "segment")
}
_OPTIONAL = {
    "wedge": ("wedges", "k", "wedge number", "wedge no", "wedge id", "wedge index"),
    "classes": ("M",),
}


def load_problem(path: PathLike) -> Problem:
    """Read a problem file: JSON, or a table with a row for each wedge.

    Args:
        path: the file. Its name is the problem's, unless the file gives another.

    Returns:
        The problem, which is an `Mcc` if it has those labels.
    """
    with located(path):
        return parse_problem(read_text(path), Path(path).stem)


def save_problem(problem: Problem, path: PathLike) -> None:
    """Write a problem file. If that fails, an existing file stays as it was.

    Args:
        problem: any problem, `Mcc` included.
        path: the file. One that ends in .csv gets a table, which holds no name; any other, JSON.
    """
    if Path(path).suffix.lower() != ".csv":
        write_text(path, problem_text(problem) + "\n")
        return
    data = problem_data(check_problem(problem))
    columns = {"wedge": range(1, problem.n + 1), "triangle": data["triangles"]}
    columns["segment"] = data["segments"]
    if problem.classes > problem.face_labels.max():
        columns["classes"] = [problem.classes] * problem.n
    write_csv(path, list(columns), zip(*columns.values(), strict=True))


def parse_problem(text: str, name: str = "") -> Problem:
    """The problem in the text of a file. `name` serves if it has none of its own."""
    text = tidy(text)
    is_json = re.search(r'(?m)^[ \t]*(\{|\[\s*[\[{"\d])', text[:10_000])
    return check_problem(problem_from(parse_json(text), name) if is_json else _table(text, name))


def problem_text(problem: Problem) -> str:
    """A problem as the JSON of its file, with a line for each list of labels."""
    data = problem_data(check_problem(problem))
    lists = [f' "{key}": {data.pop(key)}' for key in ("triangles", "segments")]
    return ",\n".join([json.dumps(data)[:-1], *lists]) + "}"


def problem_data(problem: Problem) -> dict[str, Any]:
    """A problem as the JSON object of its file."""
    limits.NETWORK_WEDGES.check(problem.n)
    triangles, segments = problem.face_labels.reshape(2, -1).tolist()
    named = {"name": problem.name} if problem.name else {}
    labels = {"classes": problem.classes, "triangles": triangles, "segments": segments}
    return {"format": FORMAT, **named, **labels}


def problem_from(data: Any, name: str = "") -> Problem:
    """The problem in a JSON object. `name` serves if it has none of its own."""
    if isinstance(data, dict):
        fields = json_fields(data)
        if "cells" in fields and "triangles" not in fields:
            raise InputError("it is a network file, not a problem file. Give it as --network")
        if whole("format", fields.get("format", FORMAT), 1) > FORMAT:
            raise InputError(
                f"format {quote(fields['format'])} is newer than this geonas. Upgrade it"
            )
    data = json_fields(data, "triangles", "segments")
    for key, value in data.items():  # a note is harmless, but a misnamed M would change the network
        if (
            "classes" not in data
            and re.search("^m$|class", key)
            and not isinstance(value, str | list | dict)
        ):
            raise InputError(f'if the key {quote(key)} is the number of classes, name it "classes"')
    name = name if data.get("name") is None else data["name"]
    return Problem(data["triangles"], data["segments"], data.get("classes"), name=name)


def _table(text: str, name: str) -> Problem:
    limits.NETWORK_WEDGES.check(len(rows := read_columns(text, _LABELS)))
    columns = {"triangle": [(line, row[0]) for line, row in rows]}
    columns["segment"] = [(line, row[1]) for line, row in rows]
    for key, headings in _OPTIONAL.items():
        columns[key] = [
            (line, row[2]) for line, row in read_headed(text, _LABELS | {key: headings})
        ]
    triangles, segments, wedges, classes = (
        [_whole(key, line, field) for line, field in column] for key, column in columns.items()
    )
    if len(set(classes)) > 1:
        raise InputError("the column of classes (M) must hold the same number in every row")
    order = _order(wedges, [line for line, _ in rows]) if wedges else range(len(rows))
    inner, outer = ([column[k] for k in order] for column in (triangles, segments))
    return Problem(inner, outer, classes[0] if classes else None, name=name)


def _whole(column: str, line: int, field: str) -> int:
    name, number = f"line {line}: {column}", None
    if re.fullmatch(r"[1-9][.,]000", field):
        raise InputError(f"{name} is ambiguous: {field!r}. Write it without a separator")
    with suppress(InputError):
        number = parse_number(name, field)
    if number is None or not number.is_integer():
        raise InputError(f"{name} must be a whole number, not {quote(field)}")
    return whole(name, int(number), 0 if column == "wedge" else 1)


def _order(wedges: list[int], lines: list[int]) -> list[int]:
    """The rows in the order of their wedges, which may count from 0 or from 1."""
    order = sorted(range(len(wedges)), key=wedges.__getitem__)
    for expected, row in enumerate(order, min(1, *wedges)):
        if wedges[row] < expected:
            raise InputError(f"line {lines[row]}: wedge {wedges[row]} stands twice")
        if wedges[row] > expected:
            raise InputError(f"wedge {expected} has no row. Each wedge needs one")
    return order
