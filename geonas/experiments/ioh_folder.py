"""A folder of IOHprofiler data, and which runs earlier exports have put into it.

An *index* is a JSON file for one algorithm on one function. It has a *scenario* for each dimension,
which lists some runs and names the file with their rows. The format has no room for a run's seed or
number, so beside each index stands a file of geonas's own with the `Origin` of each scenario.
"""

import json
import re
import zlib
from collections import defaultdict
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple

from geonas.base.errors import InputError
from geonas.files.output import write_text

_IOH_FORMAT = "0.3.3"
_ORIGINS_FORMAT = 1
_ORIGINS_ENDING = ".geonas"  # not .json, as readers load every such file
_LONGEST_FOLDER_NAME = 100


class Function(NamedTuple):
    """A problem as IOHprofiler knows it."""

    id: int
    name: str
    dimension: int


class Origin(NamedTuple):
    """Which runs a scenario holds.

    Attributes:
        setting: a digest of the problem and the algorithm, whatever they are called.
        seed: that of the result file.
        runs: the first index and the end of each stretch of consecutive runs.
    """

    setting: str
    seed: int
    runs: list[list[int]]


@dataclass(eq=False)
class Scenario:
    """One algorithm's runs on one function, without the runs themselves.

    Attributes:
        index_path: the file that lists them.
        algorithm: its name.
        function: the problem.
        origin: None if another program wrote them, or a geonas that kept no origins.
    """

    index_path: Path
    algorithm: str
    function: Function
    origin: Origin | None = None

    @property
    def data_path(self) -> Path:
        """Where geonas writes its rows."""
        number, name, dimension = self.function
        file = f"IOHprofiler_f{number}_DIM{dimension}.dat"
        return self.index_path.parent / f"data_f{number}_{name}" / file


