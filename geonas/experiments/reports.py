"""Reading result files into statistics."""

import os
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field, fields
from itertools import groupby
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from geonas.base.arrays import Ints
from geonas.base.errors import InputError
from geonas.base.output import write_csv
from geonas.base.text import PathLike
from geonas.experiments import store
from geonas.experiments.setting import Setting, rank
from geonas.experiments.statistics import Ratio, Summary, compare, summarise
from geonas.search.result import RUN_RECORD


class Runs(NamedTuple):
    """Runs of one setting under one seed: each one's index, and its record.

    `records` has the columns generations, first_phase, accuracy and reached_optimum.
    """

    setting: Setting
    seed: int
    indices: Ints
    records: NDArray[np.void]


@dataclass(frozen=True)
class Report:
    """Statistics for each setting, and each algorithm's ratio to the first on the same problem."""

    settings: list[Summary]
    ratios: list[Ratio]
    seeds: list[int]
    runs: list[Runs] = field(repr=False, compare=False)

    def write_csv(self, path: PathLike) -> None:
        """Write a tidy table, with a row for each run."""
        names = [column.name for column in fields(Setting) if column.name != "code"]

        def rows(runs: Runs) -> Iterable[list[object]]:
            head = [*(getattr(runs.setting, name) for name in names), runs.seed]
            for index, record in zip(runs.indices, runs.records, strict=True):
                generations, phase, accuracy, reached = record.tolist()
                evaluations = runs.setting.population * (generations + 1)
                first_phase = None if phase < 0 else phase
                yield [*head, index, generations, first_phase, accuracy, reached, evaluations]

        header = [*names, "seed", "run", *(RUN_RECORD.names or ()), "evaluations"]
        write_csv(path, header, (row for runs in self.runs for row in rows(runs)))

    def write_summary(self, path: PathLike) -> None:
        """Write a small table, with a row for each setting."""
        names = [column.name for column in fields(Setting)[:7]]
        names += ["runs", "successes", "mean", "sd", "low", "high", "median", "first_phase"]
        values = ([getattr(summary, name) for name in names] for summary in self.settings)
        rounded = ([round(v, 3) if isinstance(v, float) else v for v in row] for row in values)
        write_csv(path, names, rounded)

    def write_ioh(self, folder: PathLike) -> None:
        """Replay every run, and write its improvements in IOHanalyzer's format."""
        from geonas.experiments.ioh_export import write_ioh

        write_ioh(self.runs, folder)


def report(*paths: PathLike | Iterable[PathLike]) -> Report:
    """Read result files. Runs under different seeds are pooled; a run held twice counts once."""
    files = [
        path for part in paths for path in ([part] if isinstance(part, str | os.PathLike) else part)
    ]
    if not files:
        raise InputError("report needs at least one result file")
    found: dict[tuple[Setting, int], Runs] = {}
    for path in files:
        with store.reading(path) as results:
            for setting in results.settings:
                runs = Runs(setting, results.seed, *results.runs(setting))
                if earlier := found.get((setting, results.seed)):
                    joined = np.concatenate([earlier.indices, runs.indices])
                    indices, kept = np.unique(joined, return_index=True)
                    records = np.concatenate([earlier.records, runs.records])[kept]
                    runs = runs._replace(indices=indices, records=records)
                found[setting, results.seed] = runs
    return build_report(found.values())


def pooled(runs: Iterable[Runs]) -> dict[Setting, NDArray[np.void]]:
    """Each setting's records, over all seeds."""
    parts = defaultdict(list)
    for group in runs:
        parts[group.setting].append(group.records)
    return {key: np.concatenate(part) if part[1:] else part[0] for key, part in parts.items()}


def build_report(runs: Iterable[Runs]) -> Report:
    """The report on some runs."""
    ordered = sorted((r for r in runs if len(r.records)), key=lambda r: (rank(r.setting), r.seed))
    summaries = [summarise(*group) for group in pooled(ordered).items()]
    ratios = []
    for _, (baseline, *others) in groupby(summaries, lambda s: (s.classes, s.r)):
        ratios += [ratio for other in others if (ratio := compare(other, baseline))]
    return Report(summaries, ratios, sorted({group.seed for group in ordered}), ordered)
