"""Every parent breeds once: our reading of Appendix D."""

from dataclasses import dataclass

from geonas.base.errors import InputError
from geonas.search.parent_selection.tournament import Contest
from geonas.search.parts import PARENT_SELECTIONS, Context, ParentSelection


@PARENT_SELECTIONS.register
@dataclass(frozen=True)
class InTurn(ParentSelection):
    """Each parent makes one offspring."""

    name = "in-turn"
    order = 0

    def check_sizes(self, parents: int, offspring: int) -> None:
        if parents != offspring:
            raise InputError(
                f"parent_selection in-turn gives each of {parents} parents one offspring, so "
                f"population cannot be {offspring}"
            )

    def kernel(self, context: Context) -> Contest:
        return Contest(contestants=0)
