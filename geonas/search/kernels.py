"""The compiled loops. They only move data about: every decision is a rule that the plain loop uses.

Each `advance_*` runs generations until the best score reaches `target` or the count of generations
reaches `until`, and returns that count and that score.
"""

from typing import Any, NamedTuple

from numba.extending import overload

from geonas.base.jit import OPTIONS, share
from geonas.search.native import put_cell
from geonas.search.operators import (
    Law,
    cross,
    first_best,
    initialise,
    mutate,
    operate,
    pick_cell,
    pick_move,
    select,
)
from geonas.search.scorers import FormulaScorer, formula_part
from geonas.search.stream import Vector, other_than, put_back, run_state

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
    ahead: Vector  # [2, any length]


class OneStep(NamedTuple):
    """Selects the loop for (1+1) with one-bit local mutation on the formula."""

    law: Law


class Single(NamedTuple):
    """Selects the loop for any other (1+1)."""

    law: Law


class Many(NamedTuple):
    """Selects the loop for λ > 1."""

    law: Law


def advance_one_step(
    loop: Any, plan: Plan, scorer: Any, work: Work, now: int, until: int, target: int
) -> tuple[int, int]:
    """No branch depends on a random number, and the numbers are drawn a block ahead.

    So the processor never guesses wrong, and works on several generations at once. A generation
    takes exactly one draw here, which lets the unused ones be put back.
    """
    genes, score, law = work.genes[work.rows[1]], scorer.total[0], loop.law
    cells, moves = work.ahead[0], work.ahead[1]
    used = len(cells)
    while score < target and now < until:
        # One loop, not two nested ones: in an innermost loop LLVM turns min and max into branches.
        if used == len(cells):
            used = 0
            for i in range(len(cells)):
                cells[i], word = pick_cell(work.state, law)
                moves[i] = pick_move(word)
        # The masks change nothing, but spare Numba its checks for negative indices.
        cell, move = cells[used] & 0xFFFFFF, moves[used] & 31
        a, b, c = genes[3 * cell], genes[3 * cell + 1], genes[3 * cell + 2]
        x, y, z = operate(law, move, a, b, c)
        gain = formula_part(scorer, cell, x, y, z) - scorer.parts[cell]
        accepted = ~(gain >> 63)  # all bits, unless the offspring is worse
        genes[3 * cell] = a + ((x - a) & accepted)
        genes[3 * cell + 1] = b + ((y - b) & accepted)
        genes[3 * cell + 2] = c + ((z - c) & accepted)
        scorer.parts[cell] += gain & accepted
        score += gain & accepted
        used, now = used + 1, now + 1
    put_back(work.state, len(cells) - used)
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
                mate = work.genes[rows[size + other_than(work.state, i, size)]]
                cross(work.state, plan.crossover == 2, child, mate)
            picks = mutate(work.state, loop.law, child, work.undo)
            base = -1 if plan.crossover else scores[size + i]
            scores[i] = score_child(scorer, child, base, work.undo, picks)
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
        OneStep: advance_one_step,
        Single: advance_single,
        Many: advance_many,
    }[loop.instance_class]
)


def score_child(scorer: Any, child: Vector, base: int, undo: Vector, picks: int) -> Any:
    """In a kernel: the score of a mutated child. `base` is its score before that, or −1."""
    raise NotImplementedError("only kernels call this")


def score_by_formula(scorer: Any, child: Vector, base: int, undo: Vector, picks: int) -> Any:
    """The formula is a sum over cells, so a known score needs only the mutated ones."""
    if base < 0:
        return hold(scorer, child)
    for k in range(0, 4 * picks, 4):
        cell = undo[k]
        base -= formula_part(scorer, cell, undo[k + 1], undo[k + 2], undo[k + 3])
        base += formula_part(
            scorer, cell, child[3 * cell], child[3 * cell + 1], child[3 * cell + 2]
        )
    return base


overload(score_child, jit_options={"forceinline": True, **OPTIONS}, strict=False)(
    lambda scorer, child, base, undo, picks: (
        score_by_formula
        if scorer.instance_class is FormulaScorer
        else lambda scorer, child, base, undo, picks: hold(scorer, child)
    )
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
