"""Results too long to build as Python objects: a million points, or a huge confusion matrix."""

import json
import sys
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any

from geonas.cli.output import plain, table

if TYPE_CHECKING:
    from geonas.base.arrays import Ints
    from geonas.measure.points import Routes

_BATCH = 2**14


def print_json(data: dict[str, Any], key: str, items: Iterable[str]) -> None:
    """Print `data`, with an array of ready JSON `items` in place of the None under `key`."""
    head, _, tail = json.dumps(plain(data), allow_nan=False).partition(f'"{key}": null')
    sys.stdout.write(f'{head}"{key}": [')
    for place, item in enumerate(items):
        sys.stdout.write(f", {item}" if place else item)
        if getattr(sys.stdout, "abandoned", False):
            return
    sys.stdout.write(f"]{tail}\n")


def point_objects(routes: "Routes", given: "Ints | None") -> Iterator[str]:
    """The points' JSON objects, many to an item."""
    kinds, which = _kinds(routes, given)
    tails = [json.dumps(kind, allow_nan=False)[1:] for kind in kinds]
    for start in range(0, len(which), _BATCH):
        part = slice(start, start + _BATCH)
        rows = zip(*routes.points[part].T.tolist(), which[part].tolist(), strict=True)
        yield ", ".join([f'{{"x": {x!r}, "y": {y!r}, {tails[k]}' for x, y, k in rows])


def point_lines(routes: "Routes", given: "Ints | None") -> Iterator[str]:
    """The points' table."""
    kinds, which = _kinds(routes, given)
    extra = () if given is None else ("given",)
    rows = (
        (
            kind["label"] or "outside",
            "".join(map(str, kind["cells"])),
            " ".join(f"{value:.1f}" for value in kind["hidden"]),
            " ".join(f"{value:.2f}" for value in kind["probabilities"]),
            *(kind[name] for name in ("predicted", *extra)),
        )
        for kind in kinds
    )
    header, *tails = table(("label", "cells", "h", "softmax", "predicted", *extra), rows, left=())
    places = ["point"]
    for start in range(0, len(which), _BATCH):
        places += map("{:g}, {:g}".format, *routes.points[start : start + _BATCH].T.tolist())
    width = max(map(len, places)) + 2
    for place, tail in zip(places, [header, *map(tails.__getitem__, which.tolist())], strict=True):
        yield place.ljust(width) + tail


def _kinds(routes: "Routes", given: "Ints | None") -> tuple[list[dict[str, Any]], "Ints"]:
    """The distinct things to say of a point besides its place, and which applies to each point."""
    import numpy as np

    base = 1 + max(map(len, routes.hidden), default=0)
    keys = (routes.route * base + routes.labels) * base + (0 if given is None else given)
    _, first, which = np.unique(keys, return_index=True, return_inverse=True)
    kinds = [
        {
            "label": int(routes.labels[point]) or None,
            "cells": routes.cells[route],
            "hidden": routes.hidden[route],
            "probabilities": routes.probabilities[route],
            "predicted": int(routes.predicted[route]),
            **({} if given is None else {"given": int(given[point])}),
        }
        for point, route in zip(first, routes.route[first], strict=True)
    ]
    return kinds, which
