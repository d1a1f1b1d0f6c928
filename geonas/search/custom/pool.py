"""The members of a population, as a decorated selection or choice of parents sees them."""

from dataclasses import dataclass
from typing import Any

from geonas.base.errors import Refusal
from geonas.compiling.kernels import Vector, allocating, compilable
from geonas.search.candidate import Candidate
from geonas.search.individuals import count_blocks
from geonas.search.population import Population
from geonas.search.weights.block import checked_index


@allocating
def refuse_kept(kept: int, places: int) -> None:
    """Refuse a selection that has kept too many members, or too few."""
    if places == 0:
        raise Refusal("a parent_selection keeps no member: it returns the one that breeds")
    raise Refusal("a selection must keep {} members, but this one kept {}", places, kept)


@compilable
@dataclass
class Pool:
    """What a decorated selection chooses from: first the offspring, and then the parents.

    A `parent_selection` gets a pool with no offspring, so the parents are its members 0..μ − 1.

    Attributes:
        memory: 16 floats that last for one run, and start at 0.
    """

    memory: Vector
    _population: Population
    _x: Candidate
    _scale: Any  # that of the members' scores
    _first: int  # the population's member that is member 0 here
    _places: int  # how many members are to be kept
    _kept: int = 0

    @property
    def offspring(self) -> int:
        """λ. The offspring are the members 0..λ − 1."""
        return self._population.offspring - self._first

    @property
    def parents(self) -> int:
        """μ. The parents are the members λ..λ + μ − 1."""
        return self._population.parents

    @property
    def generation(self) -> int:
        """The generation of the offspring, from 1."""
        return self._x.generation

    def fitness(self, member: int) -> float:
        """The accuracy of `member`, as the evaluator gave it."""
        return float(self._scale.accuracy(self._population.scores[self._checked(member)]))

    def size(self, member: int) -> int:
        """How many blocks `member` has."""
        population = self._population
        return count_blocks(population.individuals.genes[population.rows[self._checked(member)]])

    def better(self, one: int, other: int) -> bool:
        """Whether member `one` is strictly fitter than `other`. It is exact where floats tie."""
        scores = self._population.scores
        return bool(scores[self._checked(one)] > scores[self._checked(other)])

    def keep(self, member: int) -> None:
        """Make `member` the next of the μ next parents. It may be kept more than once."""
        if self._kept == self._places:
            refuse_kept(self._places + 1, self._places)
        self._population.survivors[self._kept] = self._checked(member)
        self._kept += 1

    def _checked(self, member: int) -> int:
        return self._first + checked_index("member", member, self.offspring + self.parents)
