"""The entries of a benchmark that is saved as a table."""

from geonas.base.errors import InputError
from geonas.files.table import Table, find_table, headed_table
from geonas.files.text import parse_number
from geonas.hitting.entries import Entries, Entry, FieldNames, are_row_numbers, refuse_row_numbers

_PANDAS_INDEX = {"": ("Unnamed: 0", "index")}
_PANDAS_SERIES = {"0": ()}  # the heading of a series without a name


def read_csv_entries(text: str, names: FieldNames) -> Entries:
    """An entry for each row of a table."""
    table = _find_table(text, names)
    headings = table.header.fields
    key, column = (headings[position] for position in table.positions)
    entries = [
        Entry(f"line {line}", genotype, _parse_accuracy(f"line {line}: column {column}", accuracy))
        for line, (genotype, accuracy) in table.rows()
    ]
    if names.key is None:
        *_, last = table.whole_rows()
        other_fields = {
            headings[position]: field
            for position, field in enumerate(last.fields)
            if position not in table.positions
        }
        refuse_row_numbers(key, entries, other_fields)
    return Entries(entries, column)


def _parse_accuracy(name: str, field: str) -> float:
    number = parse_number(name, field.removesuffix("%"))
    return number / 100 if field.endswith("%") else number


def _find_table(text: str, names: FieldNames) -> Table:
    """The table with two wanted columns: the genotype, and then the accuracy."""
    key, *other_keys = names.keys
    column, *other_columns = names.columns
    layout = {key: other_keys, column: other_columns}
    table = headed_table(text, layout)
    if table is None and names.key is None:
        table = _with_genotypes_as_index(text, names)
    if table is not None:
        return _with_single_accuracy(table, names)
    table = find_table(text, layout, option="--key and --column")
    if names.key is not None or names.column is not None:
        raise InputError(f"no header names the columns {key} and {column}")
    return table


def _with_genotypes_as_index(text: str, names: FieldNames) -> Table | None:
    """A table from pandas whose index holds the genotypes, and does not just number the rows."""
    column, *other_columns = names.columns
    table = headed_table(text, _PANDAS_INDEX | {column: other_columns})
    if table is None and names.column is None:
        series = headed_table(text, _PANDAS_INDEX | _PANDAS_SERIES)
        if series is not None and len(series.header.fields) == 2:
            table = series
    if table is None or are_row_numbers(row.fields[0] for row in table.rows()):
        return None
    return table


def _with_single_accuracy(table: Table, names: FieldNames) -> Table:
    """Pass over columns of accuracies that hold a list of trials, which pandas writes as text."""
    first = next(table.whole_rows()).fields
    for name in names.columns:
        position = table.header.position(name)
        if position is None:
            continue
        holds_list = position < len(first) and first[position].startswith("[")
        if not holds_list:
            return table._replace(positions=[table.positions[0], position])
    return table
