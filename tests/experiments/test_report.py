import csv
import json

import numpy as np
import pytest
from scipy import stats

import geonas
from geonas import Algorithm, Mcc, report, sweep
from geonas.experiments.setting import describe
from geonas.experiments.statistics import compare, summarise
from geonas.experiments.tally import Tally
from geonas.files.output import write_csv
from geonas.search.plan import SearchPlan

FORMULA = Algorithm(evaluator="formula")
SETTING = describe(SearchPlan(Mcc(3, 2), FORMULA))


def summary(times, reached=True):
    records = np.zeros(len(times), SETTING.record)
    records["generations"], records["first_phase"], records["reached_optimum"] = times, 1, reached
    tally = Tally()
    for part in np.array_split(records, 2):
        tally.add(part)
    return summarise(SETTING, tally)


def test_statistics_against_scipy():
    times = [3, 9, 4, 20, 7]
    s = summary(times)
    assert (s.mean, s.median, s.ert, s.first_phase, s.second_phase) == (8.6, 7, 8.6, 1, 7.6)
    assert s.sd == pytest.approx(stats.tstd(times))
    many = summary(3 * times)
    student = stats.ttest_1samp(3 * times, 0).confidence_interval()
    assert (many.low, many.high) == pytest.approx(student)
    assert summary([5]).sd is summary([5]).low is None


@pytest.mark.parametrize("times", [[1, 2, 90], [1, 1000], [0] * 99 + [7], [3, 9, 4, 20, 7]])
def test_the_interval_of_a_mean_runtime_never_starts_at_zero(times):
    s = summary(times)
    student = stats.ttest_1samp(times, 0).confidence_interval()
    factor = np.exp((student.high - s.mean) / s.mean)
    assert (s.low, s.high) == pytest.approx((s.mean / factor, s.mean * factor))
    assert min(s.low, s.ert_low, s.evaluations_low) > 0


@pytest.mark.parametrize(("runs", "budget"), [(5, 10**6), (30, 10**6), (30, 10)])
def test_the_interval_of_an_expected_running_time_covers_the_truth(runs, budget):
    """Geometric runtimes have no memory, so restarts leave their mean of 50 as it is."""
    times = np.random.default_rng(0).geometric(1 / 50, (400, runs))
    found = [summary(np.minimum(each, budget), each <= budget) for each in times]
    assert 0.9 <= np.mean([s.ert_low <= 50 <= s.ert_high for s in found if s.ert]) <= 0.99


def test_runs_that_were_cut_off_are_no_successes():
    s = summary([2, 4, 6, 10, 10], [True, True, True, False, False])
    assert (s.successes, s.success_rate, s.ert, s.median) == (3, 0.6, 32 / 3, 6)
    assert s.mean is s.sd is s.quantiles["0.75"] is s.second_phase is None
    assert (s.success_low, s.success_high) == pytest.approx(stats.binomtest(3, 5).proportion_ci())
    assert summary([10, 10], False).ert is None


def test_the_interval_of_a_ratio_covers_the_truth():
    rng = np.random.default_rng(0)
    ratios = [
        compare(summary(rng.geometric(0.05, 80)), summary(rng.geometric(0.1, 80)))
        for _ in range(400)
    ]
    assert 0.92 <= np.mean([r.low <= 2 <= r.high for r in ratios]) <= 0.98


def test_files_pool_other_seeds_and_count_a_repeated_run_once(tmp_path):
    for name, seed, runs in (("a", 1, 10), ("b", 1, 15), ("c", 2, 7)):
        sweep(Mcc(3, 2), FORMULA, tmp_path / name, runs=runs, seed=seed)
    pooled = report(*(tmp_path / name for name in "abca"))
    assert (pooled.settings[0].runs, pooled.seeds) == (22, [1, 2])
    pooled.write_csv(tmp_path / "runs.csv")
    rows = list(csv.DictReader((tmp_path / "runs.csv").read_text().splitlines()))
    assert np.mean([int(row["generations"]) for row in rows]) == pooled.settings[0].mean
    replayed = geonas.evolve(Mcc(3, 2), seed=int(rows[-1]["seed"]), run=int(rows[-1]["run"]))
    assert replayed.evaluations == int(rows[-1]["evaluations"])


def test_text_stays_text_in_a_spreadsheet(tmp_path):
    write_csv(tmp_path / "t.csv", ["a", "b", "c"], [["=1+1", "@x", -2]])
    assert (tmp_path / "t.csv").read_text() == "a,b,c\n'=1+1,'@x,-2\n"


def test_the_ioh_export_has_the_shape_of_iohs_own(tmp_path):
    import ioh

    problem = geonas.Objective(Mcc(3, 2)).as_ioh()
    logger = ioh.logger.Analyzer(root=str(tmp_path), folder_name="theirs")
    problem.attach_logger(logger)
    problem([1] * 6)
    problem.reset()
    logger.close()
    algorithm = Algorithm(evaluator="formula", population=3, max_generations=12)
    result = sweep(Mcc(3, 2), algorithm, tmp_path / "r", runs=20, seed=1)
    result.write_ioh(tmp_path / "ours")
    (their_index,), (our_index,) = (
        list((tmp_path / name).rglob("*.json")) for name in ("theirs", "ours")
    )
    theirs, ours = json.loads(their_index.read_text()), json.loads(our_index.read_text())
    for _ in range(2):
        assert list(ours) == list(theirs)
        key = "scenarios" if "scenarios" in ours else "runs"
        scenario, theirs, ours = ours, theirs[key][0], ours[key][0]
    assert list(ours) == list(theirs) and list(ours["best"]) == list(theirs["best"])
    runs = (our_index.parent / scenario["path"]).read_text().split("evaluations raw_y\n")[1:]
    for text, entry, record in zip(runs, scenario["runs"], result.runs[0].records, strict=True):
        evaluations, values = np.array([line.split() for line in text.splitlines()], float).T
        assert evaluations[0] == 1 and (np.diff(evaluations) > 0).all()
        assert evaluations[-1] == entry["evals"] == 3 * (record["generations"] + 1)
        assert values[-1] == entry["best"]["y"] == record["accuracy"]


def test_format_1_of_the_network_file_opens(root):
    network = geonas.load_network(root / "tests" / "data" / "network-1.json")
    assert network.blocks == [
        [geonas.Block("C", 0.5)],
        [geonas.Block("A", 3.4), geonas.Block("B", 1.25)],
    ]
    assert network.problem == Mcc(3, 2)
