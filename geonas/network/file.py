"""The network file: JSON with each block's direction or its weights. See docs/formats.md."""

import json
import re
from typing import Any

import torch
from torch import Tensor

from geonas.base.checks import choice, finite, whole
from geonas.base.errors import InputError, quote
from geonas.files.output import write_text
from geonas.files.text import PathLike, json_fields, located, parse_json, read_text, tidy
from geonas.network.classifier import Network, check_measurable
from geonas.network.hooks import check_hooks
from geonas.network.layers import Blocks, HiddenLayer, to_numpy
from geonas.network.placement import KINDS, Block, FreeBlock, check_size, neuron_layout
from geonas.network.readable import check_readable, runs_as
from geonas.problem.disk import Problem
from geonas.problem.file import problem_from, problem_text
from geonas.problem.mcc import Mcc, check_problem
from geonas.problem.transform import IDENTITY

FORMAT = 4
"""The newest format. A network is written in the oldest that holds it.

Format 1 names an Mcc, and gives each block's direction. Format 2 holds any labelling. Format 3
also holds shapes, blocks with every neuron's weights, and the hidden layer's. Format 4 also holds a
problem with a transform: fitted shapes, or labelled points.
"""

_WEIGHT = re.compile(
    r"bias|weight|threshold|state.?dict|φ|ϕ"
    r"|(?<![a-z])(phis?|neurons?|normals?|offsets?|hidden|intercepts?|params|parameters)(?![a-z])"
    r"|^[bw]_?[0-9₁₂₃]?$|^angles$"
)
_NUMBERS = re.compile(r"(?=\D*\d)[\d\s\[\](),;+\-.eE]+")


def network_text(network: Network) -> str:
    """A network as the text of its file, one block a line."""
    problem = check_measurable(network)
    instead = "Save its state_dict() instead"
    check_readable(network, "a network file", instead)
    check_hooks(network, "a network file", "No file holds a hook")
    if not runs_as(network.hidden, HiddenLayer):
        raise InputError(f"a network file cannot hold another module as network.hidden. {instead}")
    hidden = _hidden_if_edited(network)
    if problem.transform != IDENTITY or not problem.has_areas:
        version = 4
    elif hidden is not None or not network.is_regular():
        version = 3
    else:
        version = 1 if problem.has_formula else 2

    if problem.has_formula:
        head = f'"format": {version}, "classes": {problem.classes}, "r": {problem.r}, '
    else:
        head = f'"format": {version}, "problem": {problem_text(problem)},\n '
    if hidden is not None:
        head += f'"hidden": {json.dumps(hidden)},\n '
    lines: list[list[str]] = [[] for _ in network.cells]
    for index, group in network.groups():
        lines[index] += map(json.dumps, _entries(group, problem))
    cells = ",\n  ".join("[" + ",\n   ".join(cell) + "]" for cell in lines)
    return f'{{{head}"cells": [\n  {cells}\n]}}\n'


def _hidden_if_edited(network: Network) -> dict[str, Any] | None:
    own = {"weight": network.hidden.weight, "bias": network.hidden.bias}
    paper = HiddenLayer(network.problem.classes).to(network.hidden.bias)
    if all(torch.equal(values, getattr(paper, name)) for name, values in own.items()):
        return None
    return {name: to_numpy(values).tolist() for name, values in own.items()}


def _entries(group: Blocks, problem: Problem) -> list[dict[str, Any]]:
    """Blocks by their directions if those give all their weights, and else by the weights."""
    if group.is_regular() and problem.has_faces and group.n == problem.n:
        return [{"type": group.kind, "angle": block.angle} for block in group.centred_blocks()]
    return [
        {"type": group.kind, "angles": block.angles, "biases": block.biases}
        for block in group.free_blocks()
    ]


def save_network(network: Network, path: PathLike) -> None:
    """Write a network file. If that fails, an existing file stays as it was.

    Args:
        network: with any weights, but with no module of your own, and no hook that changes an
            output.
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
    if "cells" not in data and ("triangles" in data or "train" in data):
        raise InputError("it is a problem file, not a network file. Give it as --problem")
    problem = _problem(data, version)
    cells = json_fields(data, "cells")["cells"]
    hidden = data.pop("hidden", None) if version >= 3 else None
    _refuse_weights(data)
    if not isinstance(cells, list) or not all(isinstance(cell, list) for cell in cells):
        raise InputError(f"cells must be a list of lists of blocks, not {quote(cells)}")
    if len(cells) != problem.classes - 1:
        raise InputError(
            f"{problem.classes} classes need {problem.classes - 1} cells, not {len(cells)}"
        )
    check_size(problem, sum(map(len, cells)))
    blocks = [_blocks(cell, number, problem, version) for number, cell in enumerate(cells, 1)]
    network = Network(blocks, problem)
    if hidden is not None:
        with located("hidden"):
            fields = json_fields(hidden, "weight", "bias")
            for name, weights in network.hidden.named_buffers():
                weights.copy_(_tensor(name, fields.pop(name), weights.shape))
            _refuse_weights(fields)
    return network


def _tensor(name: str, value: Any, shape: tuple[int, ...]) -> Tensor:
    if not shape:
        return torch.tensor(finite(name, value), dtype=torch.float64)
    if not isinstance(value, list) or len(value) != shape[0]:
        raise InputError(f"{name} needs a list of {shape[0]} in place of {quote(value)}")
    return torch.stack([_tensor(name, item, shape[1:]) for item in value])


def _problem(data: dict[str, Any], version: int) -> Problem:
    nested = data.get("problem")
    is_nested = version == 2 or (version >= 3 and isinstance(nested, dict))
    labels = [data.get(key) for key in ("triangles", "segments")]
    if not is_nested and isinstance(nested, dict):
        labels += [v for key, v in nested.items() if key.lower() in ("triangles", "features")]
    if any(isinstance(value, list) for value in labels):
        raise InputError(
            'a network file holds labels only under "problem", and with "format": 2 or 3'
        )
    if not is_nested:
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


def _blocks(
    cell: list[Any], number: int, problem: Problem, version: int
) -> list[Block | FreeBlock]:
    blocks: list[Block | FreeBlock] = []
    for position, entry in enumerate(cell, 1):
        with located(f"cell {number}, block {position}"):
            has_angles = version >= 3 and "angles" in json_fields(entry, "type")
            if has_angles or not problem.has_faces:
                blocks.append(_free_block(entry))
            else:
                blocks.append(_centred_block(entry, problem.n))
    return blocks


def _free_block(entry: Any) -> FreeBlock:
    fields = json_fields(entry, "type", "angles", "biases")
    block = FreeBlock(fields.pop("angles"), fields.pop("biases"))
    if choice("type", fields.pop("type"), KINDS) != block.type:
        raise InputError(f"it has {len(block.angles)} angles, so its type must be {block.type}")
    if "angle" in fields:
        raise InputError('it has both "angle" and "angles". Keep one of the two')
    _refuse_weights(fields)
    return block


def _centred_block(entry: Any, n: int) -> Block:
    fields = json_fields(entry, "type", "angle")
    block = Block(fields.pop("type"), fields.pop("angle"))
    if fields:
        standard = neuron_layout(block.type, n)[1]
        _refuse_weights({k: v for k, v in fields.items() if not _restates(k, v, standard)})
    return block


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
                f"the key {quote(key)} looks like a weight, but it would set none. Remove or "
                'rename it. Weights need "format": 3, and "angles", "biases" or "hidden"'
            )
