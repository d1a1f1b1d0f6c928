"""Problem files, and network files with a problem or with stray weights."""

import json
import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import geonas
from geonas import Block, InputError, Mcc, Problem, load_network, load_problem
from geonas.network.file import network_text, parse_network
from geonas.problem.file import parse_problem, problem_data, save_problem

TRIANGLES, SEGMENTS = [1, 1, 2, 3, 2, 1, 3, 2, 2, 3], [1, 2, 2, 1, 3, 3, 3, 1, 2, 2]
IRREGULAR = Problem(TRIANGLES, SEGMENTS)
ROWS = list(zip(range(1, 11), TRIANGLES, SEGMENTS, strict=True))


def table(header, row, rows=ROWS):
    return "\n".join([header, *(row.format(k=k, i=k - 1, t=t, s=s) for k, t, s in rows)])


def problem_json(**changes):
    return json.dumps(problem_data(IRREGULAR) | changes)


def network_json(block=None, **changes):
    cells = [[{"type": "A", "angle": 1.0} | (block or {})]]
    return json.dumps({"format": 1, "classes": 2, "r": 2, "cells": cells} | changes)


def test_stored_files_keep_opening(root):
    data = root / "tests" / "data"
    for name, called in (("problem-1.json", "irregular"), ("problem-1.csv", "problem-1")):
        problem = load_problem(data / name)
        assert (problem, problem.name) == (IRREGULAR, called)
    network = load_network(data / "network-2.json")
    assert network.problem == IRREGULAR and network.problem.name == "irregular"
    assert network.blocks == [[Block("C", 0.5)], [Block("A", 3.4), Block("B", 1.25)]]


@given(
    st.lists(st.tuples(st.integers(1, 5), st.integers(1, 5)), min_size=8, max_size=20),
    st.integers(5, 6),
    st.text(max_size=8),
)
@settings(max_examples=12)
def test_a_problem_survives_each_file(tmp_path, wedges, classes, name):
    problem = Problem(*zip(*wedges, strict=True), classes, name=name)
    for ending in ("csv", "json"):
        save_problem(problem, tmp_path / f"saved.{ending}")
        loaded = load_problem(tmp_path / f"saved.{ending}")
        assert loaded == problem
    assert loaded.name == (name or "saved")
    network = geonas.Network([[Block("B", k)] for k in range(classes - 1)], problem)
    again = parse_network(network_text(network))
    assert (again.problem, again.problem.name, again.blocks) == (problem, name, network.blocks)


def test_mccs_labels_stay_mcc_and_format_1(root, tmp_path):
    save_problem(Mcc(3, 2), tmp_path / "mcc.csv")
    assert load_problem(tmp_path / "mcc.csv") == Mcc(3, 2)
    text = (root / "tests" / "data" / "network-1.json").read_text()
    same = Problem(*Mcc(3, 2).face_labels.reshape(2, -1))
    assert network_text(geonas.Network(parse_network(text).blocks, same)) == text


@pytest.mark.parametrize(
    "text",
    [
        table("", "{t} {s}"),
        table("My disk\n\nSegment class;Note;Triangle class", "{s},0;a b;{t},0"),
        table("wedge,triangle,segment", "{k},{t},{s}", sorted(ROWS, key=lambda row: row[2])),
        table("k\ttriangles\tsegments", "{i}\t{t}\t{s}", ROWS[::-1]),
        table(",triangle,segment,M", "{i},{t}.0,{s}.0,3"),
        table("# triangle segment", "{t}.000000000000000000e+00 {s}.000000000000000000e+00"),
        json.dumps({"Triangles": TRIANGLES, "Segments": SEGMENTS, "class names": ["a", "b", "c"]}),
    ],
)
def test_files_as_people_save_them(text):
    assert parse_problem(text) == IRREGULAR


@pytest.mark.parametrize(
    ("text", "named"),
    [
        (problem_json(segments=SEGMENTS[1:]), "10 triangles but 9 segments"),
        (problem_json(classes=2), "triangle 4 has class 3, but the classes are 1..2"),
        (problem_json(triangles=[1] * 7, segments=[2] * 7), "at least 8 wedges, not 7"),
        (problem_json(triangles=[None] * 10), "triangle 1"),
        (problem_json(format=2), "newer"),
        (problem_json(name=5), "name"),
        ("// mine\n" + problem_json(), "line 1.*JSON"),
        (json.dumps({"M": 4, "triangles": TRIANGLES, "segments": SEGMENTS}), 'name it "classes"'),
        (json.dumps({"triangles": TRIANGLES}), '"segments" is missing'),
        (json.dumps([TRIANGLES, SEGMENTS]), "expected an object"),
        (network_json(), "--network"),
        (table("triangle,segment", "{i},{s}"), "line 2: triangle .* at least 1, not 0"),
        (table("triangle,segment", "{t},{s}.5"), "line 2: segment"),
        (table("triangle;segment", "{t};1.000"), "ambiguous"),
        (table("triangle,segment", "{t},{s}") + "\nTotal,20", "line 12"),
        (table("wedge,triangle,segment", "{k},{t},{s}", ROWS[:4] + ROWS[5:]), "wedge 5 has no row"),
        (table("wedge,triangle,segment", "{k},{t},{s}", ROWS[1:]), "wedge 1 has no row"),
        (
            table("wedge,triangle,segment", "{k},{t},{s}", ROWS + ROWS[:1]),
            "line 12: wedge 1 stands",
        ),
        (table("classes,triangle,segment", "{k},{t},{s}"), "same number"),
        (table("inner,outer", "{t},{s}"), "triangle, segment"),
    ],
)
def test_a_bad_problem_file_is_refused_with_its_cause(text, named):
    with pytest.raises(InputError, match=named):
        parse_problem(text)


@pytest.mark.parametrize(
    ("text", "named"),
    [
        *(
            (network_json({key: value}), f"cell 1, block 1: the key '{key.lower()}' looks like")
            for key, value in [
                ("bias", 0.5),
                ("Bias", [0.9239]),
                ("b", 0),
                ("b1", "0.5"),
                ("neuronBiases", [0.1]),
                ("phi", 2.0),
                ("φ", 2.0),
                ("weights", [1, 0]),
                ("threshold", 0.3),
                ("neurons", [{"angle": 1}]),
            ]
        ),
        (network_json(hidden=[0.5, 1, 0.3]), "'hidden' looks like"),
        (network_json(output_bias=0.2), "looks like"),
        (network_json(units="Degrees"), "radians"),
        (network_json(problem=problem_data(IRREGULAR)), '"format": 2'),
        (network_json(triangles=TRIANGLES), '"format": 2'),
        (network_json(format=2), '"problem" is missing'),
        (network_json(format=2, problem=problem_data(IRREGULAR)), '"classes" is 2'),
        (
            network_json(format=2, problem={"triangles": [1], "segments": [1]}),
            "problem: .*8 wedges",
        ),
        (network_json(format=5), "newer"),
        (problem_json(), "--problem"),
    ],
)
def test_nothing_that_would_change_a_network_is_ignored(text, named):
    with pytest.raises(InputError, match=named):
        parse_network(text)


def test_notes_in_a_network_file_stay_notes():
    notes = {"wedge": 2, "degrees": 57.3, "bias note": "as usual", "bias": math.cos(math.pi / 8)}
    text = network_json(notes, problem="Mcc", accuracy=0.5, triangles=4, graphics=1, neurons=1)
    assert parse_network(text).blocks == [[Block("A", 1.0)]]
