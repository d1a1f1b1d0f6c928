"""`evaluate` and `classify` on problems that have no formula."""

import json
import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

import geonas
from geonas import Mcc, Problem, build_network

IRREGULAR = {
    "triangles": [1, 1, 2, 3, 2, 1, 3, 2, 2, 3],
    "segments": [1, 2, 2, 1, 3, 3, 3, 1, 2, 2],
}


@st.composite
def labelled_architectures(draw):
    classes, n = draw(st.integers(2, 5)), draw(st.integers(8, 13))
    labels = st.lists(st.integers(1, classes), min_size=n, max_size=n)
    cell = st.tuples(*[st.integers(0, 4)] * 3)
    return [draw(cell) for _ in range(classes - 1)], Problem(draw(labels), draw(labels), classes)


@given(labelled_architectures())
def test_the_three_routes_agree_on_any_labelling(sized):
    result = geonas.evaluate(build_network(*sized), samples=1, seed=0)
    assert result.network.score == result.polygons.score == result.samples.score
    assert result.formula is result.gap is result.versus_formula is None
    assert result.agree and result.passed


def test_without_a_formula_the_measurements_still_check_each_other():
    network = build_network("3,0,1;0,2,4", Problem(**IRREGULAR))
    network.cells[0].register_forward_hook(lambda module, points, output: 0 * output)
    result = geonas.evaluate(network, samples=1, seed=0)
    assert not result.agree and not result.passed


def test_mccs_own_labels_have_the_formula():
    problem = Problem(*Mcc(3, 2).face_labels.reshape(2, -1))
    result = geonas.evaluate(build_network("0,3,0;1,3,0", problem), samples=1, seed=0)
    assert result.formula.score == result.network.score == (10, 8)


def test_the_commands_take_a_problem_file(cli, tmp_path):
    (tmp_path / "p.json").write_text(json.dumps({"format": 1, **IRREGULAR}))
    net = "'3,0,1;0,2,4' --problem p.json"
    shown = cli(f"evaluate {net} --samples 1 --json").json
    assert (shown["network"]["triangles"], shown["network"]["segments"]) == (8, 8)
    assert (shown["formula"], shown["gap"], shown["agree"], shown["n"]) == (None, None, True, 10)
    assert "The measurements agree." in cli(f"evaluate {net} --samples 1").out
    assert cli(f"evaluate {net} --save p.json").code == 2
    (point,) = cli(f"classify {net} --point 0,0.5 --json").json["points"]
    assert point["label"] == 2


def test_a_class_may_have_no_face(cli, tmp_path):
    labels = {"format": 1, "classes": 3, "triangles": [1, 3] * 4, "segments": [1, 3] * 4}
    (tmp_path / "p.json").write_text(json.dumps(labels))
    line = "evaluate '0,4,0;1,1,1' --problem p.json --samples 1"
    assert "their shape: 3." in cli(line).out
    confusion = cli(f"{line} --json").json["polygons"]["confusion"]
    assert list(map(sum, confusion)) == pytest.approx([math.pi / 2, 0, math.pi / 2])
