"""Making a generation's offspring, and moving the survivors up. Both loops do it by these rules."""

from typing import Any, NamedTuple

import numpy as np

from geonas.compiling.kernels import Vector, compilable, copy, with_first, zeros
from geonas.search.offspring import GENERATION, IMPROVED, Mate, Offspring, forget
from geonas.search.parts import CrossoverRule, MutationRule
from geonas.streams.rng import Rng
from geonas.streams.splitmix import below, other_than


@compilable
def first_best(scores: Vector, first: int, last: int) -> int:
    """The index of the first highest score in first..last − 1."""
    best = first
    for i in range(first + 1, last):
        if scores[i] > scores[best]:
            best = i
    return best


@compilable
class Population(NamedTuple):
    """λ offspring and then μ parents. Selection moves row numbers, and never the genes."""

    genes: Vector  # [λ + μ, length]
    rows: Vector  # the row of `genes` that holds each member
    scores: Vector
    survivors: Vector  # μ members
    spare: Vector  # [4, λ + μ + 1]
    size: int  # λ
    contestants: int  # a parent is the best of so many draws; with 0, offspring i has parent i

    def pick_parent(self, child: int, rng: Rng) -> int:
        """The parent, from 0, of an offspring. The first that was drawn wins a tie."""
        parents = len(self.survivors)
        if self.contestants == 0 or parents == 1:
            return min(child, parents - 1)
        winner = below(rng.state, parents)
        for _ in range(self.contestants - 1):
            rival = below(rng.state, parents)
            if self.scores[self.size + rival] > self.scores[self.size + winner]:
                winner = rival
        return winner

    def promote(self) -> None:
        """Make the survivors the parents, and give the others' rows to the next offspring."""
        rows, scores, members = self.rows, self.scores, len(self.rows)
        if members == 2:  # the same for (1+1), at a fraction of the cost
            kept = self.survivors[0]
            rows[0], rows[1], scores[1] = rows[1 - kept], rows[kept], scores[kept]
            return
        old_rows, old_scores, taken, free = (
            self.spare[0],
            self.spare[1],
            self.spare[2],
            self.spare[3],
        )
        for i in range(members):
            old_rows[i], old_scores[i], taken[i] = rows[i], scores[i], 0
        for survivor in self.survivors:
            taken[survivor] = 1
        count = 0
        for i in range(members):
            free[count] = old_rows[i]
            count += 1 - taken[i]
        for i in range(self.size):
            rows[i] = free[i]
        for k in range(members - self.size):
            survivor = self.survivors[k]
            row = old_rows[survivor]
            if taken[survivor] == 0:  # chosen once before, so it needs a copy
                count -= 1
                copy(self.genes[row], self.genes[free[count]])
                row = free[count]
            rows[self.size + k], scores[self.size + k] = row, old_scores[survivor]
            taken[survivor] = 0


def new_population(parents: int, offspring: int, length: int, contestants: int = 0) -> Population:
    """Room for a population whose members have `length` genes."""
    members = parents + offspring
    vectors = (zeros(members, length), np.arange(members), zeros(members), zeros(parents))
    return Population(*vectors, zeros(4, members + 1), offspring, contestants)


@compilable
class Breeder(NamedTuple):
    """An algorithm's variation, with the run's stream."""

    x: Offspring
    crossed: Offspring  # the same but for its memory, which is the crossover's own
    mate: Mate
    rng: Rng
    mutation: MutationRule
    crossover: CrossoverRule
    mates: bool
    init_max: int

    def restart(self, word: int) -> None:
        """Begin a run whose stream starts at `word`."""
        self.rng.state[0] = word
        self.x.status[GENERATION] = self.x.status[IMPROVED] = 0
        for k in range(len(self.x.memory)):
            self.x.memory[k] = self.crossed.memory[k] = 0.0

    def initialise(self, genes: Vector, start: Vector) -> None:
        """Copy `start`, or if it is empty draw every count uniformly from 1..init_max."""
        for k in range(len(genes)):
            genes[k] = start[k] if len(start) else 1 + below(self.rng.state, self.init_max)

    def mutate(self, genes: Vector) -> Any:
        """Mutate genes in place. Returns them as an `Offspring`, with the log of the changes."""
        x = with_first(self.x, genes)
        forget(x)
        self.mutation.mutate(x, self.rng)
        return x

    def conceive(self, population: Population, child: int) -> int:
        """Fill an offspring's genes, ready for mutation. Returns the member that is its parent."""
        parent, first = population.pick_parent(child, self.rng), population.size
        genes = population.genes[population.rows[child]]
        copy(population.genes[population.rows[first + parent]], genes)
        if self.mates:
            other = other_than(self.rng.state, parent, len(population.survivors))
            mate = with_first(self.mate, population.genes[population.rows[first + other]])
            forget(self.crossed)
            self.crossover.cross(with_first(self.crossed, genes), mate, self.rng)
        return first + parent
