"""IOHanalyzer's format. Runs are replayed for their improvements, which no result file holds."""

import json
import re
import shutil
import tempfile
from itertools import count
from pathlib import Path
from typing import Any, TextIO

import numpy as np

from geonas.base.errors import InputError
from geonas.experiments.groups import Runs
from geonas.experiments.replays import replay
from geonas.files.output import make_folder, replacing, write_text
from geonas.search.objective import ioh_function
from geonas.search.plan import Job

_VERSION = "0.3.3"  # of IOHprofiler's format


def write_ioh(runs: Runs, job: Job, root: Path) -> None:
    """Add runs to their algorithm's folder, beside whatever earlier exports left there.

    Readers pool all the runs that they find. So an earlier export of the very same runs is
    replaced, and other runs of this dimension stay, while these go to a second folder.
    """
    label, dimension = runs.setting.label, 3 * (job.problem.classes - 1)
    number, function = ioh_function(job.problem)
    name, slug = f"f{number}_{function}", re.sub(r"[^a-z0-9]+", "-", label.lower()).strip("-")[:100]
    data = f"data_{name}/IOHprofiler_f{number}_DIM{dimension}.dat"
    fresh: Any = {
        "version": _VERSION,
        "suite": "geonas",
        "function_id": number,
        "function_name": function,
        "maximization": True,
        "algorithm": {"name": label, "info": "ENAS; the dimension is 3(M - 1)"},
        "attributes": ["evaluations", "raw_y"],
        "scenarios": [],
    }
    with tempfile.TemporaryFile("w+", encoding="ascii") as rows:
        entries = _write_runs(rows, runs, job)
        for attempt in count(1):
            path = root / (slug + f"-{attempt}" * (attempt > 1)) / f"IOHprofiler_{name}.json"
            index = _read_index(path) or fresh
            others = [s for s in index["scenarios"] if s["dimension"] != dimension]
            earlier = [run for s in index["scenarios"] if s not in others for run in s["runs"]]
            if (
                index["algorithm"]["name"] == label
                and entries[: len(earlier)] == earlier[: len(entries)]
            ):
                break
        if len(earlier) > len(entries):
            return
        make_folder((path.parent / data).parent)
        rows.seek(0)
        with replacing(path.parent / data) as scratch, scratch.open("w", encoding="ascii") as file:
            shutil.copyfileobj(rows, file)
    scenarios = [*others, {"dimension": dimension, "path": data, "runs": entries}]
    write_text(path, json.dumps(index | {"scenarios": scenarios}))


def _read_index(path: Path) -> Any:
    try:
        index = json.loads(path.read_bytes())
        _ = index["algorithm"]["name"], [(s["dimension"], *s["runs"]) for s in index["scenarios"]]
    except FileNotFoundError:
        return None
    except (OSError, ValueError, LookupError, TypeError) as error:
        raise InputError(f"cannot add to {path}: {error}. Export to another folder") from error
    return index


def _write_runs(file: TextIO, runs: Runs, job: Job) -> list[dict[str, Any]]:
    entries, finals = [], iter(runs.records["accuracy"].tolist())
    for chunk in replay(runs, job):
        # Readers start a new run at each row with 1 evaluation, so the start stands there.
        spent = np.where(chunk.at > 0, job.evaluations(chunk.at), 1).tolist()
        distinct, which = np.unique(chunk.accuracies, return_inverse=True)
        texts = np.array([f" {value!r}\n" for value in distinct.tolist()], object)[which].tolist()
        ends, totals = (
            chunk.improvements.cumsum().tolist(),
            job.evaluations(chunk.generations).tolist(),
        )
        for first, end, total, outcome in zip(
            [0, *ends], ends, totals, chunk.outcomes.tolist(), strict=False
        ):
            file.write(
                "evaluations raw_y\n" + "".join(f"{spent[k]}{texts[k]}" for k in range(first, end))
            )
            if spent[end - 1] < total:
                file.write(f"{total}{texts[end - 1]}")
            top = float(chunk.accuracies[end - 1])  # a noisy search may have ended below it
            best = {"evals": spent[end - 1], "y": top, "x": outcome if next(finals) == top else []}
            entries.append({"instance": 1, "evals": total, "best": best})
    return entries
