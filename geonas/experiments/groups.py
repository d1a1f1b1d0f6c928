"""Stored runs by setting and seed. Past a few million, they stay in their file until needed."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from geonas.base.arrays import Ints
from geonas.base.errors import InputError
from geonas.experiments import store
from geonas.experiments.setting import Setting
from geonas.experiments.statistics import Tally
from geonas.files.text import PathLike

_MOST_HELD = 2_000_000  # runs


class Runs(NamedTuple):
    """Runs of one setting under one seed.

    Attributes:
        setting: the problem and the algorithm.
        seed: with an index, what replays a run.
        indices: each run's, from 0: [runs].
        records: [runs], with the columns `generations`, `first_phase`, `accuracy` and
            `reached_optimum`; under noise also `validated_at`, `validated_accuracy` and `blocks`;
            for GSEMO also `members` and `hypervolume`.
    """

    setting: Setting
    seed: int
    indices: Ints
    records: NDArray[np.void]


Chunk = tuple[Ints, NDArray[np.void]]


@dataclass
class Group:
    """The same as `Runs`, in chunks that are `held` or else read from `path` again."""

    setting: Setting
    seed: int
    path: Path
    held: list[Chunk] | None = field(default_factory=list)
    counts: dict[int, int] = field(default_factory=dict)  # the runs of each batch, by its first
    tally: Tally = field(default_factory=Tally)

    def chunks(self) -> Iterator[Chunk]:
        """The indices and the records, in order."""
        if self.held is not None:
            yield from self.held
            return
        with store.reading(self.path) as results:
            if results.seed != self.seed or self.setting not in results.settings:
                raise InputError("it is no longer the file that this report was made from")
            for first, records in results.batches(self.setting):
                if count := self.counts.get(first):
                    yield np.arange(first, first + count), records[:count]

    def load(self, most: int | None = None) -> Runs:
        """All the runs, or the first `most`."""
        chunks, count = [], 0
        for chunk in self.chunks():
            chunks.append(chunk)
            count += len(chunk[0])
            if most is not None and count >= most:
                break
        indices, records = (np.concatenate(parts)[:most] for parts in zip(*chunks, strict=True))
        return Runs(self.setting, self.seed, indices, records)


class Collector:
    """Gathers groups from files. A run that two of them hold counts once, and must be the same."""

    def __init__(self) -> None:
        self.groups: dict[tuple[Setting, int], Group] = {}
        self._room = _MOST_HELD

    def add(
        self, path: PathLike, results: store.Store, setting: Setting, below: int | None = None
    ) -> None:
        """Take a setting's runs, or those whose index is `below` some number."""
        group = Group(setting, results.seed, Path(path).resolve())
        earlier = self.groups.get((setting, results.seed))
        for first, stored in results.batches(setting):
            records = stored if below is None else stored[: max(0, below - first)]
            if not len(records):
                break
            group.counts[first] = len(records)
            group.tally.add(records)
            self._room -= len(records)
            if group.held is not None and (self._room >= 0 or earlier):
                group.held.append((np.arange(first, first + len(records)), records))
            else:
                group.held = None
        if group.counts:
            self.groups[setting, results.seed] = _joined(earlier, group) if earlier else group


def _joined(one: Group, other: Group) -> Group:
    both = [one.load(), other.load()]
    indices = np.concatenate([runs.indices for runs in both])
    records = np.concatenate([runs.records for runs in both])
    distinct, kept, back = np.unique(indices, return_index=True, return_inverse=True)
    if records[kept][back].tobytes() != records.tobytes():
        raise InputError(
            f"its runs of {one.setting.label} on {one.setting.problem} differ from those with the "
            f"same seed in {one.path}, so other code made them. Report on each file by itself"
        )
    joined = Group(one.setting, one.seed, one.path, [(distinct, records[kept])])
    joined.tally.add(records[kept])
    return joined


def by_setting(groups: Iterable[Group]) -> dict[Setting, list[Group]]:
    """Each setting's groups, one for each seed."""
    found: dict[Setting, list[Group]] = {}
    for group in groups:
        found.setdefault(group.setting, []).append(group)
    return found
