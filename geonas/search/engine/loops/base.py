"""The contract of a compiled generation loop."""

from typing import Any, Protocol

from geonas.compiling.kernels import Vector
from geonas.search.engine.breeding import Breeder
from geonas.search.engine.log import RunColumns
from geonas.search.individuals import Individuals

# The individuals that `Loop.read` can be asked for.
LEADER = 0  # the parent with the best score, as the selection sees it
BEST = 1  # the individual with the best true score so far, be it alive or not
OUTCOME = 2  # the one that the run ends on, if it ends now


class Loop(Protocol):
    """The kernel that makes the generations of one run after another. Scores are raw."""

    @property
    def rows(self) -> int:
        """How many rows of the `Individuals` it uses, from 0."""

    def begin(self, breeder: Breeder, individuals: Individuals, start: Vector, noise: int) -> Any:
        """Make and score the initial population, and return its best true score.

        Args:
            breeder: already restarted for this run.
            individuals: the same.
            start: the genes of every initial parent, or empty if they are to be drawn.
            noise: the word at which the run's noise stream starts.
        """

    def advance(
        self, breeder: Breeder, individuals: Individuals, generation: int, until: int, enough: Any
    ) -> tuple[int, Any]:
        """Make the generations after `generation`, and return the last with the best true score.

        It stops after the generation `until`, or once that score is at least `enough`, or once the
        run `is_over`.
        """

    def is_over(self, score: Any) -> bool:
        """Whether the run, whose best true score this is, has met its goal."""

    def read(self, which: int, genes: Vector) -> tuple[int, Any]:
        """Copy out the genes of `LEADER`, `BEST` or `OUTCOME`, and return its row.

        The score that is returned with it is the leader's as the selection saw it, and else the
        best true one.
        """

    def describe(self, columns: RunColumns, run: int) -> None:
        """Fill in the columns of a finished run that only this kind of loop has."""
