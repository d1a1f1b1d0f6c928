"""The compiled loops. They only move data about: every decision is a rule that the plain loop uses.

Each `advance_*` runs generations until the best score reaches `target` or the count of generations
reaches `until`, and returns that count and that score.
"""

from typing import Any, NamedTuple

from geonas.base.jit import OPTIONS, share
from geonas.search.native import put_cell
from geonas.search.operators import (
    Law,
    cross,
    first_best,
    initialise,
    mutate,
    mutate_cell,
    pick_cell,
    pick_mate,
    select,
)
from geonas.search.scorers import formula_part
from geonas.search.stream import Vector, run_state
from numba.extending import overload

_SLICE = 1 << 20  # cell updates between two looks at the stop flag


class Plan(NamedTuple):
    """What is to be run."""

    size: int
    crossover: int  # index into CROSSOVERS
    init_max: int
    budget: int
    first_phase: int  # the least packed score with every triangle right
    optimum: int


class Work(NamedTuple):
    """A run's memory, which does not grow with the generations."""

    state: Vector
    genes: Vector  # [2λ, 3(M − 1)]
    rows: Vector  # the row of `genes` that holds each offspring, then each parent
    scores: Vector  # in the order of `rows`
    survivors: Vector
    spare: Vector  # [2, 2λ]
    undo: Vector


class OneCell(NamedTuple):
    """Selects the loop for (1+1) with one-bit mutation on the formula."""

    law: Law


class Single(NamedTuple):
    """Selects the loop for any other (1+1)."""

    law: Law


class Many(NamedTuple):
    """Selects the loop for λ > 1."""

    law: Law


def advance_one_cell(
    loop: Any, plan: Plan, scorer: Any, work: Work, now: int, until: int, target: int
) -> tuple[int, int]:
    """No branch here depends on a random number, so the processor never guesses wrong."""
    genes, score = work.genes[work.rows[1]], scorer.total[0]
    while score < target and now < until:
        now += 1
        cell, word = pick_cell(work.state, loop.law)
        a, b, c = mutate_cell(work.state, loop.law, word, genes, cell)
        gain = formula_part(scorer, cell, a, b, c) - scorer.parts[cell]
        accepted = ~(gain >> 63)  # all bits, unless the offspring is worse
        genes[3 * cell] += (a - genes[3 * cell]) & accepted
        genes[3 * cell + 1] += (b - genes[3 * cell + 1]) & accepted
        genes[3 * cell + 2] += (c - genes[3 * cell + 2]) & accepted
        scorer.parts[cell] += gain & accepted
        score += gain & accepted
    scorer.total[0] = score
    return now, score


def advance_single(
    loop: Any, plan: Plan, scorer: Any, work: Work, now: int, until: int, target: int
) -> tuple[int, int]:
    """Mutate in place, rescore the picked cells, and undo that if the offspring is worse."""
    genes, undo, score = work.genes[work.rows[1]], work.undo, scorer.total[0]
    while score < target and now < until:
        now += 1
        picks = mutate(work.state, loop.law, genes, undo)
        for _ in range(2):
            for pick in range(picks):
                rescore(scorer, genes, undo[4 * pick])
            if scorer.total[0] >= score:
                break
            for pick in range(picks):
                for k in range(3):
                    genes[3 * undo[4 * pick] + k] = undo[4 * pick + 1 + k]
        score = scorer.total[0]
    return now, score


def advance_many(
    loop: Any, plan: Plan, scorer: Any, work: Work, now: int, until: int, target: int
) -> tuple[int, int]:
    """Breed into the rows of those who died, and select by moving row numbers only."""
    size, rows, scores = plan.size, work.rows, work.scores
    score = scores[first_best(scores, size, 2 * size)]
    while score < target and now < until:
        now += 1
        for i in range(size):
            child = work.genes[rows[i]]
            copy(work.genes[rows[size + i]], child)
            if plan.crossover:
                mate = work.genes[rows[size + pick_mate(work.state, i, size)]]
                cross(work.state, plan.crossover == 2, child, mate)
            mutate(work.state, loop.law, child, work.undo)
            scores[i] = hold(scorer, child)
            score = max(score, scores[i])
        select(work.state, scores, work.survivors)
        promote(work.survivors, rows, work.spare[0])
        promote(work.survivors, scores, work.spare[1])
    return now, score


def advance(loop: Any, plan: Any, scorer: Any, work: Any, now: Any, until: Any, target: Any) -> Any:
    """In a kernel: the `advance_*` that `loop` selects."""
    raise NotImplementedError("only kernels call this")


overload(advance, jit_options=OPTIONS, strict=False)(
    lambda loop, plan, scorer, work, now, until, target: {
        OneCell: advance_one_cell,
        Single: advance_single,
        Many: advance_many,
    }[loop.instance_class]
)


def copy(source: Vector, target: Vector) -> None:
    """Copy one vector into another."""
    for k in range(len(source)):
        target[k] = source[k]


def rescore(scorer: Any, genes: Vector, cell: int) -> None:
    """Bring one cell of the scorer up to date."""
    put_cell(scorer, cell, genes[3 * cell], genes[3 * cell + 1], genes[3 * cell + 2])


def hold(scorer: Any, genes: Vector) -> Any:
    """Make the scorer hold `genes`, and return their score."""
    for cell in range(len(genes) // 3):
        rescore(scorer, genes, cell)
    return scorer.total[0]


def promote(survivors: Vector, values: Vector, spare: Vector) -> None:
    """Move the survivors' values to the parents' half, and the others' to the offspring's."""
    size, kept = len(survivors), 0
    copy(values, spare)
    for i in range(2 * size):
        survives = survivors[min(kept, size - 1)] == i
        values[size + kept if survives else i - kept] = spare[i]
        kept += survives


def run_batch(
    loop: Any,
    plan: Plan,
    scorer: Any,
    work: Work,
    key: int,
    first_run: int,
    start: Vector,
    results: Vector,
    history: Vector,
    stop: Vector,
) -> None:
    """Fill each row of `results` with a run's generations, first phase, score and improvements.

    `start` is empty, or the genes of every initial parent. `history` is empty, or receives the
    generation and the score of each improvement, as far as it has room. Setting `stop[0]` abandons
    the batch.
    """
    size = plan.size
    stride = max(1, _SLICE // (size * loop.law.cells if size > 1 else 1))
    for run in range(len(results)):
        work.state[0] = run_state(key, first_run + run)
        for i in range(2 * size):
            work.rows[i] = i
        for i in range(size, 2 * size):
            if len(start):
                copy(start, work.genes[i])
            else:
                initialise(work.state, work.genes[i], plan.init_max)
            work.scores[i] = hold(scorer, work.genes[i])
        score = work.scores[first_best(work.scores, size, 2 * size)]
        now, first_phase, improvements, recorded = 0, -1, 0, -1
        while not stop[0]:
            if first_phase < 0 and score >= plan.first_phase:
                first_phase = now
            if score > recorded:
                if improvements < len(history):
                    history[improvements, 0], history[improvements, 1] = now, score
                improvements, recorded = improvements + 1, score
            if score >= plan.optimum or now >= plan.budget:
                break
            target = plan.first_phase if first_phase < 0 else plan.optimum
            until = min(plan.budget, now + stride)
            now, score = advance(
                loop, plan, scorer, work, now, until, score + 1 if len(history) else target
            )
        if stop[0]:
            return
        results[run, 0], results[run, 1] = now, first_phase
        results[run, 2], results[run, 3] = score, improvements


share(copy, rescore, hold, promote)
