import dataclasses

import numpy as np
import pytest
import torch

import geonas
from geonas import Block, InputError, Network, classify

X = '"{(0,3,0),(1,3,0)}" -r 2'
pytestmark = pytest.mark.filterwarnings("ignore:.*points lie outside the disk")
POINTS = np.random.default_rng(0).uniform(-1, 1, (300, 2))


@pytest.mark.parametrize("classes", [2, 9, 10, 17, 18, 70])
def test_shared_routes_are_each_points_own_trace(classes):
    angles = np.random.default_rng(1).uniform(0, 7, (classes - 1, 8))
    network = Network([[Block("B", angle) for angle in row] for row in angles], 2)
    traced, trace = classify(network, POINTS), network.trace(POINTS)
    assert [p.cells for p in traced] == trace.cells.tolist()
    assert [p.hidden for p in traced] == trace.hidden.tolist()
    assert [p.predicted for p in traced] == trace.predicted.tolist()
    assert len({id(p.cells) for p in traced}) == len(POINTS) and traced.accuracy is None


def test_a_hook_that_gives_fractions_is_followed(example):
    example.cells[0].register_forward_hook(lambda module, given, fired: given[0][:, 0].abs())
    assert [p.hidden for p in classify(example, POINTS)] == example.trace(POINTS).hidden.tolist()


@pytest.mark.parametrize("dtype", [torch.float64, torch.bfloat16])
def test_a_tensor_that_requires_grad(example, dtype):
    points = torch.tensor([[0.5, 0.25]], dtype=dtype, requires_grad=True)
    assert classify(example, points, torch.tensor([1])) == classify(example, (0.5, 0.25))


def test_the_points_outside_the_disk_are_counted(example):
    assert classify(example, POINTS).outside == sum(x * x + y * y > 1 for x, y in POINTS) > 0
    with pytest.warns(geonas.Note, match="2 of 2 points lie outside the disk"):
        far = classify(example, [(3, 4), (-30, 1)], example.predict([(3, 4), (-30, 1)]))
    assert (far.accuracy, far.outside) == (1.0, 2)


def test_labels_give_an_accuracy(example):
    labels = example.predict(POINTS).numpy()
    labels[:30] = labels[:30] % 3 + 1
    assert classify(example, POINTS, labels).accuracy == 0.9
    assert classify(example, np.empty((0, 2)), []) == []


@pytest.mark.parametrize(
    ("labels", "message"),
    [
        ([0, 1], "add 1"),
        ([1, 4], "point 2 is 4"),
        ([1, 1.5], "1.5"),
        ([1], "1 labels"),
        ("ab", "ab"),
        ([0, 3], "point 1 is 0$"),
        (np.eye(3)[:2], r"one-hot.*shape \[2, 3\]. Give labels.argmax\(-1\) \+ 1$"),
        (torch.tensor([[0.2, 0.8], [0.5, 0.5]]), "or probabilities"),
    ],
)
def test_bad_labels_are_named(example, labels, message):
    with pytest.raises(InputError, match=message):
        classify(example, POINTS[:2], labels)


def test_the_command_lists_what_the_function_gives(cli, tmp_path, monkeypatch):
    monkeypatch.setattr("geonas.cli.listings._BATCH", 7)
    np.savetxt(tmp_path / "p.csv", POINTS, delimiter=",", header="x,y", comments="")
    traced = classify(geonas.build_network("0,3,0;1,3,0", 2), POINTS)
    shown = cli(f"classify {X} --points p.csv --json").json
    assert shown["points"] == list(map(dataclasses.asdict, traced)) and shown["accuracy"] is None
    lines = cli(f"classify {X} --points p.csv").out.splitlines()
    assert len(set(map(len, lines))) == 1
    assert [(line.split()[1], line[-1]) for line in lines[1:]] == [
        (f"{p.y:g}", str(p.predicted)) for p in traced
    ]


def test_the_command_gives_the_accuracy_of_labelled_points(cli, tmp_path):
    (tmp_path / "p.csv").write_text("x1,x2,y\n0.5,0.1,1\n0.5,0.5,2\n0.1,0.5,3\n0.5,0.11,2\n")
    line = f"classify {X} --points p.csv"
    listed, counted = cli(f"{line} --json").json, cli(f"{line} --summary --json").json
    assert [point["given"] for point in listed.pop("points")] == [1, 2, 3, 2]
    expected = {"count": 4, "by_class": [2, 1, 1], "right": 3, "accuracy": 0.75, "outside": 0}
    assert listed == counted == expected
    for flags in ("", "--summary"):
        assert cli(f"{line} {flags}").out.endswith("Accuracy 0.750000: 3 of 4 labelled points\n")


def test_labels_that_are_no_classes_give_a_note_and_no_accuracy(cli, tmp_path):
    (tmp_path / "p.csv").write_text("x,y,label\n0.5,0.1,0\n0.5,0.5,1\n")
    outcome = cli(f"classify {X} --points p.csv --json")
    assert outcome.json["accuracy"] is None and "add 1" in outcome.err
