"""What selection and populations add, with and without a cap (docs/findings.md)."""

from itertools import product
from pathlib import Path
from typing import NamedTuple

from cap_study import cap_of
from studies import evaluations, measure, write_table

from geonas import Mcc

PROBLEM = Mcc(20, 10)
SCHEMES = {
    "(1+1)": {},
    "(1+2)": {"parents": 1, "population": 2},
    "(2+2)": {"population": 2},
    "(2+2) uniform": {"population": 2, "crossover": "uniform"},
    "aging:25 of 100": {"selection": "aging:25", "parents": 100},
    "no selection": {"selection": "comma"},  # (1,1) keeps every offspring
}

AGING_PARENTS = (5, 10, 25, 100)
AGING_DRAWS = (10, 25, 40, 100)
AGING_RUNS = 1000


class Case(NamedTuple):
    """A mutation and a cap, in per cent above the smallest optimum, for every scheme."""

    outer: str
    inner: str
    spare: int | None
    runs: int
    budget: int


CASES = [
    Case("one-bit", "local", None, 1000, 10**7),
    Case("bit-wise:13", "local", None, 1000, 10**7),
    Case("one-bit", "global:128", None, 1000, 10**7),
    Case("bit-wise:13", "global:128", None, 1000, 10**7),
    Case("one-bit", "local", 10, 1000, 10**5),
    Case("one-bit", "local", 2, 1000, 10**5),
    Case("one-bit", "local", 0, 1000, 10**5),
    # These all use up their budget, slowly. It is ten times what one-bit takes under this cap.
    Case("bit-wise:13", "global:128", 10, 10, 25_000),
]


def controls(out: Path, scratch: Path) -> None:
    rows = []
    for case, (scheme, options) in product(CASES, SCHEMES.items()):
        cap = cap_of(PROBLEM, case.spare)
        mutation = {"outer": case.outer, "inner": case.inner}
        limits = {"max_blocks": cap, "max_generations": case.budget}
        s = measure(scratch, PROBLEM, case.runs, **mutation, **limits, **options)
        cost = [s.evaluations_ert, s.evaluations_low, s.evaluations_high]
        rows.append([scheme, case.outer, case.inner, cap, case.budget, s.runs, s.successes, *cost])
    header = "scheme outer inner cap budget runs successes evaluations low high"
    write_table(out / "controls.csv", header, rows)


def aging(out: Path, scratch: Path) -> None:
    """Aging with μ and K tuned, as λ is for the other populations."""
    rows = []
    for outer, parents, draws in product(("one-bit", "bit-wise:13"), AGING_PARENTS, AGING_DRAWS):
        options = {"outer": outer, "parents": parents, "selection": f"aging:{draws}"}
        summary = measure(scratch, PROBLEM, AGING_RUNS, **options)
        rows.append([outer, parents, draws, AGING_RUNS, *evaluations(summary)])
    write_table(out / "aging.csv", "outer parents K runs evaluations low high", rows)
