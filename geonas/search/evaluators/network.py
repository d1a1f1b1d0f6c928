"""The evaluator `network`: tables that were made by running the network, audited against it."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import product
from typing import TYPE_CHECKING, Any

import numpy as np

from geonas.base import limits
from geonas.base.errors import InputError, quote
from geonas.base.notes import note
from geonas.compiling.kernels import zeros
from geonas.placements.base import InheritingPlacement, Placement, WeightedBlock
from geonas.placements.free import Free
from geonas.placements.paper import Paper
from geonas.problem.architecture import Architecture
from geonas.problem.disk import Problem
from geonas.problem.mcc import check_problem
from geonas.search.evaluators.areas.partition import partition_of
from geonas.search.evaluators.areas.scorer import new_scorer
from geonas.search.evaluators.base import EVALUATORS, BlockScorer, Edit
from geonas.search.evaluators.forward import Forward
from geonas.search.evaluators.points import PointScorer
from geonas.search.evaluators.runs import Incremental, RunEvaluator
from geonas.search.evaluators.tables.seats import TableScorer, table_scorer
from geonas.search.evaluators.validation import Sampling, points_for
from geonas.search.evaluators.wedges.scorer import wedge_scorer
from geonas.search.individuals import Individual
from geonas.search.scores import Fitness

if TYPE_CHECKING:
    from geonas.network.classifier import Network

_NO_TABLES = "tables cannot express this edit, so each candidate gets a forward pass"


class NetworkEvaluator:
    """The evaluator `network`, for a network that you have edited.

    The fitness is that of `build_network(architecture, r)` after `edit`, on the probes. So the
    edit's indices address the blocks of each candidate, which may have none. An edit of the hidden
    layer, or of all blocks of a type alike, is tabulated and runs compiled. Any other is run by a
    forward pass for each candidate, with a note. One that splits a face is refused.

    Under the placement inherited, `edit` gets the network of each candidate and training step, and
    only an edit of the hidden layer's weights runs compiled.

    Args:
        edit: changes a `Network` in place.

    >>> from geonas import Mcc
    >>> def deafen(network):
    ...     network.hidden.weight[0] = 0
    >>> print(NetworkEvaluator(deafen).bind(Mcc(3, 2))(Architecture("2,2,2;2,2,2")))
    (8, 8)
    """

    def __init__(self, edit: Callable[["Network"], object]) -> None:
        if not callable(edit):
            raise InputError(f"edit must be a function of a network, not {quote(edit)}")
        self.edit = edit

    def bind(self, problem: Problem) -> Callable[[Architecture], Fitness]:
        """Prepare to score one problem's architectures.

        Args:
            problem: an `Mcc` or any `Problem`.

        Returns:
            A function from an `Architecture` to its `Score`, for one thread at a time.
        """
        problem = check_problem(problem)
        part = Tabulated(self.edit)
        part.check(problem, Paper(), blocks=0)
        return part.run_evaluator(problem, Paper()).evaluate


@EVALUATORS.register
@dataclass(frozen=True)
class Tabulated(Forward):
    """Tables of the network's outputs on the probes, audited by real forward passes.

    A fitted placement has no tables, so there it is the same as `forward`.
    """

    name = "network"
    order = 0
    seconds = 5e-5

    edit: Edit | None = None

    @property
    def network_edit(self) -> Edit | None:
        return self.edit

    def check_placement(self, placement: Placement) -> None:
        if self.edit is not None and placement.fitted:
            raise InputError(
                f"placement {placement.name} fits the unedited network, so it cannot go with a "
                "NetworkEvaluator. Use the evaluator network, or the placement paper"
            )

    def check(self, problem: Problem, placement: Placement, blocks: int) -> None:
        super().check(problem, placement, blocks)
        if placement.inherits and placement.on_bisectors:
            limits.WEDGE_CLASSES.check(problem.n * problem.classes)

    def compiles_under(self, placement: Placement) -> bool:
        return not placement.fitted

    def count_scorer(self, problem: Problem, points: Any) -> TableScorer | None:
        from geonas.search.evaluators.tables.making import edited_tables, standard_tables

        edit = self.edit
        tables = standard_tables(problem) if edit is None else edited_tables(problem, edit)
        if tables is None:
            note(_NO_TABLES)
            return None
        return table_scorer(problem, tables, points)

    def block_scorer(
        self, problem: Problem, placement: InheritingPlacement, slots: int
    ) -> BlockScorer:
        from geonas.search.evaluators.edits import decision_for
        from geonas.search.evaluators.wedges.tables import edited_tables, standard_tables

        edit = self.edit
        if placement.on_bisectors:
            tables = standard_tables(problem) if edit is None else edited_tables(problem, edit)
            if tables is not None:
                return wedge_scorer(problem, tables)
            note(_NO_TABLES)
        elif decision := decision_for(problem, edit):
            return new_scorer(partition_of(problem)[0], decision, slots)
        return super().block_scorer(problem, placement, slots)

    def point_scorer(
        self, problem: Problem, placement: InheritingPlacement, points: Any, block_cost: float
    ) -> BlockScorer:
        from geonas.search.evaluators.edits import decision_for

        decision = decision_for(problem, self.edit)
        if decision is None:
            return super().point_scorer(problem, placement, points, block_cost)
        seated = []
        if placement.on_bisectors:  # the lines are read from the torch network
            seats = product(range(3), range(problem.n))
            every_block = [WeightedBlock(0, kind, (wedge,)) for kind, wedge in seats]
            seated = Free().blocks_of(placement.network(problem, every_block))
        lines_at = np.reshape([block.weights for block in seated], (-1, Free.weights_per_block))
        covers = np.zeros((len(points.x), problem.classes - 1), np.int32)
        return PointScorer(points, decision, lines_at, covers, block_cost, zeros(2))

    def run_evaluator(
        self, problem: Problem, placement: Placement, sampling: Sampling | None = None
    ) -> RunEvaluator:
        points = points_for(problem, sampling)
        if placement.by_rule and (scorer := self.count_scorer(problem, points)):
            return Incremental(problem, scorer)
        return super().run_evaluator(problem, placement, sampling)

    def stands_in(self, placement: Placement) -> bool:
        return not placement.fitted

    def audit(
        self, problem: Problem, placement: Placement, individual: Individual, fitness: Fitness
    ) -> None:
        from geonas.search.evaluators.audit import check_claim

        check_claim(problem, placement, self.edit, individual, fitness)
