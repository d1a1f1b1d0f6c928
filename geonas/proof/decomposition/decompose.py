"""Taking a family of networks apart: run the cells, run the head, form the terms, audit them."""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from functools import partial
from itertools import chain, islice
from typing import Any, NamedTuple

from geonas.base.sharing import TASK_SECONDS, in_order
from geonas.base.workers import Progress
from geonas.problem.architecture import Architecture
from geonas.problem.disk import Score
from geonas.proof.decomposition.audit import audit
from geonas.proof.decomposition.cells import CellTableBuilder, cell_tasks
from geonas.proof.decomposition.family import Measurement, NetworkFamily
from geonas.proof.decomposition.layers import as_head_input, head_classes
from geonas.proof.decomposition.obstacle import NotDecomposable
from geonas.proof.decomposition.terms import Terms, Wiring

MOST_CELLS_ON_A_FACE = 10
"""The head is run on 2^k patterns for the k cells that can change on a face."""

# Rough timings of one audit, in seconds. They decide only how the work is shared out.
_AUDIT_NETWORK = 3e-3
_AUDIT_CELL = 5e-4
_AUDIT_WORK = 1.5e-7  # for each cell × wedge × count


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
    family: NetworkFamily,
    max_count: int,
    audits: Sequence[Architecture],
    seed: int,
    workers: int,
    progress: Progress | None,
) -> Decomposition:
    """Measure the score of all architectures with counts 0..`max_count`.

    Args:
        family: the networks.
        max_count: the highest count of a type in a cell.
        audits: the architectures to build whole, and hold against the terms.
        seed: for the audit's points, and the order in which edited cells are built.
        workers: the most processes to use.
        progress: called with the tasks done and the tasks in all.

    Raises:
        NotDecomposable: if the networks are more than their cells and one common head.
    """
    problem = family.problem
    reference = family.build()
    cell_work = cell_tasks(family, max_count, seed)
    one_audit = _AUDIT_NETWORK + family.cells * (_AUDIT_CELL + _AUDIT_WORK * problem.n * max_count)
    per_task = math.ceil(TASK_SECONDS / one_audit)
    audit_tasks = [
        partial(_measure_all, family, audits[first : first + per_task], seed)
        for first in range(0, len(audits), per_task)
    ]
    # One pool does both kinds of task, since its processes take seconds to start.
    tasks: list[Callable[[], Any]] = [*cell_work.tasks, *audit_tasks]
    seconds = cell_work.seconds + one_audit * len(audits)
    with closing(in_order(tasks, workers, seconds)) as finished:
        results = _with_progress(finished, len(tasks), progress)
        builder = CellTableBuilder(family, max_count)
        for outputs in islice(results, len(cell_work.tasks)):
            builder.add(outputs)
        wiring = Wiring(builder.tables())
        if wiring.most_cells > MOST_CELLS_ON_A_FACE:
            raise NotDecomposable(
                f"{wiring.most_cells} cells can fire on one face, over the limit of "
                f"{MOST_CELLS_ON_A_FACE}"
            )
        patterns = as_head_input(reference, wiring.patterns())
        terms = Terms(wiring, head_classes(reference, patterns), problem.face_labels)
        audited = {
            measured.architecture: audit(measured, terms, problem, max_count)
            for measured in chain.from_iterable(results)
        }
    return Decomposition(
        terms=terms,
        cell_runs=builder.runs,
        patterns=len(patterns),
        opaque=builder.opaque,
        precision=str(patterns.dtype).removeprefix("torch."),
        audited=audited,
    )


def _measure_all(
    family: NetworkFamily, architectures: Sequence[Architecture], seed: int
) -> list[Measurement]:
    return [family.measure(architecture, seed) for architecture in architectures]


def _with_progress(results: Iterator[Any], total: int, progress: Progress | None) -> Iterator[Any]:
    for done, result in enumerate(results, 1):
        if progress is not None:
            progress(done, total)
        yield result
