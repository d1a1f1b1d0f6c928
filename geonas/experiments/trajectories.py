"""What the runs did on their way: fixed-budget curves, drift, and the network's size."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from geonas.base.arrays import Floats, Ints
from geonas.base.checks import choice
from geonas.experiments.groups import Runs
from geonas.experiments.replays import Replayed, replay
from geonas.experiments.setting import Setting
from geonas.files.output import write_csv
from geonas.files.text import PathLike
from geonas.search.plan import Job

TABLES = ("fixed_budget", "drift", "sizes")
_MARKS = 100


@dataclass(frozen=True)
class Trajectory:
    """One setting's tables, as structured arrays. Fitness is the best true one so far.

    Attributes:
        setting: the problem and the algorithm.
        runs: how many were replayed.
        fixed_budget: a row for each of up to 200 budgets: `generations`, `evaluations`, the
            accuracy's `mean`, `q25`, `median` and `q75`, and the share of runs `at_optimum`.
        drift: a row for each fitness level that a run waited on. In `phase` 1 its `distance` is the
            wrong triangles, and in phase 2, when none is left, the wrong segments. `generations`
            were spent there in all, and `drift` is the distance gained per generation. It is empty
            if the evaluator gives no scores.
        sizes: as `fixed_budget`, for the blocks of the best parent, with the share of runs still
            `running`. A run that is over keeps its last size.
    """

    setting: Setting
    runs: int
    fixed_budget: NDArray[np.void]
    drift: NDArray[np.void]
    sizes: NDArray[np.void]


class Trajectories(list[Trajectory]):
    """A `Trajectory` for each setting."""

    def write_csv(self, table: str, path: PathLike) -> None:
        """Write one table of all settings.

        Args:
            table: "fixed_budget", "drift" or "sizes".
            path: the CSV file.
        """
        name = choice("table", table, TABLES)
        rows = (
            [str(each.setting.problem), each.setting.label, each.runs, *row]
            for each in self
            for row in getattr(each, name).tolist()
        )
        columns = getattr(self[0], name).dtype.names if self else ()
        write_csv(path, ["problem", "algorithm", "runs", *columns], rows)


def trace(groups: list[Runs], job: Job) -> Trajectory:
    """Replay one setting's runs into its tables."""
    setting = groups[0].setting
    ends = np.concatenate([runs.records["generations"] for runs in groups])
    longest = int(ends.max())
    spread = [np.linspace(0, longest, _MARKS), np.geomspace(1, longest + 1, _MARKS) - 1]
    marks = np.unique(np.rint(spread).astype(np.int64))
    accuracies, solved, blocks = [], [], []
    spent, gained = np.zeros((2, 2 * job.problem.n + 2))
    for chunk in (chunk for runs in groups for chunk in replay(runs, job, marks.tolist())):
        latest = _latest(chunk, marks)
        accuracies.append(chunk.accuracies[latest])
        optimum = job.problem.n * (job.problem.n + 2)
        solved.append(
            np.where(chunk.scores < 0, chunk.accuracies >= 1, chunk.scores == optimum)[latest]
        )
        blocks.append(chunk.blocks)
        if (chunk.scores >= 0).all():
            _add_drift(chunk, job.problem.n, spent, gained)
    head = {"generations": marks, "evaluations": setting.cost(marks)}
    levels = np.flatnonzero(spent[1:])[::-1] + 1
    phase, distance = np.divmod(levels, job.problem.n + 1)
    return Trajectory(
        setting,
        len(ends),
        _table(head | _spread(accuracies) | {"at_optimum": np.concatenate(solved).mean(0)}),
        _table(
            {
                "phase": 2 - phase,
                "distance": distance,
                "generations": spent[levels].astype(np.int64),
            }
            | {"drift": gained[levels] / spent[levels]}
        ),
        _table(head | _spread(blocks) | {"running": (ends[:, None] > marks).mean(0)}),
    )


def _latest(chunk: Replayed, marks: Ints) -> Ints:
    """[runs, marks]: the index of each run's last improvement up to each mark."""
    runs = np.arange(len(chunk.generations))
    keys = np.repeat(runs, chunk.improvements) * len(marks) + np.searchsorted(marks, chunk.at)
    return (
        np.searchsorted(keys, runs[:, None] * len(marks) + np.arange(len(marks)), side="right") - 1
    )


def _add_drift(chunk: Replayed, n: int, spent: Floats, gained: Floats) -> None:
    """Levels are wrong segments up to n, and above that n + 1 + wrong triangles."""
    triangles, segments = n - np.array(np.divmod(chunk.scores, n + 1))
    last = chunk.improvements.cumsum() - 1
    following = np.arange(len(chunk.at)) + 1
    following[last] = last
    until = chunk.at[following]
    until[last] = chunk.generations
    level = np.where(triangles > 0, n + 1 + triangles, segments)
    gain = np.where(triangles > 0, triangles - triangles[following], segments - segments[following])
    spent += np.bincount(level, until - chunk.at, len(spent))
    gained += np.bincount(level, gain, len(spent))


def _spread(parts: Iterable[NDArray[Any]]) -> dict[str, Floats]:
    values = np.concatenate(list(parts))
    quartiles = np.quantile(values, (0.25, 0.5, 0.75), axis=0)
    return {"mean": values.mean(0)} | dict(zip(("q25", "median", "q75"), quartiles, strict=True))


def _table(columns: dict[str, NDArray[Any]]) -> NDArray[np.void]:
    layout = [(name, values.dtype) for name, values in columns.items()]
    return np.asarray(np.rec.fromarrays(list(columns.values()), dtype=layout))
