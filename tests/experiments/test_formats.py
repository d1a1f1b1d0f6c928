"""Result files of every format, and what they call their settings."""

import json
import shutil
import sqlite3
from contextlib import closing
from dataclasses import replace
from itertools import product

import pytest

from geonas import Algorithm, InputError, Mcc, Note, Problem, evolve, load_problem, report, sweep
from geonas.experiments import store
from geonas.experiments.arrangement import arranged
from geonas.experiments.setting import describe, plan_of
from geonas.experiments.writer import writing
from geonas.search.plan import SearchPlan

FORMULA = Algorithm(evaluator="formula")
SETTING = describe(SearchPlan(Mcc(3, 2), FORMULA))


def content(result):
    return [(runs.setting, runs.indices.tolist(), runs.records.tobytes()) for runs in result.runs]


def stored_settings(path):
    with store.reading(path) as results:
        return list(results.settings)


@pytest.mark.parametrize("name", ["results-1", "results-1-own", "results-2", "results-2-own"])
def test_a_migration_keeps_every_run_and_label(root, tmp_path, name):
    path = shutil.copy(root / "tests" / "data" / f"{name}.sqlite", tmp_path / "r")
    before = report(path)
    with writing(path, None) as results, pytest.warns(Note, match="older versions cannot open"):
        results.register([])
    with closing(sqlite3.connect(path)) as db:
        assert db.execute("PRAGMA user_version").fetchall() == [(store.FORMAT,)]
    assert content(report(path)) == content(before)
    released = json.loads((root / "tests" / "data" / "results-labels.json").read_text())
    assert [summary.label for summary in report(path).settings] == released[name]


@pytest.mark.parametrize("name", ["results-1", "results-2"])
@pytest.mark.parametrize("news", [{"runs": 1}, {"name": "mine"}, {"population": 77}])
def test_an_older_file_is_upgraded_only_to_add_to_it(root, tmp_path, name, news):
    path = shutil.copy(root / "tests" / "data" / f"{name}.sqlite", tmp_path / "r")
    stored = path.read_bytes()
    setting, _, indices, records = report(path).runs[0]
    algorithm = plan_of(setting).algorithm
    (same,) = sweep(setting.problem, algorithm, path, runs=len(indices), workers=1).runs
    assert same.records.tobytes() == records.tobytes() and path.read_bytes() == stored

    options = dict(news)
    runs = len(indices) + options.pop("runs", 0)
    with pytest.warns(Note, match=f"format is raised from {name[-1]} to {store.FORMAT}"):
        sweep(setting.problem, replace(algorithm, **options), path, runs=runs, workers=1)
    assert path.read_bytes() != stored


CUT_SHORT = "np.float64(1.23456789012345e-0"


@pytest.mark.parametrize(
    ("parts", "held", "parameters"),
    [
        (
            {"outer": "f(k=1, w=(1, 2))", "selection": "g(k=2, mode='a, b', on=True)"},
            [("k", "1"), ("k", "7"), ("k", "2"), ("mode", "'a, b'"), ("on", "True")],
            [1, "(1, 2)", 2, "a, b", True, 7],
        ),
        ({"outer": f"f(T={CUT_SHORT})"}, [("T", "1.23456789012345e-05")], [1.23456789012345e-05]),
        ({"outer": f"f(T={CUT_SHORT})"}, [], [CUT_SHORT]),
        ({"outer": "f(T=np.float32(0.7))"}, [("T", "0.699999988079071")], [0.699999988079071]),
        ({"outer": "f(k=np.int64(3), T=inf)"}, [], [3, float("inf")]),
        ({"evaluator": "f(s=0.5) unrescored truth=g(s=0)"}, [], [0.5]),
    ],
)
def test_older_formats_give_each_part_its_own_parameters(parts, held, parameters):
    named = replace(SETTING, **{field: f"custom:{name}" for field, name in parts.items()})
    *columns, _ = store.row_of(named)
    stored = store._setting_from([*columns, json.dumps({"held": held})], store.Remarks())
    assert [value for _, _, value in stored.parameters] == parameters
    assert stored.may_have_code_of(stored)


@pytest.fixture
def data(root, tmp_path):
    """A copy of the sweep files and the result files of every format."""
    for pattern in ("results-*", "sweep-*"):
        for path in (root / "tests" / "data").glob(pattern):
            shutil.copy(path, tmp_path)
    return tmp_path


def check_replays(result):
    for setting, seed, indices, records in result.runs:
        algorithm = plan_of(setting).algorithm
        again = evolve(setting.problem, algorithm, seed=seed, run=indices[-1], loop="plain")
        assert again.generations == records["generations"][-1]
        assert again.accuracy == pytest.approx(records["accuracy"][-1], abs=1e-12)
        if setting.inherits:
            assert again.architecture.blocks == records["blocks"][-1]


@pytest.mark.filterwarnings("ignore:.*mixes nothing")
@pytest.mark.parametrize(("number", "settings"), [(1, 32), (2, 22), (3, 13), (4, 5)])
def test_each_format_opens_and_replays(data, number, settings):
    result = report(data / f"results-{number}.sqlite")
    assert (len(result.settings), result.seeds) == (settings, [2026])
    check_replays(result)


def test_format_3_holds_a_name(data):
    (named,) = (summary for summary in report(data / "results-3.sqlite").settings if summary.name)
    assert (named.label, named.selection, named.max_blocks) == ("capped", "aging:2", 20)


