"""The one compiled function of the search: many runs of any loop, recorded in a log."""

from typing import Any, NamedTuple

from geonas.base.arrays import Bools
from geonas.compiling.kernels import Vector, compilable, copy
from geonas.search.engine.breeding import Breeder
from geonas.search.engine.log import NEVER, Log
from geonas.search.engine.loops.base import BEST, LEADER, OUTCOME, Loop
from geonas.search.individuals import Individuals
from geonas.search.offspring import count_blocks
from geonas.streams.splitmix import run_state

OPERATORS_KEY, NOISE_KEY = range(2)  # the places in `Batch.keys`


@compilable
class Batch(NamedTuple):
    """Which runs to make, and how far. Scores are raw.

    Attributes:
        keys: those of the operators' streams and of the noise streams.
        first_run: the index of the first run.
        start: the genes of every initial parent, or empty if they are drawn.
        budget: the most generations of a run.
        stride: the most generations between two looks at the stop flag.
        scale: that of the scores.
        first_phase: the least score with every triangle right.
        unreachable: a score above all others.
        marked: which individual a mark shows: `BEST`; or `LEADER`, and after the end `OUTCOME`.
        kept_outcomes: of how many runs the whole last individual is kept. They take the rows of
            the `Individuals` after the loop's own, and any snapshots take the rows after those.
        genes: scratch for one individual.
    """

    keys: Vector
    first_run: int
    start: Vector
    budget: int
    stride: int
    scale: Any
    first_phase: Any
    unreachable: Any
    marked: int
    kept_outcomes: int
    genes: Vector


def run_batch(
    loop: Loop, breeder: Breeder, individuals: Individuals, batch: Batch, log: Log, stop: Bools
) -> None:
    """Make a run for each entry of `log.runs`. Setting `stop[0]` ends the present one early."""
    columns = log.runs
    entries = 0  # of the history, over all runs
    for run in range(len(columns.generations)):
        noise = run_state(batch.keys[NOISE_KEY], batch.first_run + run)
        breeder.restart(run_state(batch.keys[OPERATORS_KEY], batch.first_run + run))
        individuals.restart(noise)
        score = loop.begin(breeder, individuals, batch.start, noise)

        generation = 0
        first_phase = NEVER
        first_entry = entries
        recorded = score
        mark = 0
        # The loop runs by itself, and comes back here only when there is something to record.
        while True:
            log.current_generation[0] = generation
            log.current_score[0] = score
            if first_phase == NEVER and score >= batch.first_phase:
                first_phase = generation
            if entries == first_entry or score >= batch.scale.next_above(recorded):
                if entries < len(log.history_scores):
                    log.history_generations[entries] = generation
                    log.history_scores[entries] = score
                entries += 1
                recorded = score

            has_ended = loop.is_over(score) or generation >= batch.budget or stop[0]
            while mark < len(log.marks) and (has_ended or log.marks[mark] <= generation):
                which = OUTCOME if has_ended and batch.marked == LEADER else batch.marked
                _record_mark(loop, individuals, batch, log, run, mark, which)
                mark += 1
            if has_ended:
                break

            until = min(batch.budget, generation + batch.stride)
            if mark < len(log.marks):
                until = min(until, log.marks[mark])
            enough = batch.first_phase if first_phase == NEVER else batch.unreachable
            if len(log.history_scores):
                enough = batch.scale.next_above(recorded)
            generation, score = loop.advance(breeder, individuals, generation, until, enough)

        columns.generations[run] = generation
        columns.first_phase[run] = first_phase
        columns.reached_optimum[run] = loop.is_over(score)
        loop.describe(columns, run)
        _record_outcome(loop, individuals, batch, log, run, BEST if stop[0] else OUTCOME)
        columns.improvements[run] = entries - first_entry  # last, as it shows the run to be whole
        if stop[0]:
            return


@compilable
def _record_mark(
    loop: Loop, individuals: Individuals, batch: Batch, log: Log, run: int, mark: int, which: int
) -> None:
    row, score = loop.read(which, batch.genes)
    log.marked_scores[mark] = individuals.true_score(row, score)
    log.marked_blocks[run, mark] = count_blocks(batch.genes)
    if len(log.marked_genes):
        copy(batch.genes, log.marked_genes[mark])
        individuals.copy(row, loop.rows + batch.kept_outcomes + mark)


@compilable
def _record_outcome(
    loop: Loop, individuals: Individuals, batch: Batch, log: Log, run: int, which: int
) -> None:
    row, _ = loop.read(which, batch.genes)
    log.runs.score[run] = individuals.rescore(row, batch.genes)
    log.runs.blocks[run] = count_blocks(batch.genes)
    if run < len(log.outcomes):
        copy(batch.genes, log.outcomes[run])
    if run < batch.kept_outcomes:
        individuals.copy(row, loop.rows + run)
