"""A search for accuracy against size, which keeps an archive: GSEMO."""

from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, Any

import numpy as np

from geonas.base import limits
from geonas.base.arrays import Ints
from geonas.base.errors import InputError
from geonas.compiling.kernels import zeros
from geonas.problem.disk import Problem
from geonas.problem.front import check_front_size, pareto_front
from geonas.problem.size import SIZES, size_of
from geonas.search.engine.breeding import Breeder
from geonas.search.engine.log import Log
from geonas.search.engine.loops.archiving import UNKNOWN_FRONT, Archiving
from geonas.search.engine.loops.base import Loop
from geonas.search.engine.plain_archive import PlainArchive
from geonas.search.individuals import Individual
from geonas.search.offspring import from_genes
from geonas.search.outcome import Outcome, exact_pair
from geonas.search.records import run_record
from geonas.search.regimes.exact import DEFAULT_BUDGET, Regime
from geonas.search.result import ArchiveResult, Member
from geonas.search.scores import Fitness, FitnessScale, accuracy_of, pack, packed_scale
from geonas.search.selection.gsemo import new_archive
from geonas.search.useful_counts import plainest_optimum

if TYPE_CHECKING:
    from geonas.search.asktell import Search
    from geonas.search.plan import SearchPlan

FRONT_BUDGET = 1_000_000_000
"""The generations of a search for a known front, some point of which a mutation may never reach."""

_AUDIT_EVERY = 64  # members of an archive


class ParetoRegime(Regime):
    """Its goal is the whole exact front, where that is known. Elsewhere it runs to its budget."""

    result_type = ArchiveResult
    size: str

    def __init__(self, plan: "SearchPlan", size: str) -> None:
        super().__init__(plan)
        self.size = size
        if plan.placement.inherits:
            raise InputError(
                f"selection gsemo does not go with the placement {plan.placement.name}: it would "
                "have no front to reach, and its archive holds counts alone. To trade accuracy "
                "against size, sweep over max_blocks"
            )
        cells = plan.problem.classes - 1
        limits.POPULATION_CELLS.check(plan.problem.n * cells, "GSEMO keeps about n members")
        if self.knows_front:
            check_front_size(plan.problem, size)

    @property
    def knows_front(self) -> bool:
        """Whether Lemma 3.2 gives the front. It does not give that of neurons under a cap."""
        cap_is_on_size = self.plan.algorithm.max_blocks is None or self.size == "blocks"
        return self.plan.follows_lemma and cap_is_on_size

    @cached_property
    def front(self) -> Ints:
        """For each size, the packed score of the front's point there, or −1. Empty if unknown."""
        if not self.knows_front:
            return zeros(0)
        cap = self.plan.algorithm.max_blocks
        scores = _front_scores(self.plan.problem, self.size)
        return scores if cap is None else scores[: cap + 1]

    @cached_property
    def front_points(self) -> list[tuple[int, int]]:
        """The size and the packed score of each point of the front."""
        return [(size, score) for size, score in enumerate(self.front.tolist()) if score >= 0]

    @property
    def reference(self) -> int:
        """The size at which the hypervolume ends: one more than that of the plainest optimum."""
        return 1 + size_of(plainest_optimum(self.plan.problem).tolist(), self.size)

    @property
    def default_budget(self) -> int:
        return FRONT_BUDGET if self.knows_front and not self.plan.own else DEFAULT_BUDGET

    @property
    def slowdown(self) -> float:
        """Each of about n members gets a share of the mutations."""
        return 5 * self.plan.problem.n

    @property
    def record_type(self) -> np.dtype[np.void]:
        return run_record(archives=True)

    def compiled_loop(self, breeder: Breeder, selection: Any, scorer: Any, growth: int) -> Loop:
        room = growth * self.reference
        return Archiving(
            archive=new_archive(room),
            genes=zeros(room, self.plan.genes),
            weights=SIZES[self.size],
            front=self.front,
            front_points=len(self.front_points) if self.knows_front else UNKNOWN_FRONT,
            points_found=zeros(1),
            scale=packed_scale(self.plan.problem),
            reference=self.reference,
        )

    def compiled_details(self, loop: Archiving, log: Log) -> dict[str, Any]:
        archive = loop.archive
        members = []
        for place in range(archive.length[0]):
            architecture = from_genes([int(count) for count in loop.genes[archive.rows[place]]])
            members.append((architecture, loop.scale.fitness(archive.scores[place])))
        return {"archive": members, "hypervolume": float(log.runs.hypervolume[0])}

    def plain_population(self, breeder: Breeder, selection: Any) -> PlainArchive:
        return PlainArchive(breeder, selection, self.size)

    def has_met_goal(self, search: "Search") -> bool:
        if not self.knows_front or len(search.parents) != len(self.front_points):
            return False
        members = zip(search.population.archive.sizes, search.fitnesses, strict=False)
        problem = self.plan.problem
        return self.front_points == [(size, pack(problem, fitness)) for size, fitness in members]

    def plain_details(self, search: "Search") -> dict[str, Any]:
        scale = FitnessScale(self.plan.problem)
        return super().plain_details(search) | {
            "archive": list(zip(search.parents, search.fitnesses, strict=True)),
            "hypervolume": search.population.archive.hypervolume(scale, self.reference),
        }

    def further_fields(self, outcome: Outcome) -> dict[str, Any]:
        members = tuple(
            Member(
                size=size_of(architecture, self.size),
                accuracy=accuracy_of(self.plan.problem, fitness),
                score=exact_pair(fitness),
                architecture=architecture,
            )
            for architecture, fitness in outcome.archive
        )
        return {
            "size": self.size,
            "archive": members,
            "hypervolume": outcome.hypervolume,
            "reference": self.reference,
        }

    def further_claims(self, result: Any) -> list[tuple[Individual, Fitness]]:
        sample = result.archive[::_AUDIT_EVERY]
        return [(Individual(member.architecture), member.score) for member in sample]


@lru_cache(maxsize=8)
def _front_scores(problem: Problem, size: str) -> Ints:
    points = pareto_front(problem, size).points
    scores = np.full(points[-1].size + 1, -1)
    for point in points:
        scores[point.size] = pack(problem, point.score)
    return scores
