"""One run of ENAS in the plain loop, a generation at a time."""

from collections.abc import Sequence
from dataclasses import fields, is_dataclass
from itertools import chain
from typing import TYPE_CHECKING, Any

import numpy as np

from geonas.base import limits
from geonas.base.checks import expect, seed_or_draw, whole
from geonas.base.errors import InputError, quote
from geonas.compiling.kernels import plain
from geonas.problem.architecture import Architecture, ArchitectureLike
from geonas.problem.disk import Problem
from geonas.problem.mcc import check_problem
from geonas.search.algorithm import Algorithm
from geonas.search.custom.copies import fresh_objects
from geonas.search.custom.operators import sized
from geonas.search.engine.plain_population import Scored
from geonas.search.evaluators.runs import Candidate, RunEvaluator
from geonas.search.individuals import Individual, NothingCarried, RowStore
from geonas.search.plan import SearchPlan
from geonas.search.scores import Fitness, FitnessScale
from geonas.streams.splitmix import Stream, run_state

if TYPE_CHECKING:
    from geonas.network.classifier import Network


class Search:
    """Ask for architectures, score them however you like, and tell the scores.

    The first `ask` gives the μ initial parents, and each later one a generation's λ offspring,
    followed by the parents if the algorithm scores them again. Fitnesses need only be comparable;
    higher is better. When to stop is up to the caller.

    Where weights are inherited, an architecture does not tell the network, and training needs
    scores of its own. Such a search goes by `step`, and refuses `ask`.

    Args:
        problem: an `Mcc`, `Shapes` or any `Problem`.
        algorithm: by default the paper's (1+1).
        seed: without one, a seed is drawn.
        run: with `seed`, names one run of a sweep.
        start: an architecture that fills the initial population.

    Attributes:
        algorithm: the run's own, whose operator objects are copies of the ones given.
        parents: the population, or GSEMO's archive by rising size. In a population, you may replace
            members, together with their `fitnesses`.
        fitnesses: the parents'.
        best: the best architecture so far by what was told. None before a `tell`.
        best_fitness: its fitness.
        generations: how many generations of offspring have been told.
        evaluations: how many fitnesses have been told, and training steps taken.
        noise: the run's noise stream, a `random.Random` apart from the mutations'.

    >>> from geonas import Mcc, lemma
    >>> search = Search(Mcc(3, 2), seed=1)
    >>> while search.best_fitness != (12, 12):
    ...     search.tell([lemma(x, r=2).score for x in search.ask()])
    >>> lemma(search.best, r=2).accuracy
    1.0
    """

    def __init__(
        self,
        problem: Problem,
        algorithm: Algorithm | None = None,
        *,
        seed: int | None = None,
        run: int = 0,
        start: ArchitectureLike | None = None,
    ) -> None:
        algorithm = algorithm or Algorithm()
        expect("algorithm", algorithm, Algorithm, "Algorithm()")
        classes = check_problem(problem).classes
        self.problem = problem
        self.algorithm = fresh_objects(algorithm)
        self.seed = seed_or_draw(seed)
        self.run = limits.RUNS.check(whole("run", run))
        self.start = None if start is None else sized(classes, "start", start)
        self.plan = plan = SearchPlan(problem, self.algorithm, self.start)
        self.generations = 0
        self.history: dict[int, Any] = {}  # each generation that raised `best_fitness`, and that

        operators_key, noise_key = plan.keys(self.seed)
        self.noise = Stream(run_state(noise_key, self.run))
        self._breeder, selection = plain(*plan.kernels(FitnessScale(plan.problem), compiled=False))
        self._breeder.restart(run_state(operators_key, self.run))
        selection.restart()
        self.population = plan.regime.plain_population(self._breeder, selection)
        self._candidates: list[Candidate] = []
        self._evaluator: RunEvaluator | None = None

    def __getstate__(self) -> dict[str, Any]:
        """An evaluator that holds nothing of the run can be made again, and may not pickle."""
        if self._evaluator is not None and not self._evaluator.has_run_state:
            return vars(self) | {"_evaluator": None}
        return vars(self)

    @property
    def parents(self) -> list[Architecture]:
        parents: list[Architecture] = self.population.parents
        return parents

    @parents.setter
    def parents(self, architectures: list[Architecture]) -> None:
        self.population.parents = architectures

    @property
    def fitnesses(self) -> list[Any]:
        if self.plan.placement.inherits:
            return list(map(self.true_fitness, self.population.members))
        fitnesses: list[Any] = self.population.fitnesses
        return fitnesses

    @fitnesses.setter
    def fitnesses(self, values: list[Any]) -> None:
        self.population.fitnesses = values

    @property
    def best(self) -> Any:
        return self.population.best

    @best.setter
    def best(self, architecture: Any) -> None:
        self.population.best = architecture

    @property
    def best_fitness(self) -> Any:
        if self.plan.placement.inherits and self.parents:
            return self.true_fitness(self.population.best_so_far)
        return self.population.best_fitness

    @best_fitness.setter
    def best_fitness(self, fitness: Any) -> None:
        self.population.best_fitness = fitness

    @property
    def evaluations(self) -> int:
        return int(self.plan.cost.evaluations(self.generations)) if self.parents else 0

    @property
    def network(self) -> "Network":
        """A new torch network of `best`."""
        if not self.parents:
            raise InputError("there is no network before the first tell or step")
        best = self.population.best_so_far
        individual = Individual(best.architecture)
        if self.plan.placement.inherits:
            individual = self.run_evaluator().individual(best.architecture, best.row)
        return self.plan.evolved(individual, best.fitness).network()

    def ask(self) -> list[Architecture]:
        """The architectures to score next. Until `tell`, it gives the same ones again."""
        self._refuse_inherited_weights()
        return [candidate.architecture for candidate in self._next_candidates()]

    def score(self, architecture: ArchitectureLike) -> Fitness:
        """Score as `evolve` would: by the algorithm's evaluator, on the validation set if any.

        Args:
            architecture: one that `ask` gave, or any other.

        Returns:
            A `Score`, or an accuracy.
        """
        self._refuse_inherited_weights()
        return self.run_evaluator()(sized(self.problem.classes, "architecture", architecture))

    def tell(self, fitnesses: Sequence[Any]) -> None:
        """Take the fitnesses of what `ask` gave, and select the next parents.

        Args:
            fitnesses: one for each architecture, in the same order.
        """
        values = list(fitnesses)
        if not self._candidates:
            raise InputError("tell needs an ask before it")
        if len(values) != len(self._candidates) or _has_nan(values):
            raise InputError(
                f"fitnesses must be {len(self._candidates)} values, none NaN and none with a NaN "
                f"in it, not {quote(values)}"
            )
        self._accept_edits()
        self._candidates_scored(values, self._evaluator or NothingCarried())

    def step(self) -> None:
        """Make the initial population or the next generation, and score it by the evaluator."""
        evaluator = self._evaluator or self.run_evaluator()
        if self._candidates:  # from an earlier `ask`
            self._accept_edits()
        self._candidates_scored(list(map(evaluator.score, self._next_candidates())), evaluator)

    def run_evaluator(self, shared: RunEvaluator | None = None) -> RunEvaluator:
        """What scores this run. Runs in turn may share one, which saves making it."""
        if self._evaluator is None:
            self._evaluator = shared or self.plan.run_evaluator()
            self._evaluator.restart(self.noise)
            self._evaluator.begin_generation(self._breeder.x.generation)
        return self._evaluator

    def individual(self, member: Scored) -> tuple[Individual, Fitness]:
        """A member of the population as a whole individual, and the fitness to report for it."""
        whole_individual = self.run_evaluator().individual(member.architecture, member.row)
        return whole_individual, self.true_fitness(member)

    def true_fitness(self, member: Scored) -> Fitness:
        """The fitness to report for a member of the population, whatever its selection saw."""
        return self.run_evaluator().true_fitness(*member)

    def _next_candidates(self) -> list[Candidate]:
        """The candidates that wait for their fitnesses. They are made if none do."""
        if not self._candidates and not self.population.parents:
            self._candidates = self.population.initial_candidates(list(chain(*self.start or ())))
        elif not self._candidates:
            self._breeder.begin_generation(self.generations + 1)
            if self._evaluator is not None:
                self._evaluator.begin_generation(self.generations + 1)
            self._candidates = self.population.next_candidates()
        return self._candidates

    def _accept_edits(self) -> None:
        """Take over any change that the caller has made to the parents since `ask`."""
        if _has_nan(self.population.fitnesses):
            raise InputError(f"a parent's fitness has been set to NaN, in {quote(self.fitnesses)}")
        if self.population.parents:
            self.population.load_parents()

    def _candidates_scored(self, fitnesses: list[Any], carried: RowStore) -> None:
        """Choose the next parents, now that the candidates have these fitnesses."""
        population = self.population
        before = population.best_fitness
        if population.parents:
            population.select(self._candidates, fitnesses, carried)
            self.generations += 1
        else:
            population.begin(self._candidates, fitnesses, carried)
        if before is None or self._has_improved(before):
            self.history[self.generations] = self.best_fitness
        self._candidates = []

    def _has_improved(self, before: Any) -> bool:
        """Whether the last generation, before which the best had this fitness, is one to record."""
        if not self.plan.placement.inherits:
            return bool(self.best_fitness > before)
        scale = self.plan.scale
        recorded = scale.raw(next(reversed(self.history.values())))
        return scale.raw(self.best_fitness) >= scale.next_above(recorded)  # type: ignore[arg-type]

    def _refuse_inherited_weights(self) -> None:
        if self.plan.placement.inherits:
            raise InputError(
                f"ask and tell pass architectures, but under the placement "
                f"{self.plan.placement.name} a fitness depends on inherited weights too. Use "
                "Search.step, or evolve with observe"
            )


def _has_nan(fitness: Any) -> bool:
    """Whether a fitness is NaN, or is compared by parts of which one is. Nothing could beat it."""
    if isinstance(fitness, tuple | list):
        return any(map(_has_nan, fitness))
    if is_dataclass(fitness):
        return _has_nan([getattr(fitness, part.name) for part in fields(fitness) if part.compare])
    differs = fitness != fitness
    return differs if isinstance(differs, bool) else bool(np.asarray(differs).any())
