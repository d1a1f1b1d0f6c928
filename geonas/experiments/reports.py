"""Reading result files into statistics."""

import os
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from geonas.base.checks import choice, whole
from geonas.base.errors import InputError
from geonas.base.workers import Progress
from geonas.experiments import ioh_export, ranks, store, tables
from geonas.experiments.groups import Collector, Group, Runs, by_setting
from geonas.experiments.replays import job_or_note
from geonas.experiments.setting import Setting, arranged, rivals
from geonas.experiments.statistics import Ratio, Summary, Tally, compare, summarise
from geonas.experiments.trajectories import Trajectories, trace
from geonas.files.output import make_folder
from geonas.files.text import PathLike
from geonas.search.algorithm import Algorithm


@dataclass(frozen=True)
class Report:
    """What some runs say.

    Attributes:
        settings: a `Summary` for each: by problem, then with the built-in parts in their usual
            order, and otherwise as they were given.
        ratios: each algorithm's `Ratio` to the first on the same problem.
        seeds: those of the runs.
    """

    settings: list[Summary]
    ratios: list[Ratio]
    seeds: list[int]
    _groups: list[Group] = field(repr=False, compare=False)
    _at_hand: list[Algorithm] = field(repr=False, compare=False)

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_at_hand": []}  # a user's functions may not pickle

    @cached_property
    def runs(self) -> list[Runs]:
        """The `Runs` of each setting and seed. Past two million, they are read only now."""
        return [group.load() for group in self._groups]

    @cached_property
    def _tallies(self) -> dict[Setting, Tally]:
        return _pooled(self._groups)

    def tally(self, summary: Summary) -> Tally:
        """How often each runtime occurs in one of `settings`."""
        return list(self._tallies.values())[self.settings.index(summary)]

    def rank_tests(self, unit: str = "evaluations") -> list[ranks.RankTest]:
        """Test each pair of algorithms on each problem.

        Args:
            unit: what a runtime counts: "evaluations" or "generations".

        Returns:
            A `RankTest` for each pair.
        """
        return ranks.rank_tests(self._tallies, choice("unit", unit, ranks.UNITS))

    def trajectories(
        self,
        runs: int = 1000,
        *,
        algorithms: Iterable[Algorithm] = (),
        progress: Progress | None = None,
    ) -> Trajectories:
        """Replay runs, in the compiled loop where they were made in it.

        Args:
            runs: the most to replay of each setting and seed.
            algorithms: those with your own code, unless this report came from `sweep`. A setting
                whose code is not at hand is left out, with a note.
            progress: is called with the settings done and the settings in all.

        Returns:
            A `Trajectory` for each setting.
        """
        most, at_hand, found = whole("runs", runs, 1), [*self._at_hand, *algorithms], Trajectories()
        for done, (setting, groups) in enumerate(by_setting(self._groups).items(), 1):
            if job := job_or_note(setting, at_hand):
                found.append(trace([group.load(most) for group in groups], job))
            if progress is not None:
                progress(done, len(self.settings))
        return found

    def write_csv(self, path: PathLike) -> None:
        """Write a tidy table to `path`, with a row for each run."""
        tables.write_runs(self._groups, path)

    def write_summary(self, path: PathLike) -> None:
        """Write a small table to `path`, with a row for each setting."""
        tables.write_summary(self.settings, path)

    def write_latex(self, path: PathLike) -> None:
        """Write the expected running times to `path` as a LaTeX table."""
        tables.write_latex(self.settings, path)

    def write_ioh(self, folder: PathLike, *, algorithms: Iterable[Algorithm] = ()) -> None:
        """Replay every run, and write its improvements in IOHanalyzer's format.

        Args:
            folder: where to add them. Earlier exports in it stay.
            algorithms: as in `trajectories`.
        """
        root, at_hand = make_folder(folder), [*self._at_hand, *algorithms]
        for group in self._groups:
            if job := job_or_note(group.setting, at_hand):
                ioh_export.write_ioh(group.load(), job, root)


def report(*paths: PathLike | Iterable[PathLike]) -> Report:
    """Read result files. Runs under different seeds are pooled; a run held twice counts once.

    Args:
        *paths: files that `sweep` wrote, or lists of them.

    Returns:
        The `Report` on all that they hold.
    """
    files = [
        path for part in paths for path in ([part] if isinstance(part, str | os.PathLike) else part)
    ]
    if not files:
        raise InputError("report needs at least one result file")
    found = Collector()
    for path in files:
        with store.reading(path) as results:
            for setting in results.settings:
                found.add(path, results, setting)
    return build_report(found)


def _pooled(groups: list[Group]) -> dict[Setting, Tally]:
    return {key: Tally.of(g.tally for g in seeds) for key, seeds in by_setting(groups).items()}


def build_report(found: Collector, at_hand: Iterable[Algorithm] = ()) -> Report:
    """The report on some runs."""
    seeds = by_setting(found.groups.values())
    groups = [
        replace(group, setting=setting)
        for setting in arranged(seeds)
        for group in sorted(seeds[setting], key=lambda group: group.seed)
    ]
    summaries = [summarise(*pair) for pair in _pooled(groups).items()]
    ratios = []
    for baseline, *others in rivals(summaries):
        ratios += [ratio for other in others if (ratio := compare(other, baseline))]
    return Report(
        summaries, ratios, sorted({group.seed for group in groups}), groups, list(at_hand)
    )
