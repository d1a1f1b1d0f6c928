"""Making initial individuals and offspring. Both loops do it by this kernel."""

from typing import NamedTuple

from geonas.compiling.kernels import Vector, compilable, copy, with_first
from geonas.search.engine.population import Population
from geonas.search.individuals import NO_MATE, Lineage
from geonas.search.offspring import (
    GENERATION,
    IMPROVED,
    Mate,
    Offspring,
    begin_log,
    count_blocks,
)
from geonas.search.parts import CrossoverKernel, MutationKernel, ParentSelectionKernel
from geonas.streams.rng import Rng
from geonas.streams.splitmix import below, other_than

NO_CAP = -1
"""The `max_blocks` of a search that has no cap."""


@compilable
class Breeder(NamedTuple):
    """An algorithm's variation operators, with the run's stream.

    Attributes:
        x: what the mutation is given, once the genes of an offspring are put in.
        x_to_cross: the same for the crossover. It differs only in having its own `memory`.
        mate: what the crossover is given, once the genes of a mate are put in.
        rng: the run's stream.
        parent_selection: the kernel that chooses each offspring's parent.
        crossover: the crossover's kernel.
        mutation: the mutation's kernel.
        mates: whether there is a crossover.
        init_max: the greatest initial count.
        max_blocks: the most blocks that an offspring may have, or `NO_CAP`.
    """

    x: Offspring
    x_to_cross: Offspring
    mate: Mate
    rng: Rng
    parent_selection: ParentSelectionKernel
    crossover: CrossoverKernel
    mutation: MutationKernel
    mates: bool
    init_max: int
    max_blocks: int

    @property
    def is_capped(self) -> bool:
        """Whether an offspring may have too many blocks."""
        return self.max_blocks != NO_CAP

    def restart(self, word: int) -> None:
        """Begin a run whose stream starts at `word`."""
        self.rng.state[0] = word
        self.x.status[GENERATION] = 0
        self.x.status[IMPROVED] = 0
        for place in range(len(self.x.memory)):
            self.x.memory[place] = 0.0
            self.x_to_cross.memory[place] = 0.0
        self.parent_selection.restart()
        self.crossover.restart()
        self.mutation.restart()

    def begin_generation(self, generation: int) -> None:
        """Let the operators know which generation is being made."""
        self.x.status[GENERATION] = generation

    def end_generation(self, improved: bool) -> None:
        """Let the operators know whether this generation raised the best fitness."""
        self.x.status[IMPROVED] = improved

    def initialise(self, genes: Vector, start: Vector) -> None:
        """Copy `start`, or if it is empty draw every count uniformly from 1..init_max."""
        for gene in range(len(genes)):
            genes[gene] = start[gene] if len(start) else 1 + below(self.rng.state, self.init_max)

    def mutate(self, genes: Vector) -> Offspring:
        """Mutate genes in place. Returns them as an `Offspring`, with the log of the changes."""
        x = with_first(self.x, genes)
        begin_log(x)
        self.mutation.mutate(x, self.rng)
        return x

    def exceeds_cap(self, genes: Vector) -> bool:
        """Whether these genes have more blocks than an offspring may."""
        return self.is_capped and count_blocks(genes) > self.max_blocks

    def make_offspring(self, population: Population, child: int) -> tuple[Offspring, Lineage]:
        """Fill the genes of offspring number `child`: copy a parent, cross it and mutate it."""
        first_parent = population.offspring
        parent = self.parent_selection.choose(population.scores[first_parent:], child, self.rng)
        parent_row = population.rows[first_parent + parent]
        genes = population.genes[population.rows[child]]
        copy(population.genes[parent_row], genes)

        mate_row = NO_MATE
        if self.mates:
            mate = other_than(self.rng.state, parent, population.parents)
            mate_row = population.rows[first_parent + mate]
            self.cross(genes, population.genes[mate_row])

        x = self.mutate(genes)
        if self.exceeds_cap(genes):  # it becomes a copy of its parent
            copy(population.genes[parent_row], genes)
            begin_log(x)
            mate_row = NO_MATE
        return x, Lineage(parent_row, mate_row, population.scores[first_parent + parent])

    def cross(self, genes: Vector, mate_genes: Vector) -> None:
        """Cross genes in place with a mate's, and note in `x.from_mate` which cells are taken."""
        x = with_first(self.x_to_cross, genes)
        begin_log(x)
        for cell in range(x.cells):
            x.from_mate[cell] = 0
        self.crossover.cross(x, with_first(self.mate, mate_genes), self.rng)
