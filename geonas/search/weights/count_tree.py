"""Finding the k-th block of a network, at a cost that is logarithmic in the number of cells."""

from typing import NamedTuple

from geonas.compiling.kernels import NONNEGATIVE, Vector, compilable, zeros


@compilable
class CountTree(NamedTuple):
    """The counts of some groups in a binary indexed tree (Fenwick, 1994).

    Attributes:
        sums: `sums[i]` adds up the `i & -i` counts that end with group i − 1. The last index is a
            power of two, so its sum is the total.
    """

    sums: Vector

    def total(self) -> int:
        """The sum of all counts."""
        return int(self.sums[len(self.sums) - 1])

    def add(self, group: int, change: int) -> None:
        """Change the count of one group."""
        node = group + 1
        while node < len(self.sums):
            self.sums[node] += change
            node += node & -node

    def find(self, rank: int) -> tuple[int, int]:
        """The group of the member that has `rank` members before it, and its position there."""
        group = 0
        step = (len(self.sums) - 1) >> 1
        while step:
            members = self.sums[(group + step) & NONNEGATIVE]
            passed = ~((rank - members) >> 63)  # all bits if they all come before it, else none
            rank -= members & passed
            group += step & passed
            step >>= 1
        return group & NONNEGATIVE, rank


def new_count_tree(groups: int) -> CountTree:
    """A tree in which each of so many groups is empty."""
    return CountTree(zeros((1 << (groups - 1).bit_length()) + 1))
