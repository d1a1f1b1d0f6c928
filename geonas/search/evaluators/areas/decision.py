"""The class that the hidden layer gives to a set of firing cells, from its weights."""

import math
from dataclasses import dataclass

import numpy as np

from geonas.base.arrays import Floats
from geonas.compiling.kernels import Vector, compilable, subroutine, zeros


@compilable
@dataclass
class Decision:
    """The hidden layer, with a stack of the cells that fire.

    Attributes:
        weight: for each class, the factors of the cell before, its own and the one after.
        bias: each class's.
        by_bias: the classes' indices, from the highest bias to the lowest.
        slack: the gap up to which two classes tie. The lower one then wins.
        fires: 1.0 or 0.0 for each cell, with one 0.0 before and two after them.
        firing: the stack.
        height: how many cells are on the stack.
        if_none: the class if no cell fires.
        if_alone: for each cell, the class if no other fires. These two are the common cases.
    """

    weight: Vector
    bias: Vector
    by_bias: Vector
    slack: float
    fires: Vector
    firing: Vector
    height: int
    if_none: int
    if_alone: Vector

    def is_firing(self, cell: int) -> bool:
        """Whether a cell is on the stack."""
        return bool(self.fires[cell + 1] != 0)

    def fire(self, cell: int) -> None:
        """Put a cell on the stack, which must not be there yet."""
        self.fires[cell + 1] = 1.0
        self.firing[self.height] = cell
        self.height += 1

    def unwind(self, height: int) -> None:
        """Take cells off the stack until so many are left."""
        for k in range(height, self.height):
            self.fires[self.firing[k] + 1] = 0.0
        self.height = height


@compilable
def classes_without_and_with(decision: Decision, cell: int) -> tuple[int, int]:
    """The class that the firing cells give, and that if one more fires."""
    if decision.height == 0:
        return decision.if_none, decision.if_alone[cell]
    if decision.height == 1:
        before = decision.if_alone[decision.firing[0]]
    else:
        before = predicted_class(decision)
    decision.fire(cell)
    after = predicted_class(decision)
    decision.unwind(decision.height - 1)
    return before, after


@subroutine
def predicted_class(decision: Decision) -> int:
    """The class, from 1, with the highest hidden value. The cost does not grow with M.

    A class that no firing cell feeds has its bias for a value, so only the first few by bias count.
    """
    highest = -math.inf
    for k in range(decision.height):
        cell = decision.firing[k]
        for index in range(max(cell - 1, 0), cell + 2):
            highest = max(highest, _hidden(decision, index))
    rivals = 0
    for index in decision.by_bias:
        if decision.bias[index] - highest < -decision.slack:
            break
        highest = max(highest, _hidden(decision, index))
        rivals += 1

    winner = len(decision.bias)
    for k in range(decision.height):
        cell = decision.firing[k]
        for index in range(max(cell - 1, 0), cell + 2):
            if _hidden(decision, index) - highest >= -decision.slack:
                winner = min(winner, index)
    for k in range(rivals):
        index = decision.by_bias[k]
        if _hidden(decision, index) - highest >= -decision.slack:
            winner = min(winner, index)
    return winner + 1


@compilable
def _hidden(decision: Decision, index: int) -> float:
    value: float = decision.bias[index]
    for k in range(3):
        value += decision.weight[3 * index + k] * decision.fires[index + k]
    return value


def decision_of(weight: Floats, bias: Floats, slack: float) -> Decision:
    """The kernel for a hidden layer's `weight`, [M, 3], and its `bias`, [M]."""
    decision = Decision(
        weight=np.array(weight, np.float64).ravel(),
        bias=np.array(bias, np.float64),
        by_bias=np.argsort(-bias, kind="stable"),
        slack=float(slack),
        fires=np.zeros(len(bias) + 2),
        firing=zeros(len(bias)),
        height=0,
        if_none=0,
        if_alone=zeros(len(bias) - 1),
    )
    for cell in range(len(bias) - 1):
        decision.fire(cell)
        decision.if_alone[cell] = predicted_class(decision)
        decision.unwind(0)
    decision.if_none = int(predicted_class(decision))
    return decision
