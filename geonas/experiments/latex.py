"""A report's running times as a LaTeX table of problems by algorithms, which fits on a page."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from geonas.base.errors import InputError
from geonas.experiments import latex_text
from geonas.experiments.arrangement import rivals
from geonas.experiments.latex_text import escape
from geonas.experiments.names import Naming, Series
from geonas.experiments.ranks import RankTest
from geonas.experiments.statistics import Summary, running_time
from geonas.problem.disk import Problem

_SIGNIFICANCE = 0.05

# Widths are in em. The text of `article` is 34.5 wide at 10 pt, 32.9 at 11 pt and 33.2 at 12 pt. A
# paragraph's indent is not among them, as the table sets none.
_PAGE = 32.8
_GAP = 1.2  # two of \tabcolsep, 6 pt each
_WIDEST_PROBLEM = 13.0
_WIDEST_HEADING = 8.0  # so that three such columns fit beside "M, r"
_LEAST_TABLE = 22.0  # so that the key under it takes few lines
_DIGIT = 0.5
_BOLD_DIGIT = 0.58
_SEPARATORS = {",": 0.17, ".": 0.32}  # the comma stands for a thin space
_PLUS_MINUS = 1.25
_MARK = 0.7
_POWER = 3.9  # "( )·10⁹"
_SCIENTIFIC_FROM = 10**7


class Rounded(NamedTuple):
    """A value and the half-width of its interval, as digits. Both count in units of 10**power."""

    value: str
    reach: str | None
    power: int = 0


def round_to_uncertainty(value: float, reach: float | None) -> Rounded:
    """Round the half-width to one digit, or to two if it begins with 1 or 2, and the value alike.

    >>> round_to_uncertainty(42826.4, 8032.8)
    Rounded(value='43000', reach='8000', power=0)
    >>> round_to_uncertainty(24.131, 0.254)
    Rounded(value='24.13', reach='0.25', power=0)
    """
    if not reach:
        return Rounded(f"{value:.1f}".removesuffix(".0"), None if reach is None else "0")
    mantissa, _, exponent = f"{reach:.1e}".partition("e")
    last_place = int(exponent) - 1 if float(mantissa) < 3 else int(exponent)
    power = math.floor(math.log10(value)) if value >= _SCIENTIFIC_FROM else 0
    decimals = max(0, power - last_place)

    def digits(number: float) -> str:
        return f"{round(number, -last_place) / 10**power:.{decimals}f}"

    return Rounded(digits(value), digits(reach), power)


class _Cell(NamedTuple):
    """LaTeX, and a bound on its width."""

    source: str
    width: float


class _Column(NamedTuple):
    """One algorithm: its name, its cell on each problem that it ran on, and the width of both."""

    heading: str
    cells: dict[Problem, _Cell]
    width: float


def running_times(summaries: Sequence[Summary], tests: Sequence[RankTest], unit: str) -> str:
    """The table, as one `tabular`, or as several below each other if the algorithms are many.

    Args:
        summaries: the settings.
        tests: their rank tests, in the same unit.
        unit: "generations" or "evaluations".
    """
    if not summaries:
        raise InputError("there are no finished runs for a table. Resume the sweep first")
    naming = Naming(summaries)
    marks = _marks(summaries, tests)
    best = _best(summaries, unit)
    cells = {id(s): _cell(s, unit, marks.get(id(s), ""), id(s) in best) for s in summaries}
    columns = [_column(series, cells) for series in naming.series]

    if any(s.labelling for s in summaries):
        corner = "Problem"
        problems = {s.problem: s.problem_name for s in summaries}
    else:
        corner = "M, r"
        problems = {s.problem: f"{s.classes}, {s.r}" for s in summaries}
    first_width = min(_WIDEST_PROBLEM, max(map(latex_text.width, [corner, *problems.values()])))

    blocks = _blocks(columns, first_width)
    key = _key(summaries, naming.common, unit, has_marks=bool(tests))
    tabulars = [
        _tabular(corner, problems, first_width, block, key if block is blocks[-1] else None)
        for block in blocks
    ]
    body = "\n\\par\\medskip\n".join(tabulars)
    header = r"% Needs \usepackage{booktabs}."
    return "\n".join([header, *latex_text.definitions_for(body), body, ""])


def _marks(summaries: Sequence[Summary], tests: Sequence[RankTest]) -> dict[int, str]:
    """How each setting compares with the first that has its goal, by the setting's `id`."""
    baselines = {id(group[0]) for group in rivals(summaries)}
    marks = {}
    for test in tests:
        algorithm, baseline = test.pair
        if id(baseline) not in baselines:
            continue
        if test.holm >= _SIGNIFICANCE:
            marks[id(algorithm)] = r"\approx"
        else:
            marks[id(algorithm)] = "+" if test.faster > 0.5 else "-"
    return marks


def _best(summaries: Sequence[Summary], unit: str) -> set[int]:
    """The `id` of each setting that has the least running time among two or more with its goal."""
    best = set()
    for group in rivals(summaries):
        times = {id(summary): running_time(summary, unit).value for summary in group}
        known = [time for time in times.values() if time is not None]
        if known and len(group) > 1:
            best |= {key for key, time in times.items() if time == min(known)}
    return best


def _cell(summary: Summary, unit: str, mark: str, is_best: bool) -> _Cell:
    value, _, high = running_time(summary, unit)
    if value is None:
        source, width = r"\mbox{--}", _DIGIT
    else:
        rounded = round_to_uncertainty(value, None if high is None else high - value)
        source, width = _estimate(rounded, is_best)
    # Every cell keeps room for a mark, so that the numbers end below each other.
    superscript = f"$^{{{mark}}}$" if mark else ""
    source = rf"${source}$\makebox[{_MARK}em][l]{{{superscript}}}"
    width += _MARK
    if summary.successes < summary.runs:
        successes = f"({summary.successes}/{summary.runs})"
        source += rf"\\{{\footnotesize {successes}}}\hspace*{{{_MARK}em}}"
        width = max(width, latex_text.width(successes) + _MARK)
    return _Cell(source, width)


