"""The genotypes and accuracies in a benchmark's file, be it a table or JSON."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from geonas.base.checks import squeeze
from geonas.base.errors import InputError, quote
from geonas.files.header import find_table, headed_table
from geonas.files.table import Table, are_row_numbers
from geonas.files.text import located, parse_number
from geonas.hitting.encoding import GenotypeLike
from geonas.hitting.json_records import LABEL, ROW_LABEL, is_json, json_records

_GENOTYPES = ("genotype", "architecture", "arch", "encoding", "code", "key", "arch_str")
_ACCURACIES = ("accuracy", "mean_acc", "fitness", "acc", "test_acc", "score", "value", "mean")
_INDEX = (LABEL, "Unnamed: 0", "index")  # as pandas heads it

# A field that is empty, one digit or a fraction cannot be a genotype of several positions.
_NO_GENOTYPE = re.compile(r"\d?|[-+]?\d*[.,]\d+([eE][-+]?\d+)?%?")


class Entry(NamedTuple):
    """A genotype and its accuracy, both unchecked, and their `place` for messages: "line 3"."""

    place: str
    genotype: GenotypeLike
    accuracy: Any


class Entries(NamedTuple):
    """A file's entries, and the name of the `column` or field that held their accuracies."""

    entries: list[Entry]
    column: str


class _Reading(NamedTuple):
    """A file's `content`, the heading `key` of its genotypes, and one row's `other_fields`."""

    content: Entries
    key: str
    other_fields: dict[str, Any]


def read_entries(text: str, key: str | None, column: str | None) -> Entries:
    """The entries of a file, in the fields that the user named, or else in those of usual names."""
    keys = (*_GENOTYPES, *_INDEX) if key is None else (key,)
    columns = _ACCURACIES if column is None else (column,)
    read = _from_json if is_json(text) else _from_table
    content, key_used, other_fields = read(text, keys, columns)
    rivals = [name for name, value in other_fields.items() if _may_be_genotype(value, key_used)]
    genotypes = [str(entry.genotype) for entry in content.entries]
    if key is None and rivals and are_row_numbers(genotypes):
        raise InputError(
            f"{quote(key_used or 'the index')} only numbers the rows, so the genotypes may be in "
            f"{quote(rivals[0])}. Name their column with --key. If they really are one gene, give "
            f"--key {quote(key_used)}"
        )
    return content


def _may_be_genotype(value: Any, key_used: str) -> bool:
    """Whether another field may be the genotype. Any text may, if only an index was found."""
    if key_used in _INDEX:
        return isinstance(value, str)
    return isinstance(value, list) or (isinstance(value, str) and not _NO_GENOTYPE.fullmatch(value))


def _from_table(text: str, keys: Sequence[str], columns: Sequence[str]) -> _Reading:
    table = _find_table(text, keys, columns)
    *_, (_, last) = table.rows()
    # Pass over a column with lists of trials, which pandas writes as text.
    single = [k for name in columns for k in table.find(name) if not last[k].startswith("[")]
    key_position, position = table.positions
    position = single[0] if single else position
    column = table.headings[position] or "accuracy"
    entries = []
    for line, (genotype, field) in table._replace(positions=[key_position, position]).wanted_rows():
        number = parse_number(f"line {line}: column {column}", field.removesuffix("%"))
        entries.append(Entry(f"line {line}", genotype, number / (100 if "%" in field else 1)))
    others = {table.name(k): last[k] for k in range(len(last)) if k not in (key_position, position)}
    return _Reading(Entries(entries, column), table.headings[key_position], others)


def _find_table(text: str, keys: Sequence[str], columns: Sequence[str]) -> Table:
    layout = {keys[0]: keys[1:], columns[0]: columns[1:]}
    if len(keys) > 1 and len(columns) > 1:  # the user has named neither
        series = headed_table(text, {LABEL: (), "0": ()})  # as pandas saves one without a name
        if series is not None and len(series.headings) == 2:
            return series
        return find_table(text, layout, option="--key and --column")
    table = find_table(text, layout, option="--key and --column")
    if not table.find(*columns):
        raise InputError(f"no header names the columns {keys[0]} and {columns[0]}")
    return table


def _from_json(text: str, keys: Sequence[str], columns: Sequence[str]) -> _Reading:
    """The first record decides which fields are read in all of them."""
    bare = "value" if "value" in columns else columns[0]  # the heading of 0.93 in {"0120": 0.93}
    records = json_records(text, columns, bare)
    if not records:
        raise InputError("the table has no genotypes")
    place, first = next(iter(records.items()))
    labels = [record.get(LABEL, "") for record in records.values()]
    if LABEL in keys and all(map(ROW_LABEL.fullmatch, labels)) and not are_row_numbers(labels):
        keys = [LABEL]  # the records stand under their genotypes
    with located(place):
        key = _field(first, keys, "--key")
        single = {name: value for name, value in first.items() if not isinstance(value, list)}
        column = _field(single, columns, "--column")
    entries = []
    for place, record in records.items():
        name = bare if record.keys() == {LABEL, bare} else column
        if record.get(key) is None or name not in record:
            missing = column if key in record else key or "genotype"
            raise InputError(f"{place}: it has no {missing}, unlike the entries before it")
        entries.append(Entry(place, str(record[key]), record[name]))
    others = {name: value for name, value in first.items() if name not in (key, column)}
    return _Reading(Entries(entries, column), key, others)


def _field(record: dict[str, Any], names: Sequence[str], option: str) -> str:
    """The first of `names` that a record has, as it spells it."""
    spelled = {squeeze(name): name for name in record}
    for name in map(squeeze, names):
        if name in spelled:
            return spelled[name]
    raise InputError(
        f"no single {names[0]} among the keys {quote(list(filter(None, record)))}. "
        f"Name it with {option}"
    )
