"""A user's table of genotypes and their accuracies, such as a tabular NAS benchmark."""

import math
import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import product
from typing import Any

import numpy as np

from geonas.base.arrays import Floats
from geonas.base.checks import expect, finite, squeeze
from geonas.base.errors import InputError, quote
from geonas.base.table import read_columns, read_headed
from geonas.base.text import PathLike, located, parse_json, parse_number, read_text
from geonas.hitting.encoding import Encoding, Genotype, GenotypeLike, parse_genotype

_GENOTYPE = ("genotype", "architecture", "arch", "encoding", "code", "key")
_ACCURACY = ("accuracy", "mean_acc", "fitness", "acc", "test_acc", "score", "value")


class FitnessTable:
    """An accuracy for every genotype of an encoding.

    Without an `encoding`, the leading positions that are only ever 0 or 1 are taken for the bits.

    >>> table = FitnessTable({"0": 0.5, "1": 0.9, "2": 0.7})
    >>> table.encoding, table.optima
    (Encoding(bits=0, genes=1, L=2), [(1,)])
    """

    def __init__(
        self, accuracies: Mapping[GenotypeLike, float], encoding: Encoding | None = None
    ) -> None:
        expect("accuracies", accuracies, Mapping, '{"00": 0.5, "01": 0.9, ...}')
        self._fill(((f"genotype {key}", key, value) for key, value in accuracies.items()), encoding)

    def _fill(
        self, rows: Iterable[tuple[str, GenotypeLike, float]], encoding: Encoding | None
    ) -> None:
        """Each row is a place to name in a message, a genotype and its accuracy."""
        found = _collect(rows)
        self.encoding = encoding or _infer(list(found))
        sizes = self.encoding.sizes
        if encoding is not None:
            for genotype, (place, _) in found.items():
                with located(place):
                    encoding.genotype(genotype)
        if len(found) < (space := math.prod(sizes)):
            absent = next(g for g in product(*map(range, sizes)) if g not in found)
            raise InputError(
                f"genotype {self.encoding.spell(absent)} is missing: the table has {len(found):,} "
                f"of the {quote(space)} genotypes of {self.encoding}, and a search may visit any"
            )
        self.accuracies: Floats = np.array([found[g][1] for g in product(*map(range, sizes))])
        best = self.accuracies.max()
        self.optima: list[Genotype] = sorted(g for g, row in found.items() if row[1] == best)


def read_table(
    path: PathLike, *, encoding: Encoding | None = None, column: str | None = None
) -> FitnessTable:
    """Read a fitness table from CSV or JSON. `column` names the accuracy, if it is not obvious."""
    names = _ACCURACY if column is None else (column,)
    with located(path):
        text = read_text(path)
        is_json = re.search(r"(?m)^\s*(\{|\[\s*[{\[\]])", text[:4096])
        if column and not is_json and not read_headed(text, _columns(names)):
            raise InputError(f"no header names the columns genotype and {column}")
        table = FitnessTable.__new__(FitnessTable)
        table._fill((_json_rows if is_json else _csv_rows)(text, names), encoding)
        return table


def _columns(names: tuple[str, ...]) -> dict[str, tuple[str, ...]]:
    return {_GENOTYPE[0]: _GENOTYPE[1:], names[0]: names[1:]}


def _csv_rows(text: str, names: tuple[str, ...]) -> Iterator[tuple[str, str, float]]:
    for line, (genotype, accuracy) in read_columns(text, _columns(names)):
        value = parse_number(f"line {line}: accuracy", accuracy.removesuffix("%"))
        yield f"line {line}", genotype, value / 100 if accuracy.endswith("%") else value


def _json_rows(text: str, names: tuple[str, ...]) -> Iterator[tuple[str, str, float]]:
    data = parse_json(text)
    if not isinstance(data, dict | list):
        raise InputError(f"expected an object or a list, not {quote(data)}")
    for number, entry in enumerate(data.items() if isinstance(data, dict) else data, 1):
        with located(f"entry {number}"):
            if isinstance(entry, dict):
                entry = (_pick(entry, _GENOTYPE), entry)
            if not isinstance(entry, list | tuple) or len(entry) != 2:
                raise InputError(f"expected a genotype and an accuracy, not {quote(entry)}")
            genotype, value = entry
            accuracy = _pick(value, names) if isinstance(value, dict) else value
        yield f"entry {number}", str(genotype), accuracy


def _pick(entry: dict[str, Any], names: tuple[str, ...]) -> Any:
    fields = {squeeze(key): value for key, value in entry.items()}
    for name in names:
        if squeeze(name) in fields:
            return fields[squeeze(name)]
    raise InputError(f"no {names[0]} among the keys {quote(list(entry))}. Name it with --column")


def _collect(rows: Iterable[tuple[str, GenotypeLike, float]]) -> dict[Genotype, tuple[str, float]]:
    found: dict[Genotype, tuple[str, float]] = {}
    for place, text, accuracy in rows:
        with located(place):
            genotype = parse_genotype(text)
            first = next(iter(found), genotype)
            if len(genotype) != len(first):
                raise InputError(
                    f"genotype {text} has {len(genotype)} positions, but that of {found[first][0]} "
                    f"has {len(first)}. A spreadsheet drops leading zeros unless the column is text"
                )
            if genotype in found:
                raise InputError(f"genotype {text} is repeated from {found[genotype][0]}")
            found[genotype] = place, finite("accuracy", accuracy)
    if not found:
        raise InputError("the table has no genotypes")
    return found


def _infer(genotypes: list[Genotype]) -> Encoding:
    highest = [max(values) for values in zip(*genotypes, strict=True)]
    bits = next((i for i, value in enumerate(highest) if value > 1), len(highest))
    return Encoding(bits, len(highest) - bits, max(1, *highest))
