"""NET on the command line: an architecture with its problem and placement, or a network file."""

import os
import re
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import geonas
from geonas.base.checks import choice, seed_or_draw
from geonas.base.errors import InputError
from geonas.cli.options import given

if TYPE_CHECKING:
    from geonas.network.classifier import Network
    from geonas.problem.architecture import Architecture
    from geonas.problem.disk import Problem


def read_architecture(text: str) -> "Architecture":
    """ARCH: the name of a file, or else the architecture itself."""
    looks_like_a_name = re.fullmatch(r"[^{(\[,;]*[A-Za-z/][^{(\[,;]*", text)
    if os.path.exists(text) or looks_like_a_name:  # noqa: PTH110 (Path.exists fails on long text)
        return geonas.Architecture.read(text)
    return geonas.Architecture(text)


def read_problem(classes: int | None, r: int | None, file: Path | None) -> "Problem":
    """PROBLEM: Mcc by -M and -r, or a problem file."""
    if file is not None and (classes, r) != (None, None):
        raise InputError("--problem FILE stands in place of -M and -r: leave them out")
    if file is not None:
        return geonas.load_problem(file)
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

    def __post_init__(self) -> None:
        from geonas.network.placement import PLACEMENTS, check_size
        from geonas.problem.mcc import problem_for

        self.seed = seed_or_draw(self.seed)
        self.placed = choice("placement", self.placement or "paper", PLACEMENTS)
        if self.time_limit is not None and self.placed != "best":
            raise InputError("--time-limit goes with --placement best")
        if self.train_from is not None and self.placed != "trained":
            raise InputError("--train-from goes with --placement trained")
        if self.file is not None:
            if {self.arch, self.r, self.placement, self.problem_file} != {None}:
                raise InputError(
                    "--network FILE stands alone: leave out ARCH, -r, --problem and --placement"
                )
        elif self.arch is None or (self.r is None and self.problem_file is None):
            raise InputError(
                'give an architecture and r, as in "{(0,3,0),(1,3,0)}" -r 2, or an architecture '
                "and --problem FILE, or --network FILE"
            )
        else:
            self.counts = read_architecture(self.arch)
            classes = None if self.problem_file else self.counts.classes
            named = read_problem(classes, self.r, self.problem_file)
            self.problem = problem_for(self.counts.classes, named)
            check_size(self.problem, self.counts.blocks)

    def build(self) -> tuple["Network", dict[str, Any]]:
        """The network, and what its fitting has to report."""
        if self.file is not None:
            return geonas.load_network(self.file), {}
        counts, problem = self.counts, self.problem
        if self.placed == "best":
            best = geonas.best_placement(counts, problem, time_limit=self.time_limit)
            bound = {"accuracy": problem.accuracy(best.bound), **best.bound._asdict()}
            return best.network, {"optimal": best.optimal, "bound": bound}
        if self.placed == "trained":
            fit = geonas.train_placement(
                counts, problem, seed=self.seed, **given(start=self.train_from)
            )
            return fit.network, {"start_accuracy": fit.start_accuracy, "seed": fit.seed}
        return geonas.build_network(counts, problem), {}


def seed_line(fit: dict[str, Any]) -> list[str]:
    """The line that reports a fitting's seed, if it used one."""
    return [f"Seed {fit['seed']}"] if "seed" in fit else []
