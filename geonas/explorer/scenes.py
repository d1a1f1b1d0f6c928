"""The answers to the page's requests: shapes as SVG paths, and numbers as text."""

import math
from functools import lru_cache
from typing import Any

import numpy as np

from geonas.base.errors import InputError
from geonas.explorer.requests import MOST_CLASSES, MOST_COUNT, MOST_R, Move, Point, Run, State, View
from geonas.fitting.build import build_network
from geonas.measure.points import classify
from geonas.network.classifier import Network
from geonas.network.placement import KINDS, Block
from geonas.plots.paths import block_paths, region_path, svg_data, wedge_lines, wedge_numbers
from geonas.plots.style import class_colour
from geonas.problem.architecture import Architecture
from geonas.problem.mcc import Mcc
from geonas.search.algorithm import Algorithm
from geonas.search.evolve import evolve, snapshots
from geonas.theory.evaluation import evaluate

_FREE_STEPS = 16  # key presses to a wedge, when a block does not snap
_HANDLE_WIDTH = 0.07  # radians
_SAMPLES = 4000
_MOST_FRAMES = 1000


def setup() -> dict[str, Any]:
    """The limits and the presets."""
    figure_2b = tuple(map(Mcc(3, 2).bisector, (1, 4, 7, 7, 2, 5, 11)))
    presets = {
        "The paper's example, Figure 2(b)": ("0,3,0;1,3,0", "custom", figure_2b),
        "A spare B wins a segment": ("0,0,0;0,3,2", "best", None),
        "Perfect without Section 3.1's conditions": ("2,2,4;2,2,2;0,4,2", "best", None),
        "A block off the bisectors wins more": ("0,0,5;2,2,2", "trained", None),
    }
    return {
        "limits": {"classes": MOST_CLASSES, "r": MOST_R, "count": MOST_COUNT},
        "presets": {
            name: State(r=2, architecture=counts, placement=placement, angles=angles)  # type: ignore[arg-type]
            for name, (counts, placement, angles) in presets.items()
        },
    }


@lru_cache(maxsize=32)
def network_of(state: State) -> Network:
    """The network that a state stands for. It is shared, and never edited."""
    counts = Architecture(state.architecture)
    if counts.classes > MOST_CLASSES or max(map(max, counts)) > MOST_COUNT:
        raise InputError(
            f"the explorer takes up to {MOST_CLASSES} classes and {MOST_COUNT} blocks of a type in "
            "a cell. Use geonas plot for more"
        )
    if state.angles is None and state.placement != "custom":
        return build_network(counts, state.r, state.placement)
    if len(state.angles or ()) != counts.blocks:
        raise InputError(f"angles must be {counts.blocks} numbers, one for each block of {counts}")
    angles = iter(state.angles or ())
    cells = [
        [
            Block(kind, next(angles))
            for kind, count in zip(KINDS, cell, strict=True)
            for _ in range(count)
        ]
        for cell in counts
    ]
    return Network(cells, state.r)


def _moved(state: State, move: Move) -> State:
    network = network_of(state)
    problem, angles = network.problem, [block.angle for cell in network.blocks for block in cell]
    if move.block >= len(angles):
        raise InputError(f"block must be below {len(angles)}, not {move.block}")
    if move.x is None or move.y is None:
        angle = angles[move.block] + move.steps * problem.theta / (1 if move.snap else _FREE_STEPS)
    else:
        angle = math.atan2(move.y, move.x)
    angles[move.block] = problem.bisector(problem.wedge_at(angle)) if move.snap else angle
    return state.model_copy(update={"placement": "custom", "angles": tuple(angles)})


def view(request: View) -> dict[str, Any]:
    """Everything that the page shows of one network."""
    state = request.state if request.move is None else _moved(request.state, request.move)
    network = network_of(state)
    problem, result = network.problem, evaluate(network, samples=_SAMPLES, seed=0)
    polygons, formula, probes, samples = (
        result.polygons,
        result.formula,
        result.network,
        result.samples,
    )
    blocks = _blocks(network)
    verdict = f"The network is {abs(result.gap):.3g} {result.versus_formula} Lemma 3.2."
    if result.versus_formula == "equal":
        verdict = "The network scores exactly Lemma 3.2."
    return {
        "state": state.model_copy(update={"angles": tuple(block["angle"] for block in blocks)}),
        "counts": result.architecture,
        "colours": [class_colour(label) for label in polygons.regions],
        "labels": [svg_data(region_path(region)) for region in polygons.label_regions.values()],
        "regions": [svg_data(region_path(region)) for region in polygons.regions.values()],
        "errors": svg_data(region_path(polygons.errors)),
        "grid": svg_data(wedge_lines(problem)) if problem.n <= 120 else "",
        "numbers": [{"text": k, "x": x, "y": y} for k, (x, y) in wedge_numbers(problem)],
        "blocks": blocks,
        "scores": [
            ("Lemma 3.2", f"{formula.accuracy:.9f}", str(formula.score)),
            ("Polygons", f"{polygons.accuracy:.9f}", str(polygons.score) if probes else ""),
            ("Probes", f"{probes.accuracy:.9f}", str(probes.score))
            if probes
            else ("Probes", "off the bisectors", ""),
            ("Samples, 95%", f"{samples.low:.3f} to {samples.high:.3f}", ""),
        ],
        "terms": list(zip(formula.I, formula.J, strict=True)),
        "epsilon": formula.epsilon,
        "verdict": verdict if result.consistent else "The measurements disagree.",
    }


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


def point(request: Point) -> Any:
    """One point's way through the network."""
    return classify(network_of(request.state), (request.x, request.y))[0]


def run(request: Run) -> dict[str, Any]:
    """A search's improvements, each with its architecture."""
    problem = Mcc(request.classes, request.r)
    algorithm = Algorithm(outer=request.outer, inner=request.inner)
    result = evolve(problem, algorithm, seed=request.seed, loop="plain")
    return {
        "frames": [
            {"generation": step.generation, "accuracy": step.accuracy, "architecture": str(counts)}
            for step, counts in snapshots(problem, algorithm, result, _MOST_FRAMES)
        ]
    }
