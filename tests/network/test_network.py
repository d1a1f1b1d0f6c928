import copy
import math

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

import geonas
from geonas import Block, InputError, Mcc, Network, build_network
from geonas.measure.probes import probe_points
from geonas.network.layers import decide

TABLE_1 = [
    ("sec1 sec4 tri7", 1, [1, 0], [1.0, 0.5, 0.1], [0.50, 0.30, 0.20], 1),
    ("seg9 seg12 tri10", 1, [0, 0], [0, 0, 0.1], [0.32, 0.32, 0.36], 3),
    ("sec2 sec5 tri11", 2, [0, 1], [0.4, 1.0, 0.6], [0.25, 0.45, 0.30], 2),
    ("tri8 seg10", 2, [0, 0], [0, 0, 0.1], [0.32, 0.32, 0.36], 3),
    ("seg7", 2, [1, 1], [1.4, 1.5, 0.6], [0.39, 0.43, 0.18], 2),
    ("sec3 sec6 tri9 tri12 seg8", 3, [0, 0], [0, 0, 0.1], [0.32, 0.32, 0.36], 3),
    ("seg11", 3, [0, 1], [0.4, 1.0, 0.6], [0.25, 0.45, 0.30], 2),
]


@pytest.mark.parametrize(("faces", "label", "cells", "hidden", "softmax", "predicted"), TABLE_1)
def test_table_1(example, faces, label, cells, hidden, softmax, predicted):
    for face in faces.split():
        angle = (int(face[3:]) - 0.5) * math.pi / 6
        for radius in {"tri": [0.5], "seg": [0.99], "sec": [0.5, 0.99]}[face[:3]]:
            (point,) = geonas.classify(
                example, (radius * math.cos(angle), radius * math.sin(angle))
            )
            assert (point.label, point.cells, point.predicted) == (label, cells, predicted)
            assert point.hidden == pytest.approx(hidden)
            assert point.probabilities == pytest.approx(softmax, abs=0.005)


def test_the_neurons_are_those_of_figure_4():
    wedge = Mcc(3, 2).bisector
    cell = Network([[Block("A", wedge(4)), Block("C", wedge(8))], []], 2).cells[0]
    assert cell.a.neurons.angle.item() == pytest.approx(7 * math.pi / 12)
    assert cell.a.neurons.bias.item() == pytest.approx(math.cos(math.pi / 12))
    one, two, three = cell.c.neurons.angle[0].tolist()
    assert (one - two, three - one) == pytest.approx((5 * math.pi / 6, 7 * math.pi / 12))
    assert cell.c.neurons.bias[0].tolist() == pytest.approx([0, 0, -math.cos(math.pi / 12)])


@given(st.sampled_from("ABC"), st.floats(-20, 20))
def test_a_block_fires_on_its_shape(kind, angle):
    radius, turn = np.random.default_rng(0).uniform((0.8, -0.6), (1, 0.6), (400, 2)).T
    points = np.stack([radius * np.cos(angle + turn), radius * np.sin(angle + turn)], axis=1)
    within, beyond = np.abs(turn) < math.pi / 8, radius * np.cos(turn) > math.cos(math.pi / 8)
    expected = {"A": beyond, "B": within, "C": within & ~beyond}[kind]
    trace = Network([[Block(kind, angle)]], 2).trace(points)
    assert trace.blocks[0][kind][:, 0].tolist() == trace.cells[:, 0].tolist() == expected.tolist()
    assert trace.neurons[0][kind].shape == (400, 1, "ABC".index(kind) + 1)


def test_equal_h_goes_to_the_lowest_class():
    sector = [Block("B", 0.05)]
    assert Network([[], sector, [], sector, [], sector], 2).predict([0.5, 0.02]) == 2
    assert decide(torch.tensor([0.3, 0.1 + 0.2, 0.1], dtype=torch.float64)) == 1


def test_chunks_and_shapes_change_nothing(example, monkeypatch):
    points = np.random.default_rng(1).uniform(-1, 1, (20, 30, 2))
    whole = example(points)
    monkeypatch.setattr("geonas.network.classifier._CHUNK", 1)
    assert torch.equal(example(points), whole)
    assert torch.equal(example.predict(points), whole.argmax(-1) + 1)
    assert example(np.empty((0, 2))).shape == (0, 3)


def test_it_is_an_ordinary_module(example):
    other = build_network(example.architecture, 2)
    points = probe_points(example.problem)
    assert other(points).dtype == torch.float64
    assert not torch.equal(other(points), example(points))
    other.load_state_dict(example.state_dict())
    assert torch.equal(other(points), example(points))
    assert other.blocks[1][-1].angle == pytest.approx(example.blocks[1][-1].angle)
    single = copy.deepcopy(example).to(torch.float32)
    assert single(points).dtype == torch.float32
    assert torch.equal(single.predict(points), example.predict(points))
    assert copy.deepcopy(example).to("meta")(points).device.type == "meta"
    assert "3 of type B at 15°, 105°, 195°" in repr(example)


def test_storage_grows_with_the_neurons_alone():
    weights = build_network([(500, 500, 500)] * 20, 2).state_dict().values()
    assert sum(tensor.numel() for tensor in weights) == 2 * 20 * 3000 + 4 * 21


@given(
    st.lists(st.lists(st.builds(Block, st.sampled_from("ABC"), st.floats(-1e9, 1e9))), min_size=1)
)
def test_the_network_file_keeps_every_bit(tmp_path, cells):
    network = Network(cells, 3)
    geonas.save_network(network, tmp_path / "n.json")
    loaded = geonas.load_network(tmp_path / "n.json")
    assert loaded.blocks == [sorted(cell, key=lambda block: block.type) for cell in cells]
    assert all(map(torch.equal, loaded.parameters(), network.parameters()))


@pytest.mark.parametrize(
    "points", [[0.1, math.nan], [[math.inf, 0]], [1, 2, 3], "xy", [[1], [1, 2]]]
)
def test_bad_points_are_named(example, points):
    with pytest.raises(InputError, match="points"):
        example(points)


@pytest.mark.parametrize("cells", [[Block("A", 1)], Block("A", 1), 3, None, "ABC", [[1.0]], ["A"]])
def test_bad_cells_are_named(cells):
    with pytest.raises(InputError, match="cells must"):
        Network(cells, 2)


def test_a_point_beyond_the_networks_precision_is_refused(example):
    with pytest.raises(InputError, match="float32"):
        example.float()([1e300, 0])


def test_predict_reports_its_progress(example, monkeypatch):
    monkeypatch.setattr("geonas.network.classifier._CHUNK", 1)
    calls = []
    example.predict(np.zeros((150, 2)), progress=lambda *call: calls.append(call))
    assert calls == [(64, 150), (128, 150), (150, 150)]
