"""The contract of a placement, and the registry of placements.

An architecture only counts blocks. A placement gives each block its weights: from the counts alone,
or by inheritance from a parent in a search.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple

from geonas.base.errors import InputError
from geonas.problem.architecture import Architecture
from geonas.problem.disk import Problem
from geonas.registry import Part, Registry

if TYPE_CHECKING:
    from geonas.network.classifier import Network


@dataclass(frozen=True)
class Placement(Part, ABC):
    """A way to give blocks their weights. Other modules ask what it can do, and never its name.

    Attributes:
        by_rule: whether each cell's blocks follow from that cell's counts, by the paper's rule.
            Lemma 3.2 claims the score of such a network, and tables can hold it.
        fitted: whether an optimiser places the blocks of each architecture anew. The score is then
            at least that of Lemma 3.2, if the optimiser starts from the paper's placement.
        inherits: whether blocks come from a parent, so that counts alone give no network.
        on_bisectors: whether every block sits on a wedge's bisector. Each face is then wholly
            right or wholly wrong, and the fitness is an exact `Score`.
        needs_faces: whether its blocks are made for wedges, so that it cannot work on shapes.
        weights_per_block: how many a block inherits.
        options: the keywords that `fit` takes.
        seconds: roughly what building and measuring a small network takes, for planning.
        default_inner: the inner mutation of a search, unless the algorithm names one.
        default_train_steps: T in a search, unless the algorithm sets it.
        default_init_max: the greatest initial count in a search, or None for the problem's r.
    """

    by_rule: ClassVar[bool] = False
    fitted: ClassVar[bool] = False
    inherits: ClassVar[bool] = False
    on_bisectors: ClassVar[bool] = True
    needs_faces: ClassVar[bool] = True
    weights_per_block: ClassVar[int] = 0
    options: ClassVar[tuple[str, ...]] = ()
    seconds: ClassVar[float] = 2e-3
    default_inner: ClassVar[str] = "local"
    default_train_steps: ClassVar[int] = 0
    default_init_max: ClassVar[int | None] = None

    def check(self, problem: Problem, blocks: int) -> None:
        """Refuse, quickly, a problem or a number of blocks that this placement cannot take."""

    def target_for(self, problem: Problem) -> float | None:
        """The accuracy at which a search ends by default, or None for a perfect network."""
        return None

    def typical_generations(self, problem: Problem) -> float:
        """Roughly how long a run of (1+1) is, for planning alone.

        Where blocks are placed for the search, measured runtimes are about 10 M (r + ln M).
        """
        return 10 * problem.classes * (problem.r + math.log(problem.classes))

    @abstractmethod
    def build(self, architecture: Architecture, problem: Problem, seed: int | None) -> "Network":
        """A new network with these counts. A placement that is random draws from `seed`."""

    def fit(self, architecture: Architecture, problem: Problem, **options: Any) -> Any:
        """For a `fitted` placement: its optimiser's whole result, which has a `network`."""
        raise InputError(f"placement {self.name} fits nothing")


class WeightedBlock(NamedTuple):
    """One block of an evolved network.

    Attributes:
        cell: its cell's index, from 0.
        kind: 0, 1 or 2 for the type A, B or C.
        weights: the numbers that the placement gives a block.
    """

    cell: int
    kind: int
    weights: tuple[float, ...]


@dataclass(frozen=True)
class InheritingPlacement(Placement, ABC):
    """A placement under which an offspring keeps its parent's blocks, and is then trained."""

    inherits = True

    def build(self, architecture: Architecture, problem: Problem, seed: int | None) -> "Network":
        raise InputError(
            f"placement {self.name} gives an architecture no network, as its weights come from a "
            f"search. Run `geonas search --placement {self.name} --save FILE`, and then use "
            "--network FILE. In Python, use evolve(...).network"
        )

    @abstractmethod
    def blocks_of(self, network: "Network") -> list[WeightedBlock]:
        """The blocks of a torch network, by cell and type: the inverse of `network`."""

    @abstractmethod
    def network(self, problem: Problem, blocks: Sequence[WeightedBlock]) -> "Network":
        """The torch network that has these blocks."""

    @abstractmethod
    def default_budget(self, problem: Problem) -> int:
        """The generations after which a run is cut off, unless the algorithm sets them."""


PLACEMENTS: Registry[Placement] = Registry(
    "placement",
    *(f"geonas.placements.{name}" for name in ("paper", "fitted", "inherited", "free")),
)
