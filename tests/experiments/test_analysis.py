"""What a theorist reads off the runs."""

import csv
import json
import tracemalloc
from dataclasses import replace

import numpy as np
import pytest
from matplotlib import pyplot
from scipy import stats
from support import leader_of

import geonas
from geonas import Algorithm, Mcc, Note, evolve, sweep
from geonas.experiments.setting import plan_of
from geonas.experiments.trajectories import trace

FORMULA = Algorithm(evaluator="formula")


def only_add(x, rng):
    cell, kind = rng.randrange(len(x)), rng.randrange(3)
    return [[n + ((i, k) == (cell, kind)) for k, n in enumerate(c)] for i, c in enumerate(x)]


def test_evaluations_are_reported_beside_generations(tmp_path):
    result = sweep(
        Mcc(6, 3), [FORMULA, replace(FORMULA, population=10)], tmp_path / "r", runs=300, seed=1
    )
    one, ten = (runs.records["generations"] for runs in result.runs)
    assert result.settings[1].evaluations == pytest.approx(10 * (ten.mean() + 1))
    (ratio,) = result.ratios
    assert ratio.evaluations == pytest.approx(10 * (ten.mean() + 1) / (one.mean() + 1))
    assert ratio.high < 1 < ratio.evaluations_low


def test_rank_tests_against_scipy_and_counting(tmp_path):
    algorithms = [
        FORMULA,
        replace(FORMULA, selection="strict"),
        replace(FORMULA, population=2, max_generations=40),
    ]
    result = sweep(Mcc(4, 2), algorithms, tmp_path / "r", runs=60, seed=1)
    plain, strict, cut = (runs.records for runs in result.runs)
    first, second, _ = tests = result.rank_tests("generations")
    a, b = plain["generations"][:, None], strict["generations"]
    assert first.faster == pytest.approx((b < a).mean() + (b == a).mean() / 2)
    assert first.p == stats.mannwhitneyu(a[:, 0], b).pvalue
    late = [
        np.where(x["reached_optimum"] & (x["generations"] <= 40), x["generations"], 99)
        for x in (plain, cut)
    ]
    assert second.p == stats.mannwhitneyu(*late).pvalue
    assert min(test.holm for test in tests) == 3 * min(test.p for test in tests)


@pytest.mark.parametrize(
    "options",
    [{}, {"mutation": only_add}, {"evaluator": "network", "validation": 50, "max_generations": 40}],
)
def test_trajectories_are_those_of_the_runs(tmp_path, options):
    algorithm, problem = replace(FORMULA, **options), Mcc(4, 2)
    (traced,) = sweep(problem, algorithm, tmp_path / "r", runs=9, seed=1, workers=1).trajectories(6)
    marks, accuracies, sizes, spent = traced.fixed_budget["generations"], [], [], 0
    blocks = []
    for run in range(6):
        blocks.clear()
        result = evolve(
            problem,
            algorithm,
            seed=1,
            run=run,
            observe=lambda s: blocks.append(leader_of(s).blocks),
        )
        accuracies.append(
            [max(s.accuracy for s in result.history if s.generation <= t) for t in marks]
        )
        sizes.append(
            [blocks[t] if t < result.generations else result.architecture.blocks for t in marks]
        )
        spent += result.generations
    assert traced.fixed_budget["mean"] == pytest.approx(np.mean(accuracies, 0))
    assert traced.sizes["median"].tolist() == np.median(sizes, 0).tolist()
    assert traced.drift["generations"].sum() == spent


def test_the_drift_of_strict_search_near_the_optimum_is_exact(tmp_path):
    """With one cell and one triangle missing, only adding a B or a C, or turning an A, gains."""
    algorithm = replace(FORMULA, selection="strict", init_max=1)
    (traced,) = sweep(Mcc(2, 9), algorithm, tmp_path / "r", runs=4000, seed=1).trajectories(4000)
    first = traced.drift[0]  # from (1, 1, 1): add B, add C, or modify A into either
    assert (first["phase"], first["distance"]) == (1, 16)
    assert first["drift"] == pytest.approx(2 / 9 + 1 / 9, rel=0.06)


def test_a_run_of_gsemo_is_at_its_optimum_only_with_the_whole_front(tmp_path):
    algorithm = replace(FORMULA, selection="gsemo", max_generations=1500)
    result = sweep(Mcc(3, 2), algorithm, tmp_path / "r", runs=40, seed=1)
    (records,) = (runs.records for runs in result.runs)
    assert records["reached_optimum"].sum() < (records["accuracy"] == 1).sum()
    (traced,) = result.trajectories()
    assert traced.fixed_budget["at_optimum"][-1] == records["reached_optimum"].mean()


