"""The contracts of an evaluator and of its scorers, and the registry of evaluators."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar, Protocol, TypeAlias

from geonas.base.errors import InputError
from geonas.compiling.kernels import Vector
from geonas.placements.base import InheritingPlacement, Placement
from geonas.problem.architecture import Architecture
from geonas.problem.disk import Problem
from geonas.registry import Part, Registry
from geonas.search.candidate import Candidate
from geonas.search.evaluators.runs import RunEvaluator
from geonas.search.evaluators.validation import Sampling
from geonas.search.individuals import Individual
from geonas.search.scores import Fitness

if TYPE_CHECKING:
    from geonas.network.classifier import Network

Edit: TypeAlias = Callable[["Network"], object]
"""A function that changes a network in place."""

Evaluate: TypeAlias = Callable[[Architecture], Fitness]
"""A function that scores architectures exactly."""


class CountScorer(Protocol):
    """The kernel that holds one architecture, and keeps its packed score up to date.

    Attributes:
        total: that score.
        points: is told of each face that turns right or wrong: `NoPoints` or a `ValidationSet`.
    """

    total: int
    points: Any

    def put(self, cell: int, a: int, b: int, c: int) -> None:
        """Give one cell of the architecture held new counts."""

    def gain(self, x: Candidate) -> int:
        """What the logged changes of `x` add to its score. It may change what is held."""


class BlockScorer(Protocol):
    """The kernel that holds one network, and keeps its scores up to date as blocks change.

    Each block has a *slot*, a small number. Slots depend on which networks were held before, so no
    score may depend on them, not even in its rounding. `cell` counts from 0, `kind` is 0, 1 or 2
    for A, B or C, and `weights` begin with the placement's and are valid only during the call.

    A change with `scored` false only restores a known network. The scorer may then skip working
    out the score, since `assume` gives it before it is next needed.
    """

    def clear(self) -> None:
        """Hold the network with no blocks, with its scores."""

    def add(self, slot: int, cell: int, kind: int, weights: Vector, scored: bool) -> None:
        """Put a block into an empty slot."""

    def remove(self, slot: int, cell: int, kind: int, weights: Vector, scored: bool) -> None:
        """Take out the block in a slot, which has these weights."""

    def move(self, slot: int, cell: int, kind: int, old: Vector, new: Vector, scored: bool) -> None:
        """Give the block in a slot new weights."""

    def assume(self, score: Any, true_score: Any) -> None:
        """Take the scores of the network held, after unscored changes or after a tie."""

    def scores(self) -> tuple[Any, Any]:
        """The score for the selection, and the true one. Each evaluation asks once."""


@dataclass(frozen=True)
class Evaluator(Part, ABC):
    """A way to give an individual its fitness.

    Where the counts decide the network, it gives a `run_evaluator` for Python, and perhaps a
    `count_scorer` for the compiled loop. Where weights are inherited, it gives a `block_scorer`.

    Attributes:
        measures_network: whether it measures a network, and so can follow any placement.
        takes_points: whether it can score on a validation set, and on labelled points.
        seconds: roughly what one evaluation takes in the plain loop, for planning.
    """

    measures_network: ClassVar[bool] = True
    takes_points: ClassVar[bool] = False
    seconds: ClassVar[float] = 3e-3

    @property
    def network_edit(self) -> Edit | None:
        """The user's change to each network before it is scored, if there is one."""
        return None

    def check_placement(self, placement: Placement) -> None:
        """Refuse a placement whose networks this evaluator cannot score."""
        if not (placement.by_rule or self.measures_network):
            raise InputError(
                f"placement {placement.name} needs an evaluator that measures the network, and "
                f"not its counts alone. Use the default, {EVALUATORS.default}"
            )

    def check(self, problem: Problem, placement: Placement, blocks: int) -> None:
        """Refuse, quickly, a problem or an initial number of blocks that it cannot take."""

    def compiles_under(self, placement: Placement) -> bool:
        """Whether it expects to have a scorer that the compiled loop can run."""
        return False

    @abstractmethod
    def run_evaluator(
        self, problem: Problem, placement: Placement, sampling: Sampling | None = None
    ) -> RunEvaluator:
        """What scores architectures in Python. `sampling` needs `takes_points`."""

    def count_scorer(self, problem: Problem, points: Any) -> CountScorer | None:
        """A new kernel that holds the architecture with no blocks, or None if there can be none.

        Args:
            problem: what is searched, under the paper placement.
            points: the kernel's `points`.
        """
        return None

    def block_scorer(
        self, problem: Problem, placement: InheritingPlacement, slots: int
    ) -> BlockScorer:
        """A new scorer for networks of up to `slots` blocks. Only a kernel can be compiled."""
        raise InputError(f"the evaluator {self.name} cannot score the placement {placement.name}")

    def point_scorer(
        self, problem: Problem, placement: InheritingPlacement, points: Any, block_cost: float
    ) -> BlockScorer:
        """A new scorer that counts the right ones of a `PointSet`, which it has as `points`."""
        raise NotImplementedError("only an evaluator that `takes_points` has one")

    def stands_in(self, placement: Placement) -> bool:
        """Whether it claims a network's fitness without running it, and so has an `audit`."""
        return False

    def audit(
        self, problem: Problem, placement: Placement, individual: Individual, fitness: Fitness
    ) -> None:
        """Raise `CheckFailed` if the individual's real network has another fitness."""


EVALUATORS: Registry[Evaluator] = Registry(
    "evaluator",
    *(f"geonas.search.evaluators.{name}" for name in ("network", "forward", "measured", "formula")),
)
