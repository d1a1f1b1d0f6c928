"""Which architectures `validate` lists or draws, and how they are shared out."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from geonas.base.arrays import Ints
from geonas.base.sharing import TASK_SECONDS
from geonas.problem.architecture import Architecture, unchecked
from geonas.problem.mcc import Mcc
from geonas.proof.decomposition.box import placements

SAMPLES_PER_FACE = 4


class Job(NamedTuple):
    """The arguments of `validate`, as a worker gets them."""

    problem: Mcc
    max_count: int
    random: bool
    placement: str
    seed: int

    @property
    def samples(self) -> int:
        """How many points to sample in each network."""
        return 2 * self.problem.n * SAMPLES_PER_FACE

    @property
    def repeats(self) -> bool:
        """Whether many of the networks differ only in doubled blocks."""
        return self.placement == "paper" and not self.random and self.max_count > self.problem.r

    def shares(self, total: int, seconds: float) -> Iterator[Ints]:
        """The indices of each task. Networks that can share measurements stay together."""
        step, kin = math.ceil(TASK_SECONDS / seconds), [np.arange(total)]
        if self.repeats and self.problem.classes > 2:
            by_first_cell = kin[0].reshape((self.max_count + 1) ** 3, -1)
            groups = placements(self.problem, self.max_count, 0)
            step, kin = 10 * step, [by_first_cell[group].ravel() for group in groups]
        return (part[k : k + step] for part in kin for k in range(0, len(part), step))

    def architecture(self, index: int) -> Architecture:
        """The architecture of a row."""
        cells, r, top = self.problem.classes - 1, self.problem.r, self.max_count
        if not self.random:
            counts = [index // (top + 1) ** k % (top + 1) for k in reversed(range(3 * cells))]
            return unchecked(zip(counts[::3], counts[1::3], counts[2::3], strict=True))
        rng = np.random.default_rng([self.seed, index])
        drawn = rng.integers(0, top + 1, (cells, 3))
        if index % 8 == 1:  # uniform counts would hardly ever leave a cell empty
            drawn[rng.integers(cells)] = 0
        if index % 8 == 2 and top > r:  # surplus Bs and too few Cs: ε > 0
            drawn[-1, 1:] = rng.integers(r + 1, top + 1), rng.integers(r)
        return unchecked(drawn.tolist())
