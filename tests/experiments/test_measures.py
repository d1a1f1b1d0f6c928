"""Final errors and sizes get the statistics of runtimes. The runs here are made up."""

import csv
import shutil
import subprocess
import warnings
from dataclasses import replace

import numpy as np
import pytest
from matplotlib.figure import Figure
from scipy import stats

import geonas
from geonas import Algorithm, InputError, Mcc, Note
from geonas.experiments import overview
from geonas.experiments.groups import Chunk, Collector, Group
from geonas.experiments.reports import build_report
from geonas.experiments.setting import describe
from geonas.plots.scaling import plot_ecdf, plot_scaling, report_figure
from geonas.plots.trajectories import trajectory_figure
from geonas.search.plan import SearchPlan

FORMULA = Algorithm(evaluator="formula", max_generations=100)
BASE = describe(SearchPlan(Mcc(3, 2), FORMULA))
SPREAD = np.linspace(0.8, 1.2, 12)


def runs(errors, *, successes=0, blocks=None, test_errors=None, seed=1, **fields):
    """A setting whose first runs succeed, and whose others are cut off."""
    count = len(errors)
    reached = np.arange(count) < successes
    columns = {
        "generations": np.where(reached, 10 + np.arange(count), 100),
        "first_phase": np.full(count, -1),
        "accuracy": 1 - np.asarray(errors, float),
        "reached_optimum": reached,
    }
    if blocks is not None:
        columns["blocks"] = np.asarray(blocks)
    if test_errors is not None:
        columns["test_accuracy"] = 1 - np.asarray(test_errors)
    records = np.asarray(np.rec.fromarrays(list(columns.values()), names=list(columns)))
    group = Group(replace(BASE, **fields), seed, None, [Chunk(np.arange(count), records)])
    for part in np.array_split(records, 2):
        group.tally.add(part)
    return group


def report_of(*groups, measure=None):
    found = Collector()
    found.groups = {(group.setting, group.seed): group for group in groups}
    return build_report(found, measure=measure)


def caps(measure=None):
    """No cap has 200 times less error than a cap of 3, and all runs were cut off alike."""
    return report_of(
        runs(2e-4 * SPREAD, blocks=9 + np.arange(12)),
        runs(4e-2 * SPREAD, blocks=[3] * 12, max_blocks=3),
        runs(2e-4 * SPREAD[::-1], blocks=[8, 9] * 6, max_blocks=9),
        measure=measure,
    )


def with_tests(report):
    shown = overview.of_results(report.settings, report.ratios, report.seeds, report.rank_tests())
    return "\n".join(shown.lines())


def latex(report, folder):
    report.write_latex(folder / "table.tex")
    return (folder / "table.tex").read_text()


def test_errors_and_blocks_against_scipy():
    rng = np.random.default_rng(0)
    errors, blocks = rng.uniform(0.1, 0.3, 40), rng.integers(3, 9, 40)
    halves = [runs(errors[k::2], blocks=blocks[k::2], seed=k) for k in range(2)]
    (summary,) = report_of(*halves).settings
    for found, values in ((summary.error, errors), (summary.blocks, blocks)):
        assert (found.mean, found.median) == pytest.approx((values.mean(), np.median(values)))
        student = stats.ttest_1samp(values, 0).confidence_interval()
        assert (found.low, found.high) == pytest.approx(student)


def test_an_error_and_its_interval_stay_between_0_and_1():
    (wide,) = report_of(runs([0.1, 0.9])).settings
    assert 0 < wide.error.low < 0.1 and wide.error.high == 1
    (perfect,) = report_of(runs([-2e-16, 0.0])).settings
    assert perfect.error == geonas.Average(0, 0, 0, 0) and perfect.blocks is None
    assert report_of(runs([0.25])).settings[0].error == geonas.Average(0.25, None, None, 0.25)


def test_the_intervals_of_skewed_errors_and_of_their_ratio_cover_the_truth():
    rng = np.random.default_rng(1)
    reports = [
        report_of(runs(rng.exponential(1e-4, 10)), runs(rng.exponential(1e-2, 10), max_blocks=3))
        for _ in range(300)
    ]
    errors = [report.settings[0].error for report in reports]
    assert 0.89 <= np.mean([each.low <= 1e-4 <= each.high for each in errors]) <= 0.98
    assert 0.92 <= np.mean([r.ratios[0].low <= 100 <= r.ratios[0].high for r in reports]) <= 0.99


