"""Putting the kernels of a plan's parts together."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from geonas.base import limits
from geonas.compiling.kernels import zeros
from geonas.search import training
from geonas.search.candidate import new_candidate
from geonas.search.custom.operators import TrainingStep
from geonas.search.engine.batch import Batch, new_columns
from geonas.search.engine.developers import Counting, Inheritance
from geonas.search.engine.loops import AnyMutation, InPlace, OneOperation, Steps
from geonas.search.engine.recorder import Recorder
from geonas.search.engine.run import NO_CAP, Replacement, Run
from geonas.search.evaluators.examples import tiles_of
from geonas.search.evaluators.formula import FormulaScorer
from geonas.search.evaluators.validation import NoPoints
from geonas.search.individuals import new_individuals
from geonas.search.operation import MOVES
from geonas.search.outer_inner import OuterInner
from geonas.search.parts import Context
from geonas.search.plan import SearchPlan
from geonas.search.population import new_population
from geonas.search.room import room_for
from geonas.search.scores import FitnessScale
from geonas.search.weights.network import NoWeights, new_working_network
from geonas.streams.rng import Rng
from geonas.streams.splitmix import Stream

_DRAWN_AHEAD = 64  # generations of `OneOperation`: any number gives the same runs


def new_run(plan: SearchPlan, scorer: Any, growth: int | None) -> Run:
    """The kernel that makes a plan's runs, on arrays.

    Args:
        plan: the search.
        scorer: its `CountScorer` or its `BlockScorer`; or None if the caller scores the counts.
        growth: for compiled code, how many times their first room the vectors get. None is for
            Python, whose lists grow by themselves.
    """
    problem, parts = plan.problem, plan.parts
    compiled = growth is not None
    scale, seen_scale = plan.scales if scorer is not None else (FitnessScale(problem),) * 2
    room = room_for(plan, growth)
    individuals = new_individuals(
        room.members, plan.genes, scale.dtype, width=plan.width, room=room.blocks, start=plan.start
    )
    population = new_population(individuals, plan.parents, plan.offspring, seen_scale.dtype)
    network: Any = NoWeights()
    if plan.placement.inherits:
        network = new_working_network(
            plan.genes,
            width=plan.width,
            wedges=problem.n if plan.placement.on_bisectors else 0,
            room=room.blocks,
            slots=room.slots,
            train_steps=plan.train_steps,
        )
    x = new_candidate(problem.classes - 1, problem.r, individuals, network)

    def examples() -> Any:
        return scorer.points if plan.learns_points else tiles_of(problem)

    context = Context(
        problem=problem,
        candidate=x,
        population=population,
        scale=seen_scale,
        size=plan.size,
        examples=examples,
        compiled=compiled,
        stream=Stream(),
    )

    selection = parts.selection.kernel(context)
    if not parts.selection.archives:
        selection = Replacement(selection)
    elif plan.front is not None:
        selection.aim_at(plan.front, seen_scale)
    cap = plan.algorithm.max_blocks
    return Run(
        population=population,
        x=x,
        rng=Rng(np.zeros(1, np.uint64)),
        parent_selection=parts.parent_selection.kernel(context),
        crossover=parts.crossover.kernel(context),
        mutation=parts.outer.kernel(context, parts.inner),
        developer=_developer(plan, scorer, context),
        selection=selection,
        recorder=Recorder(
            population=population,
            scale=scale,
            seen_scale=seen_scale,
            goal=scale.goal(plan.target),
            perfect=seen_scale.goal(None),
            has_goal=plan.has_goal,
            is_noisy=plan.resample is not None,
            keeps_copy=plan.cost.rescores or not parts.selection.is_elitist or scorer is None,
            keeps_history=False,
            start=zeros(plan.genes),
            history_generations=zeros(1),
            history_scores=np.zeros(1, scale.dtype),
            best_score=population.scores.item(0),
            last_score=individuals.true_scores.item(0),
            validated_score=individuals.true_scores.item(0),
        ),
        mates=parts.crossover.mates,
        rescores=plan.cost.rescores,
        has_start=plan.start is not None,
        init_max=plan.init_max,
        max_blocks=NO_CAP if cap is None else cap,
    )


def _developer(plan: SearchPlan, scorer: Any, context: Context) -> Counting | Inheritance:
    if not plan.placement.inherits:
        points = NoPoints() if scorer is None else scorer.points
        return Counting(scorer, points, by_gain=plan.resample is None)
    carves = plan.parts.inner.carves and plan.parts.outer.uses_inner
    own = plan.algorithm.training
    if own is not None:
        step = TrainingStep(own.callee(context.compiled), own.arguments())
    elif plan.placement.on_bisectors:
        step = TrainingStep(training.any_wedge, ())
    else:
        step = TrainingStep(training.move_edge, training.UNDER_CARVING if carves else ())
    return Inheritance(
        scorer=scorer,
        points=scorer.points if plan.learns_points else NoPoints(),
        scale=context.scale,
        training=step,
        train_steps=plan.train_steps,
        has_start_weights=plan.start is not None and plan.start.blocks is not None,
        prunes_start=plan.start is None and carves,
    )


def quickest_loop(plan: SearchPlan, run: Run) -> Steps | InPlace:
    """The loop for compiled code. Under free weights, copying a parent costs next to nothing."""
    selection = plan.parts.selection
    # In place no parent is asked for, which a user's choice of parents would notice.
    is_one_plus_one = plan.parents == plan.offspring == 1 and "parent_selection" not in plan.own
    is_on_exact_pairs = plan.placement.on_bisectors and plan.resample is None
    if not (is_one_plus_one and is_on_exact_pairs and selection.is_elitist) or selection.archives:
        return Steps()
    least_gain = int(not selection.accepts_ties)
    all_triangles = plan.problem.n * (plan.problem.n + 1)
    is_one_operation = isinstance(run.mutation, OuterInner) and run.mutation.is_one_operation
    is_formula = isinstance(run.developer.scorer, FormulaScorer)
    if is_one_operation and is_formula and run.max_blocks == NO_CAP:
        ahead = zeros(_DRAWN_AHEAD), zeros(_DRAWN_AHEAD)
        return InPlace(OneOperation(least_gain, *ahead, np.ravel(MOVES)), all_triangles)
    return InPlace(AnyMutation(least_gain), all_triangles)


def new_batch(
    plan: SearchPlan,
    run: Run,
    loop: Steps | InPlace | None,
    seed: int,
    runs: range,
    *,
    history: int = 0,
    marks: Sequence[int] = (),
) -> Batch:
    """Some runs, none of which has begun.

    Args:
        plan: the search.
        run: its kernel.
        loop: the loop, or None if the caller makes the generations.
        seed: that of all its runs.
        runs: their indices.
        history: room for so many improvements in all, or 0 if they are not to be listed.
        marks: the generations at which to count each run's blocks.
    """
    score_type = run.recorder.scale.dtype
    recorder = replace(
        run.recorder,
        keeps_history=history > 0,
        history_generations=zeros(history),
        history_scores=np.zeros(history, score_type),
    )
    return Batch(
        run=run._replace(recorder=recorder),
        loop=loop,
        columns=new_columns(len(runs), score_type, len(marks), plan.genes if history else 0),
        keys=np.array(plan.keys(seed), np.uint64),
        marks=np.array(marks, np.int64),
        first_run=runs.start,
        budget=limits.GENERATIONS.most if plan.budget is None else plan.budget,
        wanted=len(runs),
    )
