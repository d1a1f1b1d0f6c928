"""The fitness at which a search for one objective ends."""

from typing import Any, Literal, NamedTuple

from geonas.problem.disk import Problem
from geonas.search.scores import Fitness, Scale, accuracy_of, is_optimum


class Goal(NamedTuple):
    """A perfect classifier, or a target accuracy.

    Attributes:
        problem: what is searched.
        target: the accuracy that is enough, or None if only a perfect classifier is.
    """

    problem: Problem
    target: float | None

    @property
    def stop_reason(self) -> Literal["optimum", "target"]:
        """What a result says of a run that met this goal."""
        return "optimum" if self.target is None else "target"

    def is_met(self, fitness: Fitness) -> bool:
        """Whether a fitness ends the run."""
        if self.target is None:
            return is_optimum(self.problem, fitness)
        return accuracy_of(self.problem, fitness) >= self.target

    def least_score(self, scale: Scale) -> Any:
        """The least raw score on this scale that ends the run."""
        return scale.perfect() if self.target is None else scale.least_with(self.target)
