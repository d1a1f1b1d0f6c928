"""A report as CSV files, for statistics packages: a setting's columns, and then its numbers."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import astuple, fields

from geonas.experiments.groups import Group
from geonas.experiments.setting import Setting
from geonas.experiments.statistics import Summary
from geonas.files.output import write_csv
from geonas.files.text import PathLike
from geonas.search.records import run_record

_SETTING_COLUMNS = [column.name for column in fields(Setting) if column.repr]
_ROUNDED = ["mean", "sd", "low", "high", "median", "first_phase", "evaluations", "validated_at"]
_STATISTICS = ["runs", "successes", *_ROUNDED, "validated_accuracy", "hypervolume"]
_STATISTICS += ["measure", "held_out"]
_AVERAGES = {
    "error": ("error", "error_low", "error_high", "error_median"),
    "blocks": ("blocks", "blocks_low", "blocks_high", "blocks_median"),
}
_DECIMALS = 3


def write_runs(groups: Sequence[Group], path: PathLike) -> None:
    """Write a row for each run, with its setting, its seed and its record."""
    record_types = [run_record(), *(group.setting.record for group in groups)]
    recorded = list(dict.fromkeys(name for kind in record_types for name in kind.names or ()))

    def rows(group: Group) -> Iterator[list[object]]:
        setting = group.setting
        described = [getattr(setting, name) for name in _SETTING_COLUMNS]
        names = setting.record.names
        for indices, records in group.chunks():
            for index, values in zip(indices.tolist(), records.tolist(), strict=True):
                record = dict(zip(names, map(_known, values), strict=True))
                evaluations = setting.cost(record["generations"])
                yield [*described, group.seed, index, evaluations, *map(record.get, recorded)]

    header = [*_SETTING_COLUMNS, "seed", "run", "evaluations", *recorded]
    write_csv(path, header, (row for group in groups for row in rows(group)))


def _known(value: float) -> float | None:
    """A record's value, or None for the −1 or NaN that stands for none."""
    return None if value == -1 or math.isnan(value) else value


def write_summary(summaries: Sequence[Summary], path: PathLike) -> None:
    """Write a row for each setting, with all that tells it from the others."""

    header = [*_SETTING_COLUMNS, *_STATISTICS, *_AVERAGES["error"], *_AVERAGES["blocks"]]

    def row(summary: Summary) -> list[object]:
        cells = {name: getattr(summary, name) for name in (*_SETTING_COLUMNS, *_STATISTICS)}
        for name in _ROUNDED:
            if cells[name] is not None:
                cells[name] = round(cells[name], _DECIMALS) or cells[name]  # never down to 0
        for name, headings in _AVERAGES.items():
            if average := getattr(summary, name):
                cells.update(zip(headings, astuple(average), strict=True))
        return [cells.get(name) for name in header]

    write_csv(path, header, map(row, summaries))