def _estimate(rounded: Rounded, is_bold: bool) -> _Cell:
    source, width = _grouped(rounded.value, _BOLD_DIGIT if is_bold else _DIGIT)
    if is_bold:
        source = rf"\mathbf{{{source}}}"
    if rounded.reach is not None:
        reach = _grouped(rounded.reach, _DIGIT)
        source += rf" \pm {reach.source}"
        width += _PLUS_MINUS + reach.width
    if rounded.power:
        source = rf"({source}){{\cdot}}10^{{{rounded.power}}}"
        width += _POWER
    return _Cell(source, width)


def _grouped(digits: str, digit_width: float) -> _Cell:
    """A number with thin spaces between its thousands."""
    whole, point, decimals = digits.partition(".")
    grouped = f"{int(whole):,}{point}{decimals}"
    width = sum(_SEPARATORS.get(sign, digit_width) for sign in grouped)
    return _Cell(grouped.replace(",", r"\,"), width)


def _column(series: Series[Summary], cells: dict[int, _Cell]) -> _Column:
    own = {summary.problem: cells[id(summary)] for summary in series.settings}
    # A heading may take about three lines before it widens its column.
    heading_width = min(_WIDEST_HEADING, latex_text.width(series.name) / 3)
    widths = [latex_text.least_width(series.name) + _MARK, *(cell.width for cell in own.values())]
    return _Column(series.name, own, max(heading_width, *widths))


def _blocks(columns: list[_Column], first_width: float) -> list[list[_Column]]:
    """The columns in as few blocks as fit, of about equal size, and widened where there is room."""
    room = _PAGE - first_width
    for count in range(1, len(columns) + 1):
        size = math.ceil(len(columns) / count)
        blocks = [columns[start : start + size] for start in range(0, len(columns), size)]
        if all(_width(block) <= room for block in blocks):
            break
    blocks = [_widened(block, room) for block in blocks]
    common = max(_LEAST_TABLE - first_width, *map(_width, blocks))
    return [_stretched(block, common) for block in blocks]


def _stretched(block: list[_Column], width: float) -> list[_Column]:
    """The block at exactly this width, so that all blocks end below each other."""
    extra = (width - _width(block)) / len(block)
    return [column._replace(width=column.width + extra) for column in block]


def _width(block: list[_Column]) -> float:
    return sum(_GAP + column.width for column in block)


def _widened(block: list[_Column], room: float) -> list[_Column]:
    """Share out the spare room, up to what sets each heading on one line."""
    share = max(0, room - _width(block)) / len(block)
    widened = []
    for column in block:
        wanted = min(column.width + share, latex_text.width(column.heading) + _MARK)
        widened.append(column._replace(width=max(column.width, wanted)))
    return widened


def _key(summaries: Sequence[Summary], common: str, unit: str, *, has_marks: bool) -> str:
    """What the cells mean, in as many sentences as they need."""
    if all(summary.successes == summary.runs for summary in summaries):
        sentences = [rf"Mean {unit}, with 95\% intervals."]
    else:
        sentences = [
            rf"Expected running time in {unit}, with 95\% intervals.",
            "In brackets: the runs that succeeded, where some were cut off.",
        ]
    if has_marks:
        sentences += [
            "Bold: the least in its row.",
            r"$+$, $-$, $\approx$: significantly faster than the first in its row,",
            "slower, or neither",
            f"(Mann--Whitney, Holm's correction, $p < {_SIGNIFICANCE}$).",
        ]
        if len(rivals(summaries)) > len({summary.problem for summary in summaries}):
            sentences.append("Only algorithms with the same goal are compared.")
    if common:
        sentences.append(f"In every setting: {escape(common)}.")
    return " ".join(sentences)


def _tabular(
    corner: str,
    problems: dict[Problem, str],
    first_width: float,
    block: list[_Column],
    key: str | None,
) -> str:
    """One block of columns, beside the names of the `problems`, and above the `key` if any."""

    def box(source: str, width: float, *, line: str, flush: str) -> str:
        return rf"\parbox[{line}]{{{width:.2f}em}}{{\{flush}\strut {source}\strut}}"

    def row(name: str, sources: list[str], line: str) -> str:
        boxes = [
            box(escape(name).replace(" = ", "~=~"), first_width, line=line, flush="raggedright")
        ]
        for column, source in zip(block, sources, strict=True):
            boxes.append(box(source, column.width, line=line, flush="raggedleft"))
        return "\n  & ".join(boxes) + r" \\"

    headings = [rf"\rightskip={_MARK}em {escape(column.heading)}" for column in block]
    lines = [
        rf"\noindent\begin{{tabular}}{{@{{}}l{'r' * len(block)}@{{}}}}",
        r"\toprule",
        row(corner, headings, "b"),
        r"\midrule",
    ]
    for problem, name in problems.items():
        cells = [column.cells.get(problem) for column in block]
        if any(cells):
            lines.append(row(name, [cell.source if cell else "" for cell in cells], "t"))
    lines.append(r"\bottomrule")
    if key is not None:
        width = first_width + _width(block)
        paragraph = box(rf"\footnotesize {key}", width, line="t", flush="raggedright")
        lines.append(rf"\multicolumn{{{1 + len(block)}}}{{@{{}}l@{{}}}}{{{paragraph}}} \\")
    return "\n".join([*lines, r"\end{tabular}"])
