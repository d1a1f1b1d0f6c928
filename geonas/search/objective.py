"""A problem as a benchmark for other people's optimisers."""

import threading
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from geonas.base import limits
from geonas.base.arrays import Floats
from geonas.base.checks import choice, whole
from geonas.base.errors import InputError, import_extra
from geonas.network.placement import PLACEMENTS
from geonas.problem.architecture import Architecture
from geonas.problem.disk import Problem, Score
from geonas.problem.mcc import check_problem
from geonas.problem.size import check_measure, size_of
from geonas.search.algorithm import EvaluatorLike, evaluator_part
from geonas.search.scores import Fitness, accuracy_of
from geonas.search.useful_counts import filling_counts, plainest_optimum

_AUDITED_UP_TO = 2000  # wedges


def ioh_function(problem: Problem) -> tuple[int, str]:
    """The id and the name by which IOHprofiler knows a problem. Its dimension tells M."""
    if problem.has_formula:
        return problem.r, f"Mcc_r{problem.r}"
    return 2**30 + int(problem.digest[:7], 16), f"Problem_{problem.digest[:6]}"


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
        self.problem, self.evaluations, self.size = problem, 0, check_measure(size)
        self._choice = evaluator, choice("placement", placement, PLACEMENTS)
        self._prepare()
        self.dimension = 3 * (problem.classes - 1)
        top = 2 * problem.r + 1 if problem.has_formula else int(filling_counts(problem).max())
        self.bounds = (0, top)

    def _prepare(self) -> None:
        self._clean, placement = check_problem(self.problem), self._choice[1]
        self._part = evaluator_part(*self._choice)
        self._part.check(self._clean, placement, 0)
        self._audits = self._part.stands_in(placement) and self._clean.n <= _AUDITED_UP_TO
        self._evaluate, self._turn = self._part.bind(self._clean, placement), threading.RLock()

    def __call__(self, vector: ArrayLike) -> float:
        """The accuracy of one `vector`, [dimension]. Equal scores give the very same float."""
        return accuracy_of(self._clean, self.fitness(vector))

    def batch(self, vectors: ArrayLike) -> Floats:
        """The accuracy of each row of `vectors`: [rows, dimension] → [rows]."""
        return np.array([self(row) for row in np.atleast_2d(np.asarray(vectors, dtype=object))])

    def both(self, vector: ArrayLike) -> tuple[float, int]:
        """The accuracy of `vector`, to be maximised, and its size, to be minimised."""
        return self(vector), size_of(self.architecture(vector), self.size)

    def fitness(self, vector: ArrayLike) -> Fitness:
        """The `Score` of `vector`, if the evaluator has one. It tells apart what floats cannot."""
        architecture = self.architecture(vector)
        with self._turn:  # an incremental evaluator holds the last architecture
            fitness = self._evaluate(architecture)
            self.evaluations += 1
            if self._audits and self.evaluations.bit_count() == 1:
                self._part.audit(self._clean, architecture, fitness)  # type: ignore[arg-type]
        return fitness

    def architecture(self, vector: ArrayLike) -> Architecture:
        """The architecture that `vector` stands for."""
        counts = np.asarray(vector, dtype=object)
        if counts.shape != (self.dimension,):
            raise InputError(
                f"vector must hold {self.dimension} counts, not have the shape {counts.shape}. "
                "Use .batch for several vectors"
            )
        return Architecture(counts.reshape(-1, 3).tolist())

    def as_ioh(self, *, max_count: int | None = None) -> Any:
        """This objective for IOHexperimenter, with the function id that `report --ioh` gives.

        Args:
            max_count: the counts' upper bound, by default that of `bounds`.

        Returns:
            An integer problem of `ioh`, whose final target is the optimum itself.
        """
        ioh, problem = import_extra("ioh", "ioh"), self._clean
        if problem.accuracy(Score(problem.n, problem.n - 1)) == 1:
            raise InputError(f"a segment of {problem} is too thin to show in ioh's floats")
        best = plainest_optimum(problem).ravel().tolist()
        top = self.bounds[1] if max_count is None else whole("max_count", max_count, max(best))
        number, name = ioh_function(problem)
        wrapped = ioh.wrap_problem(
            self.__call__,
            name.replace("Mcc", f"Mcc_M{problem.classes}"),
            ioh.ProblemClass.INTEGER,
            dimension=self.dimension,
            optimization_type=ioh.OptimizationType.MAX,
            lb=0,
            ub=limits.COUNT.check(top),
            calculate_objective=lambda _instance, _dimension: (best, 1.0),
        )
        wrapped.set_id(number)
        wrapped.set_final_target(problem.segment_area / 2 / np.pi)
        return wrapped

    def __getstate__(self) -> dict[str, Any]:
        made = ("_clean", "_part", "_audits", "_evaluate", "_turn")
        return {name: value for name, value in vars(self).items() if name not in made}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update({"size": "blocks"} | state)
        self._prepare()
