"""Reading result files into statistics."""

import os
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from geonas.base.checks import choice, whole
from geonas.base.errors import InputError
from geonas.base.workers import Progress
from geonas.experiments import ioh_export, latex, overview, ranks, store
from geonas.experiments.arrangement import arranged
from geonas.experiments.grouping import grouped
from geonas.experiments.groups import Collector, Group, Runs
from geonas.experiments.measures import checked_measure, contests, with_measure
from geonas.experiments.names import Naming
from geonas.experiments.replays import plan_or_note
from geonas.experiments.samples import UNITS
from geonas.experiments.statistics import Ratio, Summary, compare, summarise
from geonas.experiments.tables import write_runs, write_summary
from geonas.experiments.tally import Tally
from geonas.experiments.trajectories import TABLES, Trajectories, trace
from geonas.files.output import write_text
from geonas.files.text import PathLike
from geonas.search.algorithm import Algorithm

_ROWS_SHOWN = 60  # of each table in a notebook or at the prompt, as in pandas


@dataclass(frozen=True, repr=False)
class Report:
    """The statistics of some runs. It prints as the tables of `geonas report`.

    Attributes:
        settings: a `Summary` for each: by problem, then with the built-in parts in their usual
            order, and otherwise as they were given.
        ratios: each algorithm's `Ratio` to the first with the same goal, by their `measure`.
        seeds: the seeds of the sweeps that made the runs.
    """

    settings: list[Summary]
    ratios: list[Ratio]
    seeds: list[int]
    _groups: list[Group] = field(repr=False, compare=False)
    _at_hand: list[Algorithm] = field(repr=False, compare=False)

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_at_hand": []}  # a user's functions may not pickle

    def __str__(self) -> str:
        return "\n".join(self._overview().lines())

    def __repr__(self) -> str:
        return "\n".join(self._overview().shortened(_ROWS_SHOWN).lines())

    def _repr_html_(self) -> str:
        return self._overview().shortened(_ROWS_SHOWN).html()

    def _overview(self) -> overview.Overview:
        return overview.of_results(self.settings, self.ratios, self.seeds)

    @property
    def names(self) -> list[str]:
        """What tables and legends call each of `settings`: its `name`, or what sets it apart."""
        naming = Naming(self.settings)
        return [naming.name_of(summary) for summary in self.settings]

    @cached_property
    def runs(self) -> list[Runs]:
        """The `Runs` of each setting and seed. Past two million, they are read only now."""
        return [group.load() for group in self._groups]

    def compared_by(self, measure: str | None) -> "Report":
        """The same runs, with tables, ratios, tests and plots of another measure.

        Args:
            measure: "time", or the "error" or the "blocks" at the end. None means the error for a
                goal that most runs missed, and else the time.

        Returns:
            A `Report`.
        """
        settings = with_measure(self.settings, checked_measure(measure))
        ratios = []
        for baseline, *others in contests(settings):
            ratios += [compare(other, baseline, baseline.measure) for other in others]
        return replace(self, settings=settings, ratios=list(filter(None, ratios)))

    def rank_tests(self, unit: str = "evaluations") -> list[ranks.RankTest]:
        """Test each pair of algorithms on each problem, by their `measure`.

        Args:
            unit: what a runtime counts: "evaluations" or "generations".

        Returns:
            A `RankTest` for each pair.
        """
        return ranks.rank_tests(self.settings, choice("unit", unit, UNITS))

    def trajectories(
        self,
        runs: int = 1000,
        *,
        algorithms: Iterable[Algorithm] = (),
        progress: Progress | None = None,
        tables: Collection[str] = TABLES,
    ) -> Trajectories:
        """Replay runs, in the compiled loop where they were made in it.

        Args:
            runs: the most to replay of each setting and seed.
            algorithms: those with your own code, unless this report came from `sweep`. A setting
                whose code is not at hand is left out, with a note.
            progress: is called with the settings done and the settings in all.
            tables: those to fill, of "fixed_budget", "drift" and "sizes". The others stay empty.

        Returns:
            A `Trajectory` for each setting.
        """
        most = whole("runs", runs, 1)
        at_hand = [*self._at_hand, *algorithms]
        found = Trajectories()
        by_setting = grouped(self._groups, lambda group: group.setting)
        for done, (setting, groups) in enumerate(by_setting.items(), 1):
            if plan := plan_or_note(setting, at_hand):
                found.append(trace([group.load(most) for group in groups], plan, tables))
            if progress is not None:
                progress(done, len(self.settings))
        return found

    def write_csv(self, path: PathLike) -> None:
        """Write a tidy table to `path`, with a row for each run."""
        write_runs(self._groups, path)

    def write_summary(self, path: PathLike) -> None:
        """Write a small table to `path`, with a row for each setting."""
        write_summary(self.settings, path)

    def write_latex(self, path: PathLike, *, unit: str = "evaluations") -> None:
        """Write the settings' `measure` as a LaTeX table of problems by algorithms.

        Args:
            path: the file, for `\\input`. It needs the packages booktabs and graphicx.
            unit: what a runtime counts: "evaluations" or "generations".
        """
        write_text(path, latex.tables(self.settings, choice("unit", unit, UNITS)))

    def write_ioh(self, folder: PathLike, *, algorithms: Iterable[Algorithm] = ()) -> None:
        """Replay every run, and write its improvements in IOHanalyzer's format.

        Args:
            folder: where to add them. Earlier exports in it stay.
            algorithms: as in `trajectories`.
        """
        at_hand = [*self._at_hand, *algorithms]
        planned = [(group, plan_or_note(group.setting, at_hand)) for group in self._groups]
        ioh_export.export([(group, plan) for group, plan in planned if plan], folder)


def report(*paths: PathLike | Iterable[PathLike], measure: str | None = None) -> Report:
    """Read result files. Runs under different seeds are pooled; a run held twice counts once.

    Args:
        *paths: files that `sweep` wrote, or lists of them.
        measure: what is compared, as in `Report.compared_by`.

    Returns:
        The `Report` on all that they hold.
    """
    measure = checked_measure(measure)
    files: list[PathLike] = []
    for given in paths:
        files += [given] if isinstance(given, str | os.PathLike) else given
    if not files:
        raise InputError("report needs at least one result file")
    found = Collector()
    for path in files:
        with store.reading(path) as results:
            for setting in results.settings:
                found.add(path, results, setting)
    return build_report(found, measure=measure)


def build_report(
    found: Collector, at_hand: Iterable[Algorithm] = (), measure: str | None = None
) -> Report:
    """The report on the runs that were `found`. `at_hand` are the algorithms with a user's code."""
    groups_of = grouped(found.groups.values(), lambda group: group.setting)
    groups = []
    summaries = []
    for setting in arranged(groups_of):
        by_seed = sorted(groups_of[setting], key=lambda group: group.seed)
        groups += [replace(group, setting=setting) for group in by_seed]
        summaries.append(summarise(setting, Tally.of(group.tally for group in by_seed)))
    seeds = sorted({group.seed for group in groups})
    return Report(summaries, [], seeds, groups, list(at_hand)).compared_by(measure)
