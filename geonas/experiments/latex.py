"""A report's means as a LaTeX table of problems by algorithms, which TeX fits to a page."""

import math
import re
import textwrap
from collections.abc import Sequence
from typing import NamedTuple, TypeVar

from geonas.base.errors import InputError
from geonas.experiments.latex_text import definitions_for, escape, one_line
from geonas.experiments.measures import by_measure, contests, mean_words, quantity_of
from geonas.experiments.names import Naming
from geonas.experiments.ranks import RankTest, rank_tests
from geonas.experiments.samples import Statistic
from geonas.experiments.statistics import Summary
from geonas.problem.disk import Problem

Item = TypeVar("Item")

_SIGNIFICANCE = 0.05
_PLAIN_POWERS = range(-4, 7)  # of ten, for numbers that are written out
_MOST_DIGITS = 9  # beyond which an interval is only rounding
_MARKS = {
    "+": "significantly lower than the first in its row",
    "-": "significantly higher than the first in its row",
    r"\approx": "no significant difference from the first in its row",
    "?": "nothing to compare with the first in its row, as all runs were cut off or are equal",
}

_MOST_ALGORITHMS = 4  # in one block
_MOST_PROBLEMS = 20  # in one block, which has to fit on a page even with two lines for each
_HEADING_LETTERS = 14  # on one line
_PROBLEM_LETTERS = 22
_MARK_ROOM = "0.7em"  # after every number, so that they end below each other
_SHRINK_TO_FIT = r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}"


def written(estimate: Statistic, *, is_bold: bool = False) -> str:
    r"""A value and its interval in TeX's mathematics, without the digits that mean nothing.

    Half the interval is rounded to one digit, or to two if it begins with 1 or 2, and the value
    alike. An interval that is not symmetric stands in brackets.

    >>> print(written(Statistic(42826.4, 34793.6, 50859.2)))
    $43\,000 \pm 8\,000$
    >>> print(written(Statistic(0.00123, 0.000451, 0.00335)))
    $0.0012\ [0.00045,\ 0.0034]$
    """
    value, low, high = estimate
    if value is None:
        return "--"
    if low is None or high is None:
        return f"${_rounded(value, is_bold=is_bold)}$"
    reach = high - value
    if reach <= value * 10**-_MOST_DIGITS:
        return rf"${_rounded(value, is_bold=is_bold)} \pm 0$"
    if not math.isclose(reach, value - low, rel_tol=1e-3):
        ends = [_rounded(end, _power(end) - 1) for end in (low, high)]
        return rf"${_rounded(value, _power(value) - 1, is_bold)}\ [{ends[0]},\ {ends[1]}]$"
    mantissa, _, exponent = f"{reach:.1e}".partition("e")
    place = int(exponent) - 1 if float(mantissa) < 3 else int(exponent)
    power = _written_power(value)
    source = rf"{_digits(value, place, power, is_bold)} \pm {_digits(reach, place, power)}"
    return rf"$({source}){{\cdot}}10^{{{power}}}$" if power else f"${source}$"


def _power(number: float) -> int:
    """The power of ten of a number's first digit."""
    return math.floor(math.log10(number)) if number else 0


def _written_power(number: float) -> int:
    return 0 if _power(number) in _PLAIN_POWERS else _power(number)


def _rounded(number: float, place: int | None = None, is_bold: bool = False) -> str:
    """A number to the digit of 10**`place`: by default a whole one in full, others to three."""
    if place is None:
        place = 0 if number % 1 == 0 else min(0, _power(number) - 2)
    power = _written_power(number)
    source = _digits(number, place, power, is_bold)
    return rf"{source}{{\cdot}}10^{{{power}}}" if power else source


def _digits(number: float, place: int, power: int, is_bold: bool = False) -> str:
    """The same in units of 10**`power`, with thin spaces between its thousands."""
    decimals = max(0, power - place)
    source = f"{round(number, -place) / 10**power:,.{decimals}f}".replace(",", r"\,")
    return rf"\mathbf{{{source}}}" if is_bold else source


