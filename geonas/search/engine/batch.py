"""The one kernel: many runs of any loop, with what is recorded of them."""

from typing import Any, NamedTuple

import numpy as np

from geonas.base.arrays import Bools, Floats, Ints
from geonas.compiling.kernels import Vector, compilable, copy
from geonas.search.engine.breeding import Breeder
from geonas.search.engine.loops import hold
from geonas.search.parts import Scorer
from geonas.streams.splitmix import run_state

COLUMNS = (
    "generations", "first_phase", "reached", "score", "blocks", "improvements",
    "validated_at", "validated_score",
)  # fmt: skip
"""Those of `Log.results`."""


@compilable
class Plan(NamedTuple):
    """What is to be run."""

    keys: Vector  # of the runs' streams, and of their noise
    first_run: int
    start: Vector  # the genes of every initial parent, or empty
    scratch: Vector  # room for one architecture
    budget: int
    stride: int  # generations between two looks at the stop flag
    first_phase: int  # the least packed score with every triangle right


class Log(NamedTuple):
    """What the kernel fills. All but the first two may be empty, and then cost nothing."""

    results: Ints  # [runs, COLUMNS]
    measures: Floats  # [runs, 2]: an archive's members and hypervolume
    history: Ints  # [room, 2]: the generation and score of each improvement, run after run
    marks: Ints  # rising generations
    blocks: Ints  # [runs, marks]: those of the best parent, or of the outcome once a run is over
    outcomes: Ints  # [runs to keep, 3(M − 1)]


def new_log(runs: int, length: int, *, history: int = 0, marks: Any = (), outcomes: int = 1) -> Log:
    """Room for so many runs, of architectures with `length` counts."""
    shapes = ((history, 2), len(marks), (runs, len(marks)), (outcomes, length))
    log = Log(
        np.zeros((runs, len(COLUMNS)), np.int64),
        np.zeros((runs, 2)),
        *(np.zeros(shape, np.int64) for shape in shapes),
    )
    log.marks[:] = marks
    return log


@compilable
def _blocks(genes: Vector) -> int:
    total = 0
    for count in genes:
        total += count
    return total


def run_batch(
    loop: Any, breeder: Breeder, scorer: Scorer, plan: Plan, log: Log, stop: Bools
) -> None:
    """Make a run for each row of `log.results`. Setting `stop[0]` abandons them."""
    written, genes = 0, plan.scratch
    for run in range(len(log.results)):
        breeder.restart(run_state(plan.keys[0], plan.first_run + run))
        scorer.points.restart(run_state(plan.keys[1], plan.first_run + run))
        score = loop.begin(breeder, scorer, plan.start)
        now, first_phase, recorded, mark, earlier = 0, -1, -1, 0, written
        while True:
            if stop[0]:
                return
            if first_phase < 0 and score >= plan.first_phase:
                first_phase = now
            if score > recorded:
                if written < len(log.history):
                    log.history[written, 0], log.history[written, 1] = now, score
                written, recorded = written + 1, score
            if loop.is_over(score) or now >= plan.budget:
                break
            while mark < len(log.marks) and log.marks[mark] <= now:
                loop.report(genes, False)
                log.blocks[run, mark] = _blocks(genes)
                mark += 1
            until = min(plan.budget, now + plan.stride)
            if mark < len(log.marks):
                until = min(until, log.marks[mark])
            target = plan.first_phase if first_phase < 0 else max(loop.optimum, score + 1)
            now, score = loop.advance(
                breeder, scorer, now, until, score + 1 if len(log.history) else target
            )
        loop.report(genes, True)
        row = log.results[run]
        row[0], row[1], row[2] = now, first_phase, loop.is_over(score)
        row[6], row[7] = scorer.points.first_perfect()
        row[3] = hold(scorer, genes)
        row[4], row[5] = _blocks(genes), written - earlier
        for later in range(mark, len(log.marks)):
            log.blocks[run, later] = row[4]
        if run < len(log.outcomes):
            copy(genes, log.outcomes[run])
        loop.measure(log.measures[run])
