"""Tournament selection."""

from dataclasses import dataclass

from geonas.base import limits
from geonas.base.checks import whole
from geonas.base.errors import InputError
from geonas.search.parts import SELECTIONS, Context, Selection
from geonas.search.selection.truncation import Truncation


@SELECTIONS.register
@dataclass(frozen=True)
class Tournament(Selection):
    """All offspring survive. Each one's parent is the best of K uniform draws."""

    name = "tournament"
    symbol = "K"
    order = 3
    notation = "({parents},{offspring})"

    size: float = 2

    def __post_init__(self) -> None:
        limits.POPULATION.check(whole(self.symbol, self.size, 1))

    @property
    def contestants(self) -> int:
        return int(self.size)

    def check(self, parents: int, offspring: int) -> None:
        if parents != offspring:
            raise InputError(
                f"selection tournament keeps all {offspring} offspring, so parents cannot be "
                f"{parents}. Leave it out"
            )

    def rule(self, context: Context) -> Truncation:
        return Truncation(keeps_parents=False, offspring_first=True)