def test_format_3_holds_shapes_and_replays_free_weights(data):
    result = report(data / "results-3-shapes.sqlite")
    shapes = load_problem(data / "sweep-2-shapes.wkt", fit=True)
    assert [(s.problem, s.placement, s.train_steps) for s in result.settings] == [
        (shapes, "free", 2),
        (shapes, "free", 8),
    ]
    check_replays(result)


def test_format_4_holds_labelled_points_and_replays_learning_from_them(data):
    result = report(data / "results-4-points.sqlite")
    assert sorted(summary.problem.has_areas for summary in result.settings) == [False, False, True]
    check_replays(result)


def test_successes_that_were_stored_short_of_their_target_count_as_cut_off(data):
    """Of the file's five successes, three are below 0.9999999999."""
    with pytest.warns(Note, match="stored as successes below their target"):
        result = report(data / "results-3-drifted.sqlite")
        (runs,) = result.runs
    assert (result.settings[0].runs, result.settings[0].successes) == (8, 2)
    assert (runs.records["reached_optimum"] == (runs.records["accuracy"] >= 0.9999999999)).all()


@pytest.mark.parametrize(
    ("grid", "stored", "settings"), [("1", "1", 32), ("2", "3", 12), ("2-shapes", "3-shapes", 2)]
)
def test_each_sweep_file_asks_for_the_settings_that_it_made(data, cli, grid, stored, settings):
    results = data / f"results-{stored}.sqlite"
    before = results.read_bytes()
    output = f"-o {results.name}" if grid == "1" else ""  # the others name their own
    assert len(cli(f"sweep sweep-{grid}.toml {output} --json").json["settings"]) == settings
    assert results.read_bytes() == before


def test_every_option_is_stored_even_if_it_is_zero(tmp_path):
    options = [{"train_steps": 0}, {"target": 0.1 + 0.2}, {"max_blocks": 90}]
    options.append({"parent_selection": "custom:fittest"})
    settings = [SETTING, *(replace(SETTING, **option) for option in options)]
    with writing(tmp_path / "r", 1) as results:
        results.register(settings)
    assert stored_settings(tmp_path / "r") == settings


def test_a_new_name_renames_the_stored_runs_and_no_name_keeps_it(tmp_path):
    path = tmp_path / "r"
    before = sweep(Mcc(3, 2), FORMULA, path, runs=3, seed=1)
    with writing(path, 1) as results:
        results.register([replace(SETTING, name="first")])
    with writing(path, 1) as results, pytest.warns(Note, match="first are now called second"):
        results.register([replace(SETTING, name="second")])
    assert [s.label for s in sweep(Mcc(3, 2), FORMULA, path, runs=3).settings] == ["second"]
    assert content(report(path)) == content(before)
    with closing(sqlite3.connect(path)) as db, db:
        db.execute("UPDATE settings SET remarks = replace(remarks, 'second', 'third')")
    with pytest.raises(InputError, match="damaged"):
        report(path)


def test_a_name_is_tagged_only_where_one_problem_has_it_twice():
    capped = replace(SETTING, name="capped", max_blocks=20)
    larger = replace(capped, classes=4, max_blocks=30)
    assert [s.label for s in arranged([capped, larger])] == ["capped", "capped"]
    assert [s.label for s in arranged([capped, replace(capped, max_blocks=30)])] == [
        "capped [(1+1) one-bit local B=20]",
        "capped [(1+1) one-bit local B=30]",
    ]


@pytest.mark.filterwarnings("ignore:.*takes the place of the tournament")
def test_no_two_settings_of_a_problem_share_a_label():
    axes = {
        "crossover": ["none", "uniform"],
        "selection": ["best", "tournament:2"],
        "parent_selection": [None, "uniform", "tournament:2"],
        "parents": [None, 4],
        "placement": ["paper", "best", "inherited", "free"],
        "target": [None, 0.999, 1],
        "max_blocks": [None, 30],
    }
    choices = (dict(zip(axes, values, strict=True)) for values in product(*axes.values()))
    plans = (SearchPlan(Mcc(3, 2), Algorithm(population=4, **chosen)) for chosen in choices)
    settings = arranged(map(describe, plans))
    assert len({setting.label for setting in settings}) == len(settings) > 400


def test_each_problem_of_a_report_has_one_name_of_its_own():
    def setting(shift, name, **options):
        problem = Problem([1, 2] * 4, [1] * shift + [2] * (8 - shift), name=name)
        return describe(SearchPlan(problem, Algorithm(**options)))

    given = [setting(1, "problem"), setting(1, "copy", inner="global"), setting(2, "problem")]
    first, again, second, other = (s.problem_name for s in arranged([*given, setting(3, "other")]))
    assert first == again != second
    assert first.startswith("problem (M = 2, n = 8) #") and other == "other (M = 2, n = 8)"


def test_a_path_that_cannot_be_read_gets_a_message(tmp_path):
    with pytest.raises(InputError, match="too long"):
        report(tmp_path / ("x" * 300))
    with pytest.raises(InputError, match="too long"):
        sweep(Mcc(2, 2), FORMULA, tmp_path / ("x" * 253), runs=1)
    with pytest.raises(InputError, match="no such file"):
        report(tmp_path)
