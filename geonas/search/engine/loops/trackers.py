"""What the selection sees of a true score, and which individual has been the best so far.

`ExactTracker` gives the contract of both kernels.
"""

from typing import Any, NamedTuple

from geonas.compiling.kernels import Vector, compilable
from geonas.search.engine.log import NEVER, RunColumns
from geonas.search.engine.population import Population
from geonas.search.evaluators.validation import ValidationSet
from geonas.search.individuals import Individuals

_BELOW_ANY_SCORE = -1


@compilable
class ExactTracker(NamedTuple):
    """For a search that sees the true scores.

    Attributes:
        best: one number: the best true score so far.
        keeps_copy: whether the best may die, so that a copy is kept in the population's spare row.
    """

    best: Vector
    keeps_copy: bool

    @property
    def rescores(self) -> bool:
        """Whether the parents are scored again in each generation."""
        return False

    def restart(self, noise: int) -> None:
        """Begin a run whose noise stream starts at this word."""
        self.best[0] = _BELOW_ANY_SCORE

    def begin_generation(self, generation: int) -> None:
        """Begin to score a generation."""

    def observe(self, population: Population, individuals: Individuals, row: int, true: Any) -> Any:
        """The score that the selection sees of the individual in `row`, which was just scored."""
        return true

    def update_best(self, population: Population, individuals: Individuals, member: int) -> None:
        """Make a member the best so far, unless it is worse."""
        if population.scores[member] >= self.best[0]:
            self.best[0] = population.scores[member]
            if self.keeps_copy:
                population.copy_row(population.rows[member], population.spare_row, individuals)

    def ends_on_best(self, goal: Any) -> bool:
        """Whether a run that ends now ends on the best so far, and not on its leader."""
        return True

    def describe(self, columns: RunColumns, run: int) -> None:
        """Fill in the columns of a finished run that only this tracker has."""


@compilable
class NoisyTracker(NamedTuple):
    """For a search that sees the right points of a validation set.

    Attributes:
        best: one number: the best true score so far.
        validation_set: the one that the scorer keeps up to date.
        generation: one number: the generation being scored.
        validated_at: one number: the first generation with every point right, or `NEVER`.
        validated_score: one number: the true score of the individual that had them right.
    """

    best: Vector
    validation_set: ValidationSet
    generation: Vector
    validated_at: Vector
    validated_score: Vector

    @property
    def keeps_copy(self) -> bool:
        return True

    @property
    def rescores(self) -> bool:
        return self.validation_set.rescores

    def restart(self, noise: int) -> None:
        self.best[0] = _BELOW_ANY_SCORE
        self.validation_set.restart(noise)
        self.generation[0] = 0
        self.validated_at[0] = NEVER
        self.validated_score[0] = 0

    def begin_generation(self, generation: int) -> None:
        self.generation[0] = generation
        self.validation_set.begin_generation()

    def observe(self, population: Population, individuals: Individuals, row: int, true: Any) -> Any:
        if true > self.best[0]:
            self.best[0] = true
            population.copy_row(row, population.spare_row, individuals)
        right = self.validation_set.observe(true)
        if right == self.validation_set.points and self.validated_at[0] == NEVER:
            self.validated_at[0] = self.generation[0]
            self.validated_score[0] = true
        return right

    def update_best(self, population: Population, individuals: Individuals, member: int) -> None:
        """A noisy score says nothing of the true best, which `observe` looks after."""

    def ends_on_best(self, goal: Any) -> bool:
        """A search that is cut off knows no true score, and so ends on its leader."""
        return bool(self.best[0] >= goal)

    def describe(self, columns: RunColumns, run: int) -> None:
        columns.validated_at[run] = self.validated_at[0]
        columns.validated_score[run] = self.validated_score[0]
