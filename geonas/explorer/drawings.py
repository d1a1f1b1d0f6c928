"""A network as ready-made SVG paths, for programs that call /api/view."""

import math
from typing import Any

import numpy as np

from geonas.base.errors import InputError
from geonas.explorer.networks import network_of, pinned
from geonas.explorer.requests import BY_HAND, Move, State, View
from geonas.explorer.scenes import measured, scores, verdict
from geonas.network.classifier import Network
from geonas.plots.paths import block_paths, region_path, svg_data, wedge_lines, wedge_numbers
from geonas.plots.style import class_colour

_FREE_STEPS = 16  # steps to a wedge, when a block does not snap
_HANDLE_WIDTH = 0.07  # radians


def view(request: View) -> dict[str, Any]:
    """One network's regions, blocks and scores, drawn to scale."""
    if request.state.weights is not None:
        raise InputError("weights: this route draws the paper's blocks only. Use /api/scene")
    state = request.state if request.move is None else _moved(request.state, request.move)
    network = network_of(state)
    problem = network.problem
    result = measured(network)
    polygons = result.polygons
    formula = result.formula
    *exact, sampled = scores(result)
    return {
        "state": pinned(state, network).model_dump(exclude_none=True),
        "counts": result.architecture,
        "colours": [class_colour(label) for label in polygons.regions],
        "labels": [svg_data(region_path(region)) for region in polygons.label_regions.values()],
        "regions": [svg_data(region_path(region)) for region in polygons.regions.values()],
        "errors": svg_data(region_path(polygons.errors)),
        "grid": svg_data(wedge_lines(problem)) if problem.n <= 120 else "",
        "numbers": [{"text": k, "x": x, "y": y} for k, (x, y) in wedge_numbers(problem)],
        "blocks": _blocks(network),
        "scores": [
            *((name, accuracy, str(pair or "")) for name, accuracy, pair in exact),
            (sampled[0], f"{result.samples.low:.3f} to {result.samples.high:.3f}", ""),
        ],
        "terms": formula and list(zip(formula.I, formula.J, strict=True)),
        "epsilon": formula and formula.epsilon,
        "verdict": verdict(result),
    }


def _moved(state: State, move: Move) -> State:
    network = network_of(state)
    state = pinned(state, network)
    problem = network.problem
    angles = [block.angle for cell in network.blocks for block in cell]
    if move.block >= len(angles):
        raise InputError(f"block must be below {len(angles)}, not {move.block}")
    if move.x is None or move.y is None:
        angle = angles[move.block] + move.steps * problem.theta / (1 if move.snap else _FREE_STEPS)
    else:
        angle = math.atan2(move.y, move.x)
    angles[move.block] = problem.bisector(problem.wedge_at(angle)) if move.snap else angle
    return state.model_copy(update={"placement": BY_HAND, "angles": tuple(angles)})


def _blocks(network: Network) -> list[dict[str, Any]]:
    """Each block with its region, and how many handles already lie where its own would go."""
    blocks = [(cell, block) for cell, held in enumerate(network.blocks, 1) for block in held]
    cells, angles = np.array([(cell, block.angle) for cell, block in blocks]).reshape(-1, 2).T
    crowded = np.tril(np.cos(angles[:, None] - angles) > math.cos(_HANDLE_WIDTH), -1)
    piles = zip(crowded.sum(1), (crowded & (cells[:, None] == cells)).sum(1), strict=True)
    return [
        {
            "cell": cell,
            "type": block.type,
            "angle": block.angle,
            "degrees": round(math.degrees(block.angle), 2),
            "wedge": network.problem.wedge_at(block.angle),
            "x": math.cos(block.angle),
            "y": math.sin(block.angle),
            "pile": int(pile),
            "pileInCell": int(own),
            "path": svg_data(path),
        }
        for (cell, block), (pile, own), path in zip(
            blocks, piles, block_paths(network), strict=True
        )
    ]
