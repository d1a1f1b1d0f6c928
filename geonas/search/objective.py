"""A problem as a benchmark for other people's optimisers."""

import threading
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from geonas.base import limits
from geonas.base.arrays import Floats
from geonas.base.checks import whole
from geonas.base.errors import InputError, import_extra, quote
from geonas.placements.base import PLACEMENTS
from geonas.problem.architecture import Architecture
from geonas.problem.disk import Problem
from geonas.problem.mcc import check_problem, need_faces
from geonas.problem.size import check_measure, size_of
from geonas.search.algorithm import EvaluatorLike, evaluator_part
from geonas.search.custom.evaluators import NoisyEvaluator
from geonas.search.individuals import Individual
from geonas.search.ioh_functions import function_id, hides_a_segment, name_with_classes
from geonas.search.scores import Fitness, accuracy_of
from geonas.search.useful_counts import filling_counts, plainest_optimum

_AUDITED_UP_TO = 2000  # wedges

_ioh_function_names: dict[int, str] = {}  # by the id that `as_ioh` has given each in this process


class Objective:
    """The accuracy, to be maximised, of a vector of counts: nA, nB, nC of each cell in turn.

    Threads may share one, and take turns in it. On tables, the 1st, 2nd, 4th, 8th… answer is
    audited by a forward pass, up to 2,000 wedges.

    Args:
        problem: an `Mcc` or any `Problem`.
        evaluator: as in `Algorithm`.
        placement: "paper", "best" or "trained".
        size: the second objective of `both`: "blocks" or "neurons".

    Attributes:
        dimension: 3(M − 1).
        bounds: the least and the greatest count worth trying. Larger ones are allowed.
        evaluations: how many vectors have been scored.

    >>> from geonas import Mcc
    >>> objective = Objective(Mcc(3, 2), evaluator="formula")
    >>> objective([2, 2, 2, 2, 2, 2]), objective.batch([[0, 3, 0, 1, 3, 0]]).round(4).tolist()
    (1.0, [0.8258])
    """

    def __init__(
        self,
        problem: Problem,
        *,
        evaluator: EvaluatorLike = "network",
        placement: str = "paper",
        size: str = "blocks",
    ) -> None:
        self.problem = problem
        self.evaluations = 0
        self.size = check_measure(size)
        self._choice = evaluator, PLACEMENTS.parse(placement).spelled
        self._prepare()
        self.dimension = 3 * (problem.classes - 1)
        top = 2 * problem.r + 1 if problem.has_formula else int(filling_counts(problem).max())
        self.bounds = (0, top)

    def _prepare(self) -> None:
        """Make what is left out of a pickle."""
        evaluator, placement_name = self._choice
        problem = self._checked_problem = check_problem(self.problem)
        placement = self._placement = PLACEMENTS.parse(placement_name)
        need_faces(problem, "an Objective, whose vectors hold only counts,", "Use evolve")
        if placement.inherits:
            raise InputError(
                f"placement {placement.name} gives a vector of counts no accuracy, as its weights "
                "come from a search. Use evolve"
            )
        if isinstance(evaluator, NoisyEvaluator):
            raise InputError("a NoisyEvaluator needs a run's noise: use evolve, Search or sweep")
        self._part = evaluator_part(evaluator, placement)
        self._part.check(problem, placement, blocks=0)
        self._audits = self._part.stands_in(placement) and problem.n <= _AUDITED_UP_TO
        self._evaluate = self._part.run_evaluator(problem, placement).evaluate
        self._lock = threading.RLock()

    def __call__(self, vector: ArrayLike) -> float:
        """The accuracy of one `vector`, [dimension]. Equal scores give the very same float."""
        return accuracy_of(self._checked_problem, self.fitness(vector))

    def batch(self, vectors: ArrayLike) -> Floats:
        """The accuracy of each row of `vectors`: [rows, dimension] → [rows]."""
        return np.array([self(row) for row in np.atleast_2d(np.asarray(vectors, dtype=object))])

    def both(self, vector: ArrayLike) -> tuple[float, int]:
        """The accuracy of `vector`, to be maximised, and its size, to be minimised."""
        return self(vector), size_of(self.architecture(vector), self.size)

    def fitness(self, vector: ArrayLike) -> Fitness:
        """The `Score` of `vector`, if the evaluator has one. It tells apart what floats cannot."""
        architecture = self.architecture(vector)
        with self._lock:  # an incremental evaluator holds the last architecture
            fitness = self._evaluate(architecture)
            self.evaluations += 1
            is_power_of_two = self.evaluations.bit_count() == 1
            if self._audits and is_power_of_two:
                individual = Individual(architecture)
                self._part.audit(self._checked_problem, self._placement, individual, fitness)
        return fitness

    def architecture(self, vector: ArrayLike) -> Architecture:
        """The architecture that `vector` stands for."""
        counts = np.asarray(vector, dtype=object)
        if counts.shape != (self.dimension,):
            raise InputError(
                f"vector must hold {self.dimension} counts, not have the shape {counts.shape}. "
                "Use .batch for several vectors"
            )
        if any(isinstance(count, float | np.floating) and count % 1 > 0 for count in counts):
            raise InputError(
                f"vector must hold whole counts, not {quote(counts.tolist())}. For an optimiser of "
                "real vectors, round them first: objective(numpy.rint(vector).clip(0))"
            )
        return Architecture(counts.reshape(-1, 3).tolist())

    def as_ioh(self, *, max_count: int | None = None) -> Any:
        """This objective for IOHexperimenter, with the function id that `report --ioh` gives.

        If another problem has had that id in this process, it gets the next free one.

        Args:
            max_count: the counts' upper bound, by default that of `bounds`.

        Returns:
            An integer problem of `ioh`, whose final target is the optimum itself.
        """
        ioh = import_extra("ioh", "ioh")
        problem = self._checked_problem
        if hides_a_segment(problem):
            raise InputError(f"a segment of {problem} is too thin to show in ioh's floats")
        best = plainest_optimum(problem).ravel().tolist()
        top = self.bounds[1] if max_count is None else whole("max_count", max_count, max(best))
        number = function_id(problem, _ioh_function_names)
        _ioh_function_names[number] = name_with_classes(problem)
        wrapped = ioh.wrap_problem(
            self.__call__,
            name_with_classes(problem),
            ioh.ProblemClass.INTEGER,
            dimension=self.dimension,
            optimization_type=ioh.OptimizationType.MAX,
            lb=0,
            ub=limits.COUNT.check(top),
            calculate_objective=lambda _instance, _dimension: (best, 1.0),
        )
        wrapped.set_id(number)
        # ioh takes this as a distance from the optimum: half of what one wrong segment costs.
        wrapped.set_final_target(problem.segment_area / 2 / np.pi)
        return wrapped

    def __getstate__(self) -> dict[str, Any]:
        made = ("_checked_problem", "_part", "_audits", "_evaluate", "_lock", "_placement")
        return {name: value for name, value in vars(self).items() if name not in made}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._prepare()
