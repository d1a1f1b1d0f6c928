"""The genotypes and accuracies in a benchmark's file: a table, JSON or JSON Lines."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from geonas.base.checks import squeeze
from geonas.base.errors import InputError, quote
from geonas.files.rows import counts_up
from geonas.files.table import Table, find_table, headed_table
from geonas.files.text import located, parse_json, parse_number
from geonas.hitting.encoding import GenotypeLike

_GENOTYPE = ("genotype", "architecture", "arch", "encoding", "code", "key", "arch_str")
_ACCURACY = ("accuracy", "mean_acc", "fitness", "acc", "test_acc", "score", "value", "mean")
_INDEX = {"": ("Unnamed: 0", "index")}  # as pandas heads it
_LABEL = re.compile(r"[\d\W_]+|.*~\d.*")  # a genotype, or a row's number
_REMEDY = "Name them with --key and --column"


class Entry(NamedTuple):
    """A genotype and its accuracy, unchecked, and their place to name in a message."""

    place: str
    genotype: GenotypeLike
    accuracy: Any


def read_entries(text: str, key: str | None, column: str | None) -> list[Entry]:
    """A file's entries. `key` and `column` name the genotype and the accuracy, if need be."""
    keys, columns = _GENOTYPE if key is None else (key,), _ACCURACY if column is None else (column,)
    if re.search(r"(?m)^\s*(\{|\[\s*[{\[\]])", text[:4096]):
        return list(_json_entries(_records(text, columns), keys, columns))
    entries = []
    for line, (genotype, accuracy) in _table(text, keys, columns).rows():
        value = parse_number(f"line {line}: accuracy", accuracy.removesuffix("%"))
        value = value / 100 if accuracy.endswith("%") else value
        entries.append(Entry(f"line {line}", genotype, value))
    return entries


def _row_numbers(values: Iterable[str]) -> bool:
    return counts_up(sorted(values, key=lambda value: (len(value), value)))


def _table(text: str, keys: Sequence[str], columns: Sequence[str]) -> Table:
    named = {keys[0]: keys[1:], columns[0]: columns[1:]}
    table = headed_table(text, named)
    if table is None and keys is _GENOTYPE:
        table = _by_index(text, columns)
    if table is None:
        table = find_table(text, named, remedy=_REMEDY)
        if keys is not _GENOTYPE or columns is not _ACCURACY:
            raise InputError(f"no header names the columns {keys[0]} and {columns[0]}")
        return table
    first = next(table.whole_rows()).fields
    for place in map(table.header.place, columns):  # pandas writes a list of trials as text
        if place is not None and not "".join(first[place : place + 1]).startswith("["):
            return table._replace(places=[table.places[0], place])
    return table


def _by_index(text: str, columns: Sequence[str]) -> Table | None:
    """A table from pandas whose index holds the genotypes, and does not just number the rows."""
    table = headed_table(text, _INDEX | {columns[0]: columns[1:]})
    if table is None and columns is _ACCURACY:
        series = headed_table(text, _INDEX | {"0": ()})
        table = series if series and len(series.header.fields) == 2 else None
    return None if table is None or _row_numbers(row.fields[0] for row in table.rows()) else table


class _Record(NamedTuple):
    place: str
    under: str | None  # the key under which it stands
    value: Any  # an object, or an accuracy


def _records(text: str, columns: Sequence[str]) -> list[_Record]:
    """JSON Lines, a list, an object by genotype, or any of pandas' orients."""
    lines = {k: line.strip() for k, line in enumerate(text.split("\n"), 1) if line.strip()}
    if len(lines) > 1 and all(line[0] + line[-1] in ("{}", "[]") for line in lines.values()):
        return [_record(f"line {k}", parse_json(line, k)) for k, line in lines.items()]
    data = parse_json(text)
    if not isinstance(data, dict | list):
        raise InputError(f"expected an object or a list, not {quote(data)}")
    if isinstance(data, dict):
        data = _by_row(data, columns)
    return [_record(f"entry {k}", entry) for k, entry in enumerate(data, 1)]


