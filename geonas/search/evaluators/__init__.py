"""Evaluators, a file for each: the ways to give an architecture a fitness."""

from geonas.problem.disk import Problem
from geonas.search.evaluators.network import NetworkEvaluator as NetworkEvaluator
from geonas.search.gauge import accuracy_of as accuracy_of
from geonas.search.parts import EVALUATORS


def check_fits(problem: Problem, evaluator: str, placement: str, blocks: int = 0) -> None:
    """Refuse a problem, or a number of blocks, that is too large for the evaluator."""
    EVALUATORS.parse(evaluator).check(problem, placement, blocks)
