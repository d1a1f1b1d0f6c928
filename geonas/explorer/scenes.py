"""What the page shows of a network: its pieces, its wrong faces, its scores and a traced point."""

import math
from itertools import zip_longest
from typing import Any

import numpy as np
import shapely

from geonas.base.arrays import Floats
from geonas.explorer.networks import network_of, pinned
from geonas.explorer.requests import Point, State
from geonas.measure.labelled import measure_points
from geonas.measure.overlays import common, without
from geonas.measure.polygons import Polygons, measure_polygons
from geonas.measure.subdivision import Pieces
from geonas.network.classifier import Network
from geonas.network.placement import KINDS, neuron_layout
from geonas.placements.free import Free
from geonas.plots.paths import polar
from geonas.problem.architecture import Architecture, abbreviate
from geonas.problem.disk import Problem
from geonas.problem.points import Points
from geonas.search.plan import default_block_cost
from geonas.validation.evaluation import Evaluation, evaluate

_SAMPLES = 4000
_SLIVER = 1e-6  # of a face. Rounding alone leaves up to 1e-8 of the thinnest segment
_SLIVER_AREA = 1e-12  # on shapes: what rounding leaves where a block's edge lies on a label's
_UNSEEN = 1e-5  # of the radius: a hundredth of a pixel
_WITHIN_THE_RIM = shapely.Point(0, 0).buffer(1, quad_segs=64)
_AROUND = 1e-12 * np.array([(0, 0), (1, 0), (0, 1), (-1, 0), (0, -1)])


def scene(state: State) -> dict[str, Any]:
    """One network, measured. The page projects the geometry itself, at any magnification."""
    network = network_of(state)
    problem = network.problem
    measured = _on_points(network, problem) if isinstance(problem, Points) else _on_areas(network)
    return {
        "state": pinned(state, network).model_dump(exclude={"shapes", "points"}),
        "classes": problem.classes,
        **measured,
        "angles": None if network.is_free else _angles_by_group(network),
        "notes": _notes_on_missing_blocks(Architecture(state.architecture), network),
        "freeDefaults": {
            "target": Free().target_for(problem),
            "block_cost": default_block_cost(problem),
        },
    }


def _on_areas(network: Network) -> dict[str, Any]:
    result = evaluate(network, samples=_SAMPLES, seed=0)  # the same samples at every redraw
    formula = result.formula
    geometry = _on_wedges if network.problem.has_faces else _on_shapes
    return {
        **geometry(result.polygons),
        "accuracy": result.polygons.accuracy,
        "byClass": [(one.share, one.accuracy) for one in result.polygons.by_class],
        "score": result.polygons.score if result.network else None,
        "scores": _scores(result),
        "terms": formula and list(zip(formula.I, formula.J, strict=True)),
        "epsilon": formula and formula.epsilon,
        "verdict": _verdict(result),
    }


def _on_points(network: Network, problem: Points) -> dict[str, Any]:
    """The regions, the `mistakes` as places in the disk, and both accuracies."""
    result = measure_points(network)
    places = np.concatenate([problem.train_xy, problem.test_xy])
    labels = np.concatenate([problem.train_labels, problem.test_labels])
    is_wrong = network.predict(places).numpy(force=True) != labels
    held_out = [one.accuracy for one in result.test_by_class or ()]
    predicted = measure_polygons(network).regions
    return {
        "n": 0,
        "wrong": [],
        "regions": [_rings(region) for region in predicted.values()],
        "mistakes": places[is_wrong].round(4).tolist(),
        "accuracy": result.accuracy,
        "heldOut": result.test_accuracy,
        "baselines": (result.baseline, result.test_baseline),
        "byClass": list(zip_longest([one.accuracy for one in result.by_class], held_out)),
    }


def _angles_by_group(network: Network) -> list[list[float]]:
    return [group.directions().tolist() for _, group in network.groups()]


def _notes_on_missing_blocks(asked: Architecture, network: Network) -> list[str]:
    missing = asked.blocks - network.architecture.blocks
    if not missing:
        return []
    return [
        f"Blocks left out, as their class has no face of their shape: {missing}. The network, and "
        f"so its file, has the counts {abbreviate(network.architecture)}"
    ]


def _on_wedges(polygons: Polygons) -> dict[str, Any]:
    n = polygons.problem.n
    return {
        "n": n,
        "labels": polygons.problem.face_labels.tolist(),
        "pieces": _pieces(polygons),
        "wrong": _wrong_faces(polygons),
        "neurons": {kind: list(zip(*neuron_layout(kind, n), strict=True)) for kind in KINDS},
    }


def _on_shapes(polygons: Polygons) -> dict[str, Any]:
    """For each class, the rings around where it is predicted, and around where it is missed."""
    predicted = polygons.regions
    # Beyond the rim the two outlines run on different tangents, which is no mistake.
    labelled = {k: common(region, _WITHIN_THE_RIM) for k, region in polygons.label_regions.items()}
    return {
        "n": 0,
        "wrong": [],
        "regions": [_rings(region) for region in predicted.values()],
        "missed": [_rings(without(labelled[k], predicted[k])) for k in labelled],
    }


