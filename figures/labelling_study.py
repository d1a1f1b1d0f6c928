"""The runtime when Mcc's lone segments belong to another class (docs/problems.md)."""

from pathlib import Path

from studies import generations, measure, write_table

from geonas import Mcc, Problem, exact_runtime

RUNS = {Mcc(4, 2): 40_000, Mcc(8, 4): 20_000, Mcc(20, 10): 4000}


def shifted(mcc: Mcc, shift: int) -> Problem:
    """Each lone segment has its triangle's class plus `shift`, cyclically. Mcc's shift is 1."""
    triangles = [k % mcc.classes + 1 for k in range(mcc.n)]
    segments = [(k + shift * (k >= mcc.n // 2)) % mcc.classes + 1 for k in range(mcc.n)]
    return Problem(triangles, segments, name=f"shift {shift}")


def shifts(out: Path, scratch: Path) -> None:
    rows = []
    for mcc, runs in RUNS.items():
        exact = exact_runtime(mcc.classes, mcc.r).mean
        assert shifted(mcc, 1).has_formula
        for shift in (-1, 2):
            mean = generations(measure(scratch, shifted(mcc, shift), runs))
            rows.append([mcc.classes, mcc.r, shift, runs, *mean, *mean.times(1 / exact)])
    header = "classes r shift runs mean low high over_mcc over_mcc_low over_mcc_high"
    write_table(out / "shifts.csv", header, rows)
