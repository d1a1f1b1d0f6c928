"""What a report compares: runtimes, or the errors or the blocks with which the runs ended."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from geonas.base.checks import choice
from geonas.experiments.arrangement import rivals
from geonas.experiments.grouping import grouped
from geonas.experiments.samples import UNITS
from geonas.experiments.statistics import Summary

MEASURES = ("time", "error", "blocks")


def checked_measure(measure: str | None) -> str | None:
    """One of `MEASURES`, or None for the default."""
    return None if measure is None else choice("measure", measure, MEASURES)


def default_measure(summaries: Sequence[Summary]) -> str:
    """The error if most of these settings' runs missed their goal, and else the time."""
    successes = sum(summary.successes for summary in summaries)
    runs = sum(summary.runs for summary in summaries)
    return "error" if 2 * successes < runs else "time"


def with_measure(summaries: Sequence[Summary], measure: str | None) -> list[Summary]:
    """The settings with one measure, or for None each with the default of its goal."""
    measures: dict[Summary, str] = {}
    for group in rivals(summaries):
        measures |= dict.fromkeys(group, measure or default_measure(group))
    return [replace(summary, measure=measures[summary]) for summary in summaries]


def by_measure(summaries: Iterable[Summary]) -> list[list[Summary]]:
    """The settings that can share a table. Errors on held-out points stand apart from others."""
    groups = grouped(summaries, lambda s: (s.measure, s.measure == "error" and s.held_out))
    return list(groups.values())


def contests(summaries: Iterable[Summary]) -> list[list[Summary]]:
    """The settings that are compared with each other. The first of each is its baseline."""
    recorded = [s for s in summaries if s.measure != "blocks" or s.blocks is not None]
    return [alike for group in rivals(recorded) for alike in by_measure(group)]


def quantity_of(measure: str, unit: str) -> str:
    """The name of a measure's `Sample`. Only the time has a choice of unit."""
    return unit if measure == "time" else measure


def quantity_words(summaries: Sequence[Summary], quantity: str) -> str:
    """What one run's value is, such as "evaluations" or "final error on held-out points"."""
    if quantity in UNITS:
        return quantity
    held_out = [summary.held_out for summary in summaries]
    if quantity != "error" or not any(held_out):
        return f"final {quantity}"
    return "final error on held-out points" + ("" if all(held_out) else ", if any")


def mean_words(summaries: Sequence[Summary], quantity: str) -> str:
    """What the means of these settings are, such as "mean final error"."""
    if quantity in UNITS and any(summary.successes < summary.runs for summary in summaries):
        return f"expected running time in {quantity}"
    return f"mean {quantity_words(summaries, quantity)}"
