"""Comma selection."""

from dataclasses import dataclass

from geonas.base.errors import InputError
from geonas.base.notes import note
from geonas.search.parts import SELECTIONS, Context, Selection
from geonas.search.selection.truncation import Truncation


@SELECTIONS.register
@dataclass(frozen=True)
class Comma(Selection):
    """The best μ of the offspring survive, however good the parents were."""

    name = "comma"
    order = 2
    notation = "({parents},{offspring})"
    implied = True

    def check_sizes(self, parents: int, offspring: int) -> None:
        if offspring < parents:
            raise InputError(
                f"selection comma takes its {parents} parents from the offspring, so population "
                f"must be at least {parents}, not {offspring}"
            )
        if offspring == parents:
            note("comma selection with as many parents as offspring keeps them all: a blind walk")

    def kernel(self, context: Context) -> Truncation:
        return Truncation(keeps_parents=False, offspring_first=True)