def test_the_drift_alone_takes_no_table_for_each_run(tmp_path):
    result = sweep(Mcc(2, 2), FORMULA, tmp_path / "r", runs=20_000, seed=1)
    plan = plan_of(result.settings[0])
    whole = trace(result.runs, plan)
    tracemalloc.start()
    alone = trace(result.runs, plan, ["drift"])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert alone.drift.tolist() == whole.drift.tolist() and not len(alone.sizes)
    assert peak < 2 * 8 * 20_000 * len(whole.sizes)  # the two other tables' numbers


def test_a_fitness_without_faces_has_no_drift_and_says_so(tmp_path):
    plain = Algorithm(evaluator=lambda x: geonas.lemma(x, 2).accuracy)
    traced = sweep(Mcc(3, 2), [FORMULA, plain], tmp_path / "r", runs=2, workers=1).trajectories()
    with pytest.warns(Note, match="<lambda>.* has no drift"):
        traced.write_csv("drift", tmp_path / "d.csv")
    assert "lambda" not in (tmp_path / "d.csv").read_text()
    with pytest.raises(geonas.InputError, match="drift counts faces"):
        geonas.plots.plot_drift(traced[1:])


def test_a_plot_runs_along_any_parameter(tmp_path):
    algorithms = [
        replace(FORMULA, outer=name) for name in ("bit-wise:4", "one-bit", "bit-wise", "bit-wise:2")
    ]
    result = sweep(Mcc(6, 2), algorithms, tmp_path / "r", runs=20, seed=1)
    means = {s.outer: s.evaluations for s in result.settings}
    level, curve = geonas.plots.plot_scaling(result, along="C", unit="evaluations").get_lines()
    assert curve.get_xydata().tolist() == [
        [1, means["bit-wise"]],
        [2, means["bit-wise:2"]],
        [4, means["bit-wise:4"]],
    ]
    assert (curve.get_label(), level.get_ydata()[0]) == ("bit-wise:C", means["one-bit"])
    (exact,) = (
        x
        for x in geonas.plots.plot_ecdf(result, exact=True).get_lines()
        if x.get_label() == "exact"
    )
    assert exact.get_ydata() == pytest.approx(geonas.exact_runtime(6, 2).cdf(exact.get_xdata()))
    pyplot.close("all")


def test_the_command_writes_it_all(cli, root, tmp_path):
    problem = json.loads((root / "examples" / "irregular.json").read_text()) | {"name": "a_b & $c"}
    (tmp_path / "p.json").write_text(json.dumps(problem))
    (tmp_path / "s.toml").write_text(
        'problem = "p.json"\nvalidation = [30, 300]\nruns = 20\nseed = 1'
    )
    assert "true accuracy then" in cli("sweep s.toml -o r.sqlite").out
    outputs = (
        "--latex t.tex --csv r.csv --fixed-budget f.csv --drift d.svg --sizes s.svg --plot p.svg"
    )
    shown = cli(f"report r.sqlite {outputs} --along N --tests --json").json
    assert [s["validation"] for s in shown["settings"]] == [30, 300] and len(shown["tests"]) == 1
    assert r"a\_b \& \$c" in (tmp_path / "t.tex").read_text()
    rows = list(csv.DictReader((tmp_path / "r.csv").read_text().splitlines()))
    assert list(rows[0])[-3:] == ["validated_at", "validated_accuracy", "blocks"]
    replay = cli("search --problem p.json --validation 30 --seed 1 --run 19 --json").json
    assert str(replay["blocks"]) == rows[19]["blocks"]


def test_only_settings_with_one_goal_are_compared(tmp_path):
    algorithms = [
        replace(FORMULA, selection="gsemo", size=size, outer=outer)
        for outer in ("one-bit", "bit-wise")
        for size in ("blocks", "neurons")
    ]
    result = sweep(Mcc(3, 2), [FORMULA, *algorithms], tmp_path / "r", runs=5, seed=1)
    for pairs in (result.ratios, result.rank_tests()):
        assert [(x.algorithm.split()[-1], x.baseline.split()[-1]) for x in pairs] == [
            ("blocks", "blocks"),
            ("neurons", "neurons"),
        ]
