"""A report as CSV files, for statistics packages.

Scripts may read columns by position, so each version's new columns come after all older ones.
"""

import math
from collections.abc import Iterator, Sequence

from geonas.experiments.groups import Group
from geonas.experiments.setting import COLUMNS, LATER_COLUMNS
from geonas.experiments.statistics import Summary
from geonas.files.output import write_csv
from geonas.files.text import PathLike
from geonas.search.records import run_record

_SUMMARY_STATISTICS = ["runs", "successes", "mean", "sd", "low", "high", "median", "first_phase"]
_MORE_STATISTICS = ["evaluations", "validated_at", "validated_accuracy", "blocks", "hypervolume"]
_ROUNDED = {*_SUMMARY_STATISTICS, "evaluations", "validated_at", "blocks"}
_DECIMALS = 3


def write_runs(groups: Sequence[Group], path: PathLike) -> None:
    """Write a row for each run, with its setting, its seed and its record."""
    split = COLUMNS.index("max_generations") + 1
    before, after = COLUMNS[:split], COLUMNS[split:]
    common = list(run_record().names or ())
    recorded = (name for group in groups for name in group.setting.record.names)
    extras = [name for name in dict.fromkeys(recorded) if name not in common]

    def rows(group: Group) -> Iterator[list[object]]:
        setting = group.setting
        head = [*(getattr(setting, name) for name in before), group.seed]
        middle = [getattr(setting, name) for name in after]
        tail = [getattr(setting, name) for name in LATER_COLUMNS]
        names = setting.record.names
        for indices, records in group.chunks():
            for index, values in zip(indices.tolist(), records.tolist(), strict=True):
                record = dict(zip(names, map(_known, values), strict=True))
                yield [
                    *head,
                    index,
                    *map(record.get, common),
                    setting.cost(record["generations"]),
                    *middle,
                    *map(record.get, extras),
                    *tail,
                ]

    header = [*before, "seed", "run", *common, "evaluations", *after, *extras, *LATER_COLUMNS]
    write_csv(path, header, (row for group in groups for row in rows(group)))


def _known(value: float) -> float | None:
    """A record's value, or None for the −1 or NaN that stands for none."""
    return None if value == -1 or math.isnan(value) else value


def write_summary(summaries: Sequence[Summary], path: PathLike) -> None:
    """Write a row for each setting, with all that tells it from the others."""
    split = COLUMNS.index("evaluator") + 1
    header = [
        *COLUMNS[:split],
        *_SUMMARY_STATISTICS,
        *COLUMNS[split:],
        "code",
        *_MORE_STATISTICS,
        *LATER_COLUMNS,
    ]

    def cell(summary: Summary, name: str) -> object:
        value = getattr(summary, name)
        return round(value, _DECIMALS) if isinstance(value, float) and name in _ROUNDED else value

    write_csv(path, header, ([cell(summary, name) for name in header] for summary in summaries))
