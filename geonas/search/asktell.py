"""One run of ENAS in Python, a generation at a time."""

from collections.abc import Sequence
from dataclasses import fields, is_dataclass
from functools import cached_property
from itertools import chain
from typing import TYPE_CHECKING, Any

import numpy as np

from geonas.base import limits
from geonas.base.checks import expect, seed_or_draw, whole
from geonas.base.errors import InputError, quote
from geonas.compiling.kernels import plain
from geonas.problem.architecture import Architecture, ArchitectureLike
from geonas.problem.disk import Problem
from geonas.search.algorithm import Algorithm
from geonas.search.copies import fresh_objects
from geonas.search.engine.assembly import new_batch, new_run
from geonas.search.engine.batch import Batch
from geonas.search.engine.reading import evolved_in
from geonas.search.plan import SearchPlan
from geonas.search.scores import Fitness
from geonas.search.start import sized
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
        start: an architecture, or a `Network` with its weights, that fills the initial population.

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
        start: "ArchitectureLike | Network | None" = None,
    ) -> None:
        algorithm = algorithm or Algorithm()
        expect("algorithm", algorithm, Algorithm, "Algorithm()")
        self.problem = problem
        self.algorithm = fresh_objects(algorithm)
        self.seed = seed_or_draw(seed)
        self.run = limits.RUNS.check(whole("run", run))
        self.plan = SearchPlan(problem, self.algorithm, start)
        self.generations = 0
        self.noise = Stream(run_state(self.plan.keys(self.seed)[1], self.run))
        self._has_parents = False
        self._is_half_changed = False
        self._asked: list[Architecture] = []
        self._scoring: Any = None

    def __getstate__(self) -> dict[str, Any]:
        """Without noise the evaluator holds nothing of the run. It may not pickle, and need not."""
        return vars(self) if self.plan.resample else vars(self) | {"_scoring": None}

    @cached_property
    def batch(self) -> Batch:
        """The kernel that holds this one run."""
        plan = self.plan
        run = new_run(plan, self.scoring() if plan.placement.inherits else None, growth=None)
        runs = range(self.run, self.run + 1)
        batch = plain(new_batch(plan, run, None, self.seed, runs, history=1))
        batch.restart()
        return batch

    def scoring(self, shared: Any = None) -> Any:
        """The `RunEvaluator`, or for weights the `BlockScorer`. Runs in turn may share one."""
        if self._scoring is None and self.plan.placement.inherits:
            self._scoring = shared or self.plan.scorer(growth=None)
        elif self._scoring is None:
            self._scoring = shared or self.plan.run_evaluator()
            self._scoring.restart(self.noise)
        return self._scoring

    @cached_property
    def parents(self) -> list[Architecture]:
        return self._architectures(self._parent_members)

    @cached_property
    def fitnesses(self) -> list[Any]:
        population = self.batch.run.population
        members = self._parent_members
        return [self._fitness(population.rows[k], population.scores[k]) for k in members]

    @property
    def _may_be_edited(self) -> bool:
        """Whether the caller has had `parents` or `fitnesses` since the last generation."""
        return "parents" in vars(self) or "fitnesses" in vars(self)

    @property
    def best(self) -> Any:
        run = self.batch.run
        return run.x.individuals.architecture(run.recorder.best_row) if self._has_parents else None

    @property
    def best_fitness(self) -> Any:
        recorder = self.batch.run.recorder
        return self._fitness(recorder.best_row, recorder.best_score) if self._has_parents else None

    @property
    def evaluations(self) -> int:
        return int(self.plan.cost.evaluations(self.generations)) if self._has_parents else 0

    @property
    def network(self) -> "Network":
        """A new torch network of `best`."""
        if not self._has_parents:
            raise InputError("there is no network before the first tell or step")
        run = self.batch.run
        return evolved_in(self.plan, run, run.recorder.best_row).network()

    def ask(self) -> list[Architecture]:
        """The architectures to score next. Until `tell`, it gives the same ones again."""
        self._refuse_inherited_weights()
        if self._asked:
            return self._asked[:]
        run = self.batch.run
        population = run.population
        if self._has_parents:
            self._accept_edits()
            run.x.generation = self.generations  # an ask that failed has made none
            run.begin_generation()
            if self._scoring is not None:
                self._scoring.begin_generation()
            for child in range(population.offspring):
                run.breed(child)
                run.x.save(population.rows[child])
        else:
            for parent in self._asked_members:
                run.draw_counts()
                run.x.save(population.rows[parent])
        self._asked = self._architectures(self._asked_members)
        return self._asked[:]

    def score(self, architecture: ArchitectureLike) -> Fitness:
        """Score as `evolve` would: by the algorithm's evaluator, on the validation set if any.

        Args:
            architecture: one that `ask` gave, or any other.

        Returns:
            A `Score`, or an accuracy.
        """
        self._refuse_inherited_weights()
        seen: Fitness = self.scoring()(sized(self.problem.classes, "architecture", architecture))[0]
        return seen

    def tell(self, fitnesses: Sequence[Any]) -> None:
        """Take the fitnesses of what `ask` gave, and select the next parents.

        Args:
            fitnesses: one for each architecture, in the same order.
        """
        values = list(fitnesses)
        if not self._asked:
            raise InputError("tell needs an ask before it")
        if len(values) != len(self._asked) or _has_nan(values):
            raise InputError(
                f"fitnesses must be {len(self._asked)} values, none NaN and none with a NaN in it, "
                f"not {quote(values)}"
            )
        self._accept_edits()
        recorder = self.batch.run.recorder
        recorder.is_noisy = False  # the caller's values are all that is known from now on
        self._select([(value, value) for value in values])

    def step(self) -> None:
        """Make the initial population or the next generation, and score it by the evaluator."""
        run = self.batch.run
        if self.plan.placement.inherits:
            self._accept_edits()
            self._begin_change()
            if self._has_parents:
                run.step()
            else:
                run.begin()
            self._end_generation()
            return
        evaluate = self.scoring()
        asked = self.ask()
        self._accept_edits()
        self._select(list(map(evaluate, asked)))
        run.recorder.end_generation(self.generations)

    def _select(self, scores: list[tuple[Any, Any]]) -> None:
        """Choose the next parents, now that what was asked has these seen and true scores."""
        run = self.batch.run
        members = self._asked_members
        present = self._architectures(members) if self._may_be_edited else self._asked
        self._begin_change()
        for member, pair, asked, now in zip(members, scores, self._asked, present, strict=True):
            if now == asked:  # else a parent has been replaced since, and keeps its given fitness
                run.give_scores(member, pair)
        if self._has_parents:
            run.select()
        else:
            run.select_initial()
        self._end_generation()

    def _begin_change(self) -> None:
        """Ctrl-C or an error from here to `_end_generation` may part individuals from scores."""
        if self._is_half_changed:
            raise InputError("an interruption or an error has damaged this search. Start anew")
        self._is_half_changed = True

    def _end_generation(self) -> None:
        self.generations = self.batch.run.x.generation
        self._has_parents = True
        self._asked = []
        vars(self).pop("parents", None)
        vars(self).pop("fitnesses", None)
        self._is_half_changed = False

    @property
    def _parent_members(self) -> range:
        population = self.batch.run.population
        return range(population.offspring, population.members if self._has_parents else 0)

    @property
    def _asked_members(self) -> range:
        run = self.batch.run
        population = run.population
        if not self._has_parents:
            return range(population.offspring, population.members)
        return range(population.members if run.rescores else population.offspring)

    def _architectures(self, members: range) -> list[Architecture]:
        population = self.batch.run.population
        return [population.individuals.architecture(population.rows[member]) for member in members]

    def _fitness(self, row: int, score: Any) -> Any:
        """What was told of an individual; or where weights are inherited, its true fitness."""
        recorder = self.batch.run.recorder
        if self.plan.placement.inherits:
            return recorder.scale.fitness(recorder.true_score(row))
        return score

    def _accept_edits(self) -> None:
        """Take over any change that the caller has made to the parents or to their fitnesses."""
        if not self._may_be_edited or self.plan.size is not None:
            return
        run = self.batch.run
        population = run.population
        members = self._parent_members
        if _has_nan(self.fitnesses):
            raise InputError(f"a parent's fitness has been set to NaN, in {quote(self.fitnesses)}")
        if not len(self.parents) == len(self.fitnesses) == len(members):
            raise InputError(f"parents and fitnesses must each keep {len(members)} members")
        if self.plan.placement.inherits:
            if self.parents != self._architectures(members):
                raise InputError("parents that inherit weights cannot be replaced by architectures")
            return
        for member, parent, fitness in zip(members, self.parents, self.fitnesses, strict=True):
            row = population.rows[member]
            before = population.individuals.architecture(row)
            after = sized(self.problem.classes, "a parent", parent)
            population.individuals.genes[row][:] = chain(*after)
            population.scores[member] = fitness
            if not run.recorder.is_noisy:
                population.individuals.true_scores[row] = fitness
            elif after != before:
                population.individuals.true_scores[row] = self.scoring().evaluate(after)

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
