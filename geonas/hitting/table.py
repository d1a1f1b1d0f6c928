"""A user's table of genotypes and their accuracies, such as a tabular NAS benchmark."""

import math
from collections.abc import Iterable, Mapping
from itertools import product

import numpy as np

from geonas.base.arrays import Floats
from geonas.base.checks import expect, finite
from geonas.base.errors import InputError, quote
from geonas.files.text import PathLike, located, read_text
from geonas.hitting.encoding import Encoding, Genotype, GenotypeLike
from geonas.hitting.entries import Entry, read_entries
from geonas.hitting.spelling import Spelling


class FitnessTable:
    """An accuracy for every genotype of an encoding.

    A genotype as text is in the table's own spelling. As numbers, its values count from 0.

    Args:
        accuracies: Each genotype's accuracy. Text may be digits that count from 0 or from 1, or
            operations as NAS-Bench-201 writes them.
        encoding: By default, the leading positions that have only two values are the bits.

    Attributes:
        encoding: The genotypes' shape.
        accuracies: Of shape [genotypes], in lexical order of their values.
        optima: The values of each genotype that has the best accuracy.

    >>> table = FitnessTable({"1": 0.5, "2": 0.9, "3": 0.7})
    >>> table.encoding, table.optima, table.spell(table.optima[0])
    (Encoding(bits=0, genes=1, L=2), [(1,)], '2')
    """

    def __init__(
        self, accuracies: Mapping[GenotypeLike, float], encoding: Encoding | None = None
    ) -> None:
        expect("accuracies", accuracies, Mapping, '{"00": 0.5, "01": 0.9, ...}')
        self._fill([Entry(f"genotype {g}", g, value) for g, value in accuracies.items()], encoding)

    def _fill(self, entries: list[Entry], encoding: Encoding | None) -> None:
        if not entries:
            raise InputError("the table has no genotypes")
        self._spelling = Spelling.of([entry.genotype for entry in entries])
        found = _collect(entries, self._spelling)
        self.encoding: Encoding = encoding or _infer(list(found))
        sizes = self.encoding.sizes
        if encoding is not None:
            for entry in entries:
                with located(entry.place):
                    self.genotype(entry.genotype)
        if len(found) < (space := math.prod(sizes)):
            absent = next(g for g in product(*map(range, sizes)) if g not in found)
            raise InputError(
                f"genotype {self.spell(absent)} is missing: the table has {len(found):,} "
                f"of the {quote(space)} genotypes of {self.encoding}, and a search may visit any"
            )
        self.accuracies: Floats = np.array([found[g][1] for g in product(*map(range, sizes))])
        best = self.accuracies.max()
        self.optima: list[Genotype] = sorted(g for g, row in found.items() if row[1] == best)

    def genotype(self, value: GenotypeLike) -> Genotype:
        """Read a genotype of this table.

        Args:
            value: Text in the table's spelling, or values that count from 0.

        Returns:
            Its values, which count from 0.
        """
        values = self._spelling.parse(value)
        try:
            return self.encoding.genotype(values)
        except InputError:
            shape = self.encoding.n * [0], [size - 1 for size in self.encoding.sizes]
            raise InputError(
                f"genotype {quote(value)} must lie between {' and '.join(map(self.spell, shape))}, "
                f"position by position, as {self.encoding} has it"
            ) from None

    def spell(self, genotype: Iterable[int]) -> str:
        """Write a genotype as the table does.

        Args:
            genotype: Its values, which count from 0.

        Returns:
            Its text.
        """
        return self._spelling.spell(genotype)


def read_table(
    path: PathLike,
    *,
    encoding: Encoding | None = None,
    column: str | None = None,
    key: str | None = None,
) -> FitnessTable:
    """Read a fitness table, such as a NAS benchmark as it is published.

    Args:
        path: A CSV, JSON or JSON Lines file. See docs/inputs.md.
        encoding: The genotypes' shape, if it is not the one that they suggest.
        column: The name of the accuracy, if it is not a usual one.
        key: The name of the genotype, if it is not a usual one.

    Returns:
        The table, which has every genotype exactly once.
    """
    for name, value in (("column", column), ("key", key)):
        expect(name, "" if value is None else value, str, "a heading")
    with located(path):
        table = FitnessTable.__new__(FitnessTable)
        table._fill(read_entries(read_text(path), key, column), encoding)
        return table


def _collect(entries: list[Entry], spelling: Spelling) -> dict[Genotype, tuple[str, float]]:
    found: dict[Genotype, tuple[str, float]] = {}
    for place, text, accuracy in entries:
        with located(place):
            genotype = spelling.parse(text)
            first = next(iter(found), genotype)
            if len(genotype) != len(first):
                raise InputError(
                    f"genotype {text} has {len(genotype)} positions, but that of {found[first][0]} "
                    f"has {len(first)}. A spreadsheet drops leading zeros unless the column is text"
                )
            if genotype in found:
                raise InputError(f"genotype {text} is repeated from {found[genotype][0]}")
            found[genotype] = place, finite("accuracy", accuracy)
    return found


def _infer(genotypes: list[Genotype]) -> Encoding:
    highest = [max(values) for values in zip(*genotypes, strict=True)]
    bits = next((i for i, value in enumerate(highest) if value > 1), len(highest))
    return Encoding(bits, len(highest) - bits, max(1, *highest))
