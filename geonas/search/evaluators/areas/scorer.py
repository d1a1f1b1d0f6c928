"""The accuracy of a network with free weights, updated by the areas that each change affects.

Adding or removing a block changes its cell on one convex piece of the disk. Moving a neuron changes
it on two, one gained and one lost. A piece is cut along the other blocks' lines into
*fragments*, all over each of which the same cells fire. Where the decision then depends on the
cell, the labels give a gain.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from geonas.compiling.kernels import (
    NONNEGATIVE,
    Vector,
    compilable,
    copy,
    make_room,
    subroutine,
    zeros,
)
from geonas.search.evaluators.areas.convex import (
    Box,
    Corners,
    Polygon,
    area,
    bounds,
    corners_with_room,
    is_empty,
    line_at,
    sides,
    split,
    square,
)
from geonas.search.evaluators.areas.decision import Decision, classes_without_and_with
from geonas.search.evaluators.areas.labels import LabelTree, area_difference

_NO_CLASS = 0
_NO_NEURON = -1
_LINE_WEIGHTS = 3 * 3  # of a block: cos, sin and bias for each of up to three neurons
_SPARE_CORNERS = 1024  # for the square, and for cutting a piece out of it
_MISSES, _CROSSES, _COVERS = range(3)


@compilable
class HeldBlocks(NamedTuple):
    """The blocks of the network, by slot.

    Attributes:
        cell: each block's cell, from 0.
        neurons: how many it has.
        lines: three for each block, of which the first `neurons` count.
        size: its area in the square.
        boxes: the four sides of its bounding box in the square. An empty slot's meets no other.
    """

    cell: Vector
    neurons: Vector
    lines: Vector
    size: Vector
    boxes: Vector

    def put_box(self, slot: int, box: Box) -> None:
        """Give a slot a bounding box."""
        for side in range(4):
            self.boxes[(4 * slot + side) & NONNEGATIVE] = box[side]

    def meets(self, slot: int, box: Box) -> bool:
        """Whether a slot's bounding box overlaps another."""
        first = (4 * slot) & NONNEGATIVE
        across = (self.boxes[first] < box.right) & (self.boxes[first + 1] > box.left)
        upright = (self.boxes[first + 2] < box.top) & (self.boxes[first + 3] > box.bottom)
        return bool(across & upright)


@compilable
@dataclass
class AreaScorer:
    """The `BlockScorer` of the placement `free`. Its scores are accuracies.

    A block's weights are the cos, sin and bias of each neuron in turn.

    Attributes:
        near: scratch: the slots of the blocks near a piece. Those near a fragment come first.
        waiting: scratch: a stack of the fragments that are still to be valued. Each has four
            numbers: its polygon's start and stop, how many of `near` may cross it, and how many
            cells of the decision's stack fire all over it.
        accuracy: `assumed`, with the gains since.
        assumed: the last score that it was given.
        truly_assumed: the true score that came with it.
        slots_used: one more than the highest slot that a block has had.
    """

    blocks: HeldBlocks
    decision: Decision
    labels: LabelTree
    corners: Corners
    near: Vector
    waiting: Vector
    accuracy: float = 0.0
    assumed: float = 0.0
    truly_assumed: float = 0.0
    slots_used: int = 0

    def clear(self) -> None:
        self.slots_used = 0
        self.assume(0.0, 0.0)
        everywhere = self.decision.if_none
        right = area_difference(self.labels, self.corners, square(), everywhere, _NO_CLASS)
        self.accuracy = right / math.pi

    @subroutine
    def add(self, slot: int, cell: int, kind: int, weights: Vector, scored: bool) -> None:
        make_room(self.blocks.cell, slot + 1)
        make_room(self.blocks.neurons, slot + 1)
        make_room(self.blocks.lines, _LINE_WEIGHTS * (slot + 1))
        make_room(self.blocks.size, slot + 1)
        make_room(self.blocks.boxes, 4 * (slot + 1))
        make_room(self.near, slot + 1)
        for unused in range(self.slots_used, slot):
            self.blocks.put_box(unused, bounds(self.corners, Polygon(0, 0)))
        self.slots_used = max(self.slots_used, slot + 1)
        region = _hold(self.blocks, self.corners, slot, cell, kind + 1, weights)
        if scored:
            self.accuracy += _accuracy_gain(self, region, slot)

    @subroutine
    def remove(self, slot: int, cell: int, kind: int, weights: Vector, scored: bool) -> None:
        if scored:
            region = _region(self.blocks, self.corners, slot, _NO_NEURON)
            self.accuracy -= _accuracy_gain(self, region, slot)
        self.blocks.put_box(slot, bounds(self.corners, Polygon(0, 0)))

    def move(self, slot: int, cell: int, kind: int, old: Vector, new: Vector, scored: bool) -> None:
        if scored:
            self.accuracy += _accuracy_gain_of_move(self, slot, new)
        _hold(self.blocks, self.corners, slot, cell, kind + 1, new)

    def assume(self, score: float, true_score: float) -> None:
        self.accuracy = score
        self.assumed = score
        self.truly_assumed = true_score

    def scores(self) -> tuple[float, float]:
        return self.accuracy, self.truly_assumed + (self.accuracy - self.assumed)


