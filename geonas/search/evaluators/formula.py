"""The evaluator `formula`: Lemma 3.2, cell by cell."""

from dataclasses import dataclass
from typing import Any

from geonas.compiling.kernels import Vector, compilable, zeros
from geonas.placements.base import Placement
from geonas.problem.disk import Problem
from geonas.problem.formula import cell_score, cell_terms
from geonas.problem.mcc import need_formula
from geonas.search.candidate import Candidate
from geonas.search.evaluators.base import EVALUATORS, Evaluator
from geonas.search.evaluators.runs import Incremental
from geonas.search.evaluators.validation import NoPoints, Sampling
from geonas.search.individuals import counts_of
from geonas.search.scores import pack

compilable(cell_terms)
compilable(cell_score)


@compilable
@dataclass
class FormulaScorer:
    """The `CountScorer` of Lemma 3.2, which is a sum with one term for each cell.

    Attributes:
        total: the packed score.
        points: the formula knows no faces, and so has no validation set.
        r: that of Mcc.
        triangle_worth: what a triangle adds to a packed score.
        terms: what each cell adds to it now.
    """

    total: int
    points: NoPoints
    r: int
    triangle_worth: int
    terms: Vector

    def term(self, cell: int, a: int, b: int, c: int) -> int:
        """What a cell with these counts would add to the packed score."""
        is_last = cell == len(self.terms) - 1
        triangles, segments = cell_score(a, b, c, self.r, is_last)
        return triangles * self.triangle_worth + segments

    def put(self, cell: int, a: int, b: int, c: int) -> None:
        term = self.term(cell, a, b, c)
        self.total += term - self.terms[cell]
        self.terms[cell] = term

    def gain(self, x: Candidate) -> int:
        gain = 0
        for entry in range(x.changed):
            cell, old_a, old_b, old_c = x.logged(entry)
            a, b, c = counts_of(x.genes, cell)
            gain += self.term(cell, a, b, c) - self.term(cell, old_a, old_b, old_c)
        return gain


@EVALUATORS.register
@dataclass(frozen=True)
class Formula(Evaluator):
    """Lemma 3.2, with no network."""

    name = "formula"
    order = 4
    measures_network = False
    seconds = 3e-5

    def check(self, problem: Problem, placement: Placement, blocks: int) -> None:
        need_formula(problem, "the evaluator formula", "Use the evaluator network or forward")

    def compiles_under(self, placement: Placement) -> bool:
        return True

    def count_scorer(self, problem: Problem, points: Any) -> FormulaScorer:
        # With no blocks everything is class M, which has 2r triangles and 2r segments.
        empty_network = pack(problem, (2 * problem.r, 2 * problem.r))
        return FormulaScorer(
            total=empty_network,
            points=points,
            r=problem.r,
            triangle_worth=pack(problem, (1, 0)),
            terms=zeros(problem.classes - 1),
        )

    def run_evaluator(
        self, problem: Problem, placement: Placement, sampling: Sampling | None = None
    ) -> Incremental:
        return Incremental(problem, self.count_scorer(problem, NoPoints()))
