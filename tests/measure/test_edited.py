"""Networks whose weights were changed by hand."""

import math

import pytest

import geonas
from geonas import InputError, build_network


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