def new_scorer(labels: LabelTree, decision: Decision, slots: int) -> AreaScorer:
    """A scorer with room for so many blocks. `clear` must be called first."""
    # A fragment is cut at most once by each neuron, and once at each level of the labels' tree.
    # Each cut leaves one fragment waiting, and takes four places for each corner of the one that
    # it cuts. A quadrilateral for every possible cut is ample, as few lines cross any one fragment.
    cuts = 3 * slots + len(labels.waiting)
    return AreaScorer(
        blocks=HeldBlocks(
            cell=zeros(slots),
            neurons=zeros(slots),
            lines=np.zeros(_LINE_WEIGHTS * slots),
            size=np.zeros(slots),
            boxes=np.zeros(4 * slots),
        ),
        decision=decision,
        labels=labels,
        corners=corners_with_room(_SPARE_CORNERS + 4 * 4 * cuts),
        near=zeros(slots),
        waiting=zeros(cuts, 4),
    )


@subroutine
def _hold(
    blocks: HeldBlocks, corners: Corners, slot: int, cell: int, neurons: int, weights: Vector
) -> Polygon:
    """Put a block into a slot, and return its region."""
    blocks.cell[slot] = cell
    blocks.neurons[slot] = neurons
    for k in range(_LINE_WEIGHTS):
        blocks.lines[(_LINE_WEIGHTS * slot + k) & NONNEGATIVE] = weights[k]
    region = _region(blocks, corners, slot, _NO_NEURON)
    blocks.size[slot] = area(corners, region)
    blocks.put_box(slot, bounds(corners, region))
    return region


@subroutine
def _region(blocks: HeldBlocks, corners: Corners, slot: int, but: int) -> Polygon:
    """Where in the square a block's neurons all fire, but for the neuron `but`."""
    region = square()
    for neuron in range(blocks.neurons[slot]):
        if neuron != but:
            _, region = split(corners, region, line_at(blocks.lines, 3 * slot + neuron))
    return region


@subroutine
def _accuracy_gain_of_move(scorer: AreaScorer, slot: int, weights: Vector) -> float:
    """Give a block's neurons new weights, one after another. Returns the accuracy gained."""
    blocks = scorer.blocks
    corners = scorer.corners
    gain = 0.0
    for neuron in range(blocks.neurons[slot]):
        old = line_at(blocks.lines, 3 * slot + neuron)
        new = line_at(weights, neuron)
        if old.cos == new.cos and old.sin == new.sin and old.bias == new.bias:
            continue
        outside, inside = split(corners, _region(blocks, corners, slot, neuron), new)
        gained, _ = split(corners, inside, old)
        gain += _accuracy_gain(scorer, gained, slot)
        _, lost = split(corners, outside, old)
        gain -= _accuracy_gain(scorer, lost, slot)
        for k in range(3):
            blocks.lines[_LINE_WEIGHTS * slot + 3 * neuron + k] = new[k]
    return gain


@compilable
def _accuracy_gain(scorer: AreaScorer, piece: Polygon, slot: int) -> float:
    """The accuracy gained if the block in a slot fires on a piece, as against not."""
    if is_empty(piece):
        return 0.0
    return _area_gain(scorer, piece, slot) / math.pi


