"""GSEMO's archive in the plain loop, with the methods of `PlainPopulation`."""

from itertools import chain
from typing import Any

from geonas.problem.architecture import Architecture
from geonas.problem.size import size_of
from geonas.search.engine.breeding import Breeder
from geonas.search.engine.plain_population import Scored
from geonas.search.evaluators.runs import Candidate
from geonas.search.individuals import RowStore
from geonas.search.offspring import from_genes
from geonas.search.selection.gsemo import REJECTED, Archive
from geonas.streams.splitmix import below

_NO_ROW = 0  # members are only their counts, so nothing is kept under a row


class PlainArchive:
    """Mutates one uniformly drawn member in each generation.

    Args:
        breeder: on lists, and restarted for this run.
        archive: the selection's kernel, the same.
        size: the second objective.

    Attributes:
        parents: the members' architectures, by rising size.
        fitnesses: theirs.
        best: the most accurate member, or None before there is one.
        best_fitness: its fitness.
    """

    def __init__(self, breeder: Breeder, archive: Archive, size: str) -> None:
        self._breeder = breeder
        self._size = size
        self.archive = archive
        self.parents: list[Architecture] = []
        self.fitnesses: list[Any] = []
        self.best: Any = None
        self.best_fitness: Any = None

    @property
    def best_so_far(self) -> Scored:
        return self.leader

    @property
    def leader(self) -> Scored:
        return Scored(self.parents[-1], _NO_ROW, self.fitnesses[-1])

    def initial_candidates(self, start: list[int]) -> list[Candidate]:
        genes = [0] * (3 * self._breeder.x.cells)
        self._breeder.initialise(genes, start)
        return [Candidate(from_genes(genes), _NO_ROW)]

    def next_candidates(self) -> list[Candidate]:
        parent = self.parents[below(self._breeder.rng.state, len(self.parents))]
        genes = self._breeder.mutate(list(chain(*parent))).genes
        child = parent if self._breeder.exceeds_cap(genes) else from_genes(genes)
        return [Candidate(child, _NO_ROW)]

    def begin(self, candidates: list[Candidate], fitnesses: list[Any], carried: RowStore) -> None:
        self._offer(candidates[0].architecture, fitnesses[0])

    def load_parents(self) -> None:
        """Nothing to do, as an archive's members cannot be replaced."""

    def select(self, candidates: list[Candidate], fitnesses: list[Any], carried: RowStore) -> None:
        is_new = self._offer(candidates[0].architecture, fitnesses[0])
        self._breeder.end_generation(is_new)

    def _offer(self, architecture: Architecture, fitness: Any) -> bool:
        """Offer an architecture to the archive. Returns whether its size and fitness are new."""
        archive = self.archive
        if len(self.parents) == len(archive.rows):  # lists can simply grow
            archive.sizes.append(0)
            archive.scores.append(0)
            archive.rows.append(len(archive.rows))
        by_row = dict(zip(archive.rows, self.parents, strict=False))
        row, is_new = archive.offer(size_of(architecture, self._size), fitness, near=0)
        if row != REJECTED:
            by_row[row] = architecture
            members = archive.length[0]
            self.parents = [by_row[row] for row in archive.rows[:members]]
            self.fitnesses = archive.scores[:members]
            self.best = self.parents[-1]
            self.best_fitness = self.fitnesses[-1]
        return is_new
