"""The population of the plain loop, whose parents are architectures that a caller may replace."""

from itertools import chain
from typing import Any, NamedTuple

from geonas.base.errors import InputError
from geonas.compiling.kernels import plain
from geonas.problem.architecture import Architecture
from geonas.search.custom.operators import sized
from geonas.search.engine.breeding import Breeder
from geonas.search.engine.population import Population
from geonas.search.evaluators.runs import Candidate
from geonas.search.individuals import RowStore
from geonas.search.offspring import from_genes
from geonas.search.parts import SelectionKernel


class Scored(NamedTuple):
    """An individual of the plain loop: its counts, its row, and the fitness that was told."""

    architecture: Architecture
    row: int
    fitness: Any


class PlainPopulation:
    """Runs the kernels of the compiled loop on lists, half a generation at a time.

    Args:
        population: room for the members.
        breeder: on lists, and restarted for this run.
        selection: the selection's kernel, the same.
        is_elitist: whether the best always survives.
        rescores: whether the parents are candidates again in each generation.
        editable: whether an architecture is a whole individual, so that it can replace a parent.

    Attributes:
        parents: the μ parents' architectures.
        fitnesses: theirs.
        best: the best architecture so far by what was told, or None before anything was.
        best_fitness: its fitness.
    """

    def __init__(
        self,
        population: Population,
        breeder: Breeder,
        selection: SelectionKernel,
        *,
        is_elitist: bool,
        rescores: bool,
        editable: bool,
    ) -> None:
        (self._population,) = plain(population)
        self._breeder = breeder
        self._selection = selection
        self._is_elitist = is_elitist
        self._rescores = rescores
        self._editable = editable
        self._parents_in_genes: list[Architecture] = []
        self.parents: list[Architecture] = []
        self.fitnesses: list[Any] = []
        self.best: Any = None
        self.best_fitness: Any = None
        self._best_row = self._population.spare_row

    @property
    def best_so_far(self) -> Scored:
        """`best`, with its row and its fitness."""
        return Scored(self.best, self._best_row, self.best_fitness)

    @property
    def leader(self) -> Scored:
        """The first of the parents that seem best."""
        parent = self.fitnesses.index(max(self.fitnesses))
        return Scored(self.parents[parent], self._parent_rows[parent], self.fitnesses[parent])

    @property
    def members(self) -> list[Scored]:
        """The parents, each with its row and its fitness."""
        return list(map(Scored, self.parents, self._parent_rows, self.fitnesses))

    @property
    def _parent_rows(self) -> list[int]:
        rows: list[int] = self._population.rows[self._population.offspring :]
        return rows

    def initial_candidates(self, start: list[int]) -> list[Candidate]:
        """The μ initial parents: all with the genes `start`, or drawn if that is empty."""
        candidates = []
        for row in self._parent_rows:
            genes = self._population.genes[row]
            self._breeder.initialise(genes, start)
            candidates.append(Candidate(from_genes(genes), row))
        return candidates

    def next_candidates(self) -> list[Candidate]:
        """A generation's λ offspring, followed by the parents if they are scored again."""
        population = self._population
        self.load_parents()
        candidates = []
        for child in range(population.offspring):
            x, lineage = self._breeder.make_offspring(population, child)
            if self._breeder.mates:  # the next offspring overwrites this vector
                x = x._replace(from_mate=x.from_mate[:])
            candidates.append(Candidate(from_genes(x.genes), population.rows[child], x, lineage))
        if self._rescores:
            candidates += map(Candidate, self.parents, self._parent_rows)
        return candidates

    def begin(self, candidates: list[Candidate], fitnesses: list[Any], carried: RowStore) -> None:
        """Make the initial candidates the parents."""
        self._set_parents([candidate.architecture for candidate in candidates], fitnesses)
        self._update_best(self.parents, self.fitnesses, self._population.offspring, carried)

    def select(self, candidates: list[Candidate], fitnesses: list[Any], carried: RowStore) -> None:
        """Choose the next parents, given the fitnesses of `next_candidates`.

        If a caller may have edited the parents since then, `load_parents` must come first.
        """
        population, scores = self._population, self._population.scores
        offspring = population.offspring
        scores[: len(fitnesses)] = fitnesses
        self._breeder.end_generation(max(scores[:offspring]) > max(scores[offspring:]))
        pool = [candidate.architecture for candidate in candidates[:offspring]] + self.parents
        if not self._is_elitist:  # the best offspring may not survive
            self._update_best(pool, scores[:offspring], 0, carried)

        self._selection.survive(scores, population.survivors, self._breeder.rng)
        population.replace_parents(carried)
        self._set_parents([pool[member] for member in population.survivors], scores[offspring:])
        self._update_best(self.parents, self.fitnesses, offspring, carried)

    def _set_parents(self, parents: list[Architecture], fitnesses: list[Any]) -> None:
        self.parents = parents
        self.fitnesses = fitnesses
        self._parents_in_genes = parents[:]

    def load_parents(self) -> None:
        """Bring the kernel in line with `parents` and `fitnesses`, which a caller may edit."""
        population = self._population
        if not len(self.parents) == len(self.fitnesses) == len(self._parents_in_genes):
            raise InputError(f"parents and fitnesses must each keep {population.parents} members")
        population.scores[population.offspring :] = self.fitnesses
        if self.parents == self._parents_in_genes:
            return
        if not self._editable:
            raise InputError("parents that inherit weights cannot be replaced by architectures")
        classes = self._breeder.x.cells + 1
        self._set_parents([sized(classes, "a parent", x) for x in self.parents], self.fitnesses)
        for row, parent in zip(self._parent_rows, self.parents, strict=True):
            population.genes[row][:] = chain(*parent)

    def _update_best(
        self, rivals: list[Architecture], fitnesses: list[Any], first: int, carried: RowStore
    ) -> None:
        """Let the best of some members, from member `first` on, be the best unless it is worse."""
        fitness = max(fitnesses)
        if self.best_fitness is not None and fitness < self.best_fitness:
            return
        rival = fitnesses.index(fitness)
        self.best = rivals[rival]
        self.best_fitness = fitness
        row = self._population.rows[first + rival]
        if self._is_elitist:
            self._best_row = row
        else:
            carried.copy(row, self._best_row)
