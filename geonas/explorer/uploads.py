"""Reading what the user opens or pastes: a network, a problem or an architecture."""

import re
from contextlib import nullcontext, suppress
from pathlib import PurePath
from typing import Any

from geonas.base.errors import InputError
from geonas.base.notes import collected_notes
from geonas.explorer.networks import check_architecture, network_fields
from geonas.explorer.problems import problem_fields
from geonas.explorer.requests import Upload
from geonas.files.text import decode_text, json_fields, located, parse_json, tidy
from geonas.network.file import parse_network
from geonas.problem.architecture import Architecture
from geonas.problem.disk import Problem
from geonas.problem.file import parse_problem

_JSON_KEY = re.compile(r'"[^"\n]*"\s*:')
_TELLING_WORDS = re.compile(r"wedge|triangle|segment|sector|block|cell|polygon|linestring")


def read(upload: Upload) -> dict[str, Any]:
    """The parts of a state that an upload gives, with its `kind` and the reader's `notes`."""
    with collected_notes() as notes, located(upload.name) if upload.name else nullcontext():
        text = decode_text(upload.data)
        found = _from_json(text, upload) if _JSON_KEY.search(text) else _from_text(text, upload)
    return {**found, "notes": list(dict.fromkeys(notes))}


def _from_json(text: str, upload: Upload) -> dict[str, Any]:
    data = parse_json(tidy(text))
    keys = set(json_fields(data)) if isinstance(data, dict) else set()
    if "cells" in keys:
        return _network(text)
    if keys & {"triangles", "segments", "type"}:
        return _problem(text, upload)
    raise InputError(
        'this JSON is no network (with "cells"), no labelling of wedges (with "triangles" and '
        '"segments") and no GeoJSON (with "type")'
    )


def _from_text(text: str, upload: Upload) -> dict[str, Any]:
    # Its words say what it most likely is, and so whose complaint to pass on.
    words = set(_TELLING_WORDS.findall(text.lower()))
    if words & {"wedge", "polygon", "linestring"} or words == {"triangle", "segment"}:
        return _problem(text, upload)
    try:
        return _architecture(text)
    except InputError as error:
        with suppress(InputError):
            return _problem(text, upload)
        if not upload.name:  # it was pasted as an architecture
            raise
        raise InputError(f"it is no network or problem. As an architecture: {error}") from error


def _network(text: str) -> dict[str, Any]:
    network = parse_network(text)
    check_architecture(network.architecture, with_weights=True)
    return {"kind": "network", **_described(network.problem), **network_fields(network)}


def _problem(text: str, upload: Upload) -> dict[str, Any]:
    """Shapes that can only be read once they are moved and scaled into the disk are `fitted`."""
    name = PurePath(upload.name).stem
    try:
        problem = parse_problem(text, name)
        fitted = False
    except InputError:
        problem = parse_problem(text, name, fit=True)
        fitted = True
    return {"kind": "problem", **_described(problem), "fitted": fitted}


def _described(problem: Problem) -> dict[str, Any]:
    """Problems that differ only in their names have the same `digest`."""
    return {**problem_fields(problem), "classes": problem.classes, "digest": problem.digest}


def _architecture(text: str) -> dict[str, Any]:
    return {"kind": "architecture", "architecture": str(check_architecture(Architecture(text)))}
