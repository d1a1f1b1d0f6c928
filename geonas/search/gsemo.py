"""GSEMO: the selection that keeps each individual which no other beats in accuracy and in size."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np

from geonas.compiling.kernels import Vector, compilable, make_room, subroutine, zeros
from geonas.problem.disk import Problem, Score
from geonas.problem.front import pareto_front
from geonas.problem.size import SIZES, size_of
from geonas.search.individuals import counts_of
from geonas.search.parts import SELECTIONS, Context, Selection
from geonas.search.population import Population
from geonas.search.selection import Uniformly
from geonas.search.useful_counts import plainest_optimum
from geonas.streams.rng import Rng

_UNKNOWN = -1  # the number of points of a front that is not known, which no archive ever holds


@compilable
@dataclass
class Archive:
    """Keeps the parents by rising size, and so by rising score. `Replacement` has the contract.

    Attributes:
        sizes: each parent's size.
        block_sizes: what an A, a B and a C add to a size.
        reference: the size at which the hypervolume ends.
        front: for each size, the score of the exact front's point there, or −1.
        front_points: how many points the front has.
        points_found: those of them in the archive, which never leave it.
    """

    sizes: Vector
    block_sizes: tuple[int, int, int]
    reference: int
    front: Vector
    front_points: int = _UNKNOWN
    points_found: int = 0

    @property
    def is_complete(self) -> bool:
        return self.points_found == self.front_points

    def restart(self) -> None:
        self.points_found = 0

    def begin(self, population: Population) -> None:
        first = population.offspring
        self.sizes[0] = self._size_of(population, first)
        self._count_if_on_front(self.sizes[0], population.scores[first])
        population.leader = first

    @subroutine
    def select(self, population: Population, rng: Rng) -> bool:
        """Offer each offspring in turn. It is a success if one has a new size and score."""
        has_news = False
        for child in range(population.offspring):
            has_news |= self._offer(population, child)
        population.leader = population.members - 1
        return has_news

    @subroutine
    def hypervolume(self, population: Population, scale: Any) -> float:
        """The mean, over the sizes below `reference`, of the best true accuracy within each."""
        area = 0.0
        best = 0.0
        for place in range(population.parents):
            row = population.rows[population.offspring + place]
            true_score = scale.reported(population.individuals.true_scores[row])
            best = max(best, scale.accuracy(true_score))
            is_last = place + 1 == population.parents
            end = self.reference if is_last else min(self.sizes[place + 1], self.reference)
            area += max(0, end - self.sizes[place]) * best
        return area / self.reference

    def _offer(self, population: Population, child: int) -> bool:
        """Let an offspring in unless a parent strictly dominates it, and drop those it dominates.

        Returns whether its size and score are a new pair.
        """
        scores = population.scores
        first = population.offspring
        count = population.parents
        score = scores[child]
        size = self._size_of(population, child)
        place = self._place_of(size, min(population.bred_from[child], count), count)
        is_same_size = place < count and self.sizes[place] == size
        if place > 0 and scores[first + place - 1] >= score:
            return False
        if is_same_size and scores[first + place] > score:
            return False
        is_new = not (is_same_size and scores[first + place] == score)
        if is_new:
            self._count_if_on_front(size, score)

        dominated = 0
        while place + dominated < count and scores[first + place + dominated] <= score:
            dominated += 1
        if dominated == 0:  # open a gap
            population.add_parent()
            make_room(self.sizes, count + 1)
            for later in range(count, place, -1):
                self._swap(population, later, later - 1)
        elif dominated > 1:  # close all of the gap but one place
            for later in range(place + dominated, count):
                self._swap(population, later, later - dominated + 1)
            population.parents -= dominated - 1
        population.swap(child, first + place)
        self.sizes[place] = size
        return is_new

    def _size_of(self, population: Population, member: int) -> int:
        genes = population.individuals.genes[population.rows[member]]
        of_a, of_b, of_c = self.block_sizes
        size = 0
        for cell in range(len(genes) // 3):
            a, b, c = counts_of(genes, cell)
            size += of_a * a + of_b * b + of_c * c
        return size

    def _place_of(self, size: int, near: int, count: int) -> int:
        """The first of `count` parents that is not smaller than `size`, looking from `near` on."""
        place = near
        while place > 0 and self.sizes[place - 1] >= size:
            place -= 1
        while place < count and self.sizes[place] < size:
            place += 1
        return place

    def _swap(self, population: Population, one: int, other: int) -> None:
        population.swap(population.offspring + one, population.offspring + other)
        self.sizes[one], self.sizes[other] = self.sizes[other], self.sizes[one]

    def _count_if_on_front(self, size: int, score: Any) -> None:
        if size < len(self.front) and self.front[size] == score:
            self.points_found += 1

    def aim_at(self, front: dict[int, Score], scale: Any) -> None:
        """Let the run end once the archive holds a fitness at each of some sizes."""
        self.front = np.full(max(front) + 1, -1, scale.dtype)
        for size, fitness in front.items():
            self.front[size] = scale.score(fitness)
        self.front_points = len(front)


@lru_cache(maxsize=8)
def exact_front(problem: Problem, size: str, cap: int | None) -> dict[int, Score]:
    """The fitness at each size of Lemma 3.2's front, as far as a cap on that size allows."""
    points = pareto_front(problem, size).points
    return {point.size: point.score for point in points if cap is None or point.size <= cap}


@lru_cache(maxsize=8)
def reference_size(problem: Problem, size: str) -> int:
    """One more than the size of the plainest perfect network.

    That has a block on each sector and lone face, or a C for each triangle of a triangulation.
    For labelled points, which have no such network, it is four Cs in each cell.
    """
    if not problem.has_areas:
        return 1 + size_of([(0, 0, 4)] * (problem.classes - 1), size)
    if problem.has_faces:
        return 1 + size_of(plainest_optimum(problem).tolist(), size)
    import shapely

    triangulations = shapely.constrained_delaunay_triangles(problem.regions[:-1])
    return 1 + size_of([(0, 0, int(shapely.get_num_geometries(triangulations).sum()))], size)


@SELECTIONS.register
@dataclass(frozen=True)
class Gsemo(Selection):
    """Keeps every best trade of accuracy against size, and mutates one of them at random."""

    name = "gsemo"
    order = 4
    is_elitist = True
    archives = True
    notation = "GSEMO"
    implied = True

    @property
    def parent_selection(self) -> Uniformly:
        return Uniformly()

    def kernel(self, context: Context) -> Archive:
        assert context.size is not None
        return Archive(
            sizes=zeros(len(context.population.rows)),
            block_sizes=SIZES[context.size],
            reference=reference_size(context.problem, context.size),
            front=np.zeros(0, context.scale.dtype),
        )
