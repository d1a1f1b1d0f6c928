"""Consecutive runs of one search, which can be paused after any generation."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from geonas.compiling.kernels import Vector, compilable, copy, zeros
from geonas.search.engine.run import Run
from geonas.search.individuals import count_blocks
from geonas.streams.splitmix import run_state


@compilable
class Columns(NamedTuple):
    """What is kept of each run that has ended. Scores are true ones.

    Attributes:
        generations: its length.
        first_phase: as in `Recorder`. So are `improvements`, `validated_at` and `validated_score`.
        reached_optimum: whether it met its goal.
        score: that of the individual that it ends on.
        blocks: that individual's.
        members: how many parents it ends with.
        hypervolume: that of GSEMO's archive.
        marked_blocks: [runs, marks]: the leader's blocks at each mark, or those of the end.
        outcomes: [runs, genes]: the counts that it ends on. It is empty unless histories are kept.
    """

    generations: Vector
    first_phase: Vector
    improvements: Vector
    validated_at: Vector
    validated_score: Vector
    reached_optimum: Vector
    score: Vector
    blocks: Vector
    members: Vector
    hypervolume: Vector
    marked_blocks: Vector
    outcomes: Vector


def new_columns(runs: int, score_type: Any, marks: int, kept_genes: int) -> Columns:
    """Room for so many runs."""
    return Columns(
        generations=zeros(runs),
        first_phase=zeros(runs),
        improvements=zeros(runs),
        validated_at=zeros(runs),
        validated_score=np.zeros(runs, score_type),
        reached_optimum=np.zeros(runs, bool),
        score=np.zeros(runs, score_type),
        blocks=zeros(runs),
        members=zeros(runs),
        hypervolume=np.zeros(runs),
        marked_blocks=zeros(runs, marks),
        outcomes=zeros(runs if kept_genes else 0, kept_genes),
    )


@compilable
@dataclass
class Batch:
    """Some runs, and how far they are.

    Attributes:
        run: makes each in turn, and holds the last that was begun.
        loop: makes its generations.
        columns: get what is kept of each.
        keys: that of the operators' streams, and that of the streams for noise or for weights.
        marks: rising generations at which the blocks of each run are counted.
        first_run: the index of the first run.
        budget: the most generations of a run.
        wanted: how many runs are to be made for now.
        ended: how many have ended.
        is_under_way: whether another has begun.
        marks_passed: by that one.
    """

    run: Run
    loop: Any
    columns: Columns
    keys: Vector
    marks: Vector
    first_run: int
    budget: int
    wanted: int
    ended: int = 0
    is_under_way: bool = False
    marks_passed: int = 0

    def advance(self, steps: int) -> None:
        """Take up to so many steps. Each is a generation, or the start of a run."""
        run = self.run
        while steps > 0 and self.ended < self.wanted:
            if self.is_under_way:
                before = run.x.generation
                until = min(before + steps, self.budget)
                if self.marks_passed < len(self.marks):
                    until = min(until, self.marks[self.marks_passed])
                self.loop.advance(run, until)
                steps -= run.x.generation - before
            else:
                self.restart()
                run.begin()
                steps -= 1
            self.record()

    def restart(self) -> None:
        """Prepare the next run."""
        index = self.first_run + self.ended
        self.run.restart(run_state(self.keys[0], index), run_state(self.keys[1], index))
        self.is_under_way = True
        self.marks_passed = 0

    def record(self) -> None:
        """After a generation: fill in what is due at a mark, or at the end of the run."""
        run = self.run
        population = run.population
        generation = run.x.generation
        if run.is_over or generation >= self.budget:
            self._end_run()
            return
        while self.marks_passed < len(self.marks) and self.marks[self.marks_passed] <= generation:
            self._pass_mark(population.rows[population.leader])

    def _pass_mark(self, row: int) -> None:
        blocks = count_blocks(self.run.population.individuals.genes[row])
        self.columns.marked_blocks[self.ended][self.marks_passed] = blocks
        self.marks_passed += 1

    def _end_run(self) -> None:
        run = self.run
        recorder = run.recorder
        columns = self.columns
        index = self.ended
        row = recorder.outcome_row
        genes = run.population.individuals.genes[row]
        columns.generations[index] = run.x.generation
        columns.first_phase[index] = recorder.first_phase
        columns.improvements[index] = recorder.improvements
        columns.validated_at[index] = recorder.validated_at
        columns.validated_score[index] = recorder.validated_score
        columns.reached_optimum[index] = run.is_over
        columns.score[index] = recorder.true_score(row)
        columns.blocks[index] = count_blocks(genes)
        columns.members[index] = run.population.parents
        columns.hypervolume[index] = run.selection.hypervolume(run.population, recorder.scale)
        if len(columns.outcomes):
            copy(genes, columns.outcomes[index])
        while self.marks_passed < len(self.marks):
            self._pass_mark(row)
        self.ended += 1
        self.is_under_way = False
