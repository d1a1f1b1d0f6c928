"""The paper's operators under their first names."""

from typing import NamedTuple

from geonas.search import parts
from geonas.search.mutation.counted import table_of
from geonas.search.operation import MOVES as MOVES

OUTERS = ("one-bit", "bit-wise")
CROSSOVERS = ("none", "one-point", "uniform")
INNERS = ("local", "global")


class Law(NamedTuple):
    """The thresholds for the number of picks."""

    picks: tuple[int, ...]


def mutation_law(cells: int, outer: str, inner: str) -> Law:
    """The law of an outer mutation."""
    return Law(table_of(parts.OUTERS.parse(outer), cells))
