"""Which architectures `validate` lists or draws, and how they are shared out among workers."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from geonas.base.arrays import Ints
from geonas.base.errors import InputError
from geonas.base.sharing import TASK_SECONDS
from geonas.placements.base import PLACEMENTS, Placement
from geonas.problem.architecture import Architecture, unchecked
from geonas.problem.mcc import Mcc
from geonas.proof.decomposition.box import choices_by_placement

_SAMPLES_PER_FACE = 4

# Uniform counts hardly ever give the lemma's hard cases, so one random draw in eight gets each.
_DRAW_CYCLE = 8
_EMPTY_CELL_DRAW = 1
_EPSILON_DRAW = 2

# Rough timings, which decide only how the work is shared out.
_WEDGES_THAT_DOUBLE_THE_TIME = 40
_GAIN_FROM_SHARING = 10  # how much quicker a network is that shares another's measurements


def counted_placement(name: str) -> Placement:
    """The placement with this name, if it gives a network to each architecture."""
    placement = PLACEMENTS.parse(name)
    if placement.inherits:
        raise InputError(
            f"placement {placement.name} cannot be validated: its networks come from a search, and "
            f"not from an architecture. Run `geonas search --placement {placement.name} --save "
            "FILE`, and then `geonas evaluate --network FILE`"
        )
    return placement


class ValidationTask(NamedTuple):
    """The networks that one call of `validate` checks. Each has an index, which is its row.

    Attributes:
        problem: the problem of every network.
        max_count: the highest count of a type in a cell.
        is_random: whether the architectures are drawn, and not listed in lexical order.
        placement: the part that builds the networks.
        seed: that of the random architectures, the samples and training.
    """

    problem: Mcc
    max_count: int
    is_random: bool
    placement: Placement
    seed: int

    @property
    def samples(self) -> int:
        """How many points to sample in each network."""
        return 2 * self.problem.n * _SAMPLES_PER_FACE

    @property
    def seconds_each(self) -> float:
        """Roughly how long it takes to build and measure one network."""
        return self.placement.seconds * (1 + self.problem.n / _WEDGES_THAT_DOUBLE_THE_TIME)

    @property
    def has_duplicates(self) -> bool:
        """Whether many of the networks differ only in doubled blocks."""
        return self.placement.by_rule and not self.is_random and self.max_count > self.problem.r

    def batches(self, total: int) -> Iterator[Ints]:
        """The indices 0..total − 1, in batches. Networks that can share work stay together."""
        size = math.ceil(TASK_SECONDS / self.seconds_each)
        groups = [np.arange(total)]
        if self.has_duplicates and self.problem.classes > 2:
            by_first_cell = np.arange(total).reshape((self.max_count + 1) ** 3, -1)
            alike = choices_by_placement(self.problem, self.max_count, cell=0)
            groups = [by_first_cell[choices].ravel() for choices in alike]
            size *= _GAIN_FROM_SHARING
        for group in groups:
            for first in range(0, len(group), size):
                yield group[first : first + size]

    def architecture(self, index: int) -> Architecture:
        """The architecture with this index."""
        return self._drawn(index) if self.is_random else self._listed(index)

    def _listed(self, index: int) -> Architecture:
        """The counts are the digits of the index, in the base max_count + 1."""
        base = self.max_count + 1
        positions = 3 * (self.problem.classes - 1)
        counts = [index // base**k % base for k in reversed(range(positions))]
        return unchecked(zip(counts[::3], counts[1::3], counts[2::3], strict=True))

    def _drawn(self, index: int) -> Architecture:
        cells = self.problem.classes - 1
        r = self.problem.r
        rng = np.random.default_rng([self.seed, index])
        counts = rng.integers(0, self.max_count + 1, (cells, 3))
        if index % _DRAW_CYCLE == _EMPTY_CELL_DRAW:
            counts[rng.integers(cells)] = 0
        if index % _DRAW_CYCLE == _EPSILON_DRAW and self.max_count > r:
            # The ε of Lemma 3.2 is above 0 if the last cell has spare Bs and too few Cs.
            spare_bs = rng.integers(r + 1, self.max_count + 1)
            few_cs = rng.integers(r)
            counts[-1, 1:] = spare_bs, few_cs
        return unchecked(counts.tolist())
