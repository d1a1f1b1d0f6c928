"""What a benchmark's file holds, whatever its format: entries, in fields that have usual names."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from geonas.base.errors import InputError, quote
from geonas.files.rows import counts_up
from geonas.hitting.encoding import GenotypeLike

GENOTYPE_NAMES = ("genotype", "architecture", "arch", "encoding", "code", "key", "arch_str")
ACCURACY_NAMES = ("accuracy", "mean_acc", "fitness", "acc", "test_acc", "score", "value", "mean")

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


class FieldNames(NamedTuple):
    """The user's names for the genotype (`key`) and the accuracy (`column`), or None for each."""

    key: str | None
    column: str | None

    @property
    def keys(self) -> Sequence[str]:
        """The names under which to look for the genotype, best first."""
        return GENOTYPE_NAMES if self.key is None else (self.key,)

    @property
    def columns(self) -> Sequence[str]:
        """The names under which to look for the accuracy, best first."""
        return ACCURACY_NAMES if self.column is None else (self.column,)


def are_row_numbers(values: Iterable[str]) -> bool:
    """Whether the values are 0, 1, 2, … or 1, 2, 3, …, in any order."""
    return counts_up(sorted(values, key=lambda value: (len(value), value)))


def refuse_row_numbers(name: str, entries: list[Entry], other_fields: Mapping[str, Any]) -> None:
    """Refuse genotypes that only number the rows, if another field may hold the real ones.

    Args:
        name: The field that was taken for the genotype, because its name is a usual one.
        entries: What was read.
        other_fields: One entry's fields besides that and the accuracy.
    """
    rivals = [
        other
        for other, value in other_fields.items()
        if isinstance(value, list) or (isinstance(value, str) and not _NO_GENOTYPE.fullmatch(value))
    ]
    if rivals and are_row_numbers(str(entry.genotype) for entry in entries):
        raise InputError(
            f"{quote(name)} only numbers the rows, so the genotypes may be in {quote(rivals[0])}. "
            f"Name their column with --key. If they really are one gene, give --key {name}"
        )
