"""Plus selection that rejects ties."""

from dataclasses import dataclass

from geonas.search.parts import SELECTIONS, Context, Selection
from geonas.search.selection.truncation import Truncation


@SELECTIONS.register
@dataclass(frozen=True)
class Strict(Selection):
    """The best μ of parents and offspring survive; among equals parents first."""

    name = "strict"
    order = 1
    is_elitist = True
    accepts_ties = False

    def kernel(self, context: Context) -> Truncation:
        return Truncation(keeps_parents=True, offspring_first=self.accepts_ties)
