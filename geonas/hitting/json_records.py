"""JSON and JSON Lines as records: the rows of a table, each a mapping from heading to value."""

import re
from collections.abc import Iterable, Sequence
from typing import Any, TypeAlias

from geonas.base.checks import squeeze
from geonas.base.errors import InputError, quote
from geonas.files.text import parse_json

Records: TypeAlias = dict[str, dict[str, Any]]
"""Each record under its place in the file, such as "line 3"."""

LABEL = ""
"""The heading of the key or index under which a record stands, as pandas heads it in a table."""

ROW_LABEL = re.compile(r"[\d\W_]+|.*~\d.*")
"""What a genotype or a row's number looks like, and a heading does not."""

_OPENING = re.compile(r"(?m)^\s*(\{|\[\s*[{\[\]])")
_OPENS_WITHIN = 4096  # characters


def is_json(text: str) -> bool:
    """Whether a line near the top opens an object, or a list of objects or lists."""
    return bool(_OPENING.search(text[:_OPENS_WITHIN]))


def json_records(text: str, value_names: Sequence[str], bare: str) -> Records:
    """The records of JSON Lines, a list, an object by genotype, or any of pandas' orients.

    Args:
        text: The file.
        value_names: The headings that the wanted value may have.
        bare: The heading to give a value that stands alone under its label.
    """
    lines = {k: line.strip() for k, line in enumerate(text.split("\n"), 1) if line.strip()}
    if len(lines) > 1 and all(line[0] + line[-1] in ("{}", "[]") for line in lines.values()):
        elements = {f"line {k}": parse_json(line, k) for k, line in lines.items()}
    else:
        rows = _rows(parse_json(text), value_names)
        elements = {f"entry {k}": row for k, row in enumerate(rows, 1)}
    return {place: _record(place, row, bare) for place, row in elements.items()}


def _rows(data: Any, value_names: Sequence[str]) -> Iterable[Any]:
    """A list or an object as rows, each of which is an object or a pair (label, value)."""
    if isinstance(data, list):
        return data
    if not isinstance(data, dict):
        raise InputError(f"expected an object or a list, not {quote(data)}")
    try:
        rows = data.get("data")
        if isinstance(rows, list):  # pandas' orients "split" and "table"
            if "columns" in data:
                rows = [dict(zip(data["columns"], row, strict=True)) for row in rows]
            return list(zip(data["index"], rows, strict=True)) if "index" in data else rows
        if not _has_columns_as_keys(data, value_names):
            return data.items()
        if all(isinstance(column, list) for column in data.values()):
            return [dict(zip(data, row, strict=True)) for row in zip(*data.values(), strict=True)]
        labels = dict.fromkeys(label for column in data.values() for label in column)
        return [(label, {name: data[name].get(label) for name in data}) for label in labels]
    except (TypeError, ValueError, AttributeError):
        raise InputError(
            f"the keys {quote(list(data))} do not hold columns of one length"
        ) from None


def _has_columns_as_keys(data: dict[str, Any], value_names: Sequence[str]) -> bool:
    """Whether the keys are headings: one is the wanted value's, or row labels stand below them."""
    if set(map(squeeze, data)).intersection(map(squeeze, value_names)):
        return True
    first = next(iter(data.values()), None)
    has_labels_below = isinstance(first, dict) and all(map(ROW_LABEL.fullmatch, first))
    return has_labels_below and not any(map(ROW_LABEL.fullmatch, data))


def _record(place: str, row: Any, bare: str) -> dict[str, Any]:
    if isinstance(row, dict) and len(row) == 1:  # {"0120": 0.93}
        row = next(iter(row.items()))
    if isinstance(row, dict):
        return _flattened(row)
    if not isinstance(row, list | tuple) or len(row) != 2:
        raise InputError(f"{place}: expected a genotype and an accuracy, not {quote(row)}")
    label, value = row
    fields = _flattened(value) if isinstance(value, dict) else {bare: value}
    return {LABEL: str(label), **fields}


def _flattened(fields: dict[Any, Any]) -> dict[str, Any]:
    """An object in which a nested field is named as in "cifar10.test_acc"."""
    flat: dict[str, Any] = {}
    for key, value in fields.items():
        if isinstance(value, dict):
            flat |= {f"{key}.{name}": inner for name, inner in _flattened(value).items()}
        else:
            flat[str(key)] = value
    return flat
