"""Reading what the user opens or pastes: a network, a problem or an architecture."""

import re
from contextlib import nullcontext
from functools import partial
from pathlib import PurePath
from typing import Any

from geonas.base.errors import InputError
from geonas.base.notes import collected_notes, note
from geonas.explorer.networks import check_architecture, network_fields
from geonas.explorer.problems import problem_fields
from geonas.explorer.requests import Upload
from geonas.files.header import COLUMNS_OPTION, any_table
from geonas.files.text import decode_text, json_fields, located, parse_json, tidy
from geonas.network.file import parse_network
from geonas.problem.architecture import Architecture
from geonas.problem.disk import Problem
from geonas.problem.file import parse_problem
from geonas.problem.points import Points

_HELD_OUT = 0.3  # of a table's points
_JSON_KEY = re.compile(r'"[^"\n]*"\s*:')
_TELLING_WORDS = re.compile(r"wedge|triangle|segment|sector|block|cell|polygon|linestring")


def read(upload: Upload) -> dict[str, Any]:
    """The parts of a state that an upload gives, with its `kind` and the reader's `notes`.

    A table whose columns the user must choose is of the kind "table", and gives its `headings`.
    """
    with collected_notes() as notes, located(upload.name) if upload.name else nullcontext():
        text = decode_text(upload.data)
        found = _from_json(text, upload) if _JSON_KEY.search(text) else _from_text(text, upload)
    return {**found, "notes": list(dict.fromkeys(notes))}


def _from_json(text: str, upload: Upload) -> dict[str, Any]:
    data = parse_json(tidy(text))
    keys = set(json_fields(data)) if isinstance(data, dict) else set()
    if "cells" in keys:
        return _network(text)
    if keys & {"triangles", "segments", "type", "train"}:
        return _problem(text, upload)
    raise InputError(
        'this JSON is no network (with "cells"), no labelling of wedges (with "triangles" and '
        '"segments"), no GeoJSON (with "type") and no labelled points (with "train")'
    )


def _from_text(text: str, upload: Upload) -> dict[str, Any]:
    # Its words say what it most likely is, and so whose complaint to pass on.
    words = set(_TELLING_WORDS.findall(text.lower()))
    if words & {"wedge", "polygon", "linestring"} or words == {"triangle", "segment"}:
        return _problem(text, upload)
    try:
        return _architecture(text)
    except InputError as error:
        no_architecture = error
    try:
        return _problem(text, upload)
    except InputError as no_problem:
        if not upload.name:  # it was pasted as an architecture
            raise no_architecture from None
        if upload.columns:
            raise
        raise InputError(
            f"it is no network. As a table: {no_problem}. As an architecture: {no_architecture}"
        ) from None


def _network(text: str) -> dict[str, Any]:
    network = parse_network(text)
    check_architecture(network.architecture, with_weights=True)
    return {"kind": "network", **_described(network.problem), **network_fields(network)}


def _problem(text: str, upload: Upload) -> dict[str, Any]:
    """The reply for a problem, or for a table whose columns are still to be chosen.

    Shapes that can only be read once they are moved and scaled into the disk are `fitted`. A
    problem file says which points are held out. Of a table's, some are drawn.
    """
    name = PurePath(upload.name).stem
    parse = partial(parse_problem, text, name, columns=upload.columns, mend=upload.mend)
    fitted = False
    try:
        problem = parse()
    except InputError as error:
        if headings := _headings_to_choose_from(text, upload, error):
            return {"kind": "table", "headings": headings}
        problem = parse(fit=True)
        fitted = True
    if problem.transform.meridian is not None:
        note("longitude and latitude are projected by equal area")
    if isinstance(problem, Points) and not _JSON_KEY.search(text):
        problem = _with_some_held_out(problem)
    return {"kind": "problem", **_described(problem), "fitted": fitted}


def _headings_to_choose_from(text: str, upload: Upload, refusal: InputError) -> list[str]:
    """Those of a file that was refused as a table with more than three columns, and else none."""
    if COLUMNS_OPTION not in str(refusal) or not upload.name or upload.columns:
        return []
    table = any_table(text)
    width = len(table.headings)
    is_wide_table = width > 3 and len(text.splitlines()) > 1
    return list(map(table.name, range(width))) if is_wide_table else []


def _with_some_held_out(points: Points) -> Points:
    split = points.split(_HELD_OUT, seed=1)
    note(f"{len(split.held_out):,} points are held out, as by --test-share {_HELD_OUT} --seed 1")
    return split


def _described(problem: Problem) -> dict[str, Any]:
    """Problems that differ only in their names have the same `digest`."""
    return {**problem_fields(problem), "classes": problem.classes, "digest": problem.digest}


def _architecture(text: str) -> dict[str, Any]:
    return {"kind": "architecture", "architecture": str(check_architecture(Architecture(text)))}
