"""Holding real networks against Lemma 3.2, for a whole box of architectures or a random sample."""

import math
from contextlib import closing, suppress
from dataclasses import dataclass, field
from functools import lru_cache, partial
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from geonas.base import limits
from geonas.base.arrays import Ints
from geonas.base.checks import seed_or_draw, whole
from geonas.base.errors import InputError
from geonas.base.sharing import in_order
from geonas.base.workers import Progress, count_workers
from geonas.files.output import write_csv
from geonas.files.text import PathLike
from geonas.network.placement import check_size
from geonas.problem.architecture import Architecture
from geonas.problem.disk import Problem, Score
from geonas.problem.mcc import Mcc, need_faces, need_formula
from geonas.proof.prove import check_box
from geonas.validation.rows import NO_COUNT, ROW_TYPE, Row
from geonas.validation.task import ValidationTask, counted_placement

if TYPE_CHECKING:
    from geonas.validation.checker import NetworkChecker

_GAPS_SHOWN = 10
_MOST_DIGITS_SHOWN = 18
_WITHOUT_FORMULA = (
    "Add --all (in Python, prove) to learn whether its score is a sum over cells, or measure a "
    "network with evaluate"
)


class Mismatch(NamedTuple):
    """An architecture whose network differs from the formula.

    Attributes:
        architecture: its counts.
        failure: False for a gap, where a fitted network scores above the formula.
        formula: the accuracy by Lemma 3.2.
        polygons: the accuracy by polygons.
        formula_score: the pair by Lemma 3.2.
        network_score: the pair by probes, or None off the bisectors.
        command: a command line that shows it.
    """

    architecture: Architecture
    failure: bool
    formula: float
    polygons: float
    formula_score: Score
    network_score: Score | None
    command: str


@dataclass(frozen=True)
class Validation:
    """The result of `validate`.

    Attributes:
        classes: M.
        r: that of Mcc(M, r).
        placement: "paper", "best" or "trained".
        max_count: the counts were in 0..`max_count`.
        seed: that of the random architectures, the samples and training.
        checked: how many networks were built.
        routes: how many networks were measured by probes, by polygons and by samples.
        mismatches: those that differ from the formula in any way: the gaps and the failures.
        gaps: fitted networks that score above the formula. These are findings.
        gap_share: `gaps` / `checked`.
        failures: networks whose measurements disagree, fall below the formula, or under the
            paper placement differ from it at all.
        max_polygon_error: the furthest that polygons were from the formula, or under a fitted
            placement from the probes. None if there was nothing to compare with.
        examples: every failure, then the ten gaps with the fewest blocks.
        rows: a record for each architecture, as in the CSV file: [checked].
    """

    classes: int
    r: int
    placement: str
    max_count: int
    seed: int
    checked: int
    routes: dict[str, int]
    mismatches: int
    gaps: int
    gap_share: float
    failures: int
    max_polygon_error: float | None
    examples: list[Mismatch]
    rows: NDArray[np.void] = field(repr=False, compare=False)
    _task: ValidationTask = field(repr=False)

    def write_csv(self, path: PathLike) -> None:
        """Write a row for each architecture. The probes' columns are empty off the bisectors.

        Args:
            path: the file to write.
        """
        rows = (
            [str(self._task.architecture(index)), *map(_blank_if_unmeasured, row.tolist())]
            for index, row in enumerate(self.rows)
        )
        write_csv(path, ["architecture", *Row._fields], rows)


def _blank_if_unmeasured(value: object) -> object:
    is_nan = isinstance(value, float) and math.isnan(value)
    return None if is_nan or value == NO_COUNT else value


def validate(
    problem: Problem,
    *,
    max_count: int | None = None,
    random: int | None = None,
    placement: str = "paper",
    seed: int | None = None,
    workers: int | None = None,
    progress: Progress | None = None,
) -> Validation:
    """Build and measure every architecture with counts 0..`max_count`, or `random` of them.

    This lists networks one by one. `prove` covers every architecture of a large problem.

    Args:
        problem: an `Mcc`.
        max_count: the highest count of a type in a cell; by default 2r + 1.
        random: how many architectures to draw, in place of listing them all.
        placement: "paper", "best" or "trained". One that inherits weights is refused, as an
            architecture then has no one network.
        seed: for the random architectures, the samples and training. By default one is drawn.
        workers: the most processes to use; by default all cores. It changes no result.
        progress: called with the networks done and the networks in all.

    Returns:
        The counts of what agreed and what did not, with examples and a row for each network.

    >>> result = validate(Mcc(2, 2), max_count=2, seed=1)
    >>> result.checked, result.mismatches
    (27, 0)
    """
    need_faces(problem, "Listing architectures", "Measure one network with evaluate")
    problem = need_formula(problem, "Listing architectures", _WITHOUT_FORMULA)
    max_count = 2 * problem.r + 1 if max_count is None else whole("max_count", max_count)
    part = counted_placement(placement)
    most_blocks = 3 * (problem.classes - 1) * max_count
    check_size(problem, most_blocks)
    part.check(problem, most_blocks)
    if random is None:
        total = _box_size(problem, max_count, part.by_rule)
    else:
        total = limits.ENUMERATION.check(whole("random", random, 1))
    task = ValidationTask(problem, max_count, random is not None, part, seed_or_draw(seed))
    return _summarise(task, _measure_all(task, total, count_workers(workers), progress))


