"""An algorithm on a problem: checked, and with all that follows from the two together."""

import math
from functools import cached_property
from typing import Any

import numpy as np

from geonas.base import limits
from geonas.base.checks import expect
from geonas.base.errors import InputError
from geonas.base.notes import note
from geonas.placements.base import PLACEMENTS, InheritingPlacement, Placement
from geonas.placements.free import Free
from geonas.problem.disk import Problem, Score, no_areas
from geonas.problem.front import check_front_size
from geonas.problem.mcc import check_problem, need_faces
from geonas.problem.points import Points
from geonas.search.algorithm import Algorithm, own_sources, parts_of
from geonas.search.custom.decorators import OwnPart
from geonas.search.custom.evaluators import NoisyEvaluator
from geonas.search.custom.operators import CustomPart
from geonas.search.evaluators.examples import point_set
from geonas.search.evaluators.points import Paired
from geonas.search.evaluators.runs import RunEvaluator
from geonas.search.evaluators.validation import RESAMPLES, Sampling, points_for
from geonas.search.gsemo import exact_front
from geonas.search.individuals import Individual
from geonas.search.parts import SELECTIONS
from geonas.search.records import Cost, run_record
from geonas.search.result import Evolved
from geonas.search.room import room_for
from geonas.search.scores import FloatScale, packed_scale
from geonas.search.start import is_network, placement_of, sized, start_network
from geonas.search.weights.block import BLOCK_MEMORY
from geonas.streams.splitmix import setting_key

DEFAULT_BUDGET = 1_000_000
"""The generations of a search that is not sure to end."""

FRONT_BUDGET = 1_000_000_000
"""Those of a search for a known front, some point of which a mutation may never reach."""

_ENDLESS = 10**12  # generations, which take hours even at the highest speed
_FLOAT_IMPROVEMENTS = 2**16  # a generous guess, where accuracy can rise by any amount


