"""The page's examples, each with a sentence on what to look at."""

from typing import Any

from geonas.explorer.problems import problem_fields
from geonas.explorer.requests import BY_HAND
from geonas.problem.examples import EXAMPLES, POINT_EXAMPLES, example_problem
from geonas.problem.mcc import Mcc

_FIGURE_2B_WEDGES = (1, 4, 7, 7, 2, 5, 11)

_NETWORKS: dict[str, dict[str, Any]] = {
    "The paper's example, Figure 2(b)": {
        "architecture": "0,3,0;1,3,0",
        "placement": BY_HAND,
        "angles": tuple(map(Mcc(3, 2).bisector, _FIGURE_2B_WEDGES)),
        "sentence": "Cell 1's B block covers all of wedge 7, but the segment there has class 2. "
        "Hover over it: both cells fire, and the hidden layer lets class 2 win.",
    },
    "A spare B wins a segment": {
        "architecture": "0,0,0;0,3,2",
        "placement": "best",
        "sentence": "Under Accuracy, the polygons have one segment more than Lemma 3.2. Choose the "
        "placement paper, and see where the third B block goes instead.",
    },
    "Perfect without Section 3.1's conditions": {
        "architecture": "2,2,4;2,2,2;0,4,2",
        "placement": "best",
        "sentence": "Cell 3 has no A block, and yet no face is wrong. Two of its B blocks cover "
        "triangles of class 2, where cell 1's spare C blocks tip the vote back.",
    },
    "A block off the bisectors wins more": {
        "architecture": "0,0,5;2,2,2",
        "placement": "trained",
        "sentence": "Training has turned a spare C block off its bisector, so that its corner "
        "wins part of a segment. Choose the placement best, and the accuracy falls.",
    },
}

_PROBLEM_SENTENCES = {
    "triangle": "Press Play. One C block could be this triangle: see whether the search finds "
    "that, or patches it together from several.",
    "xor": "Press Play. No straight line parts the classes. Two B blocks would do: see how many "
    "the search takes.",
    "frame": "Press Play. Blocks are convex, so the hole takes a ring of them around it.",
    "house": "Press Play. Three cells grow at once, and the door is won by leaving it uncovered.",
    "star": "Press Play, and watch training sharpen the points. Then set Training steps to 0.",
    "checks": "Press Play. A class is several squares that touch only at corners, so each cell "
    "needs blocks in many places.",
    "spirals": "Press Play. The arms are made of many thin pieces: set Most blocks, and see what "
    "a smaller network gives up.",
    "moons": "Press Play. Then slide the cost of a block to 0: the training points gain, and the "
    "held-out ones lose.",
}


def examples() -> dict[str, Any]:
    """The `presets` as states by name, the `problemExamples`, and the `sentences` of both."""
    presets = {name: {"r": 2, "angles": None, **fields} for name, fields in _NETWORKS.items()}
    sentences = {name: preset.pop("sentence") for name, preset in presets.items()}
    return {
        "presets": presets,
        "problemExamples": list(map(_problem_example, EXAMPLES + POINT_EXAMPLES)),
        "sentences": sentences | _PROBLEM_SENTENCES,
    }


def _problem_example(name: str) -> dict[str, Any]:
    problem = example_problem(name)
    return {"name": name, "classes": problem.classes, **problem_fields(problem)}