def _by_row(data: dict[str, Any], columns: Sequence[str]) -> Iterable[Any]:
    rows = data.get("data")
    try:
        if isinstance(rows, list) and "columns" in data:  # orient="split"
            rows = [dict(zip(data["columns"], row, strict=True)) for row in rows]
        if isinstance(rows, list):
            return list(zip(data["index"], rows, strict=True)) if "index" in data else rows
        if not _by_column(data, columns):
            return data.items()
        if all(isinstance(column, list) for column in data.values()):
            return [dict(zip(data, row, strict=True)) for row in zip(*data.values(), strict=True)]
        index = dict.fromkeys(key for column in data.values() for key in column)
        return [(key, {name: column.get(key) for name, column in data.items()}) for key in index]
    except (TypeError, ValueError, AttributeError):
        raise InputError(
            f"the keys {quote(list(data))} do not hold columns of one length"
        ) from None


def _by_column(data: dict[str, Any], columns: Sequence[str]) -> bool:
    """Whether the keys are headings: one is the accuracy's, or row labels stand below them."""
    first = next(iter(data.values()), None)
    labelled = isinstance(first, dict) and all(map(_LABEL.fullmatch, first))
    return bool(_present(data, columns)) or (labelled and not any(map(_LABEL.fullmatch, data)))


def _record(place: str, entry: Any) -> _Record:
    if isinstance(entry, dict) and len(entry) == 1:  # {"0120": 0.93}
        entry = next(iter(entry.items()))
    if isinstance(entry, dict):
        return _Record(place, None, _flat(entry))
    if not isinstance(entry, list | tuple) or len(entry) != 2:
        raise InputError(f"{place}: expected a genotype and an accuracy, not {quote(entry)}")
    return _Record(
        place, str(entry[0]), _flat(entry[1]) if isinstance(entry[1], dict) else entry[1]
    )


def _flat(entry: dict[Any, Any]) -> dict[str, Any]:
    """An object in which a nested field is named as in "cifar10.test_acc"."""
    flat: dict[str, Any] = {}
    for key, value in entry.items():
        if isinstance(value, dict):
            flat |= {f"{key}.{name}": inner for name, inner in _flat(value).items()}
        else:
            flat[str(key)] = value
    return flat


def _json_entries(
    records: list[_Record], keys: Sequence[str], columns: Sequence[str]
) -> Iterator[Entry]:
    """The first object decides which fields are read, so that all accuracies are of one kind."""
    first = next((record for record in records if isinstance(record.value, dict)), None)
    key = column = None
    if first is not None:
        with located(first.place):
            key, column = (
                _genotype_field(first.value, records, keys),
                _accuracy_field(first, columns),
            )
    elif records and keys is not _GENOTYPE:
        raise InputError(f"no entry has the key {keys[0]}. Leave --key out")
    for place, index, value in records:
        fields = value if isinstance(value, dict) else {column: value}
        genotype = index if key is None else fields.get(key)
        if genotype is None or column not in fields:
            missing = column if genotype else key or "genotype"
            raise InputError(f"{place}: it has no {missing}, unlike the entries before it")
        yield Entry(place, str(genotype), fields[column])


def _present(fields: dict[str, Any], names: Sequence[str]) -> list[str]:
    spelled = {squeeze(name): name for name in fields}
    return [spelled[name] for name in map(squeeze, names) if name in spelled]


def _genotype_field(
    fields: dict[str, Any], records: list[_Record], keys: Sequence[str]
) -> str | None:
    """The field that holds the genotype, or None if the records stand under their genotypes."""
    index = [record.under for record in records if record.under is not None]
    numbered = _row_numbers(index)
    if keys is _GENOTYPE and not numbered and all(map(_LABEL.fullmatch, index)):
        return None
    if named := _present(fields, keys):
        return named[0]
    if keys is _GENOTYPE and not index and isinstance(fields.get("index"), str):  # orient="table"
        return "index"
    one_gene = 0 < len(index) <= 10 and not any(
        isinstance(fields[name], str)
        for name in set(fields).difference(_present(fields, _ACCURACY))
    )
    if keys is _GENOTYPE and (one_gene or not numbered):
        return None
    raise InputError(f"no {keys[0]} among the keys {quote(list(fields))}. Name it with --key")


def _accuracy_field(record: _Record, columns: Sequence[str]) -> str:
    named = _present(record.value, columns)
    single = [name for name in named if not isinstance(record.value[name], list)]
    if single:
        return single[0]
    found = f"{named[0]} is a list, and no one accuracy is" if named else f"no {columns[0]}"
    raise InputError(f"{found} among the keys {quote(list(record.value))}. Name it with --column")
