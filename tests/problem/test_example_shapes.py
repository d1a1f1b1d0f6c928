"""The example problems of shapes."""

import math
import runpy
from pathlib import Path

import pytest

import geonas
from geonas.cli.source import read_problem
from geonas.problem.examples import EXAMPLES

CAP = math.acos(0.6) - 0.6 * 0.8


def test_every_shipped_file_has_a_name(root):
    files = (root / "geonas" / "problem" / "examples").glob("*.geojson")
    assert {file.stem for file in files} == set(EXAMPLES)


def test_a_command_takes_an_example_by_name_unless_a_file_has_it(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert read_problem(None, None, Path("house")) == geonas.example_problem("house")
    geonas.save_problem(geonas.example_problem("xor"), "house")
    assert read_problem(None, None, Path("house")) == geonas.example_problem("xor")
    with pytest.raises(geonas.InputError, match="cannot read it"):
        read_problem(None, None, Path("star.geojson"))


@pytest.mark.parametrize(
    ("name", "areas"),
    [
        ("triangle", [0.685]),
        ("xor", [math.pi / 2]),
        ("frame", [1.2**2 - 0.6**2]),
        ("house", [0.7 - 0.12, 0.42, CAP]),
        ("star", [5 * 0.9 * 0.38 * math.sin(math.pi / 5)]),
        ("spirals", [math.pi / 2]),
    ],
)
def test_areas(name, areas):
    regions = geonas.example_problem(name).regions
    assert list(map(geonas.disk_area, regions[:-1])) == pytest.approx(areas, rel=1e-6)


def test_checks():
    centres = [(column / 2 - 0.65, row / 2 - 0.65) for column in range(4) for row in range(3)][:9]
    expected = [(column + row) % 3 + 1 for column in range(3) for row in range(3)]
    checks = geonas.example_problem("checks")
    assert checks.classes == 3 and checks.labels_at(centres).tolist() == expected


def test_the_spirals_have_their_points(root):
    points, labels = geonas.read_point_table(root / "examples" / "spirals.csv")
    assert (geonas.example_problem("spirals").labels_at(points) == labels).all()


def test_the_script_makes_the_moons(root, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    runpy.run_path(str(root / "examples" / "two_moons.py"))
    made, shipped = geonas.load_problem("moons.json"), read_problem(None, None, Path("moons"))
    assert made.xy.tolist() == shipped.xy.tolist() and len(shipped.held_out) == 120
