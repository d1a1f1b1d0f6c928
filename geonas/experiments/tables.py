"""A report as tables for other programs: CSV for statistics packages, and LaTeX for papers."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from geonas.experiments.groups import Group
from geonas.experiments.setting import COLUMNS
from geonas.experiments.statistics import Summary
from geonas.files.output import write_csv, write_text
from geonas.files.text import PathLike
from geonas.search.result import run_record

_STATISTICS = ["runs", "successes", "mean", "sd", "low", "high", "median", "first_phase"]
_LATER = ["evaluations", "validated_at", "validated_accuracy", "blocks", "hypervolume"]
_ROUNDED = {*_STATISTICS, "evaluations", "validated_at", "blocks"}
_LATEX = {char: "\\" + char for char in "&%$#_{}"} | {
    "\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}",
    "<": "$<$", ">": "$>$", "|": "$|$", "[": "{[}",
}  # fmt: skip


def write_runs(groups: Sequence[Group], path: PathLike) -> None:
    """A row for each run. Columns that 1.0 lacked come last, so that positions hold."""
    early, late, common = COLUMNS[:11], COLUMNS[11:], run_record().names or ()
    extras = list(
        dict.fromkeys(n for g in groups for n in g.setting.record.names if n not in common)
    )

    def rows(group: Group) -> Iterator[list[object]]:
        setting = group.setting
        head, tail = ([getattr(setting, name) for name in names] for names in (early, late))
        for indices, records in group.chunks():
            for index, record in zip(indices.tolist(), records.tolist(), strict=True):
                known = [None if value != value or value == -1 else value for value in record]
                own = dict(zip(setting.record.names, known, strict=True))
                cost = setting.cost(record[0])
                yield [*head, group.seed, index, *known[:4], cost, *tail, *map(own.get, extras)]

    header = [*early, "seed", "run", *common, "evaluations", *late, *extras]
    write_csv(path, header, (row for group in groups for row in rows(group)))


def write_summary(summaries: Sequence[Summary], path: PathLike) -> None:
    """A row for each setting, with all that tells it from the others."""
    names = [*COLUMNS[:7], *_STATISTICS, *COLUMNS[7:], "code", *_LATER]

    def cell(summary: Summary, name: str) -> object:
        value = getattr(summary, name)
        return round(value, 3) if isinstance(value, float) and name in _ROUNDED else value

    write_csv(path, names, ([cell(summary, name) for name in names] for summary in summaries))


def write_latex(summaries: Sequence[Summary], path: PathLike) -> None:
    """A `tabular` with the rules of booktabs."""
    lines = [
        r"% Needs \usepackage{booktabs}. Expected running times, with 95% intervals.",
        r"\begin{tabular}{llrrrr}",
        r"\toprule",
        r"Problem & Algorithm & Solved & Generations & Evaluations & Median generations \\",
    ]
    for problem, members in groupby(summaries, lambda summary: summary.problem):
        lines.append(r"\midrule")
        for k, s in enumerate(members):
            cells = [
                _escaped("" if k else str(problem)),
                _escaped(s.label),
                f"{s.successes}/{s.runs}",
            ]
            cells += [
                _estimate(s.ert, s.ert_high),
                _estimate(s.evaluations_ert, s.evaluations_high),
            ]
            lines.append(" & ".join([*cells, _estimate(s.median, None)]) + r" \\")
    write_text(path, "\n".join([*lines, r"\bottomrule", r"\end{tabular}", ""]))


def _escaped(text: str) -> str:
    return "".join(_LATEX.get(char, char) for char in " ".join(text.split()))


def _estimate(value: float | None, high: float | None) -> str:
    if value is None:
        return "--"
    return f"${value:.1f}$" if high is None else rf"${value:.1f} \pm {high - value:.1f}$"
