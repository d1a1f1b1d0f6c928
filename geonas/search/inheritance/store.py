"""The blocks of every individual of a run, by row.

A *group* is the blocks of one type in one cell. It has the index 3 · cell + kind, as its count has
among the genes, and its blocks have the *positions* 0, 1, 2 and so on.
"""

from typing import NamedTuple

import numpy as np

from geonas.compiling.kernels import Vector, compilable, zeros

KIND_COUNT = 3
"""How many types of block there are: A, B and C."""

UNSAVED = -1
"""The version of a group that no row holds."""


@compilable
class BlockStore(NamedTuple):
    """A snapshot of each individual's blocks.

    Attributes:
        weights: [rows, groups, room, width], laid flat.
        counts: [rows, groups].
        versions: [rows, groups]. Two groups with one version have the same blocks in the same
            order. Relatives share most of their groups, which then need no copying.
        last_version: one number, the highest version given out.
        true_scores: [rows]: see `Individuals.true_score`.
        room: the most blocks in a group.
        width: the weights of a block.
    """

    weights: Vector
    counts: Vector
    versions: Vector
    last_version: Vector
    true_scores: Vector
    room: int
    width: int

    def start(self, row: int, group: int, position: int) -> int:
        """The index in `weights` at which a block begins."""
        groups = len(self.counts[row])
        return ((row * groups + group) * self.room + position) * self.width

    def new_version(self) -> int:
        """A version that no group has had."""
        self.last_version[0] += 1
        return int(self.last_version[0])

    def copy_row(self, row: int, target: "BlockStore", target_row: int) -> None:
        """Copy a row into a row of `target`, which is this store or one with more room."""
        target.true_scores[target_row] = self.true_scores[row]
        for group in range(len(self.counts[row])):
            if target.versions[target_row][group] != self.versions[row][group]:
                target.versions[target_row][group] = self.versions[row][group]
                target.counts[target_row][group] = self.counts[row][group]
                source_start = self.start(row, group, 0)
                target_start = target.start(target_row, group, 0)
                for k in range(self.counts[row][group] * self.width):
                    target.weights[target_start + k] = self.weights[source_start + k]


def new_store(
    rows: int, groups: int, room: int, width: int, weight_type: type, score_type: type
) -> BlockStore:
    """A store in which every group of every row is empty."""
    return BlockStore(
        weights=np.zeros(rows * groups * room * width, weight_type),
        counts=zeros(rows, groups),
        versions=zeros(rows, groups),
        last_version=zeros(1),
        true_scores=np.zeros(rows, score_type),
        room=room,
        width=width,
    )
