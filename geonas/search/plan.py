"""An algorithm on a problem: checked, and with all that follows from the two together."""

import math
from functools import cached_property
from typing import Any

import numpy as np

from geonas.base import limits
from geonas.base.arrays import Ints
from geonas.base.checks import expect
from geonas.compiling.kernels import zeros
from geonas.problem.disk import Problem
from geonas.problem.mcc import check_problem
from geonas.problem.size import size_of
from geonas.search.algorithm import (
    Algorithm,
    is_noisy,
    own_sources,
    parts_of,
    rescores,
    sampling_of,
)
from geonas.search.custom.operators import Own
from geonas.search.engine.archive import front_scores
from geonas.search.engine.breeding import Breeder, Population, new_population
from geonas.search.evaluators.base import Judge
from geonas.search.offspring import MEMORY, Mate, new_offspring
from geonas.search.parts import SELECTIONS, Context
from geonas.search.useful_counts import plainest_optimum
from geonas.streams.rng import Rng
from geonas.streams.splitmix import Stream, setting_key

DEFAULT_BUDGET = 1_000_000
"""Generations, where the optimum may be out of reach."""
FRONT_BUDGET = 1_000_000_000
"""The same for a known front, of which a mutation may never reach some point."""


class Job:
    """Refuses a search that cannot run, before it starts, and makes the records of one that can."""

    def __init__(self, problem: Problem, algorithm: Algorithm) -> None:
        expect("algorithm", algorithm, Algorithm, "Algorithm()")
        self.problem, self.algorithm = check_problem(problem), algorithm
        self.parts, self.own = parts_of(algorithm), own_sources(algorithm)
        self.offspring, self.parents = (
            algorithm.population,
            algorithm.parents or algorithm.population,
        )
        self.init_max = algorithm.init_max or self.problem.r
        self.sampling, self.noisy = sampling_of(algorithm), is_noisy(algorithm)
        self.rescores = rescores(algorithm)
        self.size = (algorithm.size or "blocks") if self.parts.selection.archives else None
        cells = self.problem.classes - 1
        limits.POPULATION_CELLS.check(max(self.parents, self.offspring) * cells)
        self.parts.evaluator.check(self.problem, algorithm.placement, 3 * cells * self.init_max)
        if self.size is not None:
            limits.POPULATION_CELLS.check(self.problem.n * cells, "GSEMO keeps about n members")

    @property
    def is_standard(self) -> bool:
        """Whether the true fitness is that of Lemma 3.2, by whatever route."""
        paper = self.algorithm.placement == "paper" and "evaluator" not in self.own
        return paper and self.problem.has_formula

    @property
    def budget(self) -> int | None:
        """The most generations that a run may take."""
        if self.algorithm.max_generations is not None:
            return self.algorithm.max_generations
        if self.size is not None and self.is_standard and not self.own:
            return FRONT_BUDGET
        elitist = self.parts.selection.accepts_ties is not None and not self.noisy
        return None if elitist and self.problem.has_formula and not self.own else DEFAULT_BUDGET

    @property
    def compiles(self) -> bool:
        """Whether the compiled loop should be able to run it."""
        incremental = self.parts.evaluator.is_incremental(self.algorithm.placement)
        return incremental and all(part.compiles for part in self.parts)

    @cached_property
    def front(self) -> Ints | None:
        """The scores that GSEMO has to find, where they are known."""
        return front_scores(self.problem, self.size) if self.size and self.is_standard else None

    @property
    def reference(self) -> int:
        """The size at which GSEMO's hypervolume ends."""
        return 1 + size_of(plainest_optimum(self.problem).tolist(), str(self.size))

    def evaluations(self, generations: Any) -> Any:
        """What so many generations cost."""
        return self.parents + generations * (self.offspring + self.parents * self.rescores)

    @property
    def expected_evaluations(self) -> float:
        """A rough guess at the length of a run, good for planning and for nothing else."""
        problem, budget = self.problem, self.budget
        generations = 10 * problem.classes * (problem.r + math.log(problem.classes))
        generations *= 5 * problem.n if self.size else 10 if self.noisy else 1
        return float(self.evaluations(generations if budget is None else min(generations, budget)))

    def check_history(self) -> int:
        """About the most improvements that a run can have, if there is room to list them."""
        most = self.problem.n if self.budget is None else min(self.problem.n, self.budget)
        return limits.HISTORY.check(most, "A sweep keeps no history, and takes any size")

    def keys(self, seed: int) -> tuple[int, int]:
        """The keys of the runs' streams and of their noise.

        The evaluator, validation set, placement and budget have no part in them, nor has a user's
        code. What the paper lacks is named only where it is used, so the paper's keys never change.
        """
        problem, algorithm, selection = self.problem, self.algorithm, self.parts.selection
        crossover = self.parts.crossover
        words: list[int | str] = [problem.classes, problem.r, algorithm.outer, algorithm.inner]
        words += [
            self.offspring,
            crossover.name if isinstance(crossover, Own) else crossover.spelled,
        ]
        words += [self.init_max, *([] if problem.has_formula else [problem.digest])]
        words += [f"parents={algorithm.parents}"] * (algorithm.parents is not None)
        if not isinstance(selection, Own) and selection.spelled != SELECTIONS.default:
            words += [selection.spelled, self.size or ""]
        return setting_key(seed, *words), setting_key(seed, *words, "noise")

    def records(self, gauge: Any, *, compiled: bool, room: int = 0) -> tuple[Breeder, Any]:
        """A breeder and a selection's record, on arrays. `room` is that of an archive."""
        x, parts = new_offspring(self.problem), self.parts
        context = Context(
            self.problem, room or self.parents, self.offspring, x, gauge, compiled, Stream()
        )
        breeder = Breeder(
            x,
            x._replace(memory=np.zeros(MEMORY)),
            Mate(zeros(0), x.cells),
            Rng(np.zeros(1, np.uint64)),
            parts.outer.rule(context, parts.inner),
            parts.crossover.rule(context),
            parts.crossover.mates,
            self.init_max,
        )
        return breeder, parts.selection.rule(context)

    def population(self) -> Population:
        """Room for the parents and their offspring."""
        contestants = self.parts.selection.contestants or int(self.algorithm.parents is not None)
        length = 3 * (self.problem.classes - 1)
        return new_population(self.parents, self.offspring, length, contestants)

    def judge(self) -> Judge:
        """What scores for the plain loop."""
        return self.parts.evaluator.judge(self.problem, self.algorithm.placement, self.sampling)