def test_the_default_is_the_error_for_each_goal_that_most_runs_missed():
    errors = 0.1 * SPREAD
    report = report_of(
        runs(errors, successes=12),
        runs(errors, successes=0, max_blocks=3),
        runs(errors, successes=11, classes=4),
        runs(errors, successes=0, classes=4, max_blocks=3),
    )
    assert [summary.measure for summary in report.settings] == ["time", "time", "error", "error"]
    assert [test.unit for test in report.rank_tests()] == ["evaluations", "error"]
    assert "Where most runs missed their goal, the measure is the final error" in str(report)
    assert "There is no ratio" in str(report)
    timed = report.compared_by("time")
    assert {summary.measure for summary in timed.settings} == {"time"}
    assert "error" not in str(timed) and timed.compared_by(None) == report
    with pytest.raises(InputError, match="time, error, blocks"):
        report.compared_by("speed")


@pytest.mark.parametrize(
    ("measure", "ratio", "baseline", "capped"),
    [(None, 200, 2e-4 * SPREAD, 4e-2 * SPREAD), ("blocks", 3 / 14.5, 9 + np.arange(12), [3] * 12)],
)
def test_ratios_and_tests_are_of_the_measure(measure, ratio, baseline, capped):
    report = caps(measure)
    first = report.ratios[0]
    assert first.low < first.ratio == pytest.approx(ratio) and first.high > ratio
    assert (first.measure, first.evaluations) == (measure or "error", None)
    test = report.rank_tests()[0]
    assert test.p == pytest.approx(stats.mannwhitneyu(baseline, capped).pvalue)
    assert test.faster == (ratio < 1)


def test_runs_that_were_all_cut_off_are_not_called_alike(tmp_path):
    timed = caps("time")
    assert {(test.faster, test.p, test.holm) for test in timed.rank_tests()} == {(None,) * 3}
    assert with_tests(timed).count("nothing to compare: no run succeeded") == 3
    table = latex(timed, tmp_path)
    assert r"\approx" not in table and table.count("^{?}") == 2 and "nothing to compare" in table
    table = latex(caps(), tmp_path)
    assert r"$0.040 \pm 0.003$\makebox[0.7em][l]{$^{-}$}" in table
    assert table.count(r"^{\approx}") == 1 and "Mean final error, with" in table


def test_rounding_is_no_difference_and_an_empty_test_is_not_corrected_for():
    exact, rounded = runs([0.0] * 12), runs([2e-16] * 12, max_blocks=9)
    empty, *others = report_of(exact, rounded, runs(SPREAD / 2, max_blocks=20)).rank_tests()
    assert (empty.p, empty.untested) == (None, "all runs are equal")
    assert min(test.holm for test in others) == 2 * min(test.p for test in others)


def test_the_error_is_on_held_out_points_if_there_are_any(tmp_path):
    report = report_of(
        runs(0.01 * SPREAD, test_errors=0.2 * SPREAD),
        runs(0.05 * SPREAD, test_errors=0.1 * SPREAD, max_blocks=3),
        runs(0.03 * SPREAD, test_errors=np.full(12, np.nan), max_blocks=9),
    )
    assert [s.error.mean for s in report.settings] == pytest.approx([0.2, 0.1, 0.03])
    assert [s.accuracy for s in report.settings] == pytest.approx([0.99, 0.95, 0.97])
    assert [s.held_out for s in report.settings] == [True, True, False]
    (ratio,), (test,) = report.ratios, report.rank_tests()  # the third has no rival of its kind
    assert (ratio.ratio, test.faster) == pytest.approx((0.5, 1))
    assert with_tests(report).count("final error on held-out points") == 3
    assert "error on held-out points" in str(report.compared_by("time"))
    assert latex(report, tmp_path).count("Mean final error on held-out points") == 1
    ax = plot_scaling(report.settings[:2], Figure().subplots(), along="B")
    assert ax.get_ylabel().split() == ["mean", "final", "error", "on", "held-out", "points"]


def test_errors_of_two_kinds_are_not_pooled():
    held_out = runs([0.1, 0.2], test_errors=[0.3, 0.4])
    with pytest.raises(InputError, match=r"only some runs .* have held-out points"):
        report_of(held_out, runs([0.1, 0.2], seed=2))


def test_settings_that_record_no_blocks_are_not_compared_by_them(tmp_path):
    report = report_of(runs(SPREAD / 2), runs(SPREAD / 2, max_blocks=3), measure="blocks")
    assert not report.ratios and not report.rank_tests()
    assert "record their blocks only" in str(report) and "& --" in latex(report, tmp_path)
    means, _ = report_figure(report).axes
    assert means.texts[0].get_text() == "not drawn: 2 without a record of blocks"


