"""Scoring a network by the training points that it gets right, less a cost for each block."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from geonas.compiling.kernels import NONNEGATIVE, Vector, compilable, subroutine
from geonas.search.evaluators.areas.convex import Line, line_at
from geonas.search.evaluators.areas.decision import Decision, classes_without_and_with
from geonas.search.evaluators.examples import PointSet

_MARGIN = 1e-9  # around a square, so that rounding puts none of its points outside


@compilable
@dataclass
class PointScorer:
    """The `BlockScorer` of labelled points. Its true score is the share of them that are right.

    Attributes:
        points: the training points.
        decision: the hidden layer.
        lines_at: [3 n, 9]: the lines of each type of block on each wedge. It is empty under free
            weights, which are the lines themselves.
        covers: [points, cells]: how many blocks of each cell fire on each point.
        block_cost: what a block must earn, in points.
        right: how many training points the network gets right, and how many of their neighbours.
        blocks: how many it has.
    """

    points: PointSet
    decision: Decision
    lines_at: Vector
    covers: Vector
    block_cost: float
    right: Vector
    blocks: int = 0

    @subroutine
    def clear(self) -> None:
        self.right[0] = 0
        self.right[1] = 0
        self.blocks = 0
        for point in range(len(self.covers)):
            is_right = self.points.labels[point] == self.decision.if_none
            self.right[int(point >= self.points.size)] += is_right
            for cell in range(len(self.covers[point])):
                self.covers[point][cell] = 0

    def add(self, slot: int, cell: int, kind: int, weights: Vector, scored: bool) -> None:
        self.blocks += 1
        self._change(cell, kind, weights, weights, 0, 1)

    def remove(self, slot: int, cell: int, kind: int, weights: Vector, scored: bool) -> None:
        self.blocks -= 1
        self._change(cell, kind, weights, weights, 1, 0)

    def move(self, slot: int, cell: int, kind: int, old: Vector, new: Vector, scored: bool) -> None:
        self._change(cell, kind, old, new, 1, 1)

    def assume(self, score: float, true_score: float) -> None:
        """Every change is counted, scored or not."""

    def scores(self) -> tuple[float, float]:
        return point_scores(self.points, self.right, self.block_cost * self.blocks)

    @subroutine
    def _change(self, cell: int, kind: int, old: Vector, new: Vector, had: int, has: int) -> None:
        """Replace a block's `old` weights by `new` ones. `had` or `has` is 0 for no block."""
        if len(self.lines_at):
            first = kind * (len(self.lines_at) // 3)
            old = self.lines_at[first + int(old[0])]
            new = self.lines_at[first + int(new[0])]
        points = self.points
        grid = points.by_square
        half = 1 / points.squares
        for row in range(points.squares):
            for column in range(points.squares):
                square = (row * points.squares + column) & NONNEGATIVE
                if grid.start[square] == grid.start[square + 1]:
                    continue
                x = (2 * column + 1) * half - 1
                y = (2 * row + 1) * half - 1
                if not _may_differ(old, new, kind, had, has, (x, y, half + _MARGIN)):
                    continue
                for place in range(grid.start[square], grid.start[square + 1]):
                    point = grid.points[place & NONNEGATIVE] & NONNEGATIVE
                    x = points.x[point]
                    y = points.y[point]
                    change = has * _fires(new, kind, x, y) - had * _fires(old, kind, x, y)
                    if change:
                        self._cover(point, cell, change)

    def _cover(self, point: int, cell: int, change: int) -> None:
        """Let one more block of a cell fire on a point, or one fewer."""
        covers = self.covers[point]
        covers[cell] += change
        if covers[cell] != (change > 0):  # another block fires there, before and after
            return
        self.decision.unwind(0)
        for other in range(len(covers)):
            if covers[other] and other != cell:
                self.decision.fire(other)
        without, with_cell = classes_without_and_with(self.decision, cell)
        label = self.points.labels[point]
        gain = change * (int(with_cell == label) - int(without == label))
        self.right[int(point >= self.points.size)] += gain


@compilable
def point_scores(points: PointSet, right: Vector, cost: float) -> tuple[float, float]:
    """The score that the selection sees, and the accuracy.

    If the points have neighbours, each counts half by itself and half by those.
    """
    accuracy = right[0] / points.size
    neighbours = len(points.x) - points.size
    seen = (accuracy + right[1] / neighbours) / 2 if neighbours else accuracy
    return seen - cost / points.size, accuracy


@compilable
def _fires(lines: Vector, kind: int, x: float, y: float) -> int:
    fires = 1
    for neuron in range(3):
        is_above = x * lines[3 * neuron] + y * lines[3 * neuron + 1] >= lines[3 * neuron + 2]
        fires &= is_above | (neuron > kind)
    return fires


@compilable
def _may_differ(
    old: Vector, new: Vector, kind: int, had: int, has: int, square: tuple[float, float, float]
) -> bool:
    """Whether a change of a block can matter in a square, given by its centre and half its side."""
    differs = had != has
    for neuron in range(kind + 1):
        before = line_at(old, neuron)
        after = line_at(new, neuron)
        was = _side(before, square)
        now = _side(after, square)
        had &= was >= 0
        has &= now >= 0
        has_moved = before.bias != after.bias or before.cos != after.cos or before.sin != after.sin
        differs |= has_moved and (was != now or now == 0)
    return differs and had + has > 0


@compilable
def _side(line: Line, square: tuple[float, float, float]) -> int:
    """1 if a square lies above a line, −1 if below, and 0 if the line crosses it."""
    x, y, half = square
    height = x * line.cos + y * line.sin - line.bias
    reach = half * (abs(line.cos) + abs(line.sin))
    return int(height > reach) - int(height < -reach)


@compilable
class Paired(NamedTuple):
    """Two `BlockScorer`s as one: the first `selects`, and the second `tells` the truth."""

    selects: Any
    tells: Any

    @property
    def points(self) -> Any:
        """The training points."""
        return self.selects.points

    def clear(self) -> None:
        self.selects.clear()
        self.tells.clear()

    def add(self, slot: int, cell: int, kind: int, weights: Vector, scored: bool) -> None:
        self.selects.add(slot, cell, kind, weights, scored)
        self.tells.add(slot, cell, kind, weights, scored)

    def remove(self, slot: int, cell: int, kind: int, weights: Vector, scored: bool) -> None:
        self.selects.remove(slot, cell, kind, weights, scored)
        self.tells.remove(slot, cell, kind, weights, scored)

    def move(self, slot: int, cell: int, kind: int, old: Vector, new: Vector, scored: bool) -> None:
        self.selects.move(slot, cell, kind, old, new, scored)
        self.tells.move(slot, cell, kind, old, new, scored)

    def assume(self, score: Any, true_score: Any) -> None:
        self.selects.assume(score, score)
        self.tells.assume(true_score, true_score)

    def scores(self) -> tuple[Any, Any]:
        return self.selects.scores()[0], self.tells.scores()[1]
