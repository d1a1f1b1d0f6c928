"""A report as a person reads it: the same tables on a terminal and in a notebook."""

import html
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from geonas.base.checks import printable
from geonas.experiments.alignment import aligned
from geonas.experiments.arrangement import rivals
from geonas.experiments.measures import by_measure, contests, default_measure, quantity_words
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
        columns = [[spell(printable(cell)) for cell in (c.heading, *c.cells)] for c in self.columns]
        left = [place for place, column in enumerate(self.columns) if column.is_text]
        rows = aligned(columns, left)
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
    tables = []
    for alike in by_measure(settings):
        measure = alike[0].measure
        if measure == "time":
            tables.append(_runtimes([s for s in alike if s.successes], naming))
            tables.append(_cut_off([s for s in alike if s.successes < s.runs], naming))
        else:
            tables.append(_ends(alike, naming))
        members = set(alike)
        tables.append(_ratios([r for r in ratios if r.pair[0] in members], alike, naming))
        if tested := [test for test in tests or [] if test.pair[0] in members]:
            tables.append(_tests(tested, naming))
    unfinished = [s for s in settings if s.successes < s.runs]
    tables.append(_validated([s for s in settings if s.validated is not None], naming))
    tables.append(_archives([s for s in unfinished if s.hypervolume is not None], naming))

    remarks = _omissions(settings, ratios)
    if tests is not None and not tests:
        remarks.append("No two algorithms share a problem and a goal, so there is nothing to test.")
    if naming.common:
        remarks.append(f"In every setting: {naming.common}")
    remarks.append(f"Seed {', '.join(map(str, seeds))}")
    if any(s.measure == "time" for s in settings):
        remarks[-1] = f"Times are in generations, unless they say evaluations. {remarks[-1]}"
    return Overview([table for table in tables if table.row_count], remarks)


def _omissions(settings: Sequence[Summary], ratios: Sequence[Ratio]) -> list[str]:
    """Why the tables lack something that a reader may look for."""
    remarks = []
    if any(goal[0].measure == default_measure(goal) == "error" for goal in rivals(settings)):
        remarks.append(
            "Where most runs missed their goal, the measure is the final error. "
            "For runtimes, use --measure time."
        )
    if any(s.measure == "blocks" and s.blocks is None for s in settings):
        remarks.append("Runs record their blocks only under noise or with inherited weights.")
    if len(ratios) < sum(len(others) for _, *others in contests(settings)):
        remarks.append("There is no ratio where a mean is 0, is unknown, or is that of one run.")
    return remarks


def _runtimes(settings: Sequence[Summary], naming: Naming[Summary]) -> Table:
    columns = [
        *_leading(settings, naming),
        _numbers("runs", settings, "runs", "d"),
        _numbers("mean", settings, "mean"),
        _intervals(settings, "low", "high"),
        _numbers("sd", settings, "sd"),
    ]
    for heading, level in (("5%", "0.05"), ("median", "0.5"), ("95%", "0.95")):
        columns.append(Column(heading, [_number(s.quantiles[level], ".0f") for s in settings]))
    if any(s.first_phase is not None for s in settings):
        columns.append(_numbers("phase 1", settings, "first_phase"))
        columns.append(_numbers("phase 2", settings, "second_phase"))
    columns.append(_numbers("evaluations", settings, "evaluations"))
    if any(s.blocks is not None and s.validated is None for s in settings):
        columns.append(_numbers("blocks", settings, "blocks.mean"))
    return Table("", columns + _held_out_errors(settings))


def _cut_off(settings: Sequence[Summary], naming: Naming[Summary]) -> Table:
    columns = [
        *_leading(settings, naming),
        *_successes(settings),
        Column("rate", [f"{s.success_rate:.1%}" for s in settings]),
        _numbers("expected running time", settings, "ert"),
        _intervals(settings, "ert_low", "ert_high"),
        _numbers("accuracy", settings, "accuracy", ".6f"),
        *_held_out_errors(settings),
    ]
    return Table("Runs were cut off, so these have no mean:", columns)


def _held_out_errors(settings: Sequence[Summary]) -> list[Column]:
    """A column beside runtimes, if some settings have held-out points."""
    errors = [_number(s.error.mean if s.held_out else None, ".3g") for s in settings]
    return [Column("error on held-out points", errors)] if any(s.held_out for s in settings) else []


def _ends(settings: Sequence[Summary], naming: Naming[Summary]) -> Table:
    """The errors and the blocks with which the runs ended."""
    columns = [*_leading(settings, naming), *_successes(settings)]
    for name, form in (("error", ".3g"), ("blocks", ".1f")):
        if any(getattr(s, name) for s in settings):
            columns.append(_numbers(f"mean {name}", settings, f"{name}.mean", form))
            columns.append(_intervals(settings, f"{name}.low", f"{name}.high", form))
            columns.append(_numbers("median", settings, f"{name}.median", form))
    return Table(f"The {quantity_words(settings, 'error')}, as 1 - accuracy:", columns)


