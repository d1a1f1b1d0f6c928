"""Tournament selection."""

from dataclasses import dataclass

from geonas.base.errors import InputError
from geonas.search.parent_selection.tournament import ByTournament, check_tournament_size
from geonas.search.parts import SELECTIONS, Context, Selection
from geonas.search.selection.truncation import Truncation


@SELECTIONS.register
@dataclass(frozen=True)
class Tournament(Selection):
    """All offspring survive. Each one's parent is the best of K uniform draws."""

    name = "tournament"
    symbols = ("K",)
    order = 3
    notation = "({parents},{offspring})"

    size: float = 2

    def __post_init__(self) -> None:
        check_tournament_size(self.size)

    @property
    def parent_selection(self) -> ByTournament:
        return ByTournament(self.size)

    def check_sizes(self, parents: int, offspring: int) -> None:
        if parents != offspring:
            raise InputError(
                f"selection tournament keeps all {offspring} offspring, so parents cannot be "
                f"{parents}. Leave it out"
            )

    def kernel(self, context: Context) -> Truncation:
        return Truncation(keeps_parents=False, offspring_first=True)
