"""A report as a person reads it: the same tables on a terminal and in a notebook."""

import html
from collections.abc import Callable, Sequence
from typing import NamedTuple

from rich.cells import cell_len

from geonas.base.checks import printable
from geonas.experiments.names import Naming
from geonas.experiments.ranks import RankTest
from geonas.experiments.statistics import Ratio, Summary

_MISSING = "-"
_INTERVAL = "95% interval"
# MathJax would otherwise typeset what stands between two dollar signs in a user's name.
_NO_MATHJAX = "tex2jax_ignore mathjax_ignore"


class Column(NamedTuple):
    """A heading and its cells. Text is set flush left, and numbers flush right."""

    heading: str
    cells: list[str]
    is_text: bool = False


class Table(NamedTuple):
    """Columns of equal length, under a title that may be empty."""

    title: str
    columns: list[Column]

    @property
    def row_count(self) -> int:
        """The number of rows, without the headings."""
        return len(self.columns[0].cells)

    def lines(self, spell: Callable[[str], str]) -> list[str]:
        """Aligned text. `spell` may change a cell before its width is measured."""
        aligned = []
        for column in self.columns:
            cells = [spell(printable(cell)) for cell in (column.heading, *column.cells)]
            width = max(map(cell_len, cells))  # a Chinese character takes two places
            aligned.append([_padded(cell, width, column.is_text) for cell in cells])
        rows = ["  ".join(row).rstrip() for row in zip(*aligned, strict=True)]
        return [self.title, *rows] if self.title else rows

    def html(self) -> str:
        """A `table` element."""

        def row(tag: str, cells: Sequence[str]) -> str:
            elements = []
            for column, cell in zip(self.columns, cells, strict=True):
                style = ' style="text-align: left"' if column.is_text else ""
                elements.append(f"<{tag}{style}>{html.escape(printable(cell))}</{tag}>")
            return f"<tr>{''.join(elements)}</tr>"

        head = row("th", [column.heading for column in self.columns])
        rows = zip(*(column.cells for column in self.columns), strict=True)
        body = "\n".join(row("td", cells) for cells in rows)
        title = f"<p>{html.escape(self.title)}</p>\n" if self.title else ""
        return f"{title}<table>\n<thead>{head}</thead>\n<tbody>\n{body}\n</tbody>\n</table>"


class Overview(NamedTuple):
    """Tables, and the sentences that follow them."""

    tables: list[Table]
    remarks: list[str]

    def shortened(self, most_rows: int) -> "Overview":
        """The same with only the first rows of each table, and a remark if any are left out."""
        if all(table.row_count <= most_rows for table in self.tables):
            return self
        tables = [
            Table(title, [column._replace(cells=column.cells[:most_rows]) for column in columns])
            for title, columns in self.tables
        ]
        remark = f"These are the first {most_rows} rows of each table. print(report) shows all."
        return Overview(tables, [*self.remarks, remark])

    def lines(self, spell: Callable[[str], str] = str) -> list[str]:
        """Plain text, without line ends. `spell` may replace characters that cannot be shown."""
        lines = []
        for table in self.tables:
            lines += [*table.lines(spell), ""]
        return lines + [printable(remark) for remark in self.remarks]

    def html(self) -> str:
        """One element, in which users' names are text."""
        parts = [table.html() for table in self.tables]
        parts += [f"<p>{html.escape(printable(remark))}</p>" for remark in self.remarks]
        return "\n".join([f'<div class="{_NO_MATHJAX}">', *parts, "</div>"])


def _padded(cell: str, width: int, is_text: bool) -> str:
    padding = " " * (width - cell_len(cell))
    return cell + padding if is_text else padding + cell


def of_results(
    settings: Sequence[Summary],
    ratios: Sequence[Ratio],
    seeds: Sequence[int],
    tests: Sequence[RankTest] | None = None,
) -> Overview:
    """Every table of a report that has a row, and that of the rank `tests` if they are given."""
    if not settings:
        return Overview([], ["There are no finished runs yet."])
    naming = Naming(settings)
    unfinished = [s for s in settings if s.successes < s.runs]
    tables = [
        _runtimes(settings, naming),
        _cut_off(unfinished, naming),
        _validated([s for s in settings if s.validated is not None], naming),
        _archives([s for s in unfinished if s.hypervolume is not None], naming),
        _ratios(ratios, naming),
        _tests(tests or [], naming),
    ]
    remarks = []
    if tests is not None and not tests:
        remarks.append("No two algorithms share a problem and a goal, so there is nothing to test.")
    if naming.common:
        remarks.append(f"In every setting: {naming.common}")
    listed = ", ".join(map(str, seeds))
    remarks.append(f"Times are in generations, unless they say evaluations. Seed {listed}")
    return Overview([table for table in tables if table.row_count], remarks)


