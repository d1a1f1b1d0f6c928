"""The row that a sweep keeps of each run."""

from typing import Any

import numpy as np

from geonas.problem.disk import Problem
from geonas.search.engine.log import NEVER
from geonas.search.result import ArchiveResult, NoisyResult, SearchResult

_EVERY_RUN = [
    ("generations", "<i8"),
    ("first_phase", "<i8"),
    ("accuracy", "<f8"),
    ("reached_optimum", "?"),
]
_VALIDATED = [("validated_at", "<i8"), ("validated_accuracy", "<f8")]
_BLOCKS = [("blocks", "<i8")]
_ARCHIVE = [("members", "<i8"), ("hypervolume", "<f8")]


def run_record(
    *, noisy: bool = False, archives: bool = False, inherits: bool = False
) -> np.dtype[np.void]:
    """The NumPy type of a record, which is part of the result file's format.

    A generation that never came is −1, and its accuracy NaN.
    """
    columns = list(_EVERY_RUN)
    if noisy:
        columns += _VALIDATED
    if noisy or inherits:
        columns += _BLOCKS
    if archives:
        columns += _ARCHIVE
    return np.dtype(columns)


def record_of(problem: Problem, result: SearchResult) -> dict[str, Any]:
    """A result's value for each column that its `run_record` has."""
    with_all_triangles = (
        step.generation
        for step in result.history
        if step.score is not None and step.score.triangles == problem.n
    )
    values: dict[str, Any] = {
        "generations": result.generations,
        "first_phase": next(with_all_triangles, NEVER),
        "accuracy": result.accuracy,
        "reached_optimum": result.reached_optimum,
        "blocks": result.architecture.blocks,
    }
    if isinstance(result, NoisyResult):
        validated = result.validated_at is not None
        values["validated_at"] = result.validated_at if validated else NEVER
        values["validated_accuracy"] = result.validated_accuracy if validated else np.nan
    if isinstance(result, ArchiveResult):
        values["members"] = len(result.archive)
        values["hypervolume"] = result.hypervolume
    return values
