"""A report's running times as a LaTeX table of problems by algorithms, which TeX fits to a page."""

import math
import re
import textwrap
from collections.abc import Sequence
from typing import NamedTuple, TypeVar

from geonas.base.errors import InputError
from geonas.experiments.arrangement import rivals
from geonas.experiments.latex_text import definitions_for, escape, one_line
from geonas.experiments.names import Naming
from geonas.experiments.ranks import RankTest
from geonas.experiments.statistics import Summary, running_time
from geonas.problem.disk import Problem

Item = TypeVar("Item")

_SIGNIFICANCE = 0.05
_SCIENTIFIC_FROM = 10**7

_MOST_ALGORITHMS = 4  # in one block
_MOST_PROBLEMS = 20  # in one block, which has to fit on a page even with two lines for each
_HEADING_LETTERS = 14  # on one line
_PROBLEM_LETTERS = 22
_MARK_ROOM = "0.7em"  # after every number, so that they end below each other
_SHRINK_TO_FIT = r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}"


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


class _Column(NamedTuple):
    """One algorithm: its name, and its cell on each problem that it ran on."""

    name: str
    cells: dict[Problem, str]


def running_times(summaries: Sequence[Summary], tests: Sequence[RankTest], unit: str) -> str:
    """The table and its key. A large one is in several blocks, between which a page may break.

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
    columns = [
        _Column(name, {summary.problem: cells[id(summary)] for summary in settings})
        for name, settings in naming.series
    ]

    if any(s.labelling for s in summaries):
        corner = "Problem"
        problems = {s.problem: s.problem_name for s in summaries}
    else:
        corner = "M, r"
        problems = {s.problem: f"{s.classes}, {s.r}" for s in summaries}

    paragraphs = []
    for group in _in_groups(columns, _MOST_ALGORITHMS):
        searched = [problem for problem in problems if any(problem in c.cells for c in group)]
        for rows in _in_groups(searched, _MOST_PROBLEMS):
            paragraphs.append(_block(corner, {row: problems[row] for row in rows}, group))
    key = _key(summaries, naming.common, unit, has_marks=bool(tests))
    paragraphs.append(rf"{{\footnotesize\raggedright\noindent {key}\par}}")
    body = "\n\\par\\medskip\n".join(paragraphs)
    return "\n".join([r"% Needs \usepackage{booktabs,graphicx}.", *definitions_for(body), body, ""])


def _in_groups(items: list[Item], most: int) -> list[list[Item]]:
    """The items in as few groups as have at `most` so many each, of about equal size."""
    size = math.ceil(len(items) / math.ceil(len(items) / most))
    return [items[start : start + size] for start in range(0, len(items), size)]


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


def _cell(summary: Summary, unit: str, mark: str, is_best: bool) -> str:
    value, _, high = running_time(summary, unit)
    time = "--"
    if value is not None:
        time = _estimate(
            round_to_uncertainty(value, None if high is None else high - value), is_best
        )
    lines = [_marked(time, mark)]
    if summary.successes < summary.runs:
        lines.append(_marked(rf"{{\footnotesize ({summary.successes}/{summary.runs})}}"))
    return _stacked(lines, baseline="t", flush="r")


def _estimate(rounded: Rounded, is_bold: bool) -> str:
    source = _grouped(rounded.value)
    if is_bold:
        source = rf"\mathbf{{{source}}}"
    if rounded.reach is not None:
        source += rf" \pm {_grouped(rounded.reach)}"
    if rounded.power:
        source = rf"({source}){{\cdot}}10^{{{rounded.power}}}"
    return f"${source}$"


def _grouped(digits: str) -> str:
    """A number with thin spaces between its thousands."""
    whole, point, decimals = digits.partition(".")
    return f"{int(whole):,}{point}{decimals}".replace(",", r"\,")


def _marked(source: str, mark: str = "") -> str:
    """A line of a cell with its mark, or with as much room as one would take."""
    superscript = f"$^{{{mark}}}$" if mark else ""
    return rf"{source}\makebox[{_MARK_ROOM}][l]{{{superscript}}}"


def _stacked(lines: list[str], *, baseline: str, flush: str) -> str:
    """Lines as one cell, whose row is level with the top line ("t") or the bottom one ("b")."""
    if len(lines) == 1:
        return lines[0]
    body = r" \\ ".join(lines)
    return rf"\begin{{tabular}}[{baseline}]{{@{{}}{flush}@{{}}}}{body}\end{{tabular}}"


def _wrapped(text: str, letters: int) -> list[str]:
    """Text as lines of LaTeX, of about so many `letters`. Only a very long word is cut."""
    text = one_line(text)
    # A long name, such as "metropolis(T=0.5)" or "star (M = 2, n = 8)", breaks before its brackets.
    pieces = re.split(r"(?<=\w) ?(?=\()", text) if len(text) > letters else [text]
    at_spaces = textwrap.TextWrapper(letters, break_long_words=False, break_on_hyphens=False)
    lines = [line for piece in pieces for line in at_spaces.wrap(piece)]
    return [escape(part) for line in lines for part in textwrap.wrap(line, 2 * letters)]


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


def _block(corner: str, problems: dict[Problem, str], columns: list[_Column]) -> str:
    """Some columns beside the names of some `problems`, shrunk if they are wider than the text."""

    def row(cells: list[str]) -> str:
        return "\n  & ".join(cells) + r" \\"

    headings = []
    for column in columns:
        heading = [_marked(line) for line in _wrapped(column.name, _HEADING_LETTERS)]
        headings.append(_stacked(heading, baseline="b", flush="r"))
    rows = []
    for problem, name in problems.items():
        title = _stacked(_wrapped(name, _PROBLEM_LETTERS), baseline="t", flush="l")
        rows.append(row([title, *(column.cells.get(problem, "") for column in columns)]))
    lines = [
        rf"\noindent{_SHRINK_TO_FIT}{{%",
        rf"\begin{{tabular}}{{@{{}}l{'r' * len(columns)}@{{}}}}",
        r"\toprule",
        row([corner, *headings]),
        r"\midrule",
        *rows,
        r"\bottomrule",
        r"\end{tabular}}",
    ]
    return "\n".join(lines)
