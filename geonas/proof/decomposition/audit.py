"""Taking the networks apart, and holding the outcome against whole networks."""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import torch

from geonas.base.sharing import TASK_SECONDS, in_order
from geonas.base.workers import Progress
from geonas.problem.architecture import Architecture, unchecked
from geonas.problem.disk import Score
from geonas.proof.decomposition.box import choices_of
from geonas.proof.decomposition.cells import Tabulator, plan
from geonas.proof.decomposition.family import (
    SPLIT,
    Observation,
    Obstacle,
    Subject,
    as_bits,
    output_like,
    verdicts,
)
from geonas.proof.decomposition.terms import Terms, Wiring

MOST_CELLS_ON_A_FACE = 10

TOLERANCE = 1e-12
"""Exact accuracies that differ by more than this disagree."""


class Decomposition(NamedTuple):
    """The score of every architecture, and the work behind it.

    Attributes:
        terms: the score.
        cell_runs: how many cell modules were run on the probes.
        patterns: on how many patterns of the cells the hidden layer and softmax were run.
        opaque: whether in any network a hook or a foreign module saw the points.
        precision: the networks' floating-point type.
        audited: the whole networks that agreed with the terms, and their scores.
    """

    terms: Terms
    cell_runs: int
    patterns: int
    opaque: bool
    precision: str
    audited: dict[Architecture, Score]


def decompose(
    subject: Subject,
    top: int,
    audits: Sequence[Architecture],
    seed: int,
    workers: int,
    progress: Progress | None,
) -> Decomposition:
    """Measure the score of all architectures with counts 0..`top`, or raise an `Obstacle`."""
    reference = subject.build()
    readings, seconds = plan(subject, top, seed)
    one_audit = 3e-3 + subject.cells * (5e-4 + 1.5e-7 * subject.problem.n * top)
    step = math.ceil(TASK_SECONDS / one_audit)
    looks = [
        partial(_observe, subject, audits[first : first + step], seed)
        for first in range(0, len(audits), step)
    ]
    tasks: list[Callable[[], Any]] = [*readings, *looks]
    with closing(in_order(tasks, workers, seconds + one_audit * len(audits))) as finished:
        results = _reporting(finished, len(tasks), progress)
        tabulator, runs, opaque = Tabulator(subject, top), 0, False
        for _ in readings:
            tabulator.add(reading := next(results))
            runs, opaque = runs + reading.runs, opaque or reading.opaque
        wiring = Wiring(tabulator.tables())
        if wiring.most_cells > MOST_CELLS_ON_A_FACE:
            raise Obstacle(
                f"{wiring.most_cells} cells can fire on one face, over the limit of "
                f"{MOST_CELLS_ON_A_FACE}"
            )
        patterns = torch.from_numpy(wiring.patterns()).to(output_like(reference))
        terms = Terms(wiring, verdicts(reference, patterns), subject.problem.face_labels)
        audited = {
            seen.architecture: confirm(subject, top, terms, seen)
            for batch in results
            for seen in batch
        }
    precision = str(patterns.dtype).removeprefix("torch.")
    return Decomposition(terms, runs, len(patterns), opaque, precision, audited)


def _observe(subject: Subject, batch: Sequence[Architecture], seed: int) -> list[Observation]:
    return [subject.observe(architecture, seed) for architecture in batch]


def _reporting(results: Iterator[Any], total: int, progress: Progress | None) -> Iterator[Any]:
    for done, result in enumerate(results, 1):
        if progress is not None:
            progress(done, total)
        yield result


def confirm(subject: Subject, top: int, terms: Terms, seen: Observation) -> Score:
    """A whole network's score, if it does on every face just what the terms say."""
    counts, choices = seen.architecture, choices_of(seen.architecture, top)
    if seen.score is None:
        raise Obstacle(SPLIT, counts)
    fired, predicted = terms.predict(choices)
    if len(cells := np.flatnonzero((as_bits(seen.outputs, counts) != fired).any(0))):
        raise Obstacle(f"cell {cells[0] + 1} depends on more than its own placement", counts)
    if (seen.predicted != predicted).any() or seen.score != tuple(terms.score(choices)):
        raise Obstacle("the decision depends on more than which cells fire", counts)
    exact = subject.problem.accuracy(seen.score)
    if seen.polygons is not None and abs(seen.polygons - exact) > TOLERANCE:
        raise Obstacle("the polygons and the probes disagree", counts)
    return seen.score


def shrink(architecture: Architecture, fails: Callable[[Architecture], bool]) -> Architecture:
    """Take blocks from an architecture that `fails`, until it would not fail with any one fewer."""
    counts = np.array(architecture)

    def lower(place: Any, value: Any) -> bool:
        trial = counts.copy()
        trial[place] = value
        if changed := (trial != counts).any() and fails(unchecked(trial.tolist())):
            counts[:] = trial
        return bool(changed)

    width = len(counts)
    while width:  # empty many cells at a time, then fewer
        for first in range(0, len(counts), width):
            lower(slice(first, first + width), 0)
        width //= 2
    while any(
        lower(place, value)
        for place in map(tuple, np.argwhere(counts))
        for value in sorted({0, counts[place] // 2, counts[place] - 1})
    ):
        pass
    return unchecked(counts.tolist())
