"""The loop of GSEMO."""

from typing import NamedTuple

from geonas.compiling.kernels import Vector, compilable, copy
from geonas.search.engine.breeding import Breeder
from geonas.search.engine.log import RunColumns
from geonas.search.individuals import NO_MATE, Individuals, Lineage, OutOfRoom
from geonas.search.offspring import begin_log, logged_growth, revert
from geonas.search.scores import PackedScale
from geonas.search.selection.gsemo import REJECTED, Archive
from geonas.streams.splitmix import below

UNKNOWN_FRONT = -1
"""The number of points of a front that is not known, which no archive ever holds."""


@compilable
class Archiving(NamedTuple):
    """A `Loop` that mutates a member in place, and undoes that unless the offspring takes its row.

    Attributes:
        archive: the members' sizes, scores and rows.
        genes: [room, 3(M − 1)].
        weights: what an A, a B and a C add to a size.
        front: for each size, the packed score of the exact front's point there, or −1.
        front_points: how many points the front has, or `UNKNOWN_FRONT`.
        points_found: one number: the points of the front in the archive, which never leave it.
        scale: that of the scores.
        reference: the size at which the hypervolume ends.
    """

    archive: Archive
    genes: Vector
    weights: tuple[int, int, int]
    front: Vector
    front_points: int
    points_found: Vector
    scale: PackedScale
    reference: int

    @property
    def rows(self) -> int:
        return len(self.genes)

    def begin(self, breeder: Breeder, individuals: Individuals, start: Vector, noise: int) -> int:
        self.archive.restart()
        self.points_found[0] = 0
        row = self.archive.rows[0]
        genes = self.genes[row]
        breeder.initialise(genes, start)
        size = 0
        for gene in range(len(genes)):
            size += genes[gene] * self.weights[gene % 3]
        score: int = individuals.create(row, genes)
        self.archive.offer(size, score, 0)
        self.count_if_on_front(size, score)
        return score

    def advance(
        self, breeder: Breeder, individuals: Individuals, generation: int, until: int, enough: int
    ) -> tuple[int, int]:
        archive = self.archive
        best = archive.scores[archive.length[0] - 1]
        while best < enough and generation < until and not self.is_over(best):
            if archive.length[0] == len(archive.rows):
                raise OutOfRoom
            generation += 1
            breeder.begin_generation(generation)
            parent = below(breeder.rng.state, archive.length[0])
            parent_row = archive.rows[parent]
            x = breeder.mutate(self.genes[parent_row])
            if breeder.exceeds_cap(x.genes):
                revert(x)  # the offspring becomes a copy of its parent
                begin_log(x)
            lineage = Lineage(parent_row, NO_MATE, archive.scores[parent])
            score = individuals.develop(parent_row, x, lineage)
            size = archive.sizes[parent] + logged_growth(x, self.weights)

            row, is_new = archive.offer(size, score, parent)
            if row != parent_row:
                if row != REJECTED:
                    copy(x.genes, self.genes[row])
                revert(x)
            if is_new:
                self.count_if_on_front(size, score)
            breeder.end_generation(is_new)
            best = max(best, score)
        return generation, best

    def count_if_on_front(self, size: int, score: int) -> None:
        """Count a new member among the points found, if it is one of the front's."""
        self.points_found[0] += size < len(self.front) and self.front[size] == score

    def is_over(self, score: int) -> bool:
        return bool(self.points_found[0] == self.front_points)

    def read(self, which: int, genes: Vector) -> tuple[int, int]:
        most_accurate = self.archive.length[0] - 1
        row = self.archive.rows[most_accurate]
        copy(self.genes[row], genes)
        return row, self.archive.scores[most_accurate]

    def describe(self, columns: RunColumns, run: int) -> None:
        columns.members[run] = self.archive.length[0]
        columns.hypervolume[run] = self.archive.hypervolume(self.scale, self.reference)