def _rings(region: shapely.Geometry) -> list[list[list[float]]]:
    parts = shapely.get_parts(region)
    rings = shapely.get_rings(shapely.simplify(parts[shapely.area(parts) > _SLIVER_AREA], _UNSEEN))
    return [shapely.get_coordinates(ring).round(5).tolist() for ring in rings]


def _pieces(polygons: Polygons) -> list[tuple[Any, ...]]:
    """A row for each piece: its two rays, the radii of its inner and its outer edge on them,
    whether the outer edge is the rim, its face, and the class predicted there."""
    pieces = polygons.pieces
    faces = polygons.faces
    seen = polygons.areas > _SLIVER * np.bincount(faces, polygons.areas)[faces]
    rays = pieces.rays[pieces.slab[:, None] + (0, 1)]
    columns = (rays, pieces.inner, pieces.outer, pieces.on_rim, faces, polygons.predicted)
    return list(zip(*(column[seen].tolist() for column in columns), strict=True))


def _wrong_faces(polygons: Polygons) -> list[dict[str, Any]]:
    """Each face that is not wholly right: the share that is wrong, and the class that is predicted
    on its largest wrong piece, with a point in that piece."""
    mistaken = np.flatnonzero(polygons.predicted != polygons.labels)
    rising = mistaken[np.argsort(polygons.areas[mistaken])]
    largest = dict(zip(polygons.faces[rising].tolist(), rising.tolist(), strict=True))
    points = _middles(polygons.pieces).round(12)
    return [
        {
            "face": face,
            "share": share,
            "predicted": int(polygons.predicted[piece]),
            "point": points[piece].tolist(),
        }
        for face, piece in sorted(largest.items())
        if (share := 1 - float(polygons.face_accuracy[face])) > _SLIVER
    ]


def _middles(pieces: Pieces) -> Floats:
    """A point in each piece, on the ray that halves it and near its wide outer end."""
    start = pieces.rays[pieces.slab]
    stop = pieces.rays[pieces.slab + 1]
    # A straight edge with the radii a and b on two rays has 2ab·cos(half their angle) / (a + b)
    # on the ray between them.
    inner, outer = (
        2 * ends.prod(1) * np.cos((stop - start) / 2) / np.maximum(ends.sum(1), 1e-300)
        for ends in (pieces.inner, pieces.outer)
    )
    return polar(0.15 * inner + 0.85 * np.where(pieces.on_rim, 1, outer), (start + stop) / 2)


def _scores(result: Evaluation) -> list[tuple[str, str, tuple[int, int] | None]]:
    """Each route's name, its accuracy as text, and its exact pair if it has one."""
    formula = result.formula
    polygons = result.polygons
    probes = result.network
    # Rounded outward, or the interval could seem to miss an accuracy that it holds.
    low = math.floor(1e3 * result.samples.low) / 1e3
    high = math.ceil(1e3 * result.samples.high) / 1e3
    return [
        ("Lemma 3.2", f"{formula.accuracy:.9f}", formula.score)
        if formula
        else ("Lemma 3.2", "only for Mcc", None),
        ("Polygons", f"{polygons.accuracy:.9f}", polygons.score if probes else None),
        ("Probes", *_probed(result)),
        ("Samples, 95%", f"{low:.3f} to {high:.3f}", None),
    ]


def _probed(result: Evaluation) -> tuple[str, tuple[int, int] | None]:
    if result.network is not None:
        return f"{result.network.accuracy:.9f}", result.network.score
    if result.piece_probes is not None:
        return f"{result.piece_probes:.9f}", None
    return "off the bisectors", None


def _verdict(result: Evaluation) -> str:
    """How the measurements stand to each other and to the formula, in a sentence."""
    if not result.consistent:
        return "The measurements disagree."
    if result.formula is None or result.gap is None:
        return "The measurements agree. This problem has no formula."
    if result.versus_formula == "equal":
        return "The network scores exactly Lemma 3.2."
    return f"The network is {abs(result.gap):.3g} {result.versus_formula} Lemma 3.2."


def point(request: Point) -> dict[str, Any]:
    """One point's way through every layer. `neurons` and `blocks` go by cell, type and block."""
    network = network_of(request.state)
    problem = network.problem
    place = np.array([request.x, request.y])
    trace = network.trace(place)
    layers = {"neurons": trace.neurons, "blocks": trace.blocks}
    return {
        "x": request.x,
        "y": request.y,
        **_whereabouts(problem, place),
        "cells": trace.cells[0].long().tolist(),
        "hidden": trace.hidden[0].tolist(),
        "probabilities": trace.probabilities[0].tolist(),
        "predicted": int(trace.predicted[0]),
        **{
            name: [[cell[kind][0].long().tolist() for kind in KINDS] for cell in cells]
            for name, cells in layers.items()
        },
    }


def _whereabouts(problem: Problem, place: Floats) -> dict[str, Any]:
    """A point's true class and its face; or among labelled points, its place in their units."""
    if not problem.has_areas:
        return {"label": None, "inUnits": problem.transform.from_disk(place).tolist()}
    nearby = (problem.faces_at if problem.has_faces else problem.labels_at)(place + _AROUND)
    return {
        "label": int(problem.labels_at(place)) or None,
        "n": problem.n if problem.has_faces else 0,
        "face": int(nearby[0]) if problem.has_faces else None,
        "onEdge": bool((nearby != nearby[0]).any()),
    }
