"""Problems of labelled points as a user's table, and as the JSON that geonas stores."""

from typing import Any

import numpy as np

from geonas.base import limits
from geonas.base.arrays import Floats, Ints
from geonas.base.errors import InputError, quote
from geonas.base.notes import note
from geonas.files.header import COLUMNS_OPTION, ColumnsLike, any_table, chosen_table, headed_table
from geonas.files.table import Table, trimmed
from geonas.files.text import PathLike, is_number, json_fields, located, read_text
from geonas.problem.point_tables import LABEL_HEADINGS, chosen_columns, is_gap, read_rows
from geonas.problem.points import Points
from geonas.problem.transform import Transform

_USUAL_COLUMNS = ("x", "y", "label")


def from_table(text: str, name: str, columns: ColumnsLike | None) -> Points:
    """The problem in a table of x, y and a label."""
    table = _labelled_table(text, columns)
    headings = [table.headings[position] for position in table.positions]
    names = [heading or usual for heading, usual in zip(headings, _USUAL_COLUMNS, strict=True)]
    return Points(*read_rows(table, skip_unlabelled=True), name=name, columns=names)


def with_test_file(problem: Points, path: PathLike, columns: ColumnsLike | None) -> Points:
    """A problem with the points of a table as its held-out ones."""
    with located(path):
        text = read_text(path, limits.POINT_BYTES)
        like_training = None if columns else headed_table(text, dict.fromkeys(problem.columns, ()))
        table = like_training or _labelled_table(text, columns)
        return problem.with_test(*read_rows(table, skip_unlabelled=True))


def _labelled_table(text: str, columns: ColumnsLike | None) -> Table:
    """A table with the positions of x, y and the label."""
    if columns is None:
        table = _with_evident_columns(text)
    elif len(chosen := chosen_columns(columns)) == 3:
        table = chosen_table(text, chosen)
    else:
        raise InputError(f"to learn from points, columns must be X,Y,LABEL, not {quote(columns)}")
    line, fields = next(table.rows())
    x, y, label = (fields[position] for position in table.positions)
    is_pandas_header = (x, y) == ("0", "1") and not is_number(label) and text.count(label) == 1
    return table._replace(top=line) if is_pandas_header else table


def _with_evident_columns(text: str) -> Table:
    """The columns headed x, y and label, or else the only three that there are."""
    if table := headed_table(text, {"x": (), "y": (), "label": LABEL_HEADINGS[1:-1]}):
        unread = [name for k, name in enumerate(table.headings) if k not in table.positions]
        if any(unread):
            note(f"only x, y and the label are read, and not {quote(list(filter(None, unread)))}")
        return table
    table = any_table(text)
    width = max(len(trimmed(table.headings)), *(len(trimmed(row)) for _, row in table.rows()))
    has_row_names = any(table.headings) and not table.headings[0]  # as pandas and R write them
    positions = list(range(int(has_row_names), width))
    if len(positions) != 3:
        listed = ", ".join(table.headings[k] or str(k + 1) for k in positions[:30])
        raise InputError(
            f"its columns are {listed}. Labelled points have three, which {COLUMNS_OPTION} "
            "X,Y,LABEL chooses. A labelling of wedges has the columns triangle, segment"
        )
    label = _label_position(table, positions)
    x, y = (position for position in positions if position != label)
    if table.find("x") == [y] and table.find("y") == [x]:
        x, y = y, x
    if label != positions[-1] or any(table.headings):
        note(f"x is {table.name(x)}, y is {table.name(y)}, and the label is {table.name(label)}")
    return table._replace(positions=[x, y, label])


def _label_position(table: Table, positions: list[int]) -> int:
    """The column that is headed as labels, or the only one without numbers, or else the last."""
    if headed := table.find(*LABEL_HEADINGS[:-1]):
        return headed[0]
    others = [k for k in positions if k not in table.find("x") + table.find("y")]
    if len(others) == 1:
        return others[0]
    _, first = next(table.rows())
    words = [k for k in positions if not is_number(first[k]) and not is_gap(first[k])]
    return words[0] if len(words) == 1 else positions[-1]


def to_json(problem: Points) -> dict[str, Any]:
    """A problem's points in the user's units, with all that `from_json` needs."""

    def columns(places: Floats, classes: Ints) -> dict[str, Any]:
        x, y = places.T.tolist()
        return {"x": x, "y": y, "class": classes.tolist()}

    return {
        "name": problem.name,
        "columns": list(problem.columns),
        "class_names": list(problem.class_names),
        "transform": problem.transform.data(),
        "train": columns(problem.xy, problem.train_labels),
        "test": columns(problem.held_out, problem.test_labels),
    }


def from_json(data: dict[str, Any], name: str) -> Points:
    """The inverse of `to_json`. `name` serves if the problem has none of its own."""
    fields = json_fields(data, "columns", "class_names", "transform", "train", "test")
    class_names = fields["class_names"]
    with located("train"):
        training = _stored_points(fields["train"], class_names)
    with located("test"):
        held_out = _stored_points(fields["test"], class_names)
    transform = Transform.from_data(fields["transform"])
    name = fields.get("name") or name
    problem = Points(
        *training,
        name=name,
        columns=fields["columns"],
        transform=transform,
        class_names=class_names,
    )
    return problem.with_test(*held_out)


def _stored_points(data: Any, class_names: Any) -> tuple[Floats, list[Any]]:
    fields = json_fields(data, "x", "y", "class")
    try:
        by_number = dict(enumerate(class_names, 1))
        places = np.array([fields["x"], fields["y"]], dtype=np.float64).T
        return places, [by_number[number] for number in fields["class"]]
    except (TypeError, ValueError, KeyError, OverflowError) as error:
        raise InputError("x, y and class must be lists of numbers, with classes from 1") from error
