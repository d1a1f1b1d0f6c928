"""The evaluator `network`: tables that were made by running the network, audited against it."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import TYPE_CHECKING, Any

from geonas.base.errors import InputError, quote
from geonas.base.notes import note
from geonas.problem.architecture import Architecture
from geonas.problem.disk import Problem, Score
from geonas.problem.mcc import check_problem
from geonas.search.evaluators.base import Incremental, Judge, Watchful
from geonas.search.evaluators.forward import Forward, RealPoints, whole_networks
from geonas.search.evaluators.measured import REMEMBERED_CELLS
from geonas.search.evaluators.tables.seats import TableScorer, table_scorer
from geonas.search.evaluators.validation import Sampling, points_for
from geonas.search.parts import EVALUATORS
from geonas.search.scores import Fitness
from geonas.streams.splitmix import Stream

if TYPE_CHECKING:
    from geonas.network.classifier import Network


class NetworkEvaluator:
    """The evaluator `network`, for a network that you have edited.

    The fitness is that of `build_network(architecture, r)` after `edit`, on the probes. So the
    edit's indices address the blocks of each candidate, which may have none. An edit of the hidden
    layer, or of all blocks of a type alike, is tabulated and runs compiled. Any other is run by a
    forward pass for each candidate, with a note. One that splits a face is refused.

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
        problem, part = check_problem(problem), Tabulated(self.edit)
        part.check(problem, "paper", 0)
        return part.bind(problem, "paper")


@EVALUATORS.register
@dataclass(frozen=True)
class Tabulated(Forward):
    """Tables of the network's outputs on the probes, audited by real forward passes."""

    name = "network"
    order = 0
    seconds = 5e-5

    edit: Callable[["Network"], object] | None = None

    def is_incremental(self, placement: str) -> bool:
        return placement == "paper"

    def scorer(self, problem: Problem, points: Any) -> TableScorer | None:
        from geonas.search.evaluators.tables.audit import edited_tables, standard_tables

        edit = self.edit
        tables = standard_tables(problem) if edit is None else edited_tables(problem, edit)
        if tables is None:
            note("tables cannot express this edit, so each candidate gets a forward pass")
            return None
        return table_scorer(problem, tables, points)

    def bind(self, problem: Problem, placement: str) -> Callable[[Architecture], Fitness]:
        if placement != "paper":
            return Forward().bind(problem, placement)
        return self.judge(problem, placement, None).evaluate

    def judge(self, problem: Problem, placement: str, validation: Sampling | None) -> Judge:
        if placement != "paper":
            return Forward().judge(problem, placement, validation)
        if scorer := self.scorer(problem, points_for(problem, validation)):
            evaluate = Incremental(problem, scorer)
            return Judge(evaluate) if validation is None else _CountedPoints(problem, evaluate)
        from geonas.search.evaluators.tables.audit import edited_network

        build = partial(edited_network, problem, self.edit)
        truth = lru_cache(REMEMBERED_CELLS // problem.classes)(lambda x: self.measure(build(x)))
        if validation is None:
            return Judge(truth)
        return RealPoints(problem, truth, validation, whole_networks(build))

    def stands_in(self, placement: str) -> bool:
        return placement == "paper"

    def audit(self, problem: Problem, claim: Architecture, score: Score) -> None:
        from geonas.search.evaluators.tables.audit import check_claim

        check_claim(problem, self.edit, claim, score)


class _CountedPoints(Watchful):
    """The plain loop's side of a `ValidationSet`."""

    def __init__(self, problem: Problem, evaluate: Incremental) -> None:
        super().__init__(problem, evaluate)
        self._scorer = evaluate.scorer

    def restart(self, noise: Stream) -> None:
        super().restart(noise)
        self._scorer.points.restart(noise.state[0])

    def turn(self, generation: int) -> None:
        super().turn(generation)
        self._scorer.points.turn(generation)

    def observe(self, architecture: Architecture, truth: Fitness) -> float:
        points = self._scorer.points
        return float(points.observe(self._scorer.total[0]) / points.points)
