"""The entries of a benchmark that is saved as JSON or JSON Lines."""

import re
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from geonas.base.checks import squeeze
from geonas.base.errors import InputError, quote
from geonas.files.text import located, parse_json
from geonas.hitting.entries import (
    ACCURACY_NAMES,
    Entries,
    Entry,
    FieldNames,
    are_row_numbers,
    refuse_row_numbers,
)

_OPENING = re.compile(r"(?m)^\s*(\{|\[\s*[{\[\]])")
_OPENS_WITHIN = 4096  # characters
_ROW_LABEL = re.compile(r"[\d\W_]+|.*~\d.*")  # a genotype, or a row's number
_DIGITS = 10  # so many values fit one gene that is written as one digit


class _Item(NamedTuple):
    """One element of the file.

    Attributes:
        place: Where it stands, for messages: "line 3" or "entry 3".
        label: The key or index under which it stands, if any.
        value: An object with its nested fields flattened, or else a bare accuracy.
    """

    place: str
    label: str | None
    value: Any


def is_json(text: str) -> bool:
    """Whether a line near the top opens an object, or a list of objects or lists."""
    return bool(_OPENING.search(text[:_OPENS_WITHIN]))


def read_json_entries(text: str, names: FieldNames) -> Entries:
    """An entry for each item. The first object decides which fields are read in all of them."""
    items = _items(text, names)
    first = next((item for item in items if isinstance(item.value, dict)), None)
    if first is None:
        if items and names.key is not None:
            raise InputError(f"no entry has the key {names.key}. Leave --key out")
        return Entries([_entry(item, None, "value") for item in items], "value")
    with located(first.place):
        key = _genotype_field(first.value, items, names)
        column = _accuracy_field(first.value, names)
    entries = [_entry(item, key, column) for item in items]
    if key is not None and names.key is None:
        other_fields = {
            name: first.value[name] for name in first.value if name not in (key, column)
        }
        refuse_row_numbers(key, entries, other_fields)
    return Entries(entries, column)


def _entry(item: _Item, key: str | None, column: str) -> Entry:
    """An item's genotype and accuracy. Without a `key`, its label is the genotype."""
    fields = item.value if isinstance(item.value, dict) else {column: item.value}
    genotype = item.label if key is None else fields.get(key)
    if genotype is None:
        missing = key or "genotype"
    elif column not in fields:
        missing = column
    else:
        return Entry(item.place, str(genotype), fields[column])
    raise InputError(f"{item.place}: it has no {missing}, unlike the entries before it")


def _items(text: str, names: FieldNames) -> list[_Item]:
    """The items of JSON Lines, a list, an object by genotype, or any of pandas' orients."""
    lines = {k: line.strip() for k, line in enumerate(text.split("\n"), 1) if line.strip()}
    if len(lines) > 1 and all(line[0] + line[-1] in ("{}", "[]") for line in lines.values()):
        return [_item(f"line {k}", parse_json(line, k)) for k, line in lines.items()]
    data = parse_json(text)
    if not isinstance(data, dict | list):
        raise InputError(f"expected an object or a list, not {quote(data)}")
    if isinstance(data, dict):
        try:
            data = _rows_of(data, names)
        except (TypeError, ValueError, AttributeError):
            raise InputError(
                f"the keys {quote(list(data))} do not hold columns of one length"
            ) from None
    return [_item(f"entry {k}", element) for k, element in enumerate(data, 1)]


def _rows_of(data: dict[str, Any], names: FieldNames) -> Iterable[Any]:
    """An object as rows, each of which is an object or a pair (label, value)."""
    rows = data.get("data")
    if isinstance(rows, list):  # pandas' orients "split" and "table"
        if "columns" in data:
            rows = [dict(zip(data["columns"], row, strict=True)) for row in rows]
        return list(zip(data["index"], rows, strict=True)) if "index" in data else rows
    if not _has_columns_as_keys(data, names):
        return data.items()
    if all(isinstance(column, list) for column in data.values()):
        return [dict(zip(data, row, strict=True)) for row in zip(*data.values(), strict=True)]
    labels = dict.fromkeys(label for column in data.values() for label in column)
    return [(label, {name: column.get(label) for name, column in data.items()}) for label in labels]


def _has_columns_as_keys(data: dict[str, Any], names: FieldNames) -> bool:
    """Whether the keys are headings: one is the accuracy's, or row labels stand below them."""
    if _present(data, names.columns):
        return True
    first = next(iter(data.values()), None)
    has_labels_below = isinstance(first, dict) and all(map(_ROW_LABEL.fullmatch, first))
    return has_labels_below and not any(map(_ROW_LABEL.fullmatch, data))


def _item(place: str, element: Any) -> _Item:
    if isinstance(element, dict) and len(element) == 1:  # {"0120": 0.93}
        element = next(iter(element.items()))
    if isinstance(element, dict):
        return _Item(place, None, _flattened(element))
    if not isinstance(element, list | tuple) or len(element) != 2:
        raise InputError(f"{place}: expected a genotype and an accuracy, not {quote(element)}")
    label, value = element
    return _Item(place, str(label), _flattened(value) if isinstance(value, dict) else value)


def _flattened(fields: dict[Any, Any]) -> dict[str, Any]:
    """An object in which a nested field is named as in "cifar10.test_acc"."""
    flat: dict[str, Any] = {}
    for key, value in fields.items():
        if isinstance(value, dict):
            flat |= {f"{key}.{name}": inner for name, inner in _flattened(value).items()}
        else:
            flat[str(key)] = value
    return flat


def _present(fields: dict[str, Any], names: Sequence[str]) -> list[str]:
    """Those of `names` that are keys of `fields`, as it spells them."""
    spelled = {squeeze(name): name for name in fields}
    return [spelled[name] for name in map(squeeze, names) if name in spelled]


def _genotype_field(fields: dict[str, Any], items: list[_Item], names: FieldNames) -> str | None:
    """The field that holds the genotype, or None if the items' labels are the genotypes."""
    labels = [item.label for item in items if item.label is not None]
    are_numbered = are_row_numbers(labels)  # also true if there are none
    if names.key is None and not are_numbered and all(map(_ROW_LABEL.fullmatch, labels)):
        return None
    if present := _present(fields, names.keys):
        return present[0]
    if names.key is None:
        if not labels and isinstance(fields.get("index"), str):  # pandas' orient "table"
            return "index"
        others = set(fields).difference(_present(fields, ACCURACY_NAMES))
        has_other_text = any(isinstance(fields[name], str) for name in others)
        is_one_gene = 0 < len(labels) <= _DIGITS and not has_other_text
        if is_one_gene or not are_numbered:
            return None
    raise InputError(f"no {names.keys[0]} among the keys {quote(list(fields))}. Name it with --key")


def _accuracy_field(fields: dict[str, Any], names: FieldNames) -> str:
    """The first field with a name of the accuracy that holds no list of trials."""
    present = _present(fields, names.columns)
    for name in present:
        if not isinstance(fields[name], list):
            return name
    if present:
        fault = f"{present[0]} is a list, and no one accuracy is"
    else:
        fault = f"no {names.columns[0]}"
    raise InputError(f"{fault} among the keys {quote(list(fields))}. Name it with --column")
