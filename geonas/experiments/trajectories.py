"""What the runs did on their way: fixed-budget curves, drift, and the network's size."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from geonas.base.arrays import Floats, Ints
from geonas.base.checks import choice
from geonas.base.notes import note
from geonas.experiments.groups import Runs
from geonas.experiments.replays import Replayed, replay
from geonas.experiments.setting import Setting
from geonas.files.output import write_csv
from geonas.files.text import PathLike
from geonas.search.plan import SearchPlan

TABLES = ("fixed_budget", "drift", "sizes")
_MARKS_PER_SCALE = 100  # on a linear and on a logarithmic axis


@dataclass(frozen=True)
class Trajectory:
    """One setting's tables, as structured arrays. Fitness is the best true one so far.

    A table that was not asked for is empty.

    Attributes:
        setting: the problem and the algorithm.
        runs: how many were replayed.
        fixed_budget: a row for each of up to 200 budgets: `generations`, `evaluations`, the
            accuracy's `mean`, `q25`, `median` and `q75`, and the share of runs `at_optimum`, which
            have reached their goal: the optimum, the target, or GSEMO's whole front.
        drift: a row for each fitness level that a run waited on. In `phase` 1 its `distance` is the
            wrong triangles, and in phase 2, when none is left, the wrong segments. `generations`
            were spent there in all, and `drift` is the distance gained per generation.
        sizes: as `fixed_budget`, for the blocks of the best parent, with the share of runs still
            `running`. A run that is over keeps its last size.
        counts_faces: whether the fitness is a `Score`. If it is an accuracy alone, as on shapes or
            with free weights, `drift` is empty.
    """

    setting: Setting
    runs: int
    fixed_budget: NDArray[np.void]
    drift: NDArray[np.void]
    sizes: NDArray[np.void]
    counts_faces: bool = True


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
            [each.setting.problem_name, each.setting.label, each.runs, *row]
            for each in (with_drift(self) if name == "drift" else self)
            for row in getattr(each, name).tolist()
        )
        columns = getattr(self[0], name).dtype.names if self else ()
        write_csv(path, ["problem", "algorithm", "runs", *columns], rows)


def with_drift(trajectories: Iterable[Trajectory]) -> list[Trajectory]:
    """Those that have a drift. A note names each of the others."""
    kept = []
    for each in trajectories:
        if each.counts_faces:
            kept.append(each)
        else:
            note(
                f"{each.setting.label} on {each.setting.problem_name} has no drift, which counts "
                "faces: its fitness is an accuracy alone. The fixed-budget curve shows its progress"
            )
    return kept


def trace(groups: list[Runs], plan: SearchPlan, tables: Collection[str] = TABLES) -> Trajectory:
    """Replay one setting's runs into some of its `tables`.

    The drift takes no memory for each run. Each of the other two takes 200 numbers.
    """
    tables = {choice("table", table, TABLES) for table in tables}
    setting = groups[0].setting
    records = np.concatenate([runs.records for runs in groups])
    ends = records["generations"]
    marks = _marks(int(ends.max()))
    budget_marks = marks if "fixed_budget" in tables else marks[:0]
    size_marks = marks if "sizes" in tables else marks[:0]

    accuracies = np.empty((len(ends), len(budget_marks)))
    blocks = np.empty((len(ends), len(size_marks)), np.int64)
    counts_faces = plan.problem.has_faces
    drift = _Drift(plan.problem.n if counts_faces else 0)
    done = 0
    for runs in groups:
        for chunk in replay(runs, plan, size_marks.tolist()):
            rows = slice(done, done + len(chunk.generations))
            accuracies[rows] = chunk.accuracies[_latest_improvements(chunk, budget_marks)]
            blocks[rows] = chunk.blocks
            if chunk.scores is None:
                counts_faces = False
            elif "drift" in tables:
                drift.add(chunk, chunk.scores)
            done = rows.stop

    solved = _how_many_until(ends[records["reached_optimum"]], budget_marks)
    running = len(ends) - _how_many_until(ends, size_marks)
    return Trajectory(
        setting=setting,
        runs=len(ends),
        fixed_budget=_over_time(setting, budget_marks, accuracies, at_optimum=solved / len(ends)),
        drift=drift.table() if counts_faces else drift.table()[:0],
        sizes=_over_time(setting, size_marks, blocks, running=running / len(ends)),
        counts_faces=counts_faces,
    )


def _marks(longest: int) -> Ints:
    """The generations at which the runs are looked at, from 0 to the end of the longest."""
    linear = np.linspace(0, longest, _MARKS_PER_SCALE)
    logarithmic = np.geomspace(1, longest + 1, _MARKS_PER_SCALE) - 1
    return np.unique(np.rint([linear, logarithmic]).astype(np.int64))


def _how_many_until(generations: Ints, marks: Ints) -> Ints:
    """How many of `generations` are at most each mark."""
    return np.searchsorted(np.sort(generations), marks, side="right")


def _latest_improvements(chunk: Replayed, marks: Ints) -> Ints:
    """[runs, marks]: the index in the chunk of each run's last improvement up to each mark."""
    # Number the pairs (run, mark) in order. Each improvement gets the first pair that it counts
    # for, so that one search serves all runs.
    run_offsets = np.arange(len(chunk.generations)) * len(marks)
    first_pairs = np.repeat(run_offsets, chunk.improvements) + np.searchsorted(marks, chunk.at)
    pairs = run_offsets[:, None] + np.arange(len(marks))
    return np.searchsorted(first_pairs, pairs, side="right") - 1