def _runtimes(settings: Sequence[Summary], naming: Naming[Summary]) -> Table:
    columns = [
        *_leading(settings, naming),
        _numbers("runs", settings, "runs", 0),
        _numbers("mean", settings, "mean"),
        _intervals(settings, "low", "high"),
        _numbers("sd", settings, "sd"),
    ]
    for heading, level in (("5%", "0.05"), ("median", "0.5"), ("95%", "0.95")):
        columns.append(Column(heading, [_number(s.quantiles[level], 0) for s in settings]))
    if any(s.first_phase is not None for s in settings):
        columns.append(_numbers("phase 1", settings, "first_phase"))
        columns.append(_numbers("phase 2", settings, "second_phase"))
    columns.append(_numbers("evaluations", settings, "evaluations"))
    if any(s.blocks is not None and s.validated is None for s in settings):
        columns.append(_numbers("blocks", settings, "blocks"))
    return Table("", columns)


def _cut_off(settings: Sequence[Summary], naming: Naming[Summary]) -> Table:
    columns = [
        *_leading(settings, naming),
        _numbers("budget", settings, "max_generations", 0),
        Column("successes", [f"{s.successes}/{s.runs}" for s in settings]),
        Column("rate", [f"{s.success_rate:.1%}" for s in settings]),
        _numbers("expected running time", settings, "ert"),
        _intervals(settings, "ert_low", "ert_high"),
        _numbers("accuracy", settings, "accuracy", 6),
    ]
    return Table("Runs were cut off, so these have no mean:", columns)


def _validated(settings: Sequence[Summary], naming: Naming[Summary]) -> Table:
    columns = [
        *_leading(settings, naming),
        _numbers("runs", settings, "validated", 0),
        _numbers("generation", settings, "validated_at"),
        _numbers("true accuracy then", settings, "validated_accuracy", 6),
        _numbers("blocks at the end", settings, "blocks"),
    ]
    return Table("When the noisy accuracy first reached 1, on average:", columns)


def _archives(settings: Sequence[Summary], naming: Naming[Summary]) -> Table:
    columns = [
        *_leading(settings, naming),
        _numbers("hypervolume", settings, "hypervolume", 6),
        _intervals(settings, "hypervolume_low", "hypervolume_high", 6),
    ]
    return Table("The archives at the end:", columns)


def _ratios(ratios: Sequence[Ratio], naming: Naming[Summary]) -> Table:
    columns = [
        *_pairs(ratios, "relative to", naming),
        _numbers("ratio", ratios, "ratio", 3),
        _intervals(ratios, "low", "high", 3),
        _numbers("in evaluations", ratios, "evaluations", 3),
        _intervals(ratios, "evaluations_low", "evaluations_high", 3),
    ]
    return Table("", columns)


def _tests(tests: Sequence[RankTest], naming: Naming[Summary]) -> Table:
    columns = [
        *_pairs(tests, "against", naming),
        _numbers("chance of being faster", tests, "faster", 3),
        Column("p", [f"{test.p:.2g}" for test in tests]),
        Column("p after Holm", [f"{test.holm:.2g}" for test in tests]),
    ]
    return Table(f"Mann-Whitney tests, in {tests[0].unit}:" if tests else "", columns)


def _leading(settings: Sequence[Summary], naming: Naming[Summary]) -> list[Column]:
    """The columns that say which problem and which algorithm a row is about."""
    algorithm = Column("algorithm", [naming.name_of(s) for s in settings], is_text=True)
    if any(s.labelling for s in settings):
        return [Column("problem", [s.problem_name for s in settings], is_text=True), algorithm]
    return [_numbers("M", settings, "classes", 0), _numbers("r", settings, "r", 0), algorithm]


def _pairs(rows: Sequence[Ratio | RankTest], heading: str, naming: Naming[Summary]) -> list[Column]:
    """The leading columns of comparisons, with the baselines under `heading`."""
    algorithms = [row.pair[0] for row in rows]
    baselines = [naming.name_of(row.pair[1]) for row in rows]
    return [*_leading(algorithms, naming), Column(heading, baselines, is_text=True)]


def _numbers(heading: str, rows: Sequence[object], attribute: str, decimals: int = 1) -> Column:
    return Column(heading, [_number(getattr(row, attribute), decimals) for row in rows])


def _intervals(rows: Sequence[object], low: str, high: str, decimals: int = 1) -> Column:
    cells = []
    for row in rows:
        ends = [_number(getattr(row, attribute), decimals) for attribute in (low, high)]
        cells.append(_MISSING if _MISSING in ends else " to ".join(ends))
    return Column(_INTERVAL, cells)


def _number(value: float | None, decimals: int) -> str:
    return _MISSING if value is None else f"{value:.{decimals}f}"
