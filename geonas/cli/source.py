"""NET on the command line: an architecture with its problem and placement, or a network file."""

import os
import re
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import geonas
from geonas.base.checks import seed_or_draw
from geonas.base.errors import InputError
from geonas.cli.options import given, option
from geonas.files.text import read_text

if TYPE_CHECKING:
    from geonas.network.classifier import Network
    from geonas.problem.architecture import Architecture
    from geonas.problem.disk import Problem
    from geonas.problem.points import PointTable

Fit = Annotated[bool, option("--fit", text="Move and scale the problem's shapes into the disk.")]
Columns = Annotated[
    str | None,
    option(text="With --points: the columns' names, or their numbers from 1.", value="X,Y[,LABEL]"),
]


def read_architecture(text: str) -> "Architecture":
    """ARCH: the name of a file, or else the architecture itself."""
    looks_like_a_name = re.fullmatch(r"[^{(\[,;]*[A-Za-z/][^{(\[,;]*", text)
    if os.path.exists(text) or looks_like_a_name:  # noqa: PTH110 (Path.exists fails on long text)
        return geonas.Architecture.read(text)
    return geonas.Architecture(text)


def read_start(text: str) -> "Architecture | Network":
    """The start of a search: a network file, which is a JSON object with `cells`, or else ARCH."""
    if os.path.isfile(text) and re.search(r'"cells"\s*:', read_text(text), re.IGNORECASE):  # noqa: PTH113
        return geonas.load_network(text)
    return read_architecture(text)


def read_problem(
    classes: int | None, r: int | None, file: Path | None, fit: bool = False
) -> "Problem":
    """PROBLEM: Mcc by -M and -r, or a problem file, whose shapes `fit` brings into the disk."""
    if file is not None and (classes, r) != (None, None):
        raise InputError("--problem FILE stands in place of -M and -r: leave them out")
    if file is not None:
        from geonas.problem.examples import file_or_example

        return geonas.load_problem(file_or_example(file), fit=fit)
    if fit:
        raise InputError("--fit goes with --problem FILE, a file of shapes")
    if classes is None or r is None:
        raise InputError("give the problem, as in -M 4 -r 2, or --problem FILE")
    return geonas.Mcc(classes, r)


def read_points(file: Path | None, columns: str | None) -> "PointTable | None":
    """The table of --points, if that is given."""
    if file is None and columns is not None:
        raise InputError("--columns goes with --points FILE")
    return None if file is None else geonas.read_point_table(file, columns=columns)


@dataclass
class Source:
    """The options that name a network."""

    arch: str | None
    r: int | None
    placement: str | None
    file: Path | None
    seed: int | None
    time_limit: float | None = None
    train_from: str | None = None
    problem_file: Path | None = None
    fit: bool = False

    def __post_init__(self) -> None:
        from geonas.network.placement import check_size
        from geonas.placements.base import PLACEMENTS
        from geonas.problem.mcc import problem_for

        self.seed = seed_or_draw(self.seed)
        self.part = PLACEMENTS.parse(self.placement or PLACEMENTS.default)
        self.options = given(time_limit=self.time_limit, start=self.train_from)
        for name, flag in (("time_limit", "--time-limit"), ("start", "--train-from")):
            if name in self.options and name not in self.part.options:
                takers = " or ".join(part.name for part in PLACEMENTS if name in part.options)
                raise InputError(f"{flag} goes with --placement {takers}")
        if self.file is not None:
            if {self.arch, self.r, self.placement, self.problem_file} != {None} or self.fit:
                raise InputError(
                    "--network FILE stands alone: leave out ARCH, -r, --problem, --fit and "
                    "--placement"
                )
        elif self.arch is None or (self.r is None and self.problem_file is None):
            raise InputError(
                'give an architecture and r, as in "{(0,3,0),(1,3,0)}" -r 2, or an architecture '
                "and --problem FILE, or --network FILE"
            )
        else:
            self.counts = read_architecture(self.arch)
            classes = None if self.problem_file else self.counts.classes
            named = read_problem(classes, self.r, self.problem_file, self.fit)
            self.problem = problem_for(self.counts.classes, named)
            check_size(self.problem, self.counts.blocks)

    def build(self) -> tuple["Network", dict[str, Any]]:
        """The network, and what its fitting has to report."""
        if self.file is not None:
            return geonas.load_network(self.file), {}
        if not self.part.fitted:
            return self.part.build(self.counts, self.problem, self.seed), {}
        options = self.options
        if "seed" in self.part.options:
            options = options | {"seed": self.seed}
        fitting = self.part.fit(self.counts, self.problem, **options)
        return fitting.network, fitting.facts()


def seed_line(fit: dict[str, Any]) -> list[str]:
    """The line that reports a fitting's seed, if it used one."""
    return [f"Seed {fit['seed']}"] if "seed" in fit else []
