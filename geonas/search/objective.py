"""Mcc as a benchmark for other people's optimisers."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from geonas.base import limits
from geonas.base.arrays import Floats
from geonas.base.checks import whole
from geonas.base.errors import InputError, import_extra
from geonas.problem.architecture import Architecture
from geonas.problem.mcc import Mcc, check_problem
from geonas.search.evaluators import (
    EvaluatorLike,
    Fitness,
    accuracy_of,
    check_evaluator,
    make_evaluator,
)


class Objective:
    """The accuracy, to be maximised, of a vector of counts: nA, nB, nC of each cell in turn.

    Attributes:
        dimension: 3(M − 1).
        bounds: the least and the greatest count worth trying. Larger ones are allowed.
        evaluations: how many vectors have been scored.

    >>> objective = Objective(Mcc(3, 2), evaluator="formula")
    >>> objective([2, 2, 2, 2, 2, 2]), objective.batch([[0, 3, 0, 1, 3, 0]]).round(4).tolist()
    (1.0, [0.8258])
    """

    def __init__(
        self, problem: Mcc, *, evaluator: EvaluatorLike = "network", placement: str = "paper"
    ) -> None:
        check_problem(problem)
        self.problem, self.evaluations = problem, 0
        self.dimension, self.bounds = 3 * (problem.classes - 1), (0, 2 * problem.r + 1)
        self._choice = check_evaluator(evaluator, placement)
        self._evaluate = make_evaluator(problem, *self._choice)

    def __call__(self, vector: ArrayLike) -> float:
        """The accuracy of one vector. Equal scores give the very same float."""
        return accuracy_of(self.problem, self.fitness(vector))

    def batch(self, vectors: ArrayLike) -> Floats:
        """The accuracy of each row."""
        return np.array([self(row) for row in np.atleast_2d(np.asarray(vectors, dtype=object))])

    def fitness(self, vector: ArrayLike) -> Fitness:
        """The exact pair where the evaluator has one, which tells apart what floats cannot."""
        fitness = self._evaluate(self.architecture(vector))
        self.evaluations += 1
        return fitness

    def architecture(self, vector: ArrayLike) -> Architecture:
        """The architecture that a vector stands for."""
        counts = np.asarray(vector, dtype=object)
        if counts.shape != (self.dimension,):
            raise InputError(
                f"vector must hold {self.dimension} counts, not have the shape {counts.shape}. "
                "Use .batch for several vectors"
            )
        return Architecture(counts.reshape(-1, 3).tolist())

    def as_ioh(self, *, max_count: int | None = None) -> Any:
        """This objective as an integer problem of IOHexperimenter, with counts 0..`max_count`."""
        ioh, r = import_extra("ioh", "ioh"), self.problem.r
        top = self.bounds[1] if max_count is None else whole("max_count", max_count, r)
        return ioh.wrap_problem(
            self.__call__,
            f"Mcc_M{self.problem.classes}_r{r}",
            ioh.ProblemClass.INTEGER,
            dimension=self.dimension,
            optimization_type=ioh.OptimizationType.MAX,
            lb=0,
            ub=limits.COUNT.check(top),
            calculate_objective=lambda _instance, dimension: ([r] * dimension, 1.0),
        )

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_evaluate"}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._evaluate = make_evaluator(self.problem, *self._choice)
