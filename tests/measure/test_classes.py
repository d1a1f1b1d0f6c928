"""Accuracies class by class, and problems with many classes."""

import math

import numpy as np
import pytest
import shapely
from matplotlib.figure import Figure
from support import grid_network

import geonas
from geonas import FreeBlock, Network, Shapes
from geonas.base.limits import Limit


def test_a_grid_against_shapely_with_work_that_grows_as_its_blocks(monkeypatch):
    monkeypatch.setattr("geonas.measure.trapezoids._BANDS_FOR_A_SECTOR", 64)
    small, network = grid_network(3, 3, 0.02), grid_network(6, 6, 0.02)
    polygons = geonas.measure_polygons(network)
    assert len(polygons.areas) < 1.5 * 4 * len(geonas.measure_polygons(small).areas)
    assert polygons.areas.sum() == pytest.approx(math.pi, abs=1e-12)
    for entry, square in zip(polygons.by_class, network.problem.regions[:-1], strict=False):
        region = polygons.regions[entry.label]
        assert entry.share * math.pi == pytest.approx(square.area, abs=1e-12)
        assert entry.predicted * math.pi == pytest.approx(region.area, abs=1e-12)
        assert entry.accuracy == pytest.approx((region & square).area / square.area, abs=1e-9)
    points = np.random.default_rng(0).uniform(-0.7, 0.7, (2000, 2))
    for point, label in zip(points, network.predict(points).tolist(), strict=True):
        assert shapely.intersects_xy(polygons.regions[label], *point)
    assert geonas.evaluate(network, samples=2000, seed=1).agree


def test_blocks_that_pile_up_cost_their_crossings_alone(monkeypatch):
    monkeypatch.setattr("geonas.base.limits.PIECES", Limit("pieces", 300_000))
    rng = np.random.default_rng(0)
    cells = [[FreeBlock(rng.uniform(0, 7, 1), rng.uniform(-0.8, 0.8, 1))] for _ in range(64)]
    network = Network(cells, grid_network(8, 8, 0).problem)
    polygons = geonas.measure_polygons(network)
    assert (network.predict(polygons.middles).numpy() == polygons.predicted).all()
    for cell, (block,) in enumerate(cells):
        (bias,) = block.biases
        cap = math.acos(bias) - bias * math.sqrt(1 - bias**2)
        assert polygons.areas[polygons.covered_by(cell)].sum() == pytest.approx(cap, abs=1e-12)


def test_a_class_that_is_never_predicted_is_named(cli, tmp_path):
    squares = [shapely.box(-1, -1, 0, 1), shapely.box(0.5, 0, 0.55, 0.05)]
    problem = Shapes(squares, class_names=["west", "dot"], classes=3)
    geonas.save_network(Network([[FreeBlock([math.pi], [0])], []], problem), tmp_path / "n.json")
    result = cli("evaluate --network n.json --samples 100 --json").json
    dot = {"class": 2, "name": "dot", "share": 0.0025 / math.pi, "accuracy": 0, "predicted": 0}
    assert result["by_class"][1] == pytest.approx(dot) and result["never_predicted"] == [2]
    assert "Never predicted: class 2 (dot)." in cli("evaluate --network n.json --samples 100").out


def test_the_classes_of_a_search_add_up_to_its_accuracy(cli):
    result = cli("search -M 3 -r 2 --max-generations 3 --seed 1 --json").json
    total = sum(entry["share"] * entry["accuracy"] for entry in result["by_class"])
    assert total == pytest.approx(result["accuracy"], abs=1e-12) and total < 1


@pytest.mark.parametrize(("miss", "is_outlined"), [(0.001, False), (0.02, True)])
def test_a_hairline_of_errors_is_not_outlined(miss, is_outlined):
    network = Network([[FreeBlock([0], [miss])]], Shapes([shapely.box(0, -1, 1, 1)]))
    errors = geonas.plots.plot_regions(network, Figure().subplots(1, 3))[2]
    patches = {patch.get_gid(): patch for patch in errors.patches}
    assert patches["errors"].get_linewidth() == 0 and len(patches["errors"].get_path())
    assert bool(len(patches["errors-outline"].get_path())) == is_outlined
