"""Stored runs by setting and seed. Past a few million, they stay in their file until needed."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from geonas.base.arrays import Ints
from geonas.base.errors import InputError
from geonas.base.notes import note
from geonas.experiments import store
from geonas.experiments.setting import Setting
from geonas.experiments.tally import Tally
from geonas.files.text import PathLike

_MOST_HELD = 2_000_000  # runs
_AREA_ROUNDING = 1e-12  # areas need arc tangents, whose last bits differ between machines


class Runs(NamedTuple):
    """Runs of one setting under one seed.

    Attributes:
        setting: the problem and the algorithm.
        seed: with an index, what replays a run.
        indices: each run's, from 0: [runs].
        records: [runs], with the columns `generations`, `first_phase`, `accuracy` and
            `reached_optimum`; under noise also `validated_at`, `validated_accuracy` and `blocks`;
            with inherited weights also `blocks`; for GSEMO also `members` and `hypervolume`.
    """

    setting: Setting
    seed: int
    indices: Ints
    records: NDArray[np.void]


class Chunk(NamedTuple):
    """Some runs of a group: their indices, and a record for each."""

    indices: Ints
    records: NDArray[np.void]


@dataclass
class Group:
    """The runs of one setting under one seed, which may be too many to hold in memory.

    Attributes:
        setting: the problem and the algorithm.
        seed: the seed of the sweep that made the runs.
        path: their result file, or None if they were never in one.
        held: the runs, or None if they are read from `path` each time.
        batch_sizes: how many runs of each stored batch belong here, by the batch's first index.
        tally: what the statistics need of them.
    """

    setting: Setting
    seed: int
    path: Path | None
    held: list[Chunk] | None = field(default_factory=list)
    batch_sizes: dict[int, int] = field(default_factory=dict)
    tally: Tally = field(default_factory=Tally)

    def chunks(self) -> Iterator[Chunk]:
        """All the runs, in the order of their indices."""
        if self.held is not None or self.path is None:
            yield from self.held or []
            return
        with store.reading(self.path) as results:
            if results.seed != self.seed or self.setting not in results.settings:
                raise InputError("it is no longer the file that this report was made from")
            for first, records in results.batches(self.setting):
                if size := self.batch_sizes.get(first):
                    yield Chunk(np.arange(first, first + size), records[:size])

    def load(self, most: int | None = None) -> Runs:
        """All the runs, or the first `most`."""
        chunks = []
        count = 0
        for chunk in self.chunks():
            chunks.append(chunk)
            count += len(chunk.indices)
            if most is not None and count >= most:
                break
        indices, records = _concatenated(chunks)
        return Runs(self.setting, self.seed, indices[:most], records[:most])


class Collector:
    """Gathers groups from files. A run that two of them hold counts once, and must be the same.

    Attributes:
        groups: by setting and seed.
    """

    def __init__(self) -> None:
        self.groups: dict[tuple[Setting, int], Group] = {}
        self._room = _MOST_HELD

    def add(
        self,
        path: PathLike | None,
        results: store.Store,
        setting: Setting,
        below: int | None = None,
    ) -> None:
        """Take a setting's runs from an open store.

        Args:
            path: the store's file. None means that there is none, so all its runs are held.
            results: the store.
            setting: one of its settings.
            below: leaves out the runs from this index on.
        """
        group = Group(setting, results.seed, None if path is None else Path(path).resolve())
        earlier = self.groups.get((setting, results.seed))
        must_hold = path is None or earlier is not None
        for first, stored in results.batches(setting):
            records = stored if below is None else stored[: max(0, below - first)]
            if not len(records):
                break
            group.batch_sizes[first] = len(records)
            group.tally.add(records)
            self._room -= len(records)
            if self._room < 0 and not must_hold:
                group.held = None
            if group.held is not None:
                group.held.append(Chunk(np.arange(first, first + len(records)), records))
        if not group.batch_sizes:
            return
        self.groups[setting, results.seed] = group if earlier is None else _joined(earlier, group)
        if setting.imperfect_optimum:
            note(
                f"{setting.label}: the evaluator's optimum is not a perfect network, so its "
                "successes and accuracies are the evaluator's own"
            )
        if setting.unrepeatable:
            note(
                f"{setting.label}: its runs do not replay, as one that was made twice came out "
                "differently. Draw only from rng, and keep no state in an imported module"
            )


def _concatenated(chunks: Sequence[Chunk]) -> Chunk:
    return Chunk(
        np.concatenate([chunk.indices for chunk in chunks]),
        np.concatenate([chunk.records for chunk in chunks]),
    )


def are_same_runs(setting: Setting, ones: NDArray[np.void], others: NDArray[np.void]) -> bool:
    """Whether records of a setting are equal, but for rounding in an accuracy that is an area."""
    rounding = 0.0 if setting.part("placement").on_bisectors else _AREA_ROUNDING
    is_close = abs(ones["accuracy"] - others["accuracy"]) <= rounding
    aligned = others.copy()
    aligned["accuracy"] = np.where(is_close, ones["accuracy"], others["accuracy"])
    return aligned.tobytes() == ones.tobytes()  # unlike ==, this takes NaN for equal to NaN


def _joined(one: Group, other: Group) -> Group:
    """The runs of two groups with one setting and seed, each run once."""
    indices, records = _concatenated([*one.chunks(), *other.chunks()])
    distinct, first_places, places = np.unique(indices, return_index=True, return_inverse=True)
    kept = records[first_places]
    if not are_same_runs(one.setting, kept[places], records):
        raise InputError(
            f"its runs of {one.setting.label} on {one.setting.problem} differ from those with the "
            f"same seed in {one.path}, so other code made them. Report on each file by itself"
        )
    joined = Group(one.setting, one.seed, one.path, held=[Chunk(distinct, kept)])
    joined.tally.add(kept)
    return joined


def stretches(indices: Ints) -> list[Ints]:
    """Rising run indices, cut wherever they are not consecutive."""
    return np.split(indices, np.flatnonzero(np.diff(indices) != 1) + 1)