class IohFolder:
    """All indices under one folder. Changes to them reach the disk with `save`.

    Attributes:
        function_names: the name behind each function id that is in use.
    """

    def __init__(self, root: Path) -> None:
        self._root = root
        self.function_names: dict[int, str] = {}
        self._scenarios: dict[tuple[str, int], list[Scenario]] = defaultdict(list)
        self._in_index: dict[Path, list[Scenario]] = defaultdict(list)
        self._changed: dict[Path, Any] = {}
        self._obsolete: set[Path] = set()  # the data files of removed scenarios
        for path in sorted(root.rglob("IOHprofiler_*.json")):
            self._take_stock(path)

    def _take_stock(self, path: Path) -> None:
        try:
            index = json.loads(path.read_bytes())
            origins = _read_origins(path)
            for listed in index["scenarios"]:
                function = Function(
                    int(index["function_id"]), str(index["function_name"]), int(listed["dimension"])
                )
                origin = origins.get(_checksum(listed))
                self._remember(Scenario(path, str(index["algorithm"]["name"]), function, origin))
        except (OSError, ValueError, LookupError, TypeError, RecursionError) as error:
            raise InputError(f"cannot add to {path}: {error}. Export to another folder") from error

    def _remember(self, scenario: Scenario) -> None:
        function = scenario.function
        self.function_names[function.id] = function.name
        self._scenarios[function.name, function.dimension].append(scenario)
        self._in_index[scenario.index_path].append(scenario)

    def scenarios_on(self, function: Function) -> list[Scenario]:
        """Those of every algorithm on a function."""
        return list(self._scenarios[function.name, function.dimension])

    def place_for(self, algorithm: str, function: Function) -> Scenario:
        """An empty scenario in the algorithm's folder, or in a second one if that is taken."""
        slug = re.sub(r"[^a-z0-9]+", "-", algorithm.lower()).strip("-")[:_LONGEST_FOLDER_NAME]
        slug = slug or "algorithm"
        for attempt in count(1):
            folder = self._root / (slug if attempt == 1 else f"{slug}-{attempt}")
            path = folder / f"IOHprofiler_f{function.id}_{function.name}.json"
            others = self._in_index[path]
            if all(s.algorithm == algorithm and s.function != function for s in others):
                break
        return Scenario(path, algorithm, function)

    def entries(self, scenario: Scenario) -> list[Any]:
        """What its index says of each of a scenario's runs."""
        by_dimension = {s["dimension"]: s["runs"] for s in self._index(scenario)["scenarios"]}
        return list(by_dimension[scenario.function.dimension])

    def put(self, scenario: Scenario, entries: list[Any], origin: Origin) -> None:
        """List the runs whose rows are now at the scenario's `data_path`."""
        index = self._unlist(scenario)
        data = scenario.data_path.relative_to(scenario.index_path.parent).as_posix()
        dimension = scenario.function.dimension
        index["scenarios"].append({"dimension": dimension, "path": data, "runs": entries})
        scenario.origin = origin
        self._obsolete.discard(scenario.data_path)
        if scenario not in self._in_index[scenario.index_path]:
            self._remember(scenario)

    def remove(self, scenario: Scenario) -> None:
        """Take a scenario out of its index."""
        self._unlist(scenario)
        self._obsolete.add(scenario.data_path)
        self._in_index[scenario.index_path].remove(scenario)
        self._scenarios[scenario.function.name, scenario.function.dimension].remove(scenario)

    def _unlist(self, scenario: Scenario) -> Any:
        index = self._changed[scenario.index_path] = self._index(scenario)
        dimension = scenario.function.dimension
        index["scenarios"] = [s for s in index["scenarios"] if s["dimension"] != dimension]
        return index

    def _index(self, scenario: Scenario) -> Any:
        path = scenario.index_path
        if not self._in_index[path]:
            return _new_index(scenario)
        return self._changed.get(path) or json.loads(path.read_bytes())

    def save(self) -> None:
        """Write each index that has changed, with its origins, and delete what none lists."""
        while self._changed:
            path, index = self._changed.popitem()
            origins_path = path.with_suffix(_ORIGINS_ENDING)
            if not index["scenarios"]:
                self._obsolete |= {path, origins_path}
                continue
            by_dimension = {s.function.dimension: s.origin for s in self._in_index[path]}
            origins = {
                _checksum(listed): origin._asdict()
                for listed in index["scenarios"]
                if (origin := by_dimension[listed["dimension"]])
            }
            write_text(path, json.dumps(index))
            write_text(origins_path, json.dumps({"format": _ORIGINS_FORMAT, "scenarios": origins}))
        while self._obsolete:
            path = self._obsolete.pop()
            try:
                path.unlink(missing_ok=True)
            except OSError as error:
                raise InputError(f"cannot delete {path}: {error.strerror}") from error


def _new_index(scenario: Scenario) -> dict[str, Any]:
    return {
        "version": _IOH_FORMAT,
        "suite": "geonas",
        "function_id": scenario.function.id,
        "function_name": scenario.function.name,
        "maximization": True,
        "algorithm": {"name": scenario.algorithm, "info": "ENAS; the dimension is 3(M - 1)"},
        "attributes": ["evaluations", "raw_y"],
        "scenarios": [],
    }


def _checksum(listed: Any) -> str:
    """The key of a scenario's origin, which so vouches for nothing that has since been changed."""
    return f"{listed['dimension']}-{zlib.crc32(json.dumps(listed['runs']).encode()):08x}"


def _read_origins(index_path: Path) -> dict[str, Origin]:
    try:
        data = json.loads(index_path.with_suffix(_ORIGINS_ENDING).read_bytes())
    except FileNotFoundError:
        return {}
    if data["format"] > _ORIGINS_FORMAT:
        raise ValueError("a newer geonas wrote it")
    return {
        key: Origin(
            str(value["setting"]), int(value["seed"]), [[int(a), int(b)] for a, b in value["runs"]]
        )
        for key, value in dict(data["scenarios"]).items()
    }
