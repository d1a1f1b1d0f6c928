"""Drawing parents uniformly."""

from dataclasses import dataclass

from geonas.search.parent_selection.tournament import Contest
from geonas.search.parts import PARENT_SELECTIONS, Context, ParentSelection


@PARENT_SELECTIONS.register
@dataclass(frozen=True)
class Uniformly(ParentSelection):
    """Each offspring draws its parent uniformly, with replacement."""

    name = "uniform"
    order = 1

    def kernel(self, context: Context) -> Contest:
        return Contest(contestants=1)
