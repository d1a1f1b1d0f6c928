"""Reading what the user opens or pastes: a network, a problem or an architecture."""

import re
import warnings
from contextlib import nullcontext, suppress
from pathlib import Path, PurePath
from tempfile import TemporaryDirectory
from typing import Any

from geonas.base.errors import InputError
from geonas.base.notes import Note
from geonas.explorer.networks import check_architecture, problem_fields
from geonas.explorer.requests import Upload
from geonas.files.text import located, read_text
from geonas.network.file import parse_network
from geonas.problem.architecture import Architecture
from geonas.problem.file import parse_problem


def read(upload: Upload) -> dict[str, Any]:
    """The parts of a state that an upload gives, with its `kind` and the reader's `notes`."""
    with (
        TemporaryDirectory() as folder,
        warnings.catch_warnings(record=True) as caught,
        located(upload.name) if upload.name else nullcontext(),
    ):
        warnings.simplefilter("always", Note)
        path = Path(folder, "upload")  # so that it is decoded as any file is
        path.write_bytes(upload.data)
        found = _parse(read_text(path), PurePath(upload.name).stem)
    notes = dict.fromkeys(str(note.message) for note in caught if note.category is Note)
    return {**found, "notes": list(notes)}


def _parse(text: str, name: str) -> dict[str, Any]:
    keys = set(re.findall(r'"\s*(\w+)\s*"\s*:', text.lower()))
    if keys:
        return _network(text) if "cells" in keys else _problem(text, name)
    # A table's words say what it most likely is, and so whose complaint to pass on.
    words = set(re.findall("wedge|triangle|segment|sector|block|cell", text.lower()))
    if "wedge" in words or words == {"triangle", "segment"}:
        return _problem(text, name)
    try:
        return _architecture(text)
    except InputError:
        with suppress(InputError):
            return _problem(text, name)
        raise


def _network(text: str) -> dict[str, Any]:
    network = parse_network(text)
    return {
        "kind": "network",
        **problem_fields(network.problem),
        "architecture": str(check_architecture(network.architecture)),
        "angles": [block.angle for cell in network.blocks for block in cell],
    }


def _problem(text: str, name: str) -> dict[str, Any]:
    problem = parse_problem(text, name)
    return {"kind": "problem", **problem_fields(problem), "classes": problem.classes}


def _architecture(text: str) -> dict[str, Any]:
    return {"kind": "architecture", "architecture": str(check_architecture(Architecture(text)))}
