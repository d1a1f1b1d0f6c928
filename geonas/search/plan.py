"""An algorithm on a problem: checked, and with all that follows from the two together."""

from functools import cached_property
from typing import Any

import numpy as np

from geonas.base import limits
from geonas.base.checks import expect
from geonas.base.errors import InputError
from geonas.base.notes import note
from geonas.compiling.kernels import zeros
from geonas.placements.base import PLACEMENTS, InheritingPlacement, Placement
from geonas.problem.architecture import Architecture
from geonas.problem.disk import Problem
from geonas.problem.mcc import check_problem, need_faces
from geonas.search.algorithm import Algorithm, own_sources, parts_of
from geonas.search.cost import Cost
from geonas.search.counts_only import CountScorer
from geonas.search.custom.evaluators import NoisyEvaluator
from geonas.search.custom.operators import CustomPart
from geonas.search.engine.breeding import NO_CAP, Breeder
from geonas.search.engine.population import Population, new_population
from geonas.search.evaluators.inheriting import InheritanceMaker, InheritingRunEvaluator
from geonas.search.evaluators.runs import RunEvaluator
from geonas.search.evaluators.validation import RESAMPLES, Sampling, points_for
from geonas.search.evolved import Evolved
from geonas.search.goal import Goal
from geonas.search.individuals import Individual
from geonas.search.offspring import MEMORY, Mate, new_offspring
from geonas.search.parts import SELECTIONS, Context
from geonas.search.regimes.exact import Regime
from geonas.search.regimes.noisy import NoisyRegime, ValidationRegime
from geonas.search.regimes.pareto import ParetoRegime
from geonas.search.scores import Fitness, FloatScale, Scale, packed_scale
from geonas.streams.rng import Rng
from geonas.streams.splitmix import Stream, setting_key

_ENDLESS = 10**12  # generations, which take hours even at the highest speed
_FLOAT_IMPROVEMENTS = 2**16  # a generous guess, where accuracy can rise by any amount


