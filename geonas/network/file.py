"""The network file: JSON that gives each block's type and direction. See docs/formats.md."""

import json
import re
from typing import Any

import torch

from geonas.base.checks import finite, whole
from geonas.base.errors import InputError, quote
from geonas.files.output import write_text
from geonas.files.text import PathLike, json_fields, located, parse_json, read_text, tidy
from geonas.network.classifier import Network, problem_of
from geonas.network.layers import HiddenLayer
from geonas.network.placement import Block, check_size, neuron_layout
from geonas.problem.disk import Problem
from geonas.problem.file import problem_from, problem_text
from geonas.problem.mcc import Mcc, check_problem

FORMAT = 2
"""The newest format. It is written only where format 1, which names an Mcc, does not do."""

_WEIGHT = re.compile(
    r"bias|weight|threshold|state.?dict|φ|ϕ"
    r"|(?<![a-z])(phis?|neurons?|normals?|offsets?|hidden|intercepts?|params|parameters)(?![a-z])"
    r"|^[bw]_?[0-9₁₂₃]?$|^angles$"
)
_NUMBERS = re.compile(r"(?=\D*\d)[\d\s\[\](),;+\-.eE]+")


def network_text(network: Network) -> str:
    """A network as the text of its file, one block a line."""
    problem = problem_of(network)
    fixed = HiddenLayer(problem.classes).to(network.hidden.bias)
    unedited = all(map(torch.equal, network.hidden.buffers(), fixed.buffers()))
    if not (unedited and network.is_regular()):
        raise InputError(
            "network has edited biases, angle differences or hidden weights, which a network "
            "file cannot hold. Save its state_dict() instead"
        )
    cells = ",\n  ".join(
        "[" + ",\n   ".join(json.dumps({"type": b.type, "angle": b.angle}) for b in cell) + "]"
        for cell in network.blocks
    )
    if problem.has_formula:
        head = f'"format": 1, "classes": {problem.classes}, "r": {problem.r}, '
    else:
        head = f'"format": 2, "problem": {problem_text(problem)},\n '
    return f'{{{head}"cells": [\n  {cells}\n]}}\n'


def save_network(network: Network, path: PathLike) -> None:
    """Write a network file. If that fails, an existing file stays as it was.

    Args:
        network: one whose blocks may be at any angles, but whose other weights are unedited.
        path: the file, which also gets the network's problem.
    """
    write_text(path, network_text(network))


def load_network(path: PathLike) -> Network:
    """Read a network file.

    Args:
        path: a file of any format that geonas has written.

    Returns:
        The network on the file's problem, with the placement "custom".
    """
    with located(path):
        return parse_network(read_text(path))


def parse_network(text: str) -> Network:
    """The network in the text of a file."""
    data = json_fields(parse_json(tidy(text)), "format")
    version = whole("format", data["format"], 1)
    if version > FORMAT:
        raise InputError(f"format {quote(version)} is newer than this geonas. Upgrade it")
    if "cells" not in data and "triangles" in data:
        raise InputError("it is a problem file, not a network file. Give it as --problem")
    problem, cells = _problem(data, version), json_fields(data, "cells")["cells"]
    _refuse_weights(data)
    if not isinstance(cells, list) or not all(isinstance(cell, list) for cell in cells):
        raise InputError(f"cells must be a list of lists of blocks, not {quote(cells)}")
    if len(cells) != problem.classes - 1:
        raise InputError(
            f"{problem.classes} classes need {problem.classes - 1} cells, not {len(cells)}"
        )
    check_size(problem, sum(map(len, cells)))
    return Network([_blocks(cell, i, problem.n) for i, cell in enumerate(cells, 1)], problem)


def _problem(data: dict[str, Any], version: int) -> Problem:
    labels = [data.get(key) for key in ("triangles", "segments")]
    nested = data.get("problem")
    if version == 1 and isinstance(nested, dict):
        labels += [value for key, value in nested.items() if key.lower() == "triangles"]
    if any(isinstance(value, list) for value in labels):
        raise InputError('a network file holds labels only under "problem", and with "format": 2')
    if version == 1:
        fields = json_fields(data, "classes", "r")
        return Mcc(fields["classes"], fields["r"])
    if nested is None:
        raise InputError('"problem" is missing from the newer format 2. An Mcc needs only format 1')
    with located("problem"):
        problem = check_problem(problem_from(nested))
    for key, value in (("classes", problem.classes), ("r", problem.r)):
        if data.get(key, value) != value:
            raise InputError(f'"{key}" is {quote(data[key])}, but the problem has {value}')
    return problem


def _blocks(cell: list[Any], number: int, n: int) -> list[Block]:
    blocks = []
    for position, entry in enumerate(cell, 1):
        with located(f"cell {number}, block {position}"):
            fields = json_fields(entry, "type", "angle")
            blocks.append(Block(fields.pop("type"), fields.pop("angle")))
            if fields:
                standard = neuron_layout(blocks[-1].type, n)[1]
                _refuse_weights({k: v for k, v in fields.items() if not _restates(k, v, standard)})
    return blocks


def _restates(key: str, value: Any, biases: list[float]) -> bool:
    """Whether a key only repeats the biases that the block has anyway."""
    given = value if isinstance(value, list) else [value]
    if key not in ("b", "bias", "biases") or len(given) != len(biases):
        return False
    return all(
        abs(finite(key, one) - bias) <= 1e-15 for one, bias in zip(given, biases, strict=True)
    )


def _refuse_weights(fields: dict[str, Any]) -> None:
    """Other keys are the user's notes, but none may look as if it changed the network."""
    for key, value in fields.items():
        if "unit" in key and isinstance(value, str) and re.match(r"(?i)\s*(deg|°)", value):
            raise InputError(f"{quote(key)} is {quote(value)}, but angles must be in radians")
        prose = isinstance(value, str) and not _NUMBERS.fullmatch(value)
        tally = type(value) is int and re.search("neuron|param", key)
        if value is not None and not prose and not tally and _WEIGHT.search(key):
            raise InputError(
                f"the key {quote(key)} looks like a weight, but a network file sets only each "
                "block's type and angle. Remove or rename it, or edit the weights in Python"
            )