def _validated(settings: Sequence[Summary], naming: Naming[Summary]) -> Table:
    columns = [
        *_leading(settings, naming),
        _numbers("runs", settings, "validated", "d"),
        _numbers("generation", settings, "validated_at"),
        _numbers("true accuracy then", settings, "validated_accuracy", ".6f"),
        _numbers("blocks at the end", settings, "blocks.mean"),
    ]
    return Table("When the noisy accuracy first reached 1, on average:", columns)


def _archives(settings: Sequence[Summary], naming: Naming[Summary]) -> Table:
    columns = [
        *_leading(settings, naming),
        _numbers("hypervolume", settings, "hypervolume", ".6f"),
        _intervals(settings, "hypervolume_low", "hypervolume_high", ".6f"),
    ]
    return Table("The archives at the end:", columns)


def _ratios(ratios: Sequence[Ratio], settings: Sequence[Summary], naming: Naming[Summary]) -> Table:
    measure = settings[0].measure
    form = ".3f" if measure == "time" else ".3g"  # errors differ by orders of magnitude
    columns = [
        *_pairs(ratios, "relative to", naming),
        _numbers("ratio", ratios, "ratio", form),
        _intervals(ratios, "low", "high", form),
    ]
    if measure != "time":
        return Table(f"Ratios of the mean {quantity_words(settings, measure)}:", columns)
    columns.append(_numbers("in evaluations", ratios, "evaluations", form))
    columns.append(_intervals(ratios, "evaluations_low", "evaluations_high", form))
    return Table("", columns)


def _tests(tests: Sequence[RankTest], naming: Naming[Summary]) -> Table:
    better = "faster" if tests[0].measure == "time" else "lower"
    columns = [
        *_pairs(tests, "against", naming),
        _numbers(f"chance of being {better}", tests, "faster", ".3f"),
        _numbers("p", tests, "p", ".2g"),
        _numbers("p after Holm", tests, "holm", ".2g"),
    ]
    if any(test.untested for test in tests):
        reasons = [f"nothing to compare: {t.untested}" if t.untested else "" for t in tests]
        columns.append(Column("", reasons, is_text=True))
    ranked = quantity_words([test.pair[0] for test in tests], tests[0].unit)
    return Table(f"Mann-Whitney tests, in {ranked}:", columns)


def _leading(settings: Sequence[Summary], naming: Naming[Summary]) -> list[Column]:
    """The columns that say which problem and which algorithm a row is about."""
    algorithm = Column("algorithm", [naming.name_of(s) for s in settings], is_text=True)
    if any(s.labelling for s in settings):
        return [Column("problem", [s.problem_name for s in settings], is_text=True), algorithm]
    return [_numbers("M", settings, "classes", "d"), _numbers("r", settings, "r", "d"), algorithm]


def _successes(settings: Sequence[Summary]) -> list[Column]:
    successes = Column("successes", [f"{s.successes}/{s.runs}" for s in settings])
    return [_numbers("budget", settings, "max_generations", "d"), successes]


def _pairs(rows: Sequence[Ratio | RankTest], heading: str, naming: Naming[Summary]) -> list[Column]:
    """The leading columns of comparisons, with the baselines under `heading`."""
    algorithms = [row.pair[0] for row in rows]
    baselines = [naming.name_of(row.pair[1]) for row in rows]
    return [*_leading(algorithms, naming), Column(heading, baselines, is_text=True)]


def _numbers(heading: str, rows: Sequence[object], path: str, form: str = ".1f") -> Column:
    return Column(heading, [_number(_attribute(row, path), form) for row in rows])


def _intervals(rows: Sequence[object], low: str, high: str, form: str = ".1f") -> Column:
    cells = []
    for row in rows:
        ends = [_number(_attribute(row, path), form) for path in (low, high)]
        cells.append(_MISSING if _MISSING in ends else " to ".join(ends))
    return Column(_INTERVAL, cells)


def _attribute(row: Any, path: str) -> Any:
    """An attribute such as "blocks.mean", or None if the row has no blocks."""
    for name in path.split("."):
        row = None if row is None else getattr(row, name)
    return row


def _number(value: float | None, form: str) -> str:
    """A number in a format, or with one digit if that would show it as 0."""
    if value is None:
        return _MISSING
    text = format(value, form)
    return f"{value:.1g}" if value and float(text) == 0 else text
