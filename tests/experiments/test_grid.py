"""From a sweep's flags or file to its problems and algorithms."""

import csv
import json
import re
from dataclasses import dataclass

import pytest

from geonas import Algorithm, InputError, Mcc, Note, example_problem, sweep
from geonas.experiments.grid import read_sweep_file, sweep_arguments
from geonas.search.parts import SELECTIONS
from geonas.search.selection import Best

BASE = {"classes": 3, "r": 2, "runs": 1, "output": "r"}


def grid(*fields, **options):
    algorithms = sweep_arguments(BASE | options)["algorithms"]
    return [tuple(getattr(algorithm, field) for field in fields) for algorithm in algorithms]


@pytest.mark.filterwarnings("ignore:.*blind walk")
def test_a_grid_leaves_out_what_does_not_go_together():
    with pytest.warns(Note, match="at least 4"):
        sizes = grid("population", "parents", parents="1,4", population="2,4", selection="comma")
    assert sizes == [(2, 1), (4, 1), (4, 4)]
    noise = grid("validation", "resample", validation="exact,10", resample="never,generation")
    assert noise == [(None, None), (10, "never"), (10, "generation")]


def test_training_goes_only_with_the_placements_that_inherit():
    options = {"placement": "paper,inherited", "train_steps": "default,4"}
    assert grid("placement", "train_steps", "evaluator", **options) == [
        ("paper", None, "formula"),
        ("inherited", None, "network"),
        ("inherited", 4, "network"),
    ]


def test_a_block_cost_goes_only_where_weights_are_learnt_from_points():
    options = {"placement": "paper,free", "validation": "exact,10", "block_cost": "2"}
    assert grid("placement", "validation", "block_cost", **options) == [
        ("paper", None, None),
        ("paper", 10, None),
        ("free", None, None),
        ("free", 10, 2),
    ]


def test_a_target_and_a_cap_take_lists():
    assert grid("target", "max_blocks", target="0.9, 1e0", max_blocks="none,20:30:10") == [
        (target, cap) for target in (0.9, 1) for cap in (None, 20, 30)
    ]
    parents = grid("parent_selection", parent_selection="default,tournament:3", parents=4)
    assert parents == [(None,), ("tournament:3",)]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"outer": "bit-wise:1,5"}, "a fraction as in bit-wise:1.5"),
        ({"selection": "best,aging:3,5"}, "two settings as in aging:3,aging:5"),
        ({"target": "0,99"}, r"Write 0\.99"),
        ({"target": "0.9,99"}, "at most 1"),
        ({"train_steps": "0,4"}, "placement paper"),
        ({"fit": True}, "--problem"),
    ],
)
def test_a_doubtful_list_is_refused_with_its_spelling(options, message):
    with pytest.raises(InputError, match=message):
        grid(**options)


def test_two_parameters_of_one_part_are_separated_by_a_colon(monkeypatch):
    @dataclass(frozen=True)
    class Cooling(Best):
        name = "cooling"
        symbols = ("T", "N")

        temperature: float = 1
        steps: float = 1

    variants = {variant.name: variant for variant in (*SELECTIONS, Cooling)}
    monkeypatch.setattr(SELECTIONS, "_variants", variants)
    monkeypatch.setattr(SELECTIONS, "_by_spelling", {})
    assert grid("selection", selection="best,cooling:3:20") == [("best",), ("cooling:3:20",)]
    for text in ("cooling:3,20", "cooling:T=3,N=20"):
        with pytest.raises(InputError, match=": between parameters"):
            grid(selection=text)


@pytest.mark.parametrize(
    ("problem", "options"),
    [(Mcc(410, 10), {"selection": "gsemo"}), (Mcc(2, 10**6), {"inner": "heavy-tailed"})],
)
def test_every_setting_is_refused_before_any_is_run(tmp_path, problem, options):
    algorithm = Algorithm(evaluator="formula", **options)
    with pytest.raises(InputError, match=f"on {re.escape(str(problem))}: .* limit"):
        sweep([Mcc(3, 2), problem], algorithm, tmp_path / "r", runs=1)
    assert not list(tmp_path.iterdir())


def test_a_newer_sweep_file_is_called_that_whatever_keys_it_has(tmp_path):
    (tmp_path / "s.toml").write_text("colour = 1\nformat = 3")
    with pytest.raises(InputError, match="newer"):
        read_sweep_file(tmp_path / "s.toml")


@pytest.mark.parametrize("name", [None, "mine"])
def test_two_problem_files_of_one_name_are_never_pooled(cli, tmp_path, name):
    for folder, segments in (("a", [1, 2] * 4), ("b", [2, 1] * 4)):
        (tmp_path / folder).mkdir()
        problem = {"triangles": [1, 2] * 4, "segments": segments, "name": name}
        (tmp_path / folder / "problem.json").write_text(json.dumps(problem))
    problems = "--problem a/problem.json --problem b/problem.json"
    cli(f"sweep {problems} --evaluator polygons --max-generations 0 --runs 1 --workers 1 -o r")
    shown = cli("report r --csv runs.csv --summary summary.csv --json").json
    names = [setting["labelling"] for setting in shown["settings"]]
    assert len(set(names)) == 2 and all(each.startswith(name or ("a/", "b/")) for each in names)
    for table in ("runs.csv", "summary.csv"):
        rows = csv.DictReader((tmp_path / table).read_text().splitlines())
        assert [row["labelling"] for row in rows] == names


def test_an_example_is_found_by_its_name_unless_a_file_has_that(tmp_path):
    def problems(options):
        return sweep_arguments({"runs": 1, "output": "r"} | options)["problems"]

    assert problems({"problem": ["house"]}) == [example_problem("house")]
    (tmp_path / "s.toml").write_text('problem = ["house", "star"]')
    (tmp_path / "star").write_text("POLYGON ((0 0, 0.5 0, 0 0.5, 0 0))")
    house, own = problems(read_sweep_file(tmp_path / "s.toml"))
    assert house == example_problem("house") and str(own) == "star (M = 2, 3 vertices)"


@pytest.mark.parametrize(("format", "implied"), [(2, {"inner": "local", "planar": True}), (3, {})])
def test_a_sweep_file_keeps_the_defaults_of_its_format(tmp_path, format, implied):
    (tmp_path / "s.toml").write_text(f"format = {format}\nfit = true")
    assert read_sweep_file(tmp_path / "s.toml") == {"fit": True, **implied}
