"""The contract of what scores a network whose blocks change one at a time."""

from typing import Any, Protocol

from geonas.compiling.kernels import Vector


class BlockScorer(Protocol):
    """The kernel that holds one network, and keeps its score up to date.

    Each block has a *slot*, a number below the `slots` that the scorer was made for. Slots depend
    on how much room there is and on which networks were held before, so no score may depend on
    them, not even in its rounding. `cell` counts from 0, `kind` is 0, 1 or 2 for A, B or C, and
    `weights` are the placement's, valid only during the call.

    A change with `scored` false only restores a known network. The scorer may then skip working
    out the score, since `assume` gives it before it is next needed.
    """

    @property
    def tie(self) -> Any:
        """The greatest difference between two scores that counts as none."""

    @property
    def is_incremental(self) -> bool:
        """Whether a score is the assumed one plus the gains since, and not measured afresh."""

    def clear(self) -> None:
        """Hold the network with no blocks, with its score."""

    def add(self, slot: int, cell: int, kind: int, weights: Vector, scored: bool) -> None:
        """Put a block into an empty slot."""

    def remove(self, slot: int, cell: int, kind: int, weights: Vector, scored: bool) -> None:
        """Take out the block in a slot, which has these weights."""

    def move(self, slot: int, cell: int, kind: int, old: Vector, new: Vector, scored: bool) -> None:
        """Give the block in a slot new weights."""

    def assume(self, score: Any) -> None:
        """Take the score of the network held, after unscored changes or after a tie."""

    def score(self) -> Any:
        """The score of the network held. It is asked for once in each evaluation."""