def _box_size(problem: Mcc, max_count: int, is_paper_placement: bool) -> int:
    """How many architectures have counts 0..`max_count`, if they are few enough to list."""
    base = max_count + 1
    positions = 3 * (problem.classes - 1)
    most = limits.ENUMERATION.most
    digits = positions * math.log10(base)  # the power itself may be too large to compute
    if digits >= _MOST_DIGITS_SHOWN:
        size = f"≈ 10^{digits:.0f}"
    elif base**positions > most:
        size = f"= {base**positions:,}"
    else:
        return int(base**positions)
    remedies = "Check a sample with --random 1000, or lower --max-count"
    if is_paper_placement:
        with suppress(InputError):  # a proof has limits too
            check_box(problem, max_count)
            remedies += ", or prove the lemma for them all with --all"
    raise InputError(
        f"counts 0..{max_count} give {base}^{positions} {size} architectures, over the limit of "
        f"{most:,}. {remedies}"
    )


def _measure_all(
    task: ValidationTask, total: int, workers: int, progress: Progress | None
) -> NDArray[np.void]:
    """The rows of the task's first `total` networks."""
    batches = (partial(_measure_batch, task, indices) for indices in task.batches(total))
    rows = np.empty(total, ROW_TYPE)
    done = 0
    try:
        with closing(in_order(batches, workers, task.seconds_each * total)) as results:
            for indices, measured in results:
                rows[indices] = measured
                done += len(measured)
                if progress is not None:
                    progress(done, total)
    finally:
        _checker.cache_clear()
    return rows


def _measure_batch(task: ValidationTask, indices: Ints) -> tuple[Ints, NDArray[np.void]]:
    checker = _checker(task)
    return indices, np.array([checker.row(index) for index in indices.tolist()], dtype=ROW_TYPE)


@lru_cache(maxsize=1)
def _checker(task: ValidationTask) -> "NetworkChecker":
    """The checker that one process keeps from batch to batch."""
    # torch is imported here, so that a refusal is immediate and a parent of workers stays light.
    from geonas.validation.checker import NetworkChecker

    return NetworkChecker(task)


def _summarise(task: ValidationTask, rows: NDArray[np.void]) -> Validation:
    failures = np.flatnonzero(~rows["passed"])
    gaps = np.flatnonzero(rows["passed"] & (rows["versus_formula"] == "above"))
    smallest_gaps = gaps[np.argsort(rows["blocks"][gaps], kind="stable")[:_GAPS_SHOWN]]
    shown = [*failures.tolist(), *smallest_gaps.tolist()]
    expected = rows["formula"] if task.placement.by_rule else rows["probes"]
    errors = np.abs(rows["polygons"] - expected)
    routes = ("probes", "polygons", "samples")
    return Validation(
        classes=task.problem.classes,
        r=task.problem.r,
        placement=task.placement.spelled,
        max_count=task.max_count,
        seed=task.seed,
        checked=len(rows),
        routes={route: int(np.isfinite(rows[route]).sum()) for route in routes},
        mismatches=len(failures) + len(gaps),
        gaps=len(gaps),
        gap_share=len(gaps) / len(rows),
        failures=len(failures),
        max_polygon_error=float(np.nanmax(errors)) if np.isfinite(errors).any() else None,
        examples=[_mismatch(task, index, Row(*rows[index].tolist())) for index in shown],
        rows=rows,
        _task=task,
    )


def _mismatch(task: ValidationTask, index: int, row: Row) -> Mismatch:
    architecture = task.architecture(index)
    has_probes = row.probes_triangles != NO_COUNT
    return Mismatch(
        architecture=architecture,
        failure=not row.passed,
        formula=row.formula,
        polygons=row.polygons,
        formula_score=Score(row.formula_triangles, row.formula_segments),
        network_score=Score(row.probes_triangles, row.probes_segments) if has_probes else None,
        command=(
            f'geonas evaluate "{architecture}" -r {task.problem.r} '
            f"--placement {task.placement.spelled} --samples {task.samples} --seed {task.seed}"
        ),
    )