class SearchPlan:
    """Refuses a search that cannot run, before it starts, and makes the kernels of one that can.

    Args:
        problem: what is searched.
        algorithm: how.
        start: the architecture that fills the initial population, if that is not drawn.

    Attributes:
        parts: the algorithm's operators and evaluator.
        own: the user's own code, by the field of the algorithm that holds it.
        placement: the algorithm's, or the one that the problem implies.
        offspring: λ.
        parents: μ.
        genes: how many counts an architecture has, 3(M − 1).
        init_max: the greatest initial count.
        train_steps: T.
        goal: the fitness at which a run ends.
        regime: what depends on noise, or on a second objective.
        cost: counts evaluations.
    """

    def __init__(
        self, problem: Problem, algorithm: Algorithm, start: Architecture | None = None
    ) -> None:
        expect("algorithm", algorithm, Algorithm, "Algorithm()")
        self.problem = check_problem(problem)
        self.algorithm = algorithm
        self.start = start
        self.parts = parts_of(algorithm)
        self.own = own_sources(algorithm)
        self.placement = _placement_for(self.problem, algorithm)
        self.offspring = algorithm.population
        self.parents = algorithm.parents or algorithm.population
        self.genes = 3 * (self.problem.classes - 1)
        self.init_max = algorithm.init_max or self.placement.default_init_max or self.problem.r
        self.train_steps = _train_steps_for(self.placement, algorithm)
        self.goal = Goal(self.problem, algorithm.target or self.placement.default_target)

        cells = self.problem.classes - 1
        limits.POPULATION_CELLS.check(max(self.parents, self.offspring) * cells)
        for operator in self.parts.operators:
            operator.check(self.problem)
        self.parts.evaluator.check_placement(self.placement)
        self.parts.evaluator.check(self.problem, self.placement, self.genes * self.init_max)
        self.regime = self._choose_regime()
        self.cost = Cost(self.parents, self.offspring, self.train_steps, self.regime.rescores)
        self._check_cap()
        self._check_activity()
        self._check_crossover()
        if self.inheritance is not None:
            self.inheritance.room(growth=1)

    def _choose_regime(self) -> Regime:
        algorithm = self.algorithm
        if self.parts.selection.archives:
            return ParetoRegime(self, algorithm.size or "blocks")
        if algorithm.validation is not None:
            sampling = Sampling(algorithm.validation, algorithm.resample or RESAMPLES[0])
            return ValidationRegime(self, sampling)
        if isinstance(algorithm.evaluator, NoisyEvaluator):
            return NoisyRegime(self, "evaluation" if algorithm.evaluator.rescore else "never")
        return Regime(self)

    def _check_cap(self) -> None:
        start = self.start
        cap = self.algorithm.max_blocks
        if cap is None:
            return
        if start is not None and start.blocks > cap:
            raise InputError(f"start has {start.blocks:,} blocks, but max_blocks is {cap:,}")
        if start is None and self.genes * self.init_max > cap:
            fitting = cap // self.genes
            remedy = f", or set init_max to {fitting:,}" if fitting else ""
            raise InputError(
                f"a start on {self.problem} may have {self.genes * self.init_max:,} blocks, but "
                f"max_blocks is {cap:,}. Raise that{remedy}"
            )
        smallest = self.genes * self.problem.r  # 3r blocks in each cell, by Lemma 3.2
        seeks_optimum = self.goal.target is None and self.regime.size is None
        if self.follows_lemma and seeks_optimum and cap < smallest:
            note(
                f"the smallest optimum of {self.problem} has {smallest:,} blocks, so with "
                f"max_blocks={cap} every run goes on to its budget"
            )

    def _check_crossover(self) -> None:
        if self.placement.inherits and not self.parts.crossover.compiles:
            note(
                "a plain crossover returns only counts, so no block of the mate is inherited. "
                "Decorate it with @geonas.crossover, and use x.take(cell, mate)"
            )

    def _check_activity(self) -> None:
        is_endless = self._activity < 1 and self._typical_generations > _ENDLESS
        if is_endless and self.budget is None:
            raise InputError(
                f"outer {self.algorithm.outer} with inner {self.algorithm.inner} changes hardly "
                f"any offspring, so a run on {self.problem} would not end. Raise the rate, or set "
                "max_generations"
            )

    @property
    def _activity(self) -> float:
        """Roughly the chance that a mutation applies any operation."""
        outer, inner = self.parts.outer, self.parts.inner
        activity = outer.activity * inner.activity if outer.uses_inner else outer.activity
        return max(activity, 1 / _ENDLESS**2)  # a product of tiny rates may round to 0

    @property
    def _typical_generations(self) -> float:
        return self.placement.typical_generations(self.problem) / self._activity

    @property
    def target(self) -> float | None:
        """The accuracy at which a run ends, or None for a perfect network."""
        return self.goal.target

    @property
    def follows_lemma(self) -> bool:
        """Whether the true fitness is that of Lemma 3.2, by whatever route."""
        return self.problem.has_formula and self.placement.by_rule and "evaluator" not in self.own

    @property
    def default_budget(self) -> int | None:
        """The most generations of a run, if the algorithm sets none. None means no limit."""
        if isinstance(self.placement, InheritingPlacement):
            return self.placement.default_budget(self.problem)
        return self.regime.default_budget

    @property
    def budget(self) -> int | None:
        """The most generations that a run may take. None means no limit."""
        given = self.algorithm.max_generations
        return self.default_budget if given is None else given

    @property
    def compiles(self) -> bool:
        """Whether the compiled loop should be able to run it."""
        has_scorer = self.parts.evaluator.compiles_under(self.placement)
        return has_scorer and all(operator.compiles for operator in self.parts.operators)

    @property
    def is_audited(self) -> bool:
        """Whether the evaluator only stands in for the network, so that results are audited."""
        return self.parts.evaluator.stands_in(self.placement)

    @property
    def audits_every_run(self) -> bool:
        """Whether a sweep audits all its runs, and not a sample: where areas are worked out."""
        return self.is_audited and not self.placement.on_bisectors

    @property
    def expected_evaluations(self) -> float:
        """A rough guess at the length of a run, good for planning and for nothing else."""
        generations = self._typical_generations * self.regime.slowdown
        if self.budget is not None:
            generations = min(generations, self.budget)
        return float(self.cost.evaluations(generations))

    def check_history(self) -> int:
        """About the most improvements that a run can have, if there is room to list them."""
        most = self.problem.n if self.placement.on_bisectors else _FLOAT_IMPROVEMENTS
        if self.budget is not None:
            most = min(most, self.budget)
        return limits.HISTORY.check(most, "A sweep keeps no history, and takes any size")

    @cached_property
    def scale(self) -> Scale:
        """What the raw scores of the compiled loop mean."""
        return packed_scale(self.problem) if self.placement.on_bisectors else FloatScale()

    @property
    def score_type(self) -> type:
        """The NumPy type of those scores."""
        return np.int64 if self.placement.on_bisectors else np.float64

    @property
    def goal_score(self) -> Any:
        """The least raw score that ends a run."""
        return self.goal.least_score(self.scale)

    def keys(self, seed: int) -> tuple[int, int]:
        """The key of the operators' streams, and that of the streams for noise or for weights.

        The evaluator, validation set, placement, training, cap, target, budget and name have no
        part in them, nor has a user's code; a placement only implies the default `init_max`. What
        the paper lacks is named only where it is used, so the keys of the paper's algorithms never
        change.
        """
        problem, algorithm = self.problem, self.algorithm
        crossover, selection = self.parts.crossover, self.parts.selection
        words: list[int | str] = [
            problem.classes,
            problem.r,
            algorithm.outer,
            algorithm.inner,
            self.offspring,
            crossover.name if isinstance(crossover, CustomPart) else crossover.spelled,
            self.init_max,
        ]
        if not problem.has_formula:
            words.append(problem.digest)
        if algorithm.parents is not None:
            words.append(f"parents={algorithm.parents}")
        if isinstance(algorithm.selection, str) and algorithm.selection != SELECTIONS.default:
            words += [selection.spelled, self.regime.size or ""]
        if isinstance(algorithm.parent_selection, str):
            words.append(f"parent_selection={algorithm.parent_selection}")
        return setting_key(seed, *words), setting_key(seed, *words, "noise")

    def kernels(self, scale: Any, *, compiled: bool) -> tuple[Breeder, Any]:
        """A new breeder and the selection's kernel, on arrays.

        Args:
            scale: that of the scores which the selection sees.
            compiled: whether they are for the compiled loop.
        """
        x = new_offspring(self.problem)
        context = Context(
            problem=self.problem,
            parents=self.parents,
            offspring=self.offspring,
            status=x.status,
            scale=scale,
            compiled=compiled,
            stream=Stream(),
        )
        cap = self.algorithm.max_blocks
        breeder = Breeder(
            x=x,
            x_to_cross=x._replace(memory=np.zeros(MEMORY)),
            mate=Mate(genes=zeros(0), cells=x.cells),
            rng=Rng(np.zeros(1, np.uint64)),
            parent_selection=self.parts.parent_selection.kernel(context),
            crossover=self.parts.crossover.kernel(context),
            mutation=self.parts.outer.kernel(context, self.parts.inner),
            mates=self.parts.crossover.mates,
            init_max=self.init_max,
            max_blocks=NO_CAP if cap is None else cap,
        )
        return breeder, self.parts.selection.kernel(context)

    def population(self, score_type: type = np.int64) -> Population:
        """Room for the parents and their offspring."""
        return new_population(self.parents, self.offspring, self.genes, score_type)

    @property
    def inheritance(self) -> InheritanceMaker | None:
        """What makes the `Individuals` kernel if weights are inherited, and else None."""
        if not isinstance(self.placement, InheritingPlacement):
            return None
        return InheritanceMaker(
            problem=self.problem,
            placement=self.placement,
            evaluator=self.parts.evaluator,
            train_steps=self.train_steps,
            scale=self.scale,
            members=self.parents + self.offspring,
            names_parents=self.algorithm.parents is not None,
            largest_start=self.genes * self.init_max if self.start is None else self.start.blocks,
            max_blocks=self.algorithm.max_blocks,
        )

    def count_scorer(self) -> CountScorer | None:
        """The evaluator's kernel for individuals that are only counts, if it has one."""
        points = points_for(self.problem, self.regime.sampling)
        return self.parts.evaluator.count_scorer(self.problem, points)

    def audit(self, individual: Individual, fitness: Fitness) -> None:
        """Raise `CheckFailed` if the evaluator claims a fitness that the real network lacks."""
        self.parts.evaluator.audit(self.problem, self.placement, individual, fitness)

    def run_evaluator(self) -> RunEvaluator:
        """What scores candidates in the plain loop."""
        if self.inheritance is not None:
            rows = len(self.population().genes)
            return InheritingRunEvaluator(self.inheritance, rows)
        return self.parts.evaluator.run_evaluator(
            self.problem, self.placement, self.regime.sampling
        )

    def evolved(self, individual: Individual, fitness: Fitness) -> Evolved:
        """An individual of this search, with all that it takes to build its network."""
        edit = self.parts.evaluator.network_edit
        return Evolved(individual, fitness, self.problem, self.placement, edit)


def _placement_for(problem: Problem, algorithm: Algorithm) -> Placement:
    """The algorithm's placement. Without faces, the default means the first that needs none."""
    placement = PLACEMENTS.parse(algorithm.placement)
    if not problem.has_faces and algorithm.placement == PLACEMENTS.default:
        placement = next(variant for variant in PLACEMENTS if not variant.needs_faces)()
    if placement.needs_faces:
        need_faces(problem, f"the placement {placement.name}", "Use the placement free")
    return placement


def _train_steps_for(placement: Placement, algorithm: Algorithm) -> int:
    if algorithm.train_steps is None:
        return placement.default_train_steps
    if algorithm.train_steps and not placement.inherits:
        inheriting = " or ".join(variant.name for variant in PLACEMENTS if variant.inherits)
        raise InputError(
            f"train_steps trains inherited weights, which the placement {placement.name} does not "
            f"have. Use the placement {inheriting}"
        )
    return algorithm.train_steps
