"""The loop for any μ, λ and selection of one objective."""

from typing import Any, NamedTuple

from geonas.compiling.kernels import Vector, compilable, copy
from geonas.search.engine.breeding import Breeder
from geonas.search.engine.log import RunColumns
from geonas.search.engine.loops.base import BEST, LEADER
from geonas.search.engine.loops.trackers import ExactTracker, NoisyTracker
from geonas.search.engine.population import Population
from geonas.search.individuals import Individuals
from geonas.search.parts import SelectionKernel


@compilable
class Generations(NamedTuple):
    """A `Loop` that breeds λ offspring, scores them and selects μ survivors.

    Attributes:
        population: the offspring and the parents.
        selection: the selection's kernel.
        tracker: adds any noise, and knows the best individual so far.
        goal: the least true score that ends a run.
    """

    population: Population
    selection: SelectionKernel
    tracker: ExactTracker | NoisyTracker
    goal: Any

    @property
    def rows(self) -> int:
        return len(self.population.genes)

    def begin(self, breeder: Breeder, individuals: Individuals, start: Vector, noise: int) -> Any:
        population, tracker = self.population, self.tracker
        self.selection.restart()
        tracker.restart(noise)
        for parent in range(population.offspring, population.members):
            row = population.rows[parent]
            breeder.initialise(population.genes[row], start)
            true_score = individuals.create(row, population.genes[row])
            population.scores[parent] = tracker.observe(population, individuals, row, true_score)
        tracker.update_best(population, individuals, population.best_parent())
        return self.best_true_score(individuals)

    def advance(
        self, breeder: Breeder, individuals: Individuals, generation: int, until: int, enough: Any
    ) -> tuple[int, Any]:
        population, tracker, scores = self.population, self.tracker, self.population.scores
        enough = min(enough, self.goal)
        while self.best_true_score(individuals) < enough and generation < until:
            generation += 1
            breeder.begin_generation(generation)
            tracker.begin_generation(generation)
            for child in range(population.offspring):
                x, lineage = breeder.make_offspring(population, child)
                row = population.rows[child]
                true_score = individuals.develop(row, x, lineage)
                scores[child] = tracker.observe(population, individuals, row, true_score)
            if tracker.rescores:
                self.rescore_parents(individuals)

            best_child = population.best_offspring()
            # Where the best always survives, it is the best parent, which need not be looked for.
            to_beat = scores[population.best_parent()] if tracker.keeps_copy else tracker.best[0]
            breeder.end_generation(scores[best_child] > to_beat)
            tracker.update_best(population, individuals, best_child)

            self.selection.survive(scores, population.survivors, breeder.rng)
            population.replace_parents(individuals)
            if tracker.keeps_copy:
                tracker.update_best(population, individuals, population.best_parent())
        return generation, self.best_true_score(individuals)

    def best_true_score(self, individuals: Individuals) -> Any:
        """The true score of the best individual so far."""
        return individuals.true_score(self.best_row(), self.tracker.best[0])

    def best_row(self) -> int:
        """The row of the best individual so far."""
        population = self.population
        if self.tracker.keeps_copy:
            return population.spare_row
        return int(population.rows[population.best_parent()])

    def rescore_parents(self, individuals: Individuals) -> None:
        """Score the parents again, on the points of this generation."""
        population = self.population
        for parent in range(population.offspring, population.members):
            row = population.rows[parent]
            true_score = individuals.rescore(row, population.genes[row])
            seen = self.tracker.observe(population, individuals, row, true_score)
            population.scores[parent] = seen

    def is_over(self, score: Any) -> bool:
        return bool(score >= self.goal)

    def read(self, which: int, genes: Vector) -> tuple[int, Any]:
        population, tracker = self.population, self.tracker
        leader = population.best_parent()
        wants_best = which == BEST or (which != LEADER and tracker.ends_on_best(self.goal))
        row = self.best_row() if wants_best else population.rows[leader]
        copy(population.genes[row], genes)
        return row, tracker.best[0] if wants_best else population.scores[leader]

    def describe(self, columns: RunColumns, run: int) -> None:
        self.tracker.describe(columns, run)
