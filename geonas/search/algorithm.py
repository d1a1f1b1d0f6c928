"""The settings of a search, apart from the state of any run, and the parts that they name."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from random import Random
from typing import Any, NamedTuple, TypeAlias

from geonas.base import limits
from geonas.base.checks import choice, whole
from geonas.base.errors import InputError, quote
from geonas.network.placement import PLACEMENTS
from geonas.problem.architecture import Architecture, ArchitectureLike
from geonas.problem.size import check_measure
from geonas.search import parts
from geonas.search.custom.decorators import OwnPart
from geonas.search.custom.evaluators import NoisyEvaluator, OwnEvaluator
from geonas.search.custom.operators import OwnCrossover, OwnMutation, OwnSelection
from geonas.search.evaluators.network import NetworkEvaluator, Tabulated
from geonas.search.evaluators.validation import RESAMPLES, Sampling
from geonas.search.scores import Fitness

Mutation: TypeAlias = OwnPart | Callable[[Architecture, Random], ArchitectureLike]
Crossover: TypeAlias = OwnPart | Callable[[Architecture, Architecture, Random], ArchitectureLike]
Selection: TypeAlias = OwnPart | Callable[[Sequence[Any], Random], Sequence[int]]
EvaluatorLike: TypeAlias = (
    str | NetworkEvaluator | NoisyEvaluator | Callable[[Architecture], Fitness]
)


@dataclass(frozen=True, kw_only=True)
class Algorithm:
    """The settings of ENAS. The default is the paper's (1+1), on tables of the real network.

    A part's parameter follows a colon, as in "bit-wise:4". docs/search.md defines every part.

    Attributes:
        outer: which cells are mutated: "one-bit", "bit-wise[:C]" or "heavy-tailed[:β]".
        inner: how many operations each gets: "local", "global[:K]" or "heavy-tailed[:β]".
        population: λ, the offspring in a generation.
        parents: μ. Each offspring then draws its parent. None means λ, with one offspring each.
        crossover: "none", "one-point", "uniform", a `crossover` of your own, or a plain function
            `(parent, mate, rng)` that returns an architecture.
        selection: "best" (as is None), "strict", "comma", "tournament[:K]", "gsemo", a `selection`
            of your own, or a plain function `(fitnesses, rng)`, which is given the λ offspring's
            and then the μ parents', and returns the indices of μ survivors.
        mutation: in place of `outer` and `inner`, a `mutation` of your own, or a plain function
            `(architecture, rng)` that returns an architecture.
        evaluator: "network", "forward", "polygons", "samples", "formula", a `NetworkEvaluator`, a
            `NoisyEvaluator`, or a function `(architecture)` that returns a `Score` or an accuracy
            of which 1 is the optimum.
        placement: "paper", "best" or "trained".
        validation: score on so many uniform points. None means exact areas.
        resample: when the points are drawn anew: "never" (as is None), "generation" or
            "evaluation".
        size: the second objective of "gsemo": "blocks" (as is None) or "neurons".
        init_max: initial counts are uniform in 1..init_max. None means r.
        max_generations: the budget. None means no limit, or a million for a search that might
            never end, and 10⁹ for "gsemo" with an exact front.
    """

    outer: str = "one-bit"
    inner: str = "local"
    population: int = 1
    crossover: str | Crossover = "none"
    evaluator: EvaluatorLike = "network"
    placement: str = "paper"
    init_max: int | None = None
    max_generations: int | None = None
    mutation: Mutation | None = None
    selection: str | Selection | None = None
    parents: int | None = None
    validation: int | None = None
    resample: str | None = None
    size: str | None = None

    def __post_init__(self) -> None:
        for name, value in _cleaned(self).items():
            object.__setattr__(self, name, value)
        _check_together(self)


class Parts(NamedTuple):
    """What an algorithm's fields stand for."""

    outer: parts.Outer
    inner: parts.Inner
    crossover: parts.Crossover
    selection: parts.Selection
    evaluator: parts.Evaluator


def parts_of(algorithm: Algorithm) -> Parts:
    """An algorithm's parts."""
    crossover, selection = algorithm.crossover, algorithm.selection or parts.SELECTIONS.default
    return Parts(
        OwnMutation(algorithm.mutation)
        if algorithm.mutation is not None
        else parts.OUTERS.parse(algorithm.outer),
        parts.INNERS.parse(algorithm.inner),
        OwnCrossover(crossover) if callable(crossover) else parts.CROSSOVERS.parse(crossover),
        OwnSelection(selection) if callable(selection) else parts.SELECTIONS.parse(selection),
        evaluator_part(algorithm.evaluator, algorithm.placement),
    )