class SearchPlan:
    """Refuses a search that cannot run, before it starts, and knows all about one that can.

    Args:
        problem: what is searched.
        algorithm: how.
        start: an architecture or a network that fills the initial population, if that is not drawn.

    Attributes:
        parts: the algorithm's operators and evaluator.
        own: the user's own code, by the field of the algorithm that holds it.
        placement: the algorithm's, or the one that the problem or the start implies.
        given_start: the start as it was given.
        start: the same as an individual.
        size: the second objective, if there is one.
        sampling: the validation set's settings, if there is one.
        resample: None for exact fitnesses, and else when the noise is drawn anew.
        offspring: λ.
        parents: μ; for GSEMO, the 1 that it starts with.
        genes: how many counts an architecture has, 3(M − 1).
        init_max: the greatest initial count.
        train_steps: T.
        target: the accuracy at which a run ends, or None for a perfect network or a whole front.
        block_cost: what a block must earn, or None unless weights are learnt from points.
        cost: counts evaluations.
    """

    def __init__(self, problem: Problem, algorithm: Algorithm, start: Any = None) -> None:
        expect("algorithm", algorithm, Algorithm, "Algorithm()")
        self.problem = problem = check_problem(problem)
        self.algorithm = algorithm
        self.own = own_sources(algorithm)

        network = start if is_network(start) else None
        self.given_start = start
        self.start: Individual | None = None
        if start is not None:
            counts = start if network is None else network.architecture
            self.start = Individual(sized(problem.classes, "start", counts))
        self.placement = placement = _placement_for(problem, algorithm, network)
        self.parts = parts_of(algorithm, placement)
        if network is not None:
            is_edited = self.parts.evaluator.network_edit is not None
            self.start = start_network(network, problem, placement, is_edited=is_edited)

        self.size = (algorithm.size or "blocks") if self.parts.selection.archives else None
        self.resample = None
        if algorithm.validation is not None:
            self.resample = algorithm.resample or RESAMPLES[0]
        elif isinstance(algorithm.evaluator, NoisyEvaluator):
            self.resample = "evaluation" if algorithm.evaluator.rescore else "never"
        rescores = self.resample not in (None, "never")
        self.sampling = None
        if algorithm.validation is not None:
            self.sampling = Sampling(algorithm.validation, rescores, self.resample == "evaluation")

        self.offspring = algorithm.population
        self.parents = 1 if self.size else algorithm.parents or algorithm.population
        self.genes = 3 * (problem.classes - 1)
        self.init_max = algorithm.init_max or placement.default_init_max or problem.r
        self.train_steps = _train_steps_for(placement, algorithm)
        self.target = algorithm.target or (None if self.size else placement.target_for(problem))
        self.block_cost = self._block_cost()
        self.cost = Cost(self.parents, self.offspring, self.train_steps, rescores)
        self._check()

    def _block_cost(self) -> float | None:
        given = self.algorithm.block_cost
        if not self.learns_points:
            if given is not None:
                raise InputError(
                    "block_cost is in training points, so it goes with labelled points, or with "
                    "validation under the placements inherited and free"
                )
            return None
        if given is None and self.size is None:
            given = default_block_cost(self.problem)
        return given or 0.0

    @property
    def learns_points(self) -> bool:
        """Whether weights are trained on labelled points: a problem's, or a validation set."""
        return self.placement.inherits and not (self.problem.has_areas and self.sampling is None)

    def _check(self) -> None:
        problem = self.problem
        cells = problem.classes - 1
        limits.POPULATION_CELLS.check(max(self.parents, self.offspring) * cells)
        for operator in self.parts.operators:
            operator.check(problem)
            operator.check_placement(self.placement)
        self.parts.evaluator.check(problem, self.placement, self.genes * self.init_max)
        if self.size and not self.placement.inherits:
            limits.POPULATION_CELLS.check(problem.n * cells, "GSEMO keeps about n members")
        if self.size and self._knows_front:
            check_front_size(problem, self.size)
        self._check_noise()
        self._check_cap()
        self._check_activity()
        self._check_crossover()
        room_for(self, growth=1)

    def _check_noise(self) -> None:
        if self.sampling is not None and not self.problem.has_areas:
            raise no_areas(self.problem, "validation", "Hold some out with a test share")
        if self.cost.rescores and self.placement.inherits:
            raise InputError(
                f"under the placement {self.placement.name} the points are a training set: each "
                "step compares two networks on them, so they stay. Leave out resample"
            )
        if self.learns_points and not self.parts.evaluator.takes_points:
            raise no_areas(self.problem, "this evaluator", "Use the evaluator network or forward")
        if self.learns_points:
            limits.POINTS.check(self.training_points)
            limits.POINT_CLASSES.check(self.training_points * self.problem.classes)
        if self.cost.rescores and self.size:
            raise InputError(
                "selection gsemo keeps what nothing dominates, which new scores would undo. Leave "
                "out resample, or give a NoisyEvaluator rescore=False"
            )

    def _check_cap(self) -> None:
        cap = self.algorithm.max_blocks
        if cap is None:
            return
        if self.largest_start > cap and self.start is not None:
            raise InputError(f"start has {self.largest_start:,} blocks, but max_blocks is {cap:,}")
        if self.largest_start > cap:
            fitting = cap // self.genes
            remedy = f", or set init_max to {fitting:,}" if fitting else ""
            raise InputError(
                f"a start on {self.problem} may have {self.largest_start:,} blocks, but "
                f"max_blocks is {cap:,}. Raise that{remedy}"
            )
        smallest = self.genes * self.problem.r  # 3r blocks in each cell, by Lemma 3.2
        seeks_optimum = self.target is None and self.size is None
        if self.follows_lemma and seeks_optimum and cap < smallest:
            note(
                f"the smallest optimum of {self.problem} has {smallest:,} blocks, so with "
                f"max_blocks={cap} every run goes on to its budget"
            )

    def _check_crossover(self) -> None:
        crossover = self.parts.crossover
        if self.placement.inherits and not crossover.compiles:
            note(
                "a plain crossover returns only counts, so no block of the mate is inherited. "
                "Decorate it with @geonas.crossover, and use x.take(cell, mate)"
            )
        if crossover.mates and self.problem.classes == 2 and "crossover" not in self.own:
            note(
                f"crossover {crossover.spelled} exchanges whole cells, and a problem with two "
                "classes has only one. So it mixes nothing"
            )

    def _check_activity(self) -> None:
        is_endless = self._activity < 1 and self._typical_generations > _ENDLESS
        if is_endless and self.budget is None:
            raise InputError(
                f"outer {self.algorithm.outer} with inner {self.parts.inner.spelled} changes "
                f"hardly any offspring, so a run on {self.problem} would not end. Raise the rate, "
                "or set max_generations"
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
    def largest_start(self) -> int:
        """The most blocks that an initial individual can have."""
        return self.genes * self.init_max if self.start is None else self.start.architecture.blocks

    @property
    def training_points(self) -> int:
        """How many labelled points a search sees: the problem's, or a validation set."""
        if isinstance(self.problem, Points):
            return len(self.problem.train_labels)
        return self.algorithm.validation or 0

    @property
    def has_goal(self) -> bool:
        """Whether one individual can end a run.

        GSEMO looks for a front. On labelled points, no fitness is known to be the best.
        """
        return self.target is not None or (self.size is None and self.problem.has_areas)

    @property
    def only_improves(self) -> bool:
        """Whether a run ends on the most accurate individual that it has had."""
        return self.resample is None and self.problem.has_areas

    @property
    def _knows_front(self) -> bool:
        """Whether GSEMO's goal is Lemma 3.2's front. There is none of neurons under a cap."""
        cap_is_on_size = self.algorithm.max_blocks is None or self.size == "blocks"
        return self.follows_lemma and cap_is_on_size and not (self.has_goal or self.resample)

    @property
    def front(self) -> dict[int, Score] | None:
        """The fitness at each size of the front that ends a run, if there is one."""
        if self.size is None or not self._knows_front:
            return None
        return exact_front(self.problem, self.size, self.algorithm.max_blocks)

    @property
    def follows_lemma(self) -> bool:
        """Whether the true fitness is that of Lemma 3.2, by whatever route."""
        return self.problem.has_formula and self.placement.by_rule and "evaluator" not in self.own

    @property
    def default_budget(self) -> int | None:
        """The most generations of a run, if the algorithm sets none. None means no limit."""
        if isinstance(self.placement, InheritingPlacement):
            return self.placement.default_budget(self.problem)
        if self.own or self.resample:
            return DEFAULT_BUDGET
        if self.size:
            return FRONT_BUDGET if self._knows_front else DEFAULT_BUDGET
        has_a_way_up = self.problem.has_formula and self.algorithm.max_blocks is None
        return None if has_a_way_up and self.parts.selection.is_elitist else DEFAULT_BUDGET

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
    def decorated(self) -> str:
        """The user's decorated parts, as a message names them, or "" if there are none."""
        return ", ".join(repr(code) for code in self.own.values() if isinstance(code, OwnPart))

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
        generations = self._typical_generations * (10 if self.resample else 1)
        if self.size:  # each member gets a share of the mutations
            generations *= 5 * self.problem.n if self.problem.has_faces else _ENDLESS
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
    def scales(self) -> tuple[Any, Any]:
        """What a kernel's true scores mean, and what those mean that the selection sees."""
        scale: Any = FloatScale(may_fall=not self.problem.has_areas)
        if self.placement.on_bisectors:
            scale = packed_scale(self.problem)
        sees_points = self.learns_points or self.sampling is not None
        return scale, FloatScale() if sees_points else scale

    @property
    def record_type(self) -> np.dtype[np.void]:
        """What a sweep keeps of each run."""
        return run_record(
            noisy=self.resample is not None,
            archives=self.size is not None,
            inherits=self.placement.inherits,
            on_points=not self.problem.has_areas,
        )

    @property
    def width(self) -> int:
        """The numbers of one block: its weights, and its memory if any part may use that."""
        weights = self.placement.weights_per_block
        has_memory = weights > 0 and (bool(self.decorated) or not self.placement.on_bisectors)
        return weights + BLOCK_MEMORY * has_memory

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
            self.parts.inner.spelled,
            self.offspring,
            crossover.name if isinstance(crossover, CustomPart) else crossover.spelled,
            self.init_max,
        ]
        if not problem.has_formula:
            words.append(problem.digest)
        if algorithm.parents is not None:
            words.append(f"parents={algorithm.parents}")
        if isinstance(algorithm.selection, str) and algorithm.selection != SELECTIONS.default:
            words += [selection.spelled, self.size or ""]
        if isinstance(algorithm.parent_selection, str):
            words.append(f"parent_selection={algorithm.parent_selection}")
        return setting_key(seed, *words), setting_key(seed, *words, "noise")

    def scorer(self, growth: int | None) -> Any:
        """The evaluator's `BlockScorer`, or for counts its `CountScorer` if it has one."""
        evaluator = self.parts.evaluator
        problem, placement = self.problem, self.placement
        if not isinstance(placement, InheritingPlacement):
            return evaluator.count_scorer(problem, points_for(problem, self.sampling))
        slots = room_for(self, growth).slots
        if self.block_cost is None:
            return evaluator.block_scorer(problem, placement, slots)
        points = point_set(problem, self.training_points, with_neighbours=self.block_cost > 0)
        selects = evaluator.point_scorer(problem, placement, points, self.block_cost)
        if not problem.has_areas:
            return selects
        return Paired(selects, evaluator.block_scorer(problem, placement, slots))

    def run_evaluator(self) -> RunEvaluator:
        """What scores architectures in Python, where they decide the network."""
        return self.parts.evaluator.run_evaluator(self.problem, self.placement, self.sampling)

    def audit(self, evolved: Evolved) -> None:
        """Raise `CheckFailed` if the evaluator claims a fitness that the real network lacks."""
        evaluator = self.parts.evaluator
        evaluator.audit(self.problem, self.placement, evolved.individual, evolved.fitness)


