"""Examples: points with their classes, as a search may draw them.

`Tiles` knows the class of every point. A `PointSet` knows only a search's training points.
"""

import math
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from geonas.base.arrays import Floats
from geonas.compiling.kernels import NONNEGATIVE, Vector, compilable, subroutine, wrap, zeros
from geonas.problem.disk import Problem
from geonas.problem.points import Points
from geonas.search.evaluators.areas.labels import LabelTree, class_at
from geonas.search.evaluators.areas.partition import partition_of
from geonas.search.weights.geometry import point_in_disk
from geonas.streams.rng import Rng
from geonas.streams.splitmix import below, mix

_TRIES = 64  # at a point in the disk, from triangles that may reach far beyond it
_STRIPS = 32  # by which points are sorted, so that those in a square lie together in memory
_PAIRS = 3  # of neighbours for each point
_MOST_PAIRS = 15_000  # for all points together


@compilable
class Tiles(NamedTuple):
    """The examples of a problem with areas.

    Attributes:
        tree: tells the class of a point.
        triangles: [triangles, 6]: the corners of those that make up each class, class by class.
        summed_areas: for each triangle, twice its area with those before it in its class.
        class_start: the first triangle of each class, and then the number of triangles.
    """

    tree: LabelTree
    triangles: Vector
    summed_areas: Vector
    class_start: Vector

    def any_example(self, rng: Rng) -> tuple[float, float, int]:
        """A uniform point of the disk, and its class."""
        x, y = point_in_disk(rng)
        return x, y, class_at(self.tree, x, y)

    def extent(self, label: int) -> float:
        """The side of a square that is as large as a class."""
        stop = self.class_start[label]
        if stop == self.class_start[label - 1]:  # the class has no area
            return 1.0
        return math.sqrt(self.summed_areas[stop - 1] / 2)

    @subroutine
    def example_of(self, label: int, rng: Rng) -> tuple[float, float, int]:
        """A uniform point of a class; or if it has no area, any example."""
        first = self.class_start[label - 1]
        last = self.class_start[label] - 1
        for _ in range(_TRIES if first <= last else 0):
            level = rng.random() * self.summed_areas[last]
            low, high = first, last
            while low < high:  # bisection, for the triangle at that level
                middle = (low + high) // 2
                if self.summed_areas[middle] > level:
                    high = middle
                else:
                    low = middle + 1
            x, y = _point_in(self.triangles[low], rng)
            if x * x + y * y <= 1:
                return x, y, label
        return self.any_example(rng)


@compilable
def _point_in(corners: Vector, rng: Rng) -> tuple[float, float]:
    u = rng.random()
    v = rng.random()
    if u + v > 1:
        u = 1 - u
        v = 1 - v
    x = corners[0] + u * (corners[2] - corners[0]) + v * (corners[4] - corners[0])
    y = corners[1] + u * (corners[3] - corners[1]) + v * (corners[5] - corners[1])
    return x, y


@lru_cache(maxsize=8)
def tiles_of(problem: Problem) -> Tiles:
    """The examples of a problem with areas."""
    tree, by_class = partition_of(problem)
    summed = []
    for triangles in by_class:
        x0, y0, x1, y1, x2, y2 = np.reshape(triangles, (-1, 6)).T
        summed.append(np.abs((x1 - x0) * (y2 - y0) - (x2 - x0) * (y1 - y0)).cumsum())
    corners = np.array([triangle for triangles in by_class for triangle in triangles])
    return Tiles(tree, corners, np.concatenate(summed), np.cumsum([0, *map(len, by_class)]))


@compilable
class Given(NamedTuple):
    """The source of a `PointSet` whose points are a problem's own."""

    def draw(self, points: "PointSet", word: int) -> None:
        """Fill in the points and their labels for a run, from its stream for noise."""


@compilable
class Uniform(NamedTuple):
    """The source of a validation set, which each run draws anew."""

    tree: LabelTree
    rng: Rng

    def draw(self, points: "PointSet", word: int) -> None:
        self.rng.state[0] = mix(wrap(word))  # the word itself starts the stream for weights
        for point in range(len(points.x)):
            x, y = point_in_disk(self.rng)
            points.x[point] = x
            points.y[point] = y
            points.labels[point] = class_at(self.tree, x, y)


