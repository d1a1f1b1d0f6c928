"""The one place that counts evaluations."""

from typing import Any, NamedTuple


class Cost(NamedTuple):
    """What decides how many evaluations a run takes.

    Attributes:
        parents: μ. Each initial parent is scored once, and not trained.
        offspring: λ.
        train_steps: T. Each step is an evaluation.
        rescores: whether the parents are scored again in each generation.
    """

    parents: int
    offspring: int
    train_steps: int = 0
    rescores: bool = False

    @property
    def per_generation(self) -> int:
        """The evaluations of one generation."""
        rescored = self.parents if self.rescores else 0
        return self.offspring * (1 + self.train_steps) + rescored

    def evaluations(self, generations: Any) -> Any:
        """The evaluations up to the end of so many generations: a number, or an array of them."""
        return self.parents + generations * self.per_generation
