import numpy as np
import pytest
import shapely

from geonas import FreeBlock, Network, Note, Shapes, classify


def test_points_on_a_problem_of_shapes():
    problem = Shapes([shapely.box(-0.5, -0.5, 0.5, 0.5)])
    network = Network([[FreeBlock([0.0], [0.25])]], problem, placement="free")  # x ≥ 0.25
    points = np.random.default_rng(0).uniform(-1, 1, (200, 2))
    inside = np.hypot(*points.T) <= 1
    labels = np.where(abs(points).max(1) < 0.5, 1, 2)
    predicted = np.where(points[:, 0] >= 0.25, 1, 2)
    with pytest.warns(Note, match="outside the disk"):
        traced = classify(network, points, labels)
    assert [point.predicted for point in traced] == predicted.tolist()
    assert [point.label or 0 for point in traced] == (labels * inside).tolist()
    assert traced.outside == np.count_nonzero(~inside)
    assert traced.accuracy == np.mean(predicted == labels)
