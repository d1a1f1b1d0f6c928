"""Plus selection that accepts ties: the paper's."""

from dataclasses import dataclass

from geonas.search.parts import SELECTIONS, Context, Selection
from geonas.search.selection.truncation import Truncation


@SELECTIONS.register
@dataclass(frozen=True)
class Best(Selection):
    """The best μ of parents and offspring survive; among equals offspring first."""

    name = "best"
    aliases = ("plus",)
    order = 0
    is_elitist = True
    accepts_ties = True
    implied = True

    def kernel(self, context: Context) -> Truncation:
        return Truncation(keeps_parents=True, offspring_first=self.accepts_ties)
