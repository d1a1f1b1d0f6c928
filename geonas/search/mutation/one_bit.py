"""One-bit outer mutation (Section 2.2)."""

from dataclasses import dataclass

from geonas.search.parts import OUTERS, Outer


@OUTERS.register
@dataclass(frozen=True)
class OneBit(Outer):
    """Picks one cell."""

    name = "one-bit"
    order = 0

    def chances(self, cells: int) -> list[float]:
        return [0, 1]
