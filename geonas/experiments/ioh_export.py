"""Exporting runs for IOHanalyzer. They are replayed for their improvements, which no file holds.

Readers pool all the runs that they find under one algorithm, function and dimension. So a folder
must hold no run twice, and no two settings under one name, however often it is exported to.
"""

import hashlib
import os
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import fields
from pathlib import Path
from typing import Any

import numpy as np

from geonas.base.arrays import Ints
from geonas.base.errors import InputError
from geonas.base.notes import note
from geonas.experiments.groups import Group, Runs, stretches
from geonas.experiments.ioh_folder import Function, IohFolder, Origin, Scenario
from geonas.experiments.ioh_rows import RowWriter
from geonas.experiments.replays import replay
from geonas.experiments.setting import Setting
from geonas.files.output import make_folder, replacing
from geonas.files.text import PathLike
from geonas.problem.disk import Problem
from geonas.search.ioh_functions import LAST_ID, function_id, function_name, hides_a_segment
from geonas.search.plan import SearchPlan


def export(groups: Iterable[tuple[Group, SearchPlan]], root: PathLike) -> None:
    """Add runs to a folder, beside whatever earlier exports left there."""
    folder = IohFolder(make_folder(root))
    if any(number > LAST_ID for number in folder.function_names):
        note(
            f"{root} holds an older export with a function id above {LAST_ID}, which iohinspector "
            "cannot open. Export to a new folder for that reader"
        )
    # An index lists all its runs, so it is written once for all its dimensions.
    by_index = defaultdict(list)
    for group, plan in groups:
        if _can_export(group.setting):
            by_index[group.setting.label, function_name(plan.problem)].append((group, plan))
    for members in by_index.values():
        try:
            for group, plan in members:
                _add_runs(folder, group.load(), plan)
        finally:
            folder.save()


def _can_export(setting: Setting) -> bool:
    """Whether a run's best accuracy tells if it succeeded. If not, a note says so."""
    if setting.size is not None:
        reason = "its goal is a whole front, which one accuracy for each run cannot show"
    elif hides_a_segment(setting.problem):
        reason = "a segment is too thin to show in an accuracy"
    else:
        return True
    note(
        f"{setting.label} on {setting.problem_name} is left out of the IOH export: {reason}, so "
        "readers would count too many successes. --csv has its runs"
    )
    return False


def _add_runs(folder: IohFolder, runs: Runs, plan: SearchPlan) -> None:
    """Export one setting's runs of one seed, together with those of any earlier export of them."""
    function = _function_of(plan.problem, folder)
    present = folder.scenarios_on(function)
    name = _free_name(runs.setting, present)
    earlier, exported = _earlier_export(folder, present, name, runs, plan)
    all_indices = np.union1d(exported, runs.indices)
    if earlier is not None and earlier.algorithm == name:
        scenario = earlier
    else:
        scenario = folder.place_for(name, function)
    make_folder(scenario.data_path.parent)
    with replacing(scenario.data_path) as scratch, scratch.open("w", encoding="ascii") as file:
        entries = _write_runs(RowWriter(file), runs, plan, all_indices)
    if earlier is not None and earlier is not scenario:  # the algorithm was renamed
        folder.remove(earlier)
    spans = [[int(part[0]), int(part[-1]) + 1] for part in stretches(all_indices)]
    origin = Origin(_digest(runs.setting), runs.seed, spans)
    folder.put(scenario, entries, origin)


def _function_of(problem: Problem, folder: IohFolder) -> Function:
    """A problem under the id that it has, or gets, in a folder."""
    dimension = 3 * (problem.classes - 1)
    if dimension > LAST_ID:
        note(f"iohinspector cannot open {problem}, as it holds a dimension in 16 bits too")
    return Function(function_id(problem, folder.function_names), function_name(problem), dimension)


def _free_name(setting: Setting, present: list[Scenario]) -> str:
    """A setting's label, with the start of its digest if another setting has that label here."""
    label = setting.label
    digest = _digest(setting)
    holders = {s.origin.setting for s in present if s.algorithm == label and s.origin}
    if holders <= {digest}:
        return label
    name = f"{label} #{digest[:6]}"
    note(f"the folder has another {label} on {setting.problem}, so this one is {name}")
    return name


