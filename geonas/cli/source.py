"""NET on the command line: an architecture with its problem and placement, or a network file."""

import os
import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import geonas
from geonas.base.checks import seed_or_draw
from geonas.base.errors import InputError
from geonas.cli.options import given, option
from geonas.files.text import read_text

if TYPE_CHECKING:
    from geonas.base.arrays import Floats
    from geonas.network.classifier import Network
    from geonas.problem.architecture import Architecture
    from geonas.problem.disk import Problem

Fit = Annotated[bool, option("--fit", text="Move and scale the problem's shapes into the disk.")]
Planar = Annotated[bool, option("--planar", text="With --fit: do not project GeoJSON as a map.")]
Mend = Annotated[
    bool, option("--mend", text="Mend and simplify the shapes, however much that changes them.")
]
ClassProperty = Annotated[
    str | None, option(text="The property of a shape that holds its class.", value="NAME")
]
Columns = Annotated[
    str | None,
    option(text="In a table of points: their names, or numbers from 1.", value="X,Y[,LABEL]"),
]
Test = Annotated[Path | None, option(text="A table of points to hold out.", value="FILE")]
TestShare = Annotated[
    float | None, option(text="Hold out this share of each class's points.", value="S")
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
    classes: int | None, r: int | None, file: Path | None, seed: int | None = None, **reading: Any
) -> "Problem":
    """PROBLEM: Mcc by -M and -r, or a file, which `load_problem` reads with these options."""
    from geonas.problem.examples import file_or_example
    from geonas.problem.file import Reading

    if file is not None and (classes, r) != (None, None):
        raise InputError("--problem FILE stands in place of -M and -r: leave them out")
    if file is not None:
        return geonas.load_problem(file_or_example(file), seed=seed, **reading)
    Reading(**reading).refuse(Reading._fields, "{} goes with --problem FILE")
    if classes is None or r is None:
        raise InputError("give the problem, as in -M 4 -r 2, or --problem FILE")
    return geonas.Mcc(classes, r)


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
    test: Path | None = None
    columns: str | None = None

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
        if self.test is not None and self.file is None:
            raise InputError("--test FILE goes with --network FILE, a network on labelled points")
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
            named = read_problem(classes, self.r, self.problem_file, fit=self.fit)
            self.problem = problem_for(self.counts.classes, named)
            check_size(self.problem, self.counts.blocks)

    @cached_property
    def _loaded(self) -> "Network":
        """The network of the file, with the points of --test as those held out."""
        from geonas.problem.point_files import with_test_file

        assert self.file is not None
        network = geonas.load_network(self.file)
        if self.test is not None:
            if not isinstance(network.problem, geonas.Points):
                raise InputError(
                    f"--test goes with labelled points, not with {network.problem}. Use geonas "
                    "classify --points FILE"
                )
            network.problem = with_test_file(network.problem, self.test, self.columns)
        return network

    def read_points(self, file: Path | None) -> "tuple[Floats, Any] | None":
        """The points of --points, if that is given, and any labels as the problem takes them."""
        from geonas.problem.point_tables import read_named_points

        if file is None:
            if self.columns is not None and self.test is None:
                raise InputError("--columns goes with --points FILE or --test FILE")
            return None
        problem = self.problem if self.file is None else self._loaded.problem
        if not any(problem.class_names):
            return geonas.read_point_table(file, columns=self.columns)
        known = problem.columns if isinstance(problem, geonas.Points) else ()
        return read_named_points(file, self.columns, known)

    def build(self) -> tuple["Network", dict[str, Any]]:
        """The network, and what its fitting has to report."""
        if self.file is not None:
            return self._loaded, {}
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
