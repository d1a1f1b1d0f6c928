"""One block, as a training step, a mutation or a crossover sees it: every argument is checked."""

import math
from dataclasses import dataclass
from typing import Any

from geonas.base.errors import Refusal
from geonas.compiling.kernels import NONNEGATIVE, Vector, allocating, compilable, handle, window
from geonas.streams.rng import Rng

BLOCK_MEMORY = 6
"""How many floats a block remembers. They are its last numbers, after its weights."""


@allocating
def _refuse_index(thing: str, index: float, count: int) -> None:
    raise Refusal("there is no {0} {1:g}: there are {2}, indexed from 0", thing, index, count)


@allocating
def _refuse_weight(weight: float) -> None:
    raise Refusal("a block's weights must be finite, not {}", weight)


@compilable
def checked_index(thing: str, index: int, count: int) -> int:
    """An index that a user's code gave, if it is that of one of so many things."""
    if not (0 <= index < count and index == int(index)):
        _refuse_index(thing, float(index), count)
    return int(index)


class BlockReading:
    """What can be read of any block.

    Under the placement free a block has a line for each neuron. Under inherited it has a wedge.
    """

    _network: Any

    @property
    def cell(self) -> int:
        """The index of its cell."""
        return self._group() // 3

    @property
    def neurons(self) -> int:
        """1 for an A, 2 for a B and 3 for a C."""
        return self._group() % 3 + 1

    @property
    def wedges(self) -> int:
        """Under inherited: n, the number of wedges."""
        if self._network.wedges == 0:
            raise Refusal("under the placement free a block has no wedge. Use get and set")
        return self._network.wedges  # type: ignore[no-any-return]

    @property
    def wedge(self) -> int:
        """Under inherited: the index, from 0, of the wedge on whose bisector it sits."""
        return checked_index("wedge", int(self._number(0)), self.wedges)

    def get(self, neuron: int) -> tuple[float, float]:
        """Under free: a `neuron`'s angle φ and bias b. It fires where x cos φ + y sin φ ≥ b."""
        cos, sin, bias = self.line(neuron)
        return math.atan2(sin, cos), bias

    def line(self, neuron: int) -> tuple[float, float, float]:
        """Under free: a `neuron`'s cos φ, sin φ and b, as they are kept."""
        first = self._first_weight(neuron)
        return self._number(first), self._number(first + 1), self._number(first + 2)

    def _first_weight(self, neuron: int) -> int:
        if self._network.wedges != 0:
            raise Refusal("under the placement inherited a block has only a wedge. Use set_wedge")
        return 3 * checked_index("neuron", neuron, self.neurons)

    def _group(self) -> int:
        raise NotImplementedError

    def _number(self, index: int) -> float:
        raise NotImplementedError


@handle
@dataclass(frozen=True)
class MateBlock(BlockReading):
    """A block of the mate, which can only be read."""

    _network: Any
    _individuals: Any
    _row: int
    _in_group: int
    _position: int

    @property
    def memory(self) -> tuple[float, ...]:
        """Its 6 floats."""
        first = self._network.width - BLOCK_MEMORY
        return (
            self._number(first),
            self._number(first + 1),
            self._number(first + 2),
            self._number(first + 3),
            self._number(first + 4),
            self._number(first + 5),
        )

    def _group(self) -> int:
        return self._in_group

    def _number(self, index: int) -> float:
        numbers = self._individuals.weights[self._row][self._in_group]
        return numbers[self._position * self._network.width + index]  # type: ignore[no-any-return]


@handle
@dataclass(frozen=True)
class OwnBlock(BlockReading):
    """A block of an offspring, which can be changed."""

    _network: Any
    _slot: int
    _birth: int

    @property
    @allocating
    def memory(self) -> Vector:
        """6 floats that are 0 in a new block, and are inherited with it."""
        numbers = self._network.weights[self._opened_slot()]
        return window(numbers, self._network.width - BLOCK_MEMORY, BLOCK_MEMORY)

    def set(self, neuron: int, angle: float, bias: float) -> None:
        """Under free: give a `neuron` an `angle` and a `bias`."""
        if not math.isfinite(angle):
            _refuse_weight(float(angle))
        self._put_line(neuron, math.cos(angle), math.sin(angle), float(bias))

    def set_line(self, neuron: int, dx: float, dy: float, x: float, y: float) -> None:
        """Under free: let a `neuron` fire on the side (`dx`, `dy`) of a line through (`x`, `y`)."""
        length = math.sqrt(dx * dx + dy * dy)
        if not 0 < length < math.inf:
            raise Refusal("set_line needs a direction that is finite, and not (0, 0)")
        self._put_line(neuron, dx / length, dy / length, (dx * x + dy * y) / length)

    def set_wedge(self, wedge: int) -> None:
        """Under inherited: move it to the bisector of another `wedge`."""
        index = checked_index("wedge", wedge, self.wedges)
        self._network.weights[self._opened_slot()][0] = index

    def renew(self, rng: Rng) -> None:
        """Make it a new, random block of its type, with an empty memory. It draws from `rng`."""
        self._network.renew(self._opened_slot(), rng)

    def _put_line(self, neuron: int, cos: float, sin: float, bias: float) -> None:
        first = self._first_weight(neuron) & NONNEGATIVE
        if not math.isfinite(bias):
            _refuse_weight(bias)
        numbers = self._network.weights[self._opened_slot()]
        numbers[first] = cos
        numbers[first + 1] = sin
        numbers[first + 2] = bias

    def _living_slot(self) -> int:
        slot = self._slot & NONNEGATIVE
        if self._network.birth_in[slot] != self._birth:
            raise Refusal("this block has been removed")
        return slot

    def _opened_slot(self) -> int:
        slot = self._living_slot()
        self._network.open(slot)
        return slot

    def _group(self) -> int:
        return self._network.group_in[self._living_slot()] & NONNEGATIVE  # type: ignore[no-any-return]

    def _number(self, index: int) -> float:
        return self._network.weights[self._living_slot()][index & NONNEGATIVE]  # type: ignore[no-any-return]