class _Drift:
    """The generations spent on each fitness level of a problem with n wedges, and the faces gained.

    Up to n, a level is the number of wrong segments where every triangle is right. Above that it is
    n + 1 plus the number of wrong triangles.
    """

    def __init__(self, n: int) -> None:
        self._n = n
        self._spent = np.zeros(2 * n + 2)
        self._gained = np.zeros(2 * n + 2)

    def add(self, chunk: Replayed, scores: Ints) -> None:
        n = self._n
        right_triangles, right_segments = np.divmod(scores, n + 1)
        in_first_phase = right_triangles < n
        levels = np.where(in_first_phase, n + 1 + (n - right_triangles), n - right_segments)

        # A level lasts until the run's next improvement. The last one lasts until the run's end.
        lasts = chunk.improvements.cumsum() - 1
        following = np.arange(len(chunk.at)) + 1
        following[lasts] = lasts
        left_at = chunk.at[following]
        left_at[lasts] = chunk.generations

        gains = np.where(
            in_first_phase,
            right_triangles[following] - right_triangles,
            right_segments[following] - right_segments,
        )
        self._spent += np.bincount(levels, left_at - chunk.at, len(self._spent))
        self._gained += np.bincount(levels, gains, len(self._gained))

    def table(self) -> NDArray[np.void]:
        """The levels short of the optimum on which a run waited, from the worst on."""
        levels = np.flatnonzero(self._spent[1:])[::-1] + 1
        in_first_phase, distance = np.divmod(levels, self._n + 1)
        return _table(
            phase=2 - in_first_phase,
            distance=distance,
            generations=self._spent[levels].astype(np.int64),
            drift=self._gained[levels] / self._spent[levels],
        )


def _over_time(
    setting: Setting, marks: Ints, values: NDArray[Any], **shares: Floats
) -> NDArray[np.void]:
    """The mean and the quartiles at each mark of `values`, [runs, marks], which get reordered."""
    mean = values.mean(axis=0)
    q25, median, q75 = np.quantile(values, (0.25, 0.5, 0.75), axis=0, overwrite_input=True)
    return _table(
        generations=marks,
        evaluations=setting.cost(marks),
        mean=mean,
        q25=q25,
        median=median,
        q75=q75,
        **shares,
    )


def _table(**columns: NDArray[Any]) -> NDArray[np.void]:
    layout = [(name, values.dtype) for name, values in columns.items()]
    return np.asarray(np.rec.fromarrays(list(columns.values()), dtype=layout))
