"""Probes for free weights: one point in each piece of the disk, sent through the network."""

import math

from geonas.base.workers import Progress
from geonas.measure.overlays import common, united
from geonas.measure.polygons import Polygons
from geonas.network.classifier import Network
from geonas.problem.area import disk_area


def probe_pieces(network: Network, polygons: Polygons, progress: Progress | None = None) -> float:
    """The accuracy, if each piece has the class that the forward pass gives its middle.

    It takes only the pieces from the polygons. Their classes come from the forward pass, and on
    shapes their areas from Shapely's overlay with the labels, which the polygons do not use.
    """
    problem = network.problem
    middles = polygons.middles
    predicted = network.predict(middles, progress=progress).numpy(force=True)
    if problem.has_faces:
        return float(polygons.areas[predicted == problem.labels_at(middles)].sum() / math.pi)
    rest = polygons.outline(predicted == problem.classes)  # right wherever no other class lies
    right = disk_area(rest) - disk_area(common(rest, united(problem.regions[:-1])))
    for label, region in enumerate(problem.regions[:-1], 1):
        right += disk_area(common(polygons.outline(predicted == label), region))
    return min(max(right / math.pi, 0.0), 1.0)
