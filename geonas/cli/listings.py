"""Results too long to build as Python objects: a million points, or a huge confusion matrix."""

import json
import sys
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any

from geonas.base.checks import printable
from geonas.cli.output import plain, table
from geonas.cli.streams import stdout_is_abandoned

if TYPE_CHECKING:
    from geonas.base.arrays import Ints
    from geonas.measure.points import Routes
    from geonas.problem.disk import Problem

_BATCH = 2**14  # points that are made into Python objects at a time


def print_json(data: dict[str, Any], key: str, items: Iterable[str]) -> None:
    """Print `data`, with an array of ready JSON `items` in place of the None under `key`."""
    head, _, tail = json.dumps(plain(data), allow_nan=False).partition(f'"{key}": null')
    sys.stdout.write(f'{head}"{key}": [')
    for index, item in enumerate(items):
        sys.stdout.write(f", {item}" if index > 0 else item)
        if stdout_is_abandoned():
            return
    sys.stdout.write(f"]{tail}\n")


def point_objects(routes: "Routes", given: "Ints | None") -> Iterator[str]:
    """The points' JSON objects, many to an item. `given` holds the user's labels, if any."""
    traces, trace_of = _distinct_traces(routes, given)
    endings = [json.dumps(trace, allow_nan=False).removeprefix("{") for trace in traces]
    for start in range(0, len(trace_of), _BATCH):
        batch = slice(start, start + _BATCH)
        rows = zip(*routes.points[batch].T.tolist(), trace_of[batch].tolist(), strict=True)
        yield ", ".join([f'{{"x": {x!r}, "y": {y!r}, {endings[trace]}' for x, y, trace in rows])


def point_lines(routes: "Routes", given: "Ints | None", problem: "Problem") -> Iterator[str]:
    """The points' table. `given` holds the user's labels, if any. Classes go by their names."""
    traces, trace_of = _distinct_traces(routes, given)
    classes = ["predicted"] if given is None else ["predicted", "given"]
    names = {k: printable(name) or k for k, name in enumerate(problem.class_names, 1)}
    unlabelled = "outside" if problem.has_areas else "-"
    rows = (
        (
            names.get(trace["label"], unlabelled),
            "".join(map(str, trace["cells"])),
            " ".join(f"{value:.1f}" for value in trace["hidden"]),
            " ".join(f"{value:.2f}" for value in trace["probabilities"]),
            *(names[trace[column]] for column in classes),
        )
        for trace in traces
    )
    header, *endings = table(("label", "cells", "h", "softmax", *classes), rows, left=())
    coordinates: list[str] = []
    for start in range(0, len(trace_of), _BATCH):
        coordinates += map("{:g}, {:g}".format, *routes.points[start : start + _BATCH].T.tolist())
    width = max(map(len, ["point", *coordinates])) + 2
    yield "point".ljust(width) + header
    for point, trace in zip(coordinates, trace_of.tolist(), strict=True):
        yield point.ljust(width) + endings[trace]


def _distinct_traces(routes: "Routes", given: "Ints | None") -> tuple[list[dict[str, Any]], "Ints"]:
    """All that is printed of a point besides its coordinates, each distinct set of it once.

    Returns:
        The traces, and each point's index among them. A million points share a few dozen, which
        are then formatted only once.
    """
    import numpy as np

    base = 1 + max(map(len, routes.hidden), default=0)  # above every class
    keys = (routes.route * base + routes.labels) * base
    if given is not None:
        keys += given
    _, first_points, trace_of = np.unique(keys, return_index=True, return_inverse=True)
    traces = []
    for point in first_points:
        route = routes.route[point]
        trace = {
            "label": int(routes.labels[point]) or None,
            "cells": routes.cells[route],
            "hidden": routes.hidden[route],
            "probabilities": routes.probabilities[route],
            "predicted": int(routes.predicted[route]),
        }
        if given is not None:
            trace["given"] = int(given[point])
        traces.append(trace)
    return traces, trace_of
