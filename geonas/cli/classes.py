"""What `search` and `evaluate` print of each class, and of labelled points."""

from typing import TYPE_CHECKING, Any, NamedTuple

import geonas
from geonas.base.checks import printable
from geonas.cli.output import number, plain, table

if TYPE_CHECKING:
    from geonas.measure.classes import ClassAccuracy
    from geonas.network.classifier import Network

_MOST_LISTED = 20


class Printed(NamedTuple):
    """A part of a command's result: its keys in the JSON, and its lines in the text."""

    data: dict[str, Any]
    lines: list[str]


UNMEASURED = Printed({"by_class": None, "never_predicted": None}, [])
"""In place of `measured`, for a search that has no real network, or was stopped before that."""


def measured(network: "Network") -> Printed:
    """A network's accuracy on each class, and on labelled points its accuracies in all."""
    if network.problem.has_areas:
        from geonas.measure.polygons import measure_weights

        return of_classes(measure_weights([network])[0].by_class)
    result = geonas.measure_points(network)
    rows = [("training", number(result.accuracy, 6), number(result.baseline, 6))]
    if result.test_accuracy is not None:
        rows.append(("held out", number(result.test_accuracy, 6), number(result.test_baseline, 6)))
    guess = f"always {printable(network.problem.class_names[-1])}"
    data, lines = of_classes(result.by_class, result.test_by_class)
    held_out = [_class_data(entry) for entry in result.test_by_class or ()]
    return Printed(
        plain(result) | data | {"test_by_class": held_out or None},
        [*table(("points", "accuracy", guess), rows), "", *lines],
    )


def of_classes(
    by_class: "list[ClassAccuracy]", held_out: "list[ClassAccuracy] | None" = None
) -> Printed:
    """A table of the classes, or of the worst of many, and those that are never predicted."""
    present = [entry for entry in by_class if entry.share]
    worst = sorted(present, key=lambda entry: entry.accuracy or 0)[:_MOST_LISTED]
    header = ["class", "share", "accuracy"] + ["held out"] * bool(held_out)
    rows = []
    for entry in present if len(worst) == len(present) else worst:
        rows.append([_title(entry), number(entry.share, 6), number(entry.accuracy, 6)])
        if held_out:
            rows[-1].append(number(held_out[entry.label - 1].accuracy, 6))
    lines = table(header, rows)
    if len(worst) < len(present):
        lines.append(f"These are the worst {len(worst)} of {len(present):,}; --json lists all.")
    lost = [entry for entry in present if not entry.predicted]
    if lost:
        more = f", and {len(lost) - _MOST_LISTED:,} more" if len(lost) > _MOST_LISTED else ""
        titles = ", ".join(map(_title, lost[:_MOST_LISTED]))
        lines.append(f"Never predicted: {'classes' if lost[1:] else 'class'} {titles}{more}.")
    data = {
        "by_class": list(map(_class_data, by_class)),
        "never_predicted": [entry.label for entry in lost],
    }
    return Printed(data, lines)


def _class_data(entry: "ClassAccuracy") -> dict[str, Any]:
    fields: dict[str, Any] = plain(entry)
    return {"class": fields.pop("label"), **fields}


def _title(entry: "ClassAccuracy") -> str:
    return f"{entry.label} ({printable(entry.name[:30])})" if entry.name else str(entry.label)
