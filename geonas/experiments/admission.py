"""Letting the settings that a sweep asks for into a result file, or refusing them.

A grid may grow in any direction. But a setting that differs from a stored one only in its start,
its budget or its version of a user's code is taken for a slip, unless the same call asks for the
stored one too. The exception is a larger budget, which takes the smaller one's place. A budget
that is left out is the file's own.
"""

import math
from collections.abc import Iterator
from dataclasses import replace
from itertools import count

from geonas.base.errors import InputError
from geonas.base.notes import collected_notes, note
from geonas.experiments.grouping import grouped
from geonas.experiments.recheck import OtherRuns, recheck
from geonas.experiments.setting import Setting
from geonas.experiments.writer import Writer
from geonas.search.plan import SearchPlan

Grid = dict[Setting, SearchPlan]


def admit(results: Writer, wanted: Grid, runs: int, sweep_id: str) -> Grid:
    """Register a grid, under the file's own settings. A refusal leaves the file as it was.

    So does a grid that a file of an older format holds already, with so many `runs`.
    """
    grid = _with_stored_budgets(results, _with_stored_digests(results, wanted, sweep_id))
    replaced = _replaced_settings(results, list(grid))
    imperfect = []
    for setting, plan in grid.items():
        for stored in (setting, *replaced[setting]):
            if stored.code and stored in results.settings:
                has_imperfect_optimum = recheck(results, stored, plan, sweep_id)
                if has_imperfect_optimum:
                    imperfect.append(setting)
    if not (results.is_outdated and results.has_all(grid, runs)):
        results.register(list(grid), replaced)
    for setting in imperfect:
        results.remark(setting, imperfect_optimum=True)
    _note_raises(replaced)
    return grid


def _note_raises(replaced: dict[Setting, list[Setting]]) -> None:
    budgets = {
        (smaller[0].max_generations, setting.max_generations)
        for setting, smaller in replaced.items()
        if smaller
    }
    for former, budget in sorted(budgets, key=str):
        note(
            f"the budget is raised from {former} to {budget}: the runs that were cut "
            "off are made again, and take the place of the old ones"
        )


def _with_stored_budgets(results: Writer, wanted: Grid) -> Grid:
    """Give the file's own budget to each setting whose algorithm names none.

    That is the setting's largest stored budget, but for those that the same call names. A new
    setting gets the budget that was chosen for all the stored ones, if there is such.
    """
    named = {s for s, plan in wanted.items() if plan.algorithm.max_generations is not None}
    also_named = set(map(_without_budget, named))
    filled = results.filled_settings()
    unnamed_versions = grouped((s for s in filled if s not in named), _without_budget)
    chosen = {stored.chosen_budget for stored in filled}
    common = chosen.pop() if len(chosen) == 1 else None

    def budget_of(setting: Setting) -> int | None:
        versions = unnamed_versions[_without_budget(setting)]
        if setting in named or setting in versions:
            return setting.max_generations
        if versions:
            return max(versions, key=_budget).max_generations
        if common is None or _without_budget(setting) in also_named:
            return setting.max_generations
        return common

    grid: Grid = {}
    adopted = set()
    for setting, plan in wanted.items():
        budget = budget_of(setting)
        if budget != setting.max_generations:
            adopted.add(budget)
            with collected_notes():  # the first plan gave them
                plan = SearchPlan(plan.problem, replace(plan.algorithm, max_generations=budget))
        grid[replace(setting, max_generations=budget)] = plan
    for budget in adopted:
        note(f"the budget is the file's own, max_generations = {budget}")
    return grid


def versions_of(setting: Setting) -> Iterator[Setting]:
    """A setting, and then numbered ones for other code that has the same digest."""
    digest = setting.code.partition("#")[0]
    yield replace(setting, code=digest)
    yield from (replace(setting, code=f"{digest}#{number}") for number in count(2))


def _with_stored_digests(results: Writer, wanted: Grid, sweep_id: str) -> Grid:
    """Give a user's code the digest under which the file has its runs, with whatever budget.

    That is another if an older format stored them, or if the code was numbered otherwise then.
    """
    stored_versions = grouped(results.filled_settings(), _without_code)

    def replays(stored: Setting, plan: SearchPlan) -> bool:
        try:
            recheck(results, stored, plan, sweep_id)
        except OtherRuns:
            return False
        return True

    known: dict[Setting, Setting] = {}
    for setting, plan in wanted.items():
        versions = stored_versions[_without_code(setting)] if setting.code else []
        for stored in sorted(versions, key=lambda stored: stored.code != setting.code):
            found = replace(setting, code=stored.code)
            is_free = found not in known.values() and stored.may_have_code_of(setting)
            if is_free and replays(stored, plan):
                known[setting] = found
                break
    taken = set(known.values())
    grid: Grid = {}
    for setting, plan in wanted.items():
        free = (each for each in versions_of(setting) if each not in taken and each not in grid)
        grid[known.get(setting) or next(free)] = plan
    return grid


def _replaced_settings(results: Writer, wanted: list[Setting]) -> dict[Setting, list[Setting]]:
    """For each wanted setting, the stored ones with smaller budgets whose place it takes.

    There are several if the budget is raised again before an earlier raise was finished.
    """
    spoken_for = set(wanted)
    unasked = grouped((s for s in results.filled_settings() if s not in spoken_for), _grid_point)
    replaced = {}
    for setting in sorted(wanted, key=_budget):
        if setting in results.settings:
            smaller = results.replaced_by(setting)
        elif neighbours := unasked[_grid_point(setting)]:
            nearest = _next_smaller_budget(setting, neighbours)
            smaller = [nearest, *results.replaced_by(nearest)]
        else:
            smaller = []
        replaced[setting] = [stored for stored in smaller if stored not in spoken_for]
        spoken_for.update(smaller)
    return replaced


def _next_smaller_budget(setting: Setting, neighbours: list[Setting]) -> Setting:
    """The stored setting whose budget a new one raises. Any other difference is refused."""
    alike = [stored for stored in neighbours if _without_budget(stored) == _without_budget(setting)]
    nearest = max(alike or neighbours, key=_budget)
    if alike and _budget(nearest) < _budget(setting):
        return nearest
    advice = "Ask for the same, or write to another file"
    if nearest.init_max != setting.init_max:
        difference = f"init_max = {nearest.init_max}, not {setting.init_max}"
    elif nearest.code != setting.code:
        difference = "another version of your function"
    else:
        difference = f"max_generations = {nearest.max_generations}, not {setting.max_generations}"
        advice = f"A budget can only be raised. {advice}"
    raise InputError(
        f"it holds runs of {nearest.label} on {nearest.problem} made with {difference}. {advice}"
    )


def _budget(setting: Setting) -> float:
    return math.inf if setting.max_generations is None else setting.max_generations


def _without_budget(setting: Setting) -> Setting:
    return replace(setting, max_generations=None)


def _without_code(setting: Setting) -> Setting:
    return replace(setting, max_generations=None, code="")


def _grid_point(setting: Setting) -> Setting:
    """A setting without the options that a grid does not range over."""
    return replace(setting, init_max=0, max_generations=None, code="")
