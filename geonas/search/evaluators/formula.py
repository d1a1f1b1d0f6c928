"""The evaluator `formula`: Lemma 3.2, cell by cell."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from geonas.compiling.kernels import Vector, compilable, zeros
from geonas.problem.disk import Problem
from geonas.problem.formula import cell_score, cell_terms
from geonas.problem.mcc import need_formula
from geonas.search.evaluators.base import Incremental
from geonas.search.evaluators.validation import ExactAreas
from geonas.search.offspring import CHANGED, Offspring, counts_of, logged
from geonas.search.parts import EVALUATORS, Evaluator
from geonas.search.scores import pack

compilable(cell_terms)
compilable(cell_score)


@compilable
class FormulaScorer(NamedTuple):
    """A sum over the cells."""

    total: Vector
    points: ExactAreas
    r: int
    weight: int  # of a triangle
    parts: Vector  # what each cell adds

    def part(self, cell: int, a: int, b: int, c: int) -> int:
        """What a cell with these counts would add to the packed score."""
        triangles, segments = cell_score(a, b, c, self.r, cell == len(self.parts) - 1)
        return triangles * self.weight + segments

    def put(self, cell: int, a: int, b: int, c: int) -> None:
        part = self.part(cell, a, b, c)
        self.total[0] += part - self.parts[cell]
        self.parts[cell] = part

    def gain(self, x: Offspring) -> int:
        gain = 0
        for entry in range(x.status[CHANGED]):
            cell, a, b, c = logged(x, entry)
            gain -= self.part(cell, a, b, c)
            a, b, c = counts_of(x.genes, cell)
            gain += self.part(cell, a, b, c)
        return gain


@EVALUATORS.register
@dataclass(frozen=True)
class Formula(Evaluator):
    """Lemma 3.2, with no network."""

    name = "formula"
    order = 4
    fits = False
    seconds = 3e-5

    def check(self, problem: Problem, placement: str, blocks: int) -> None:
        need_formula(problem, "the evaluator formula", "Use the evaluator network or forward")

    def is_incremental(self, placement: str) -> bool:
        return True

    def scorer(self, problem: Problem, points: Any) -> FormulaScorer:
        empty = np.array([pack(problem, (2 * problem.r, 2 * problem.r))])
        return FormulaScorer(empty, points, problem.r, problem.n + 1, zeros(problem.classes - 1))

    def bind(self, problem: Problem, placement: str) -> Incremental:
        return Incremental(problem, self.scorer(problem, ExactAreas()))