@compilable
class Index(NamedTuple):
    """Points listed by a key, such as their class.

    Attributes:
        keys: that of each point, from 0.
        start: the points with the key k are `points[start[k] : start[k + 1]]`.
        points: see `start`.
    """

    keys: Vector
    start: Vector
    points: Vector

    @subroutine
    def sort(self) -> None:
        """Fill `start` and `points` from the keys, by counting."""
        for key in range(len(self.start)):
            self.start[key] = 0
        for key in self.keys:
            self.start[key] += 1
        for key in range(1, len(self.start)):
            self.start[key] += self.start[key - 1]
        for point in range(len(self.keys) - 1, -1, -1):
            self.start[self.keys[point]] -= 1
            self.points[self.start[self.keys[point]]] = point


@compilable
class PointSet(NamedTuple):
    """The training points of a search, with the methods of `Tiles`.

    Attributes:
        size: how many there are.
        x: that of each point, and after them that of each of their `neighbours`.
        y: the same.
        labels: each point's class, from 1.
        source: `Given` or `Uniform`.
        by_class: the training points by their labels.
        by_square: all points by the square of a grid that they lie in, row by row.
        squares: how many the grid has along each side.
    """

    size: int
    x: Vector
    y: Vector
    labels: Vector
    source: Any
    by_class: Index
    by_square: Index
    squares: int

    @subroutine
    def restart(self, word: int) -> None:
        """Begin a run whose stream for noise starts at `word`."""
        self.source.draw(self, word)
        for point in range(len(self.x)):
            column = min(int((self.x[point] + 1) / 2 * self.squares), self.squares - 1)
            row = min(int((self.y[point] + 1) / 2 * self.squares), self.squares - 1)
            self.by_square.keys[point] = row * self.squares + column
        for point in range(self.size):
            self.by_class.keys[point] = self.labels[point]
        self.by_square.sort()
        self.by_class.sort()

    def extent(self, label: int) -> float:
        return 1.0

    def any_example(self, rng: Rng) -> tuple[float, float, int]:
        point = below(rng.state, self.size) & NONNEGATIVE
        return self.x[point], self.y[point], self.labels[point]

    def example_of(self, label: int, rng: Rng) -> tuple[float, float, int]:
        first = self.by_class.start[label]
        count = self.by_class.start[label + 1] - first
        if count == 0:
            return self.any_example(rng)
        point = self.by_class.points[first + below(rng.state, count)]
        return self.x[point], self.y[point], label


def point_set(problem: Problem, count: int, *, with_neighbours: bool) -> PointSet:
    """A problem's own training points, or room for so many uniform ones."""
    source: Given | Uniform
    if isinstance(problem, Points):
        x, y = problem.train_xy.T
        order = np.lexsort((x, np.floor(_STRIPS * y)))
        places = problem.train_xy[order]
        labels = problem.train_labels[order]
        if with_neighbours:
            places = np.concatenate([places, *neighbours(places)])
            labels = np.resize(labels, len(places))
        source = Given()
    else:
        places = np.zeros((count, 2))
        labels = zeros(count)
        source = Uniform(partition_of(problem)[0], Rng(np.zeros(1, np.uint64)))
    # A change costs a look at each square, and at each point in the squares along an edge.
    squares = math.ceil(len(places) ** (1 / 3))
    return PointSet(
        size=count,
        x=places[:, 0].copy(),
        y=places[:, 1].copy(),
        labels=labels,
        source=source,
        by_class=Index(zeros(count), zeros(problem.classes + 2), zeros(count)),
        by_square=Index(zeros(len(places)), zeros(squares**2 + 1), zeros(len(places))),
        squares=squares,
    )


def neighbours(places: Floats) -> list[Floats]:
    """A few copies of some points, each moved a little. Many points need none.

    Asked to get these right too, a search lays an edge through the middle of a gap between two
    classes, and does not bend it for one point. They come in opposite pairs, uniformly within
    Scott's bandwidth: the points' deviation times N^(−1/6).
    """
    radius = float(f"{places.std() * len(places) ** (-1 / 6):.6g}")  # the same on every machine
    rng = Rng([0])
    copies: list[Floats] = []
    for _ in range(min(_PAIRS, _MOST_PAIRS // len(places))):
        shifts = radius * np.array([point_in_disk(rng) for _ in places])
        copies += (places + shifts).clip(-1, 1), (places - shifts).clip(-1, 1)
    return copies