@subroutine
def _area_gain(scorer: AreaScorer, fragment: Polygon, slot: int) -> float:
    """The area that becomes right, less what becomes wrong, if a slot's block fires on a polygon.

    The polygon is cut by one near block after another, depth first. A fragment is settled when
    the slot's cell fires there anyway, or when no block that could change a cell still crosses it.
    """
    blocks = scorer.blocks
    corners = scorer.corners
    decision = scorer.decision
    cell = blocks.cell[slot]
    box = bounds(corners, fragment)
    near = 0
    for other in range(scorer.slots_used):
        scorer.near[near & NONNEGATIVE] = other
        near += blocks.meets(other, box) & (other != slot)
    decision.unwind(0)
    waiting = 0
    gain = 0.0
    while True:
        near = _keep_crossing(scorer, fragment, near, cell)
        if near > 0:
            # Go on with what lies inside one block. What lies outside it waits.
            cutter = _take_cutter(blocks, scorer.near, near, cell)
            near -= 1
            for neuron in range(blocks.neurons[cutter]):
                outside, fragment = split(
                    corners, fragment, line_at(blocks.lines, 3 * cutter + neuron)
                )
                if not is_empty(outside):
                    make_room(scorer.waiting, waiting + 1)
                    copy(
                        (outside.start, outside.stop, near, decision.height),
                        scorer.waiting[waiting],
                    )
                    waiting += 1
            if not is_empty(fragment) and blocks.cell[cutter] != cell:
                decision.fire(blocks.cell[cutter])
                continue
        elif not decision.is_firing(cell):
            before, after = classes_without_and_with(decision, cell)
            if after != before:
                gain += area_difference(scorer.labels, corners, fragment, after, before)
        if waiting == 0:
            return gain
        waiting -= 1
        start, stop, near, firing = scorer.waiting[waiting]
        fragment = Polygon(start, stop)
        decision.unwind(firing)


@compilable
def _keep_crossing(scorer: AreaScorer, fragment: Polygon, near: int, cell: int) -> int:
    """Fire the cells that cover a fragment, and count the near blocks that it must still be cut by.

    Those are moved to the front. There are none if `cell` fires, as nothing can then be gained.
    """
    if near == 0:
        return 0
    blocks = scorer.blocks
    decision = scorer.decision
    slots = scorer.near
    box = bounds(scorer.corners, fragment)
    crossing = 0
    for k in range(near):
        slot = slots[k] & NONNEGATIVE
        if not blocks.meets(slot, box):
            continue
        overlap = _overlap(blocks, slot, scorer.corners, fragment)
        if overlap == _CROSSES:
            slots[k], slots[crossing] = slots[crossing], slot
            crossing += 1
        elif overlap == _COVERS and not decision.is_firing(blocks.cell[slot]):
            decision.fire(blocks.cell[slot])
            if blocks.cell[slot] == cell:
                return 0
    kept = 0
    for k in range(crossing):
        slot = slots[k] & NONNEGATIVE
        if not decision.is_firing(blocks.cell[slot]):
            slots[k], slots[kept] = slots[kept], slot
            kept += 1
    return kept


@compilable
def _overlap(blocks: HeldBlocks, slot: int, corners: Corners, fragment: Polygon) -> int:
    """How a block meets a fragment. One that only passes near may be said to cross it."""
    overlap = _COVERS
    for neuron in range(blocks.neurons[slot]):
        below, above = sides(corners, fragment, line_at(blocks.lines, 3 * slot + neuron))
        if not above:
            return _MISSES
        if below:
            overlap = _CROSSES
    return overlap


@compilable
def _take_cutter(blocks: HeldBlocks, slots: Vector, count: int, cell: int) -> int:
    """The block among the first `count` to cut by next. It is moved behind the others."""
    last = count - 1
    for k in range(last):
        if _cuts_before(blocks, slots[k], slots[last], cell):
            slots[k], slots[last] = slots[last], slots[k]
    return int(slots[last])


@compilable
def _cuts_before(blocks: HeldBlocks, slot: int, other: int, cell: int) -> bool:
    """The order of cutting: the blocks of `cell` and the large ones first, as they settle most.

    It rests on the weights alone, so that not even a score's rounding depends on the slots.
    """
    if (blocks.cell[slot] == cell) != (blocks.cell[other] == cell):
        return bool(blocks.cell[slot] == cell)
    if blocks.size[slot] != blocks.size[other]:
        return bool(blocks.size[slot] > blocks.size[other])
    if blocks.neurons[slot] != blocks.neurons[other]:
        return bool(blocks.neurons[slot] < blocks.neurons[other])
    for k in range(3 * blocks.neurons[slot]):
        if blocks.lines[_LINE_WEIGHTS * slot + k] != blocks.lines[_LINE_WEIGHTS * other + k]:
            return bool(
                blocks.lines[_LINE_WEIGHTS * slot + k] < blocks.lines[_LINE_WEIGHTS * other + k]
            )
    return False
