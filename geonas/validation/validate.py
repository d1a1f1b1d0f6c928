"""Holding real networks against Lemma 3.2, for a whole box of architectures or a random sample."""

import math
from contextlib import closing
from dataclasses import dataclass, field
from functools import lru_cache, partial
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from geonas.base import limits
from geonas.base.arrays import Ints
from geonas.base.checks import choice, seed_or_draw, whole
from geonas.base.errors import InputError
from geonas.base.sharing import in_order
from geonas.base.workers import Progress, count_workers
from geonas.files.output import write_csv
from geonas.files.text import PathLike
from geonas.network.placement import PLACEMENTS
from geonas.problem.architecture import Architecture
from geonas.problem.disk import Problem, Score
from geonas.problem.mcc import Mcc, need_formula
from geonas.search.evaluators.polygons import ByPolygons
from geonas.validation.task import Job

if TYPE_CHECKING:
    from geonas.validation.checker import Listing

_EXAMPLES = 10
_WITHOUT_FORMULA = (
    "Add --all (in Python, prove) to learn whether its score is a sum over cells, or measure a "
    "network with evaluate"
)

_ROW = np.dtype(
    [("blocks", "i8")]
    + [(name, "f8") for name in ("formula", "probes", "polygons", "samples")]
    + [(f"{route}_{faces}", "i4") for route in ("formula", "probes") for faces in Score._fields]
    + [("versus_formula", "U5"), ("passed", "?")]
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
    """What `validate` found.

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
    _job: Job = field(repr=False)

    def write_csv(self, path: PathLike) -> None:
        """Write a row for each architecture. The probes' columns are empty off the bisectors.

        Args:
            path: the file to write.
        """
        rows = (
            [str(self._job.architecture(index))]
            + [None if value != value or value == -1 else value for value in row.tolist()]
            for index, row in enumerate(self.rows)
        )
        write_csv(path, ["architecture", *(_ROW.names or ())], rows)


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
        placement: "paper", "best" or "trained".
        seed: for the random architectures, the samples and training. By default one is drawn.
        workers: the most processes to use; by default all cores. It changes no result.
        progress: called with the networks done and the networks in all.

    Returns:
        The counts of what agreed and what did not, with examples and a row for each network.

    >>> result = validate(Mcc(2, 2), max_count=2, seed=1)
    >>> result.checked, result.mismatches
    (27, 0)
    """
    problem = need_formula(problem, "Listing architectures", _WITHOUT_FORMULA)
    top = 2 * problem.r + 1 if max_count is None else whole("max_count", max_count)
    placement = choice("placement", placement, PLACEMENTS)
    total = _count(problem, top, random)
    ByPolygons().check(problem, placement, 3 * (problem.classes - 1) * top)
    job = Job(problem, top, random is not None, placement, seed_or_draw(seed))
    seconds = {"paper": 2e-3, "best": 2e-2, "trained": 0.3}[placement] * (1 + problem.n / 40)
    tasks = (partial(_check, job, share) for share in job.shares(total, seconds))
    rows, done = np.empty(total, _ROW), 0
    try:
        with closing(in_order(tasks, count_workers(workers), seconds * total)) as results:
            for share, checked in results:
                rows[share] = checked
                done += len(checked)
                if progress is not None:
                    progress(done, total)
    finally:
        _listing.cache_clear()
    return _summarise(job, rows)


def _count(problem: Mcc, top: int, random: int | None) -> int:
    if random is not None:
        return limits.ENUMERATION.check(whole("random", random, 1))
    positions, most = 3 * (problem.classes - 1), limits.ENUMERATION.most
    digits = positions * math.log10(top + 1)
    if digits < 18 and (top + 1) ** positions <= most:
        return int((top + 1) ** positions)
    size = f"= {(top + 1) ** positions:,}" if digits < 18 else f"≈ 10^{digits:.0f}"
    raise InputError(
        f"counts 0..{top} give {top + 1}^{positions} {size} architectures, over the limit of "
        f"{most:,}. Prove the lemma for them with --all, check a sample with --random 1000, or "
        "lower --max-count"
    )


def _check(job: Job, share: Ints) -> tuple[Ints, NDArray[np.void]]:
    listing = _listing(job)
    return share, np.array([listing.row(job.architecture(k)) for k in share.tolist()], dtype=_ROW)


@lru_cache(maxsize=1)
def _listing(job: Job) -> "Listing":
    """What one process keeps from task to task."""
    # torch is imported here, so that a refusal is immediate and a parent of workers stays light.
    from geonas.validation.checker import Listing

    return Listing(job.problem, job.placement, job.samples, job.seed, job.repeats)


def _summarise(job: Job, rows: NDArray[np.void]) -> Validation:
    failures = np.flatnonzero(~rows["passed"])
    gaps = np.flatnonzero(rows["passed"] & (rows["versus_formula"] == "above"))
    smallest = gaps[np.argsort(rows["blocks"][gaps], kind="stable")[:_EXAMPLES]]
    errors = np.abs(rows["polygons"] - rows["formula" if job.placement == "paper" else "probes"])
    measured = {
        route: int(np.isfinite(rows[route]).sum()) for route in ("probes", "polygons", "samples")
    }
    return Validation(
        job.problem.classes,
        job.problem.r,
        job.placement,
        job.max_count,
        job.seed,
        len(rows),
        measured,
        len(failures) + len(gaps),
        len(gaps),
        len(gaps) / len(rows),
        len(failures),
        float(np.nanmax(errors)) if np.isfinite(errors).any() else None,
        [_mismatch(job, index, rows[index]) for index in [*failures.tolist(), *smallest.tolist()]],
        rows,
        job,
    )


def _mismatch(job: Job, index: int, row: np.void) -> Mismatch:
    counts = job.architecture(index)
    formula, probes = (
        Score(int(row[f"{route}_triangles"]), int(row[f"{route}_segments"]))
        for route in ("formula", "probes")
    )
    return Mismatch(
        counts,
        not row["passed"],
        float(row["formula"]),
        float(row["polygons"]),
        formula,
        probes if probes.triangles >= 0 else None,
        f'geonas evaluate "{counts}" -r {job.problem.r} --placement {job.placement} '
        f"--samples {job.samples} --seed {job.seed}",
    )
