"""What a theorist reads off the runs."""

import json
from dataclasses import replace

import numpy as np
import pytest
from matplotlib import pyplot
from scipy import stats

import geonas
from geonas import Algorithm, Mcc, Note, evolve, report, sweep
from geonas.experiments.grid import sweep_arguments
from geonas.search.engine.plain import leader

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
            problem, algorithm, seed=1, run=run, observe=lambda s: blocks.append(leader(s).blocks)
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


def test_the_ioh_export_covers_own_code_at_hand_and_skips_the_rest(tmp_path):
    algorithms = [FORMULA, replace(FORMULA, mutation=only_add)]
    sweep(Mcc(3, 2), algorithms, tmp_path / "r", runs=3, workers=1).write_ioh(tmp_path / "a")
    report(tmp_path / "r").write_ioh(tmp_path / "b", algorithms=algorithms)
    with pytest.warns(Note, match="only_add.* is left out"):
        report(tmp_path / "r").write_ioh(tmp_path / "c")
    assert [len(list((tmp_path / name).rglob("*.json"))) for name in "abc"] == [2, 2, 1]


def test_a_second_export_neither_hides_nor_doubles_the_first(tmp_path):
    for classes, seed, runs in ((3, 1, 4), (4, 1, 5), (3, 2, 6), (3, 1, 7), (3, 1, 2)):
        path = tmp_path / f"{classes}-{seed}"
        sweep(Mcc(classes, 2), FORMULA, path, runs=runs, seed=seed).write_ioh(tmp_path / "ioh")
    found = []
    for path in (tmp_path / "ioh").rglob("*.json"):
        index = json.loads(path.read_text())
        assert index["function_id"] == geonas.Objective(Mcc(3, 2)).as_ioh().meta_data.problem_id
        for scenario in index["scenarios"]:
            assert (path.parent / scenario["path"]).read_text().count("raw_y") == len(
                scenario["runs"]
            )
            found.append((scenario["dimension"], len(scenario["runs"])))
    assert sorted(found) == [(6, 6), (6, 7), (9, 5)]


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
    assert (curve.get_label(), level.get_ydata()[0]) == ("(1+1) bit-wise:C local", means["one-bit"])
    (exact,) = (
        x
        for x in geonas.plots.plot_ecdf(result, exact=True).get_lines()
        if x.get_label() == "exact"
    )
    assert exact.get_ydata() == pytest.approx(geonas.exact_runtime(6, 2).cdf(exact.get_xdata()))
    pyplot.close("all")


def test_a_grid_leaves_out_what_does_not_go_together():
    base = {"classes": 3, "r": 2, "runs": 1, "output": "r"}
    with pytest.warns(Note, match="at least 4"):
        grid = sweep_arguments(base | {"parents": "1,4", "population": "2,4", "selection": "comma"})
    assert [(a.population, a.parents) for a in grid["algorithms"]] == [(2, 1), (4, 1), (4, 4)]
    grid = sweep_arguments(base | {"validation": "exact,10", "resample": "never,generation"})
    assert [(a.validation, a.resample, a.evaluator) for a in grid["algorithms"]] == [
        (None, None, "network"), (10, "never", "network"), (10, "generation", "network"),
    ]  # fmt: skip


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
    assert (tmp_path / "r.csv").read_text().splitlines()[0].endswith("validated_accuracy,blocks")
    replay = cli("search --problem p.json --validation 30 --seed 1 --run 19 --json").json
    assert str(replay["blocks"]) == (tmp_path / "r.csv").read_text().splitlines()[20].split(",")[-1]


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