def test_the_summary_file_has_errors_in_full(tmp_path):
    report = caps()
    report.write_summary(tmp_path / "s.csv")
    row = next(csv.DictReader((tmp_path / "s.csv").read_text().splitlines()))
    error = report.settings[0].error
    found = [float(row[f"error{end}"]) for end in ("", "_low", "_high", "_median")]
    assert found == [error.mean, error.low, error.high, error.median]
    assert (row["measure"], row["blocks"], row["blocks_median"]) == ("error", "14.5", "14.5")


def test_errors_are_a_curve_along_the_cap_and_no_cap_is_a_level():
    ax = plot_scaling(caps(), Figure().subplots(), along="max_blocks")
    level, curve = ax.lines
    assert (level.get_label(), level.get_ydata()[0]) == ("no cap", pytest.approx(2e-4))
    assert curve.get_xydata() == pytest.approx(np.array([[3, 4e-2], [9, 2e-4]]))
    assert (ax.get_ylabel(), ax.get_yscale()) == ("mean final error", "log")
    ax = plot_scaling(caps(), Figure().subplots(), along="B", measure="blocks")
    assert ax.lines[1].get_xydata().tolist() == [[3, 3], [9, 8.5]]


def test_an_error_of_zero_has_a_place_on_a_logarithmic_axis():
    groups = [runs([error] * 3, max_blocks=cap) for cap, error in ((3, 0.5), (6, 1e-4), (9, 0))]
    means, distributions = report_figure(report_of(*groups)).axes
    assert means.get_yscale() == distributions.get_xscale() == "symlog"
    assert -1e-4 < means.get_ylim()[0] < 0 and -1e-4 < distributions.get_xlim()[0] < 0


def test_the_distribution_of_errors_says_which_problem_it_shows():
    report = report_of(runs([0.9] * 4), runs([0.5, 0.25, 0.25, 0.125], classes=4))
    ax = plot_ecdf(report, Figure().subplots())
    assert ax.lines[0].get_xydata()[1:-1].tolist() == [[0.125, 0.25], [0.25, 0.75], [0.5, 1]]
    assert (ax.get_title(), ax.get_xlabel()) == (f"{Mcc(4, 2)}, 1 of 2 problems", "final error")


def test_pictures_say_so_if_they_leave_problems_out():
    report = report_of(runs([0.5], max_blocks=3), runs([0.4], max_blocks=4), runs([0.3], classes=4))
    with pytest.warns(Note, match="shows 1 of 2 problems: Mcc"):
        report_figure(report, along="B")
    with warnings.catch_warnings(action="error"):
        report_figure(report)
    traced = geonas.sweep([Mcc(2, 2), Mcc(3, 2)], FORMULA, runs=2, workers=1).trajectories()
    with pytest.warns(Note, match="--sizes shows 1 of 2 problems"):
        (ax,) = trajectory_figure(traced, "sizes").axes
    assert ax.get_title() == f"{Mcc(3, 2)}, 1 of 2 problems"


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex, with booktabs")
def test_a_table_of_each_measure_compiles(tmp_path):
    report = report_of(
        runs(SPREAD / 2, successes=12),
        runs([1e-9, 1e-7, 1e-5], classes=4),
        runs(1e-6 * SPREAD, classes=4, max_blocks=3),
    )
    assert latex(report, tmp_path).count(r"\toprule") == 2
    (tmp_path / "paper.tex").write_text(
        r"\documentclass{article}\usepackage{booktabs,graphicx}"
        r"\begin{document}\input{table}\end{document}"
    )
    command = ["pdflatex", "-interaction=nonstopmode", "-draftmode", "paper.tex"]
    run = subprocess.run(command, cwd=tmp_path, capture_output=True, encoding="latin-1")
    assert run.returncode == 0 and "Overfull" not in run.stdout, run.stdout


def test_the_commands_take_a_measure(cli, tmp_path):
    sweep = "sweep -M 9 -r 2 --outer one-bit,bit-wise --max-generations 5 --runs 9 -o r.sqlite"
    assert cli(f"{sweep} --measure speed").code == 2 and not list(tmp_path.iterdir())
    assert cli(f"{sweep} --workers 1 --json").json["measure"] == "error"
    shown = cli("report r.sqlite --measure time --tests --csv r.csv --json").json
    rows = list(csv.DictReader((tmp_path / "r.csv").read_text().splitlines()))[:9]
    errors = [1 - float(row["accuracy"]) for row in rows]
    assert shown["settings"][0]["error"]["mean"] == pytest.approx(np.mean(errors))
    assert (shown["measure"], shown["tests"][0]["p"]) == ("time", None)
    assert "--measure time" in cli("report r.sqlite --measure error --unit evaluations").err
