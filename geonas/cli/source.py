"""NET on the command line: an architecture with r and a placement, or a network file."""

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


def read_architecture(text: str) -> "Architecture":
    """ARCH: the name of a file, or else the architecture itself."""
    looks_like_a_name = re.fullmatch(r"[^{(\[,;]*[A-Za-z/][^{(\[,;]*", text)
    if os.path.exists(text) or looks_like_a_name:  # noqa: PTH110 (Path.exists fails on long text)
        return geonas.Architecture.read(text)
    return geonas.Architecture(text)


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

    def __post_init__(self) -> None:
        from geonas.network.placement import PLACEMENTS, check_size

        self.seed = seed_or_draw(self.seed)
        self.placed = choice("placement", self.placement or "paper", PLACEMENTS)
        if self.time_limit is not None and self.placed != "best":
            raise InputError("--time-limit goes with --placement best")
        if self.train_from is not None and self.placed != "trained":
            raise InputError("--train-from goes with --placement trained")
        if self.file is not None:
            if (self.arch, self.r, self.placement) != (None, None, None):
                raise InputError("--network FILE stands alone: leave out ARCH, -r and --placement")
        elif self.arch is None or self.r is None:
            raise InputError(
                'give an architecture and r, as in "{(0,3,0),(1,3,0)}" -r 2, or --network FILE'
            )
        else:
            self.counts = read_architecture(self.arch)
            self.problem = geonas.Mcc(self.counts.classes, self.r)
            check_size(self.problem, self.counts.blocks)

    def build(self) -> tuple["Network", dict[str, Any]]:
        """The network, and what its fitting has to report."""
        if self.file is not None:
            return geonas.load_network(self.file), {}
        counts, r = self.counts, self.problem.r
        if self.placed == "best":
            best = geonas.best_placement(counts, r, time_limit=self.time_limit)
            bound = {"accuracy": self.problem.accuracy(best.bound), **best.bound._asdict()}
            return best.network, {"optimal": best.optimal, "bound": bound}
        if self.placed == "trained":
            fit = geonas.train_placement(counts, r, seed=self.seed, **given(start=self.train_from))
            return fit.network, {"start_accuracy": fit.start_accuracy, "seed": fit.seed}
        return geonas.build_network(counts, r), {}


def seed_line(fit: dict[str, Any]) -> list[str]:
    """The line that reports a fitting's seed, if it used one."""
    return [f"Seed {fit['seed']}"] if "seed" in fit else []