def _earlier_export(
    folder: IohFolder, present: list[Scenario], name: str, runs: Runs, plan: SearchPlan
) -> tuple[Scenario | None, Ints]:
    """The scenario that has runs of this setting and seed, if any, and those runs' indices."""
    digest = _digest(runs.setting)
    for scenario in present:
        origin = scenario.origin
        if origin is not None and origin.setting == digest and origin.seed == runs.seed:
            return scenario, np.concatenate([np.arange(*stretch) for stretch in origin.runs])
    if unknown := [s for s in present if s.algorithm == name and s.origin is None]:
        return _recognise(folder, unknown, runs, plan)
    return None, runs.indices[:0]


def _digest(setting: Setting) -> str:
    """What tells a setting from all others on its problem, whatever it is called."""
    values = {
        column.name: getattr(setting, column.name)
        for column in fields(Setting)
        if column.compare and column.name != "labels"
    }
    # Without the unset fields, so that a field that a later geonas adds changes no digest.
    given = sorted((name, value) for name, value in values.items() if value is not None)
    return hashlib.sha256(repr(given).encode()).hexdigest()[:16]


def _recognise(
    folder: IohFolder, unknown: list[Scenario], runs: Runs, plan: SearchPlan
) -> tuple[Scenario | None, Ints]:
    """Among scenarios of no known origin, the one that has the first of these runs, and which.

    Any other that may share runs with these is refused.
    """
    with Path(os.devnull).open("w", encoding="ascii") as nowhere:
        entries = _write_runs(RowWriter(nowhere), runs, plan, runs.indices)
    for scenario in unknown:
        listed = folder.entries(scenario)
        for entry in listed:  # older exports have an initial best at evaluation 1, and not at μ
            entry["best"]["evals"] = max(entry["best"]["evals"], plan.parents)
        if listed == entries[: len(listed)]:
            return scenario, runs.indices[: len(listed)]
        if listed[:1] == entries[:1] or _is_among(listed, entries) or _is_among(entries, listed):
            raise InputError(
                f"{scenario.index_path} may hold some of the runs of {scenario.algorithm} on "
                f"{plan.problem} already, and does not say which. Export to another folder"
            )
    return None, runs.indices[:0]


def _is_among(some: list[Any], others: list[Any]) -> bool:
    """Whether one list is the other with items left out."""
    remaining = iter(others)
    return all(item in remaining for item in some)


def _write_runs(
    writer: RowWriter, runs: Runs, plan: SearchPlan, indices: Ints
) -> list[dict[str, Any]]:
    """Replay the runs with these `indices`, into a row for each improvement and for each end.

    Returns:
        The runs' entries in the index.
    """
    entries = []
    for chunk in replay(runs, plan, indices=indices):
        spent = runs.setting.cost(chunk.at).tolist()
        # Each distinct accuracy is formatted once, which is most of the work otherwise.
        distinct, which = np.unique(chunk.accuracies, return_inverse=True)
        texts = np.array(list(map(repr, distinct.tolist())), object)[which].tolist()
        ends = chunk.improvements.cumsum().tolist()
        totals = runs.setting.cost(chunk.generations).tolist()
        first = 0
        outcomes = chunk.outcomes.tolist()
        finals = chunk.final_accuracies.tolist()
        for end, total, counts, final in zip(ends, totals, outcomes, finals, strict=True):
            last = end - 1
            rows = list(zip(spent[first:end], texts[first:end], strict=True))
            if spent[last] < total:
                rows.append((total, texts[last]))
            writer.write_run(rows)
            # Under noise, or where blocks have a cost, a run may end below its best.
            peak = first + int(chunk.accuracies[first:end].argmax())
            accuracy = float(chunk.accuracies[peak])
            best = {"evals": spent[peak], "y": accuracy, "x": counts if final == accuracy else []}
            entries.append({"instance": 1, "evals": total, "best": best})
            first = end
    return entries
