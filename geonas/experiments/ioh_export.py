"""IOHanalyzer's format. Runs are replayed for their improvements, which no result file holds."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from geonas.base.errors import InputError
from geonas.base.output import make_folder, replacing, write_text
from geonas.base.text import PathLike
from geonas.experiments.reports import Runs
from geonas.experiments.setting import algorithm_of
from geonas.experiments.tasks import replay
from geonas.search.result import SearchResult

_VERSION = "0.3.3"  # of IOHprofiler's format


def write_ioh(groups: list[Runs], folder: PathLike) -> None:
    """A folder for each algorithm. The function's id is r, and its dimension is 3(M − 1)."""
    tree: dict[tuple[str, int], dict[int, list[Runs]]] = defaultdict(lambda: defaultdict(list))
    for group in groups:
        algorithm_of(group.setting)  # refuse what cannot be replayed before anything is written
        tree[group.setting.label, group.setting.r][3 * (group.setting.classes - 1)].append(group)
    root = make_folder(folder)
    for (label, r), by_dimension in tree.items():
        home, name = root / re.sub(r"[^a-z0-9]+", "-", label).strip("-"), f"f{r}_Mcc_r{r}"
        make_folder(home / f"data_{name}")
        scenarios = []
        for dimension, members in by_dimension.items():
            path = f"data_{name}/IOHprofiler_f{r}_DIM{dimension}.dat"
            runs = _write_runs(home / path, members)
            scenarios.append({"dimension": dimension, "path": path, "runs": runs})
        index = {
            "version": _VERSION,
            "suite": "geonas",
            "function_id": r,
            "function_name": f"Mcc_r{r}",
            "maximization": True,
            "algorithm": {"name": label, "info": "ENAS on Mcc; the dimension is 3(M - 1)"},
            "attributes": ["evaluations", "raw_y"],
            "scenarios": scenarios,
        }
        write_text(home / f"IOHprofiler_{name}.json", json.dumps(index))


def _write_runs(path: Path, groups: list[Runs]) -> list[dict[str, Any]]:
    entries = []
    with replacing(path) as scratch, scratch.open("w", encoding="ascii") as file:
        for result in _replays(groups):
            size = result.evaluations // (result.generations + 1)
            # Readers start a new run at each row with 1 evaluation, so the start stands there.
            rows = [(size * (now + 1) if now else 1, value) for now, value, _ in result.history]
            vector = [count for cell in result.architecture for count in cell]
            best = {"evals": rows[-1][0], "y": result.accuracy, "x": vector}
            if rows[-1][0] < result.evaluations:
                rows.append((result.evaluations, result.accuracy))
            file.write("evaluations raw_y\n")
            file.writelines(f"{evaluations} {accuracy!r}\n" for evaluations, accuracy in rows)
            entries.append({"instance": 1, "evals": result.evaluations, "best": best})
    return entries


def _replays(groups: list[Runs]) -> Iterator[SearchResult]:
    for setting, seed, indices, records in groups:
        problem, algorithm = setting.problem, algorithm_of(setting)
        for index, stored in zip(indices.tolist(), records["generations"].tolist(), strict=True):
            result = replay(setting, algorithm, seed, index)
            if result.generations != stored:
                raise InputError(
                    f"run {index} of {setting.label} on {problem} replays to {result.generations} "
                    f"generations, but the file has {stored}. Sweep it again into a new file"
                )
            yield result
