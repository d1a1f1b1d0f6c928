"""Networks whose weights were changed by hand."""

import math

import numpy as np
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st

import geonas
from geonas import Block, InputError, Network, build_network, disk_area, measure_polygons
from geonas.measure.samples import points_in_faces

TINY = st.builds(lambda sign, power: sign * 10**power, st.sampled_from([-1, 1]), st.floats(-17, -6))
ANY = st.floats(allow_nan=False, allow_infinity=False)


@st.composite
def any_networks(draw):
    """Any weights at all, and many that are a hair from 0, from ±1, or from what they were."""
    blocks = st.builds(Block, st.sampled_from("ABC"), st.floats(0, 7))
    network = Network(draw(st.lists(st.lists(blocks, max_size=3), min_size=1, max_size=2)), 2)
    for name, weights in network.state_dict().items():
        values = weights.numpy().reshape(-1)
        wild = st.floats(-9, 9) if "hidden" in name else ANY
        for index, old in enumerate(values.tolist()):
            near = st.builds(float.__add__, st.sampled_from([0.0, 0.0, old, 1.0, -1.0]), TINY)
            values[index] = draw(st.just(old) | near | st.floats(-1, 1) | wild)
    return network


@given(any_networks())
def test_regions_accuracy_and_predict_agree_for_any_weights(network):
    problem, polygons = network.problem, measure_polygons(network)
    assert 1 - disk_area(polygons.errors) / math.pi == pytest.approx(polygons.accuracy, abs=1e-12)
    assert polygons.confusion.sum(1) == pytest.approx(math.pi / problem.classes, abs=1e-12)
    points = points_in_faces(problem, np.arange(1000) % (2 * problem.n), np.random.default_rng(0))
    predicted = network.predict(points).numpy()
    for label, region in polygons.regions.items():
        assert region.is_valid
        assert (shapely.contains_xy(region, points) == (predicted == label)).all()
        assert disk_area(region) == pytest.approx(polygons.confusion[:, label - 1].sum(), abs=1e-12)


@pytest.mark.parametrize("bias", [0, 5e-324, -1e-300, 1e-15, 1e-14, -1e-14, 1e-13, 1e-11, -1e-8])
def test_a_tiny_bias_gives_the_regions_of_a_half_disk(bias):
    network = Network([[Block("A", 1.0)]], 2)
    network.cells[0].a.neurons.bias[:] = bias
    polygons = measure_polygons(network)
    assert disk_area(polygons.errors) == pytest.approx(1.50720, abs=5e-6)
    assert disk_area(polygons.regions[1]) == pytest.approx(math.pi / 2 - 2 * bias, abs=1e-13)


def test_a_tiny_lead_in_the_hidden_layer_wins_in_every_route():
    network = build_network("0,0,0;0,0,0", 2)
    network.hidden.bias[0] = 0.1 - 1e-13
    assert network.predict([0.5, 0]) == 3 and (measure_polygons(network).predicted == 3).all()


@pytest.mark.parametrize("value", [math.nan, math.inf])
@pytest.mark.parametrize(
    "name", ["hidden.weight", "hidden.bias", "cells.1.b.neurons.angle", "cells.0.b.neurons.bias"]
)
def test_no_measurement_takes_a_weight_that_is_not_finite(example, name, value):
    example.state_dict()[name].view(-1)[1] = value
    for measure in (
        geonas.measure_polygons,
        geonas.measure_probes,
        geonas.measure_samples,
        geonas.evaluate,
        lambda network: geonas.classify(network, (0, 0)),
    ):
        with pytest.raises(InputError, match=name):
            measure(example)
    if "hidden" in name:
        with pytest.raises(InputError, match="hidden"):
            example.predict([0.5, 0.5])


@pytest.mark.parametrize("change", [-0.3, 0.01, 1e-7, 1e-10, 1e-14])
@pytest.mark.parametrize("name", ["a.neurons.bias", "b.neurons.bias", "c.neurons.angle"])
def test_one_edited_weight_leaves_the_measurements_agreeing(name, change):
    network = build_network("2,2,2;2,2,2", 2)
    network.state_dict()[f"cells.0.{name}"][0, -1] += change
    result = geonas.evaluate(network, samples=500, seed=0)
    assert result.agree and result.passed
    if abs(change) > 1e-8:
        assert (result.network, result.placement) == (None, "custom")


def test_a_wrongly_built_block_is_no_edit_and_fails(monkeypatch):
    monkeypatch.setattr("geonas.network.layers.neuron_layout", lambda kind, n: ([0.0], [0.95]))
    result = geonas.evaluate(build_network("2,0,0", 2), samples=500, seed=0)
    assert result.placement == "paper" and not result.agree


@pytest.mark.parametrize("stratified", [True, False])
def test_evaluate_reports_its_progress(example, stratified):
    calls = []
    result = geonas.evaluate(
        example, samples=140_001, stratified=stratified, progress=lambda *call: calls.append(call)
    )
    done, totals = zip(*calls, strict=True)
    assert set(totals) == {done[-1]} == {result.samples.count + 24}
    assert len(done) > 2 and list(done) == sorted(set(done))
