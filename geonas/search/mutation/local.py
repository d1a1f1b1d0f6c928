"""Local inner mutation (Section 2.2)."""

from dataclasses import dataclass

from geonas.search.parts import INNERS, Inner


@INNERS.register
@dataclass(frozen=True)
class Local(Inner):
    """Applies one operation to a picked cell."""

    name = "local"
    order = 0

    def chances(self, r: int) -> list[float]:
        return [0, 1]
