"""GSEMO's compiled loop, with the methods of those in `loops`, and what both loops aim at."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from geonas.base.arrays import Ints
from geonas.compiling.kernels import Vector, compilable, copy
from geonas.problem.disk import Problem
from geonas.problem.front import pareto_front
from geonas.search.engine.breeding import Breeder
from geonas.search.engine.loops import hold
from geonas.search.offspring import CHANGED, GENERATION, IMPROVED, counts_of, logged, revert
from geonas.search.parts import Scorer
from geonas.search.scores import Areas, pack
from geonas.search.selection.gsemo import Archive
from geonas.streams.splitmix import below


class ArchiveFull(Exception):
    """The archive needs more room. The runs are then made again."""


@lru_cache(maxsize=8)
def front_scores(problem: Problem, size: str) -> Ints:
    """For each size, the packed score of the exact front's point there, or −1."""
    points = pareto_front(problem, size).points
    scores = np.full(points[-1].size + 1, -1)
    scores[[point.size for point in points]] = [pack(problem, point.score) for point in points]
    return scores


@compilable
class Archiving(NamedTuple):
    """Mutates a member in place, and undoes that unless the offspring takes its very row."""

    archive: Archive
    genes: Vector  # [room, 3(M − 1)]
    weights: tuple[int, int, int]
    front: Vector  # `front_scores`, or empty
    points: int  # of the front; −1 if it is unknown
    found: Vector  # one number: the points of the front in the archive, which never leave it
    optimum: int
    areas: Areas
    reference: int

    def begin(self, breeder: Breeder, scorer: Scorer, start: Vector) -> int:
        self.archive.members[0] = self.found[0] = 0
        genes, size = self.genes[self.archive.rows[0]], 0
        breeder.initialise(genes, start)
        for cell in range(len(genes) // 3):
            a, b, c = counts_of(genes, cell)
            size += self.weigh(a, b, c)
        score = hold(scorer, genes)
        self.archive.offer(size, score, 0)
        self.count_in(size, score)
        return score

    def advance(
        self, breeder: Breeder, scorer: Scorer, now: int, until: int, target: int
    ) -> tuple[int, int]:
        archive, status = self.archive, breeder.x.status
        best = archive.scores[archive.members[0] - 1]
        while best < target and now < until and self.found[0] != self.points:
            if archive.members[0] == len(archive.rows):
                raise ArchiveFull
            status[GENERATION] = now = now + 1
            parent = below(breeder.rng.state, archive.members[0])
            home, size = archive.rows[parent], archive.sizes[parent]
            x = breeder.mutate(self.genes[home])
            score = archive.scores[parent] + scorer.gain(x)
            for entry in range(status[CHANGED]):
                cell, old_a, old_b, old_c = logged(x, entry)
                a, b, c = counts_of(x.genes, cell)
                size += self.weigh(a - old_a, b - old_b, c - old_c)
            row, new = archive.offer(size, score, parent)
            if row != home:
                if row >= 0:
                    copy(x.genes, self.genes[row])
                revert(x)
            if new:
                self.count_in(size, score)
            status[IMPROVED], best = new, max(best, score)
        return now, best

    def weigh(self, a: int, b: int, c: int) -> int:
        """The size of so many blocks."""
        return a * self.weights[0] + b * self.weights[1] + c * self.weights[2]

    def count_in(self, size: int, score: int) -> None:
        """Count a new member if it is on the front."""
        self.found[0] += size < len(self.front) and self.front[size] == score

    def is_over(self, score: int) -> bool:
        return bool(self.found[0] == self.points)

    def report(self, genes: Vector, final: bool) -> None:
        copy(self.genes[self.archive.rows[self.archive.members[0] - 1]], genes)

    def measure(self, out: Vector) -> None:
        out[0], out[1] = (
            self.archive.members[0],
            self.archive.hypervolume(self.areas, self.reference),
        )
