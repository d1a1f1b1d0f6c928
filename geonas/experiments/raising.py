"""Reusing runs when a budget is raised.

The budget has no part in a run's random stream, so a run that reached its goal within a smaller
budget is the same under a larger one. Only the others are made again. They are stored together with
the reused ones: were those stored first, an interrupted sweep would report only its fastest runs.
"""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from geonas.experiments.setting import Setting
from geonas.experiments.store import Store

_CALL_SECONDS = 3e-4  # roughly what it costs to start the compiled loop on a range of runs


def finished_runs(
    results: Store, smaller: Iterable[Setting], runs: range
) -> NDArray[np.void] | None:
    """A record for each of `runs`, from the settings with `smaller` budgets, or None without any.

    Only the records that have `reached_optimum` mean anything.
    """
    found = None
    for setting in smaller:
        if found is None:
            found = np.zeros(len(runs), setting.record)
        for first_run, records in results.sound_batches(setting, within=runs):
            places = np.arange(len(records)) + first_run - runs.start
            usable = records["reached_optimum"] & (places >= 0) & (places < len(runs))
            found[places[usable]] = records[usable]
    return found


def unfinished_ranges(
    finished: NDArray[np.void], first_run: int, run_seconds: float
) -> list[range]:
    """Ranges that cover the runs to be made again.

    They include a few finished runs where to make those is quicker than to step over them.
    """
    runs = first_run + np.flatnonzero(~finished["reached_optimum"])
    skipped_seconds = (np.diff(runs) - 1) * run_seconds
    stretches = np.split(runs, np.flatnonzero(skipped_seconds > _CALL_SECONDS) + 1)
    return [range(stretch[0], stretch[-1] + 1) for stretch in stretches if len(stretch)]
