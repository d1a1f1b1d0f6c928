"""Evaluators: the ways to give an architecture a fitness."""

from collections.abc import Callable
from functools import lru_cache
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

from geonas.base.checks import choice, finite, whole
from geonas.base.errors import InputError
from geonas.network.placement import PLACEMENTS, check_size
from geonas.problem.architecture import Architecture
from geonas.problem.disk import Score
from geonas.problem.mcc import Mcc
from geonas.search.scorers import (
    FormulaScorer,
    NetworkScorer,
    formula_scorer,
    put_formula_cell,
    put_network_cell,
    unpack,
)

if TYPE_CHECKING:
    from geonas.network.classifier import Network

EVALUATORS = ("network", "polygons", "samples", "formula")

Fitness: TypeAlias = Score | float
"""An exact pair, or an accuracy. Higher is better."""
Evaluator: TypeAlias = Callable[[Architecture], Fitness]
Scorer: TypeAlias = FormulaScorer | NetworkScorer

_SAMPLES_PER_FACE = 8
_REMEMBERED_CELLS = 2**22


class NetworkEvaluator:
    """The `network` evaluator for a network with weights of your own.

    `edit` changes, in place, a network that holds every block that the paper placement can use.
    Faces are judged by their probes, so an edit that splits a face is refused.

    >>> def deafen(network):
    ...     network.hidden.weight[0] = 0
    >>> print(NetworkEvaluator(deafen).bind(Mcc(3, 2))(Architecture("2,2,2;2,2,2")))
    (8, 8)
    """

    def __init__(self, edit: Callable[["Network"], object]) -> None:
        self.edit = edit

    def bind(self, problem: Mcc) -> Evaluator:
        """A function that scores architectures of this problem."""
        return make_evaluator(problem, self, "paper")


EvaluatorLike: TypeAlias = str | NetworkEvaluator | Evaluator


def check_evaluator(evaluator: object, placement: object) -> tuple[EvaluatorLike, str]:
    """An evaluator and a placement that go together, each in its standard spelling."""
    placed = choice("placement", placement, PLACEMENTS)
    own = callable(evaluator) or isinstance(evaluator, NetworkEvaluator)
    clean: Any = evaluator if own else choice("evaluator", evaluator, EVALUATORS)
    if placed != "paper" and (own or clean == "formula"):
        raise InputError(
            f"placement {placed} needs the evaluator network, polygons or samples, which measure "
            "the fitted network"
        )
    return clean, placed


def check_fits(problem: Mcc, evaluator: EvaluatorLike, placement: str, blocks: int = 0) -> None:
    """Refuse a problem, or a number of blocks, that is too large for the evaluator."""
    if evaluator != "formula" and not callable(evaluator):
        check_size(problem, 6 * problem.r * (problem.classes - 1))
        check_size(problem, 0 if has_scorer(evaluator, placement) else blocks)
    if placement == "trained":
        from geonas.fitting.trained import check_trainable

        check_trainable(problem, blocks)


def has_scorer(evaluator: EvaluatorLike, placement: str) -> bool:
    """Whether the evaluator is an incremental scorer, which the compiled loop can run."""
    named = evaluator in ("formula", "network")
    return placement == "paper" and (named or isinstance(evaluator, NetworkEvaluator))


def make_scorer(problem: Mcc, evaluator: EvaluatorLike) -> Scorer:
    """A scorer that holds the architecture with no blocks. Its vectors may be lists or arrays."""
    if evaluator == "formula":
        return formula_scorer(problem)
    from geonas.search.tabulate import standard_tables, tabulate

    edited = isinstance(evaluator, NetworkEvaluator)
    tables = tabulate(problem, evaluator.edit) if edited else standard_tables(problem)  # type: ignore[union-attr]
    in_triangle = np.arange(len(tables.right)) < tables.entry[problem.n]
    worth = tables.right * np.where(in_triangle, problem.n + 1, 1)
    return NetworkScorer(
        [int(worth[tables.entry].sum())],
        problem.r,
        *tables[:4],
        worth=worth,
        entry=tables.entry,
        cover=np.zeros_like(tables.link_face),
        counts=[0] * 3 * (problem.classes - 1),
        spans=[0] * 12 * (problem.classes - 1),
    )


def copy_vectors(record: Any, convert: Callable[[Any], Any]) -> Any:
    """A copy of a named tuple, with each of its vectors converted."""
    return type(record)(*(part if isinstance(part, int) else convert(part) for part in record))


def make_evaluator(problem: Mcc, evaluator: EvaluatorLike, placement: str) -> Evaluator:
    """The function that scores architectures of one problem."""
    check_fits(problem, evaluator, placement)
    if callable(evaluator):
        return lambda architecture: check_fitness(evaluator(architecture))
    if has_scorer(evaluator, placement):
        return _incremental(problem, make_scorer(problem, evaluator))
    return _measured(problem, str(evaluator), placement)


def check_fitness(value: object) -> Fitness:
    """A user's fitness as a `Score` or a float."""
    if isinstance(value, tuple) and len(value) == 2:
        return Score(*(whole("each half of the evaluator's pair", half) for half in value))
    accuracy = finite("the evaluator's fitness (a Score or an accuracy)", value)
    if accuracy > 1 + 1e-9:
        raise InputError(
            f"the evaluator gave {accuracy:g}, but an accuracy is at most 1, the optimum. Scale "
            "it, or drive a Search by ask and tell, which takes any fitness"
        )
    return accuracy


def accuracy_of(problem: Mcc, fitness: Fitness) -> float:
    """A fitness as a share of the disk."""
    return problem.accuracy(fitness) if isinstance(fitness, Score) else fitness


def _incremental(problem: Mcc, scorer: Scorer) -> Evaluator:
    scorer = copy_vectors(scorer, lambda vector: np.asarray(vector).tolist())
    put: Any = put_formula_cell if isinstance(scorer, FormulaScorer) else put_network_cell
    held = [(0, 0, 0)] * (problem.classes - 1)

    def evaluate(architecture: Architecture) -> Score:
        for cell, counts in enumerate(architecture):
            if counts != held[cell]:
                put(scorer, cell, *counts)
                held[cell] = counts
        return unpack(problem, scorer.total[0])

    return evaluate


@lru_cache(maxsize=4)
def _measured(problem: Mcc, evaluator: str, placement: str) -> Evaluator:
    """Build and measure each architecture once. Training and sampling use the fixed seed 0."""
    from geonas.fitting.build import build_network
    from geonas.measure.polygons import measure_polygons
    from geonas.measure.probes import measure_probes
    from geonas.measure.samples import measure_samples
    from geonas.network.classifier import PaperNetworks

    paper = PaperNetworks(problem)

    @lru_cache(maxsize=_REMEMBERED_CELLS // problem.classes)
    def evaluate(architecture: Architecture) -> Fitness:
        if placement == "paper":
            network = paper(architecture)
        else:
            network = build_network(architecture, problem.r, placement)
        if placement == "trained":  # faces may be split, so there is no pair; keep ties exact
            return round(measure_polygons(network).accuracy, 13)
        if evaluator == "samples":
            samples = measure_samples(network, 2 * problem.n * _SAMPLES_PER_FACE, seed=0)
            return samples.score or samples.accuracy
        return (measure_polygons if evaluator == "polygons" else measure_probes)(network).score

    return evaluate