class _Column(NamedTuple):
    """One algorithm: its name, and its cell on each problem that it ran on."""

    name: str
    cells: dict[Problem, str]


def tables(summaries: Sequence[Summary], unit: str) -> str:
    """A table and its key for each of the settings' measures. A runtime counts in `unit`."""
    if not summaries:
        raise InputError("there are no finished runs for a table. Resume the sweep first")
    naming = Naming(summaries)
    paragraphs = []
    for alike in by_measure(summaries):
        paragraphs += _table(alike, naming, unit)
    body = "\n\\par\\medskip\n".join(paragraphs)
    return "\n".join([r"% Needs \usepackage{booktabs,graphicx}.", *definitions_for(body), body, ""])


def _table(summaries: Sequence[Summary], naming: Naming[Summary], unit: str) -> list[str]:
    """The blocks of one measure's table, between which a page may break, and then its key."""
    quantity = quantity_of(summaries[0].measure, unit)
    estimates = {summary: summary.sample(quantity).estimate() for summary in summaries}
    marks = _marks(summaries, unit)
    best = _best(estimates)
    columns = []
    for name, settings in naming.series:
        cells = {
            s.problem: _cell(s, written(estimates[s], is_bold=s in best), marks.get(s, ""))
            for s in settings
            if s in estimates
        }
        if cells:
            columns.append(_Column(name, cells))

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
    key = _key(summaries, naming.common, quantity, set(marks.values()))
    return [*paragraphs, rf"{{\footnotesize\raggedright\noindent {key}\par}}"]


def _in_groups(items: list[Item], most: int) -> list[list[Item]]:
    """The items in as few groups as have at `most` so many each, of about equal size."""
    size = math.ceil(len(items) / math.ceil(len(items) / most))
    return [items[start : start + size] for start in range(0, len(items), size)]


def _marks(summaries: Sequence[Summary], unit: str) -> dict[Summary, str]:
    """How each setting compares with the first that has its goal."""
    baselines = {group[0] for group in contests(summaries)}
    tests = rank_tests(summaries, unit)
    return {test.pair[0]: _mark(test) for test in tests if test.pair[1] in baselines}


def _mark(test: RankTest) -> str:
    if test.holm is None or test.faster is None:
        return "?"
    if test.holm >= _SIGNIFICANCE:
        return r"\approx"
    return "+" if test.faster > 0.5 else "-"


def _best(estimates: dict[Summary, Statistic]) -> set[Summary]:
    """Each setting that has the least mean among two or more with its goal."""
    best = set()
    for group in contests(estimates):
        means = {s: mean for s in group if (mean := estimates[s].value) is not None}
        if len(group) > 1:
            best |= {s for s, mean in means.items() if math.isclose(mean, min(means.values()))}
    return best


def _cell(summary: Summary, source: str, mark: str) -> str:
    lines = [_marked(source, mark)]
    if summary.measure == "time" and summary.successes < summary.runs:
        lines.append(_marked(rf"{{\footnotesize ({summary.successes}/{summary.runs})}}"))
    return _stacked(lines, baseline="t", flush="r")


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


def _key(summaries: Sequence[Summary], common: str, quantity: str, marks: set[str]) -> str:
    """What the cells mean, in as many sentences as they need."""
    sentences = [rf"{mean_words(summaries, quantity).capitalize()}, with 95\% intervals."]
    if summaries[0].measure == "time" and any(s.successes < s.runs for s in summaries):
        sentences.append("In parentheses: the runs that succeeded, where some were cut off.")
    if marks:
        sentences.append("Bold: the least in its row.")
        sentences += [f"${mark}$: {meaning}." for mark, meaning in _MARKS.items() if mark in marks]
        sentences.append(f"Tests: Mann--Whitney, Holm's correction, $p < {_SIGNIFICANCE}$.")
        if len(contests(summaries)) > len({summary.problem for summary in summaries}):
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
