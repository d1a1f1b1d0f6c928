"""The network file: JSON that gives each block's type and direction. See docs/formats.md."""

import json
from typing import Any

import torch

from geonas.base.checks import whole
from geonas.base.errors import InputError, quote
from geonas.base.output import write_text
from geonas.base.text import PathLike, json_fields, located, parse_json, read_text
from geonas.network.classifier import Network, problem_of
from geonas.network.layers import HiddenLayer
from geonas.network.placement import Block, check_size
from geonas.problem.mcc import Mcc

FORMAT = 1


def network_text(network: Network) -> str:
    """A network as the text of its file, one block a line."""
    fixed = HiddenLayer(problem_of(network).classes).to(network.hidden.bias)
    regular = all(group.is_regular() for _, group in network.groups())
    if not regular or not all(map(torch.equal, network.hidden.buffers(), fixed.buffers())):
        raise InputError(
            "network has edited biases, angle differences or hidden weights, which a network "
            "file cannot hold. Save its state_dict() instead"
        )
    cells = ",\n  ".join(
        "[" + ",\n   ".join(json.dumps({"type": b.type, "angle": b.angle}) for b in cell) + "]"
        for cell in network.blocks
    )
    head = f'"format": {FORMAT}, "classes": {network.problem.classes}, "r": {network.problem.r}'
    return f'{{{head}, "cells": [\n  {cells}\n]}}\n'


def save_network(network: Network, path: PathLike) -> None:
    """Write a network file. If that fails, an existing file stays as it was."""
    write_text(path, network_text(network))


def load_network(path: PathLike) -> Network:
    """Read a network file."""
    with located(path):
        data = json_fields(parse_json(read_text(path)), "format")
        if whole("format", data["format"], 1) > FORMAT:
            raise InputError(f"format {data['format']} is newer than this geonas. Upgrade it")
        data = json_fields(data, "classes", "r", "cells")
        problem, cells = Mcc(data["classes"], data["r"]), data["cells"]
        if not isinstance(cells, list) or not all(isinstance(cell, list) for cell in cells):
            raise InputError(f"cells must be a list of lists of blocks, not {quote(cells)}")
        if len(cells) != problem.classes - 1:
            raise InputError(
                f"{problem.classes} classes need {problem.classes - 1} cells, not {len(cells)}"
            )
        check_size(problem, sum(map(len, cells)))
        return Network([_blocks(cell, i) for i, cell in enumerate(cells, 1)], problem.r)


def _blocks(cell: list[Any], number: int) -> list[Block]:
    blocks = []
    for position, entry in enumerate(cell, 1):
        with located(f"cell {number}, block {position}"):
            fields = json_fields(entry, "type", "angle")
            blocks.append(Block(fields["type"], fields["angle"]))
    return blocks
