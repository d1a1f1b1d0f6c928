"""Keeping the best μ: the one rule of acceptance, which every built-in selection sets up."""

from typing import Any, NamedTuple

from geonas.compiling.kernels import Vector, compilable
from geonas.streams.rng import Rng
from geonas.streams.splitmix import below


@compilable
class Truncation(NamedTuple):
    """The best μ survive. Nothing is drawn unless equals compete."""

    keeps_parents: bool
    offspring_first: bool  # among equals

    def accepts(self, offspring: Any, parent: Any) -> Any:
        """Whether an offspring goes before a parent."""
        tie = (offspring == parent) & self.offspring_first
        return (offspring > parent) | tie | (not self.keeps_parents)

    def survive(self, scores: Vector, survivors: Vector, rng: Rng) -> None:
        places, size = len(survivors), len(scores) - len(survivors)
        if len(scores) == 2:
            survivors[0] = 0 if self.accepts(scores[0], scores[1]) else 1
            return
        end = len(scores) if self.keeps_parents else size
        # The cut is the μ-th best score: the highest that at least μ reach.
        cut = scores[end - 1]
        for i in range(end - places, end - 1):
            cut = min(cut, scores[i])
        while True:
            above, step = 0, cut
            for i in range(end):
                if scores[i] > cut:
                    step = scores[i] if above == 0 else min(step, scores[i])
                    above += 1
            if above < places:
                break
            cut = step

        equal_offspring = equal_parents = 0
        for i in range(size):
            equal_offspring += scores[i] == cut
        for i in range(size, end):
            equal_parents += scores[i] == cut
        places -= above
        young = min(equal_offspring, places if self.accepts(cut, cut) else places - equal_parents)
        chosen, young = 0, max(0, young)
        for first, last, equal, free in (
            (0, size, equal_offspring, young),
            (size, end, equal_parents, places - young),
        ):
            for i in range(first, last):
                survives = scores[i] > cut
                if scores[i] == cut:  # selection sampling: `free` of the `equal` that remain
                    survives = free >= equal or (free > 0 and below(rng.state, equal) < free)
                    free -= survives
                    equal -= 1
                if survives:
                    survivors[chosen] = i
                    chosen += 1