def evaluator_part(evaluator: object, placement: str) -> parts.Evaluator:
    """The part behind any kind of evaluator, if it goes with the placement."""
    part: parts.Evaluator
    if isinstance(evaluator, NetworkEvaluator):
        part = Tabulated(evaluator.edit)
    elif callable(evaluator) or isinstance(evaluator, NoisyEvaluator):
        part = OwnEvaluator(evaluator)
    else:
        part = parts.EVALUATORS.parse(evaluator)
    if placement != "paper" and not (part.fits and isinstance(evaluator, str)):
        fitting = ", ".join(variant.name for variant in parts.EVALUATORS if variant.fits)
        raise InputError(
            f"placement {placement} needs an evaluator that measures the fitted network: {fitting}"
        )
    return part


def own_sources(algorithm: Algorithm) -> dict[str, Any]:
    """The user's own code in an algorithm, by the field that holds each."""
    held = {name: getattr(algorithm, name) for name in ("mutation", "crossover", "selection")}
    evaluator = algorithm.evaluator
    held["evaluator"] = evaluator.edit if isinstance(evaluator, NetworkEvaluator) else evaluator
    return {name: code for name, code in held.items() if not isinstance(code, str | None)}


def sampling_of(algorithm: Algorithm) -> Sampling | None:
    """The validation set's settings, if there is one."""
    if algorithm.validation is None:
        return None
    return Sampling(algorithm.validation, algorithm.resample or RESAMPLES[0])


def is_noisy(algorithm: Algorithm) -> bool:
    """Whether the search is known to see something other than the true fitness."""
    return algorithm.validation is not None or isinstance(algorithm.evaluator, NoisyEvaluator)


def rescores(algorithm: Algorithm) -> bool:
    """Whether the parents are scored again in each generation."""
    sampling, evaluator = sampling_of(algorithm), algorithm.evaluator
    return (
        sampling.rescores
        if sampling
        else isinstance(evaluator, NoisyEvaluator) and evaluator.rescore
    )


def _cleaned(algorithm: Algorithm) -> dict[str, object]:
    """Each field that is set, checked by itself and in its standard spelling."""
    clean: dict[str, object] = {"placement": choice("placement", algorithm.placement, PLACEMENTS)}
    for name, code in own_sources(algorithm).items():
        if isinstance(code, OwnPart) and code.kind != name:
            raise InputError(f"{name} cannot be the {code!r}")
        if isinstance(code, OwnPart):
            code.arguments()
    if not (algorithm.mutation is None or callable(algorithm.mutation)):
        raise InputError(f"mutation must be a function, not {quote(algorithm.mutation)}")
    for name, registry in parts.REGISTRIES.items():
        value = getattr(algorithm, name)
        if isinstance(value, str) or name in ("outer", "inner"):
            clean[name] = registry.parse(value).spelled
    for name, least, limit in (
        ("population", 1, limits.POPULATION),
        ("parents", 1, limits.POPULATION),
        ("validation", 1, limits.VALIDATION),
        ("init_max", 1, limits.COUNT),
        ("max_generations", 0, limits.GENERATIONS),
    ):
        if getattr(algorithm, name) is not None or name == "population":
            clean[name] = limit.check(whole(name, getattr(algorithm, name), least))
    if clean.get("parents") == clean["population"] == 1:
        clean["parents"] = None  # there is nothing to draw
    if algorithm.resample is not None:
        clean["resample"] = choice("resample", algorithm.resample, RESAMPLES)
    if algorithm.size is not None:
        clean["size"] = check_measure(algorithm.size)
    return clean


def _check_together(algorithm: Algorithm) -> None:
    made, parents = parts_of(algorithm), algorithm.parents or algorithm.population
    made.selection.check(parents, algorithm.population)
    if made.crossover.mates and parents == 1:
        name = "population" if algorithm.parents is None else "parents"
        raise InputError(f"crossover needs a mate: set {name} to 2 or more, not 1")
    if algorithm.validation is None and algorithm.resample is not None:
        raise InputError("resample goes with validation, the number of points")
    if algorithm.validation is not None and not made.evaluator.takes_points(algorithm.placement):
        raise InputError("validation needs the evaluator network or forward, which know the faces")
    if algorithm.size is not None and not made.selection.archives:
        raise InputError("size is the second objective of the selection gsemo, and goes with it")
    if made.selection.archives and is_noisy(algorithm):
        raise InputError("selection gsemo compares exact scores: leave out validation and noise")
