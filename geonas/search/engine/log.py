"""What the compiled loop records of its runs."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from geonas.base.arrays import Bools, Floats, Ints
from geonas.compiling.kernels import zeros

NEVER = -1
"""In place of a generation that did not come."""


class RunColumns(NamedTuple):
    """An entry for each run. Scores are raw: see `scores`.

    Attributes:
        generations: the run's length.
        first_phase: the first generation with every triangle right, or `NEVER`.
        reached_optimum: whether it met its goal.
        score: the true score of the individual that it ends on.
        blocks: that individual's blocks.
        improvements: how many entries the run has, or would have, in the history.
        validated_at: the first generation with every validation point right, or `NEVER`.
        validated_score: the true score of the individual that had them right.
        members: those of GSEMO's archive.
        hypervolume: that of the archive.
    """

    generations: Ints
    first_phase: Ints
    reached_optimum: Bools
    score: NDArray[Any]
    blocks: Ints
    improvements: Ints
    validated_at: Ints
    validated_score: NDArray[Any]
    members: Ints
    hypervolume: Floats


class Log(NamedTuple):
    """The arrays that a batch of runs fills. One that is empty costs nothing.

    Attributes:
        runs: the columns that every run has.
        history_generations: the generation of each improvement, run after run, while there is room.
        history_scores: the true score of each.
        marks: rising generations at which each run is looked at. `Batch.marked` says at what.
        marked_blocks: [runs, marks]: the blocks of the individual shown.
        marked_genes: [marks, genes]: its genes in the last run, if snapshots are asked for.
        marked_scores: [marks]: its score in the last run; under noise, as the selection saw it.
        outcomes: [the first few runs, genes]: the genes that each ends on.
        current_generation: one number, which tells another thread how far the present run is.
        current_score: the same for its best true score.
    """

    runs: RunColumns
    history_generations: Ints
    history_scores: NDArray[Any]
    marks: Ints
    marked_blocks: Ints
    marked_genes: Ints
    marked_scores: NDArray[Any]
    outcomes: Ints
    current_generation: Ints
    current_score: NDArray[Any]


def new_log(
    runs: int,
    genes: int,
    score_type: Any,
    *,
    history: int = 0,
    marks: Sequence[int] = (),
    snapshots: bool = False,
    outcomes: int = 1,
) -> Log:
    """Room for so many runs, whose individuals have so many `genes`.

    Args:
        runs: how many are made.
        genes: 3(M − 1).
        score_type: the NumPy type of raw scores.
        history: room for so many improvements in all.
        marks: the generations at which to look at each run.
        snapshots: whether to keep the individual at each mark.
        outcomes: of how many runs to keep the genes that they end on.
    """
    columns = RunColumns(
        generations=zeros(runs),
        first_phase=zeros(runs),
        reached_optimum=np.zeros(runs, bool),
        score=np.zeros(runs, score_type),
        blocks=zeros(runs),
        improvements=zeros(runs),
        validated_at=zeros(runs),
        validated_score=np.zeros(runs, score_type),
        members=zeros(runs),
        hypervolume=np.zeros(runs),
    )
    return Log(
        runs=columns,
        history_generations=zeros(history),
        history_scores=np.zeros(history, score_type),
        marks=np.array(marks, np.int64),
        marked_blocks=zeros(runs, len(marks)),
        marked_genes=zeros(len(marks) if snapshots else 0, genes),
        marked_scores=np.zeros(len(marks), score_type),
        outcomes=zeros(outcomes, genes),
        current_generation=zeros(1),
        current_score=np.zeros(1, score_type),
    )
