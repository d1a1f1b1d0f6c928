"""A user's table of genotypes and their accuracies, such as a tabular NAS benchmark."""

import math
import re
from collections.abc import Iterable, Mapping
from itertools import product

import numpy as np

from geonas.base.arrays import Floats
from geonas.base.checks import expect, finite
from geonas.base.errors import InputError, quote
from geonas.files.text import PathLike, located, read_text
from geonas.hitting.encoding import Encoding, Genotype, GenotypeLike, parse_genotype
from geonas.hitting.entries import Entries, Entry, read_entries
from geonas.hitting.spelling import spelling_of

_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")  # as in val_loss, valLoss or TEST-ERROR
_LOWER_IS_BETTER = {"loss", "losses", "error", "errors", "err"}


class FitnessTable:
    """An accuracy for every genotype of an encoding.

    A genotype as text is in the table's own spelling. As numbers, its values count from 0.

    Args:
        accuracies: Each genotype's accuracy. Text may be digits that count from 0 or from 1, or
            as NAS-Bench-201 or TransNAS-Bench-101 writes a cell.
        encoding: By default, the leading positions that have only two values are the bits.
        minimise: Whether lower is better, as for a loss.

    Attributes:
        encoding: The genotypes' shape.
        accuracies: Of shape [genotypes], in lexical order of their values.
        optima: The values of each genotype that has the best accuracy.
        minimise: Whether the best is the lowest.
        column: What the file calls the accuracies.

    >>> table = FitnessTable({"1": 0.5, "2": 0.9, "3": 0.7})
    >>> table.encoding, table.optima, table.spell(table.optima[0])
    (Encoding(bits=0, genes=1, L=2), [(1,)], '2')
    """

    def __init__(
        self,
        accuracies: Mapping[GenotypeLike, float],
        encoding: Encoding | None = None,
        *,
        minimise: bool = False,
    ) -> None:
        expect("accuracies", accuracies, Mapping, '{"00": 0.5, "01": 0.9, ...}')
        entries = [Entry(f"genotype {key}", key, value) for key, value in accuracies.items()]
        self._load(Entries(entries, column="accuracy"), encoding, minimise)

    def _load(self, content: Entries, encoding: Encoding | None, minimise: bool) -> None:
        expect("minimise", minimise, bool, "True or False")
        entries = content.entries
        if not entries:
            raise InputError("the table has no genotypes")
        self.minimise: bool = minimise
        self.column: str = content.column
        self._spelling = spelling_of([entry.genotype for entry in entries])
        accuracy_of = self._collect(entries)
        self.encoding: Encoding = encoding or self._infer_encoding(list(accuracy_of))
        if encoding is not None:
            for entry in entries:
                with located(entry.place):
                    self.genotype(entry.genotype)
        in_lexical_order = product(*map(range, self.encoding.sizes))
        space = math.prod(self.encoding.sizes)
        if len(accuracy_of) < space:
            absent = next(genotype for genotype in in_lexical_order if genotype not in accuracy_of)
            raise InputError(
                f"genotype {self.spell(absent)} is missing: the table has {len(accuracy_of):,} "
                f"of the {quote(space)} genotypes of {self.encoding}, and a search may visit any"
            )
        self.accuracies: Floats = np.array([accuracy_of[genotype] for genotype in in_lexical_order])
        best = self.accuracies.min() if minimise else self.accuracies.max()
        self.optima: list[Genotype] = sorted(
            genotype for genotype, accuracy in accuracy_of.items() if accuracy == best
        )

    def _collect(self, entries: list[Entry]) -> dict[Genotype, float]:
        """Each genotype's accuracy, if all genotypes differ and have one length."""
        accuracy_of: dict[Genotype, float] = {}
        place_of: dict[Genotype, str] = {}
        for place, text, accuracy in entries:
            with located(place):
                genotype = self._parse(text)
                first = next(iter(place_of), genotype)
                if len(genotype) != len(first):
                    raise InputError(
                        f"genotype {text} has {len(genotype)} positions, but that of "
                        f"{place_of[first]} has {len(first)}. If these are the rows' numbers, name "
                        "the genotypes with --key. If a spreadsheet has dropped leading zeros, "
                        "save the column as text"
                    )
                if genotype in place_of:
                    raise InputError(f"genotype {text} is repeated from {place_of[genotype]}")
                accuracy_of[genotype] = finite(self.column, accuracy)
                place_of[genotype] = place
        return accuracy_of

    def _infer_encoding(self, genotypes: list[Genotype]) -> Encoding:
        """The smallest encoding that holds the genotypes."""
        positions = list(zip(*genotypes, strict=True))
        for number, values in enumerate(positions, 1):
            if len(genotypes) > 1 and min(values) == max(values):
                raise InputError(
                    f"position {number} of {self.spell(genotypes[0])} is the same in every "
                    "genotype, but a search may change any. Leave it out, or add the other rows"
                )
        highest = [max(values) for values in positions]
        bits = next((k for k, value in enumerate(highest) if value > 1), len(highest))
        return Encoding(bits, genes=len(highest) - bits, L=max(1, *highest))

    def _parse(self, value: GenotypeLike) -> Genotype:
        return self._spelling.parse(value) if isinstance(value, str) else parse_genotype(value)

    def genotype(self, value: GenotypeLike) -> Genotype:
        """Read a genotype of this table.

        Args:
            value: Text in the table's spelling, or values that count from 0.

        Returns:
            Its values, which count from 0.
        """
        values = self._parse(value)
        try:
            return self.encoding.genotype(values)
        except InputError:
            lowest = self.spell([0] * self.encoding.n)
            highest = self.spell(size - 1 for size in self.encoding.sizes)
            raise InputError(
                f"genotype {quote(value)} must lie between {lowest} and {highest}, "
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
    minimise: bool | None = None,
) -> FitnessTable:
    """Read a fitness table, such as a NAS benchmark as it is published.

    Args:
        path: A CSV, JSON or JSON Lines file. See docs/inputs.md.
        encoding: The genotypes' shape, if it is not the one that they suggest.
        column: The name of the accuracy, if it is not a usual one.
        key: The name of the genotype, if it is not a usual one.
        minimise: Whether lower is better. By default it is not, but for a column that is called a
            loss or an error you must say.

    Returns:
        The table, which has every genotype exactly once.
    """
    for name, value in (("column", column), ("key", key)):
        if value is not None:
            expect(name, value, str, "a heading")
    with located(path):
        content = read_entries(read_text(path), key, column)
        table = FitnessTable.__new__(FitnessTable)
        table._load(content, encoding, False if minimise is None else minimise)
        if minimise is None and _names_a_loss(table.column):
            raise InputError(
                f"say whether {quote(table.column)} is to be low or high: add --minimise or "
                "--maximise (in Python, minimise=True or False)"
            )
        return table


def _names_a_loss(column: str) -> bool:
    """Whether a heading has a word for something that is usually wanted low."""
    return any(word.lower() in _LOWER_IS_BETTER for word in _WORD.findall(column))