def default_block_cost(problem: Problem) -> float | None:
    """ln(N)/4 for N labelled points, in a search with one objective. Other problems have none."""
    if not isinstance(problem, Points):
        return None
    return round(math.log(len(problem.train_labels)) / 4, 3)


def _placement_for(problem: Problem, algorithm: Algorithm, start_network: Any) -> Placement:
    """The algorithm's placement. The default is the plainest that problem and start allow."""
    placement = PLACEMENTS.parse(algorithm.placement)
    if algorithm.placement == PLACEMENTS.default and not problem.has_faces:
        return Free()
    if algorithm.placement == PLACEMENTS.default and start_network is not None:
        return placement_of(start_network, problem)
    if placement.needs_faces:
        need_faces(problem, f"the placement {placement.name}", "Use the placement free")
    return placement


def _train_steps_for(placement: Placement, algorithm: Algorithm) -> int:
    if (algorithm.train_steps or algorithm.training) and not placement.inherits:
        inheriting = " or ".join(variant.name for variant in PLACEMENTS if variant.inherits)
        option = "train_steps" if algorithm.train_steps else "training"
        raise InputError(
            f"{option} trains inherited weights, which the placement {placement.name} does not "
            f"have. Use the placement {inheriting}"
        )
    if algorithm.train_steps is not None:
        return algorithm.train_steps
    if algorithm.training and placement.default_train_steps == 0:
        raise InputError(f"{algorithm.training!r} would never be called. Set train_steps")
    return placement.default_train_steps
