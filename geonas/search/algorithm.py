"""The settings of a search, apart from the state of any run."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from random import Random
from typing import Any, TypeAlias

from geonas.base import limits
from geonas.base.checks import choice, expect, whole
from geonas.base.errors import InputError, quote
from geonas.problem.architecture import Architecture, ArchitectureLike
from geonas.problem.mcc import Mcc, check_problem
from geonas.search.evaluators import (
    EvaluatorLike,
    NetworkEvaluator,
    check_evaluator,
    check_fits,
    has_scorer,
)
from geonas.search.operators import CROSSOVERS, INNERS, OUTERS
from geonas.search.stream import setting_key

Mutation: TypeAlias = Callable[[Architecture, Random], ArchitectureLike]
Crossover: TypeAlias = Callable[[Architecture, Architecture, Random], ArchitectureLike]
Selection: TypeAlias = Callable[[Sequence[Any], Random], Sequence[int]]

DEFAULT_BUDGET = 1_000_000
"""Generations, where a user's own function may put the optimum out of reach."""


@dataclass(frozen=True, kw_only=True)
class Algorithm:
    """(λ+λ)-ENAS, with λ = `population`. The default is the paper's (1+1) on the real network.

    Attributes:
        outer: "one-bit" mutates one cell; "bit-wise" each with probability 1/(M − 1).
        inner: "local" applies one operation to a cell; "global" a Poisson(1) number.
        crossover: "none", "one-point", "uniform", or `crossover(parent, mate, rng)`.
        evaluator: "network", "polygons", "samples", "formula", a `NetworkEvaluator`, or
            `evaluator(architecture)`, which returns a `Score` or an accuracy. 1 is the optimum.
        placement: "paper", "best" or "trained".
        init_max: initial counts are uniform in 1..init_max. None means r.
        max_generations: the budget. None means no limit, or a million with a function of your own.
        mutation: `mutation(architecture, rng)`, in place of `outer` and `inner`.
        selection: `selection(fitnesses, rng)`, which is given the λ offspring's and then the λ
            parents', and returns the indices of λ survivors.
    """

    outer: str = "one-bit"
    inner: str = "local"
    population: int = 1
    crossover: str | Crossover = "none"
    evaluator: EvaluatorLike = "network"
    placement: str = "paper"
    init_max: int | None = None
    max_generations: int | None = None
    mutation: Mutation | None = None
    selection: Selection | None = None

    def __post_init__(self) -> None:
        clean: dict[str, object] = {
            "outer": choice("outer", self.outer, OUTERS),
            "inner": choice("inner", self.inner, INNERS),
            "population": limits.POPULATION.check(whole("population", self.population, 1)),
        }
        clean["evaluator"], clean["placement"] = check_evaluator(self.evaluator, self.placement)
        if not callable(self.crossover):
            clean["crossover"] = choice("crossover", self.crossover, CROSSOVERS)
        if self.init_max is not None:
            clean["init_max"] = limits.COUNT.check(whole("init_max", self.init_max, 1))
        if self.max_generations is not None:
            budget = whole("max_generations", self.max_generations)
            clean["max_generations"] = limits.GENERATIONS.check(budget)
        for name, value in clean.items():
            object.__setattr__(self, name, value)
        for name in ("mutation", "selection"):
            if not (getattr(self, name) is None or callable(getattr(self, name))):
                raise InputError(f"{name} must be a function, not {quote(getattr(self, name))}")
        if self.crossover != "none" and self.population == 1:
            raise InputError("crossover needs a mate: set population to 2 or more, not 1")


def own_parts(algorithm: Algorithm) -> dict[str, Callable[..., Any]]:
    """The user's own functions in an algorithm, by the field that holds each."""
    parts = {name: getattr(algorithm, name) for name in ("mutation", "crossover", "selection")}
    evaluator = algorithm.evaluator
    parts["evaluator"] = evaluator.edit if isinstance(evaluator, NetworkEvaluator) else evaluator
    return {name: part for name, part in parts.items() if callable(part)}


def is_compilable(algorithm: Algorithm) -> bool:
    """Whether the compiled loop can run the algorithm."""
    built_in = set(own_parts(algorithm)) <= {"evaluator"}
    return built_in and has_scorer(algorithm.evaluator, algorithm.placement)


def budget_of(algorithm: Algorithm) -> int | None:
    """The most generations that a run may take."""
    if algorithm.max_generations is None and own_parts(algorithm):
        return DEFAULT_BUDGET
    return algorithm.max_generations


def check_search(problem: Mcc, algorithm: Algorithm) -> None:
    """Refuse a search that cannot run, before it starts."""
    check_problem(problem)
    expect("algorithm", algorithm, Algorithm, "Algorithm()")
    cells = problem.classes - 1
    limits.POPULATION_CELLS.check(algorithm.population * cells)
    blocks = 3 * cells * (algorithm.init_max or problem.r)
    check_fits(problem, algorithm.evaluator, algorithm.placement, blocks)


def check_history(problem: Mcc, algorithm: Algorithm) -> int:
    """About the most improvements that a run can have, if there is room to list them."""
    budget = budget_of(algorithm)
    most = problem.n if budget is None else min(problem.n, budget)
    return limits.HISTORY.check(most, "A sweep keeps no history, and takes any size")


def stream_key(problem: Mcc, algorithm: Algorithm, seed: int) -> int:
    """The key of a setting's streams. The evaluator, placement and budget have no part in it."""
    crossover = "custom" if callable(algorithm.crossover) else algorithm.crossover
    return setting_key(
        seed,
        problem.classes,
        problem.r,
        algorithm.outer,
        algorithm.inner,
        algorithm.population,
        crossover,
        algorithm.init_max or problem.r,
    )
