"""The settings of a search, apart from the state of any run, and the parts that they name."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from random import Random
from typing import Any, NamedTuple, TypeAlias

from geonas.base import limits
from geonas.base.checks import choice, expect, finite, whole
from geonas.base.errors import InputError, quote
from geonas.base.notes import note
from geonas.placements.base import PLACEMENTS, Placement
from geonas.problem.architecture import Architecture, ArchitectureLike
from geonas.problem.size import check_measure
from geonas.search import parts
from geonas.search.custom.decorators import OwnPart
from geonas.search.custom.evaluators import CustomEvaluator, CustomNoisyEvaluator, NoisyEvaluator
from geonas.search.custom.operators import (
    CustomCrossover,
    CustomMutation,
    CustomParentSelection,
    CustomSelection,
)
from geonas.search.evaluators.base import EVALUATORS, Evaluator
from geonas.search.evaluators.network import NetworkEvaluator, Tabulated
from geonas.search.evaluators.validation import RESAMPLES
from geonas.search.scores import Fitness
from geonas.search.selection import InTurn, Uniformly

Mutation: TypeAlias = OwnPart | Callable[[Architecture, Random], ArchitectureLike]
Crossover: TypeAlias = OwnPart | Callable[[Architecture, Architecture, Random], ArchitectureLike]
Selection: TypeAlias = OwnPart | Callable[[Sequence[Any], Random], Sequence[int]]
ParentSelection: TypeAlias = OwnPart | Callable[[Sequence[Any], Random], int]
EvaluatorLike: TypeAlias = str | NetworkEvaluator | NoisyEvaluator | Callable[..., Fitness]

# The fields that may hold a user's code.
_CUSTOM_FIELDS = ("mutation", "crossover", "selection", "evaluator", "parent_selection", "training")

# The whole numbers among the fields: the least value of each, and its limit.
_NUMBERS = {
    "population": (1, limits.POPULATION),
    "parents": (1, limits.POPULATION),
    "validation": (1, limits.VALIDATION),
    "init_max": (1, limits.COUNT),
    "max_generations": (0, limits.GENERATIONS),
    "train_steps": (0, limits.TRAIN_STEPS),
    "max_blocks": (0, limits.BLOCK_CAP),
}


@dataclass(frozen=True, kw_only=True)
class Algorithm:
    """The settings of ENAS. The default is the paper's (1+1), on tables of the real network.

    A part's parameter follows a colon, as in "bit-wise:4". docs/search.md defines every part.

    Attributes:
        outer: which cells are mutated: "one-bit", "bit-wise[:C]" or "heavy-tailed[:β]".
        inner: how many operations each gets: "local", "global[:K]", "heavy-tailed[:β]" or
            "carving". None means "local", or "carving" under the placement "free".
        population: λ, the offspring in a generation.
        parents: μ. Each offspring then draws its parent. None means λ, with one offspring each.
        crossover: "none", "one-point", "uniform", a `crossover` of your own, or a plain function
            `(parent, mate, rng)` that returns an architecture.
        selection: "best" (as is None), "strict", "comma", "tournament[:K]", "aging[:K]", "gsemo",
            a `selection` of your own, or a plain function `(fitnesses, rng)`, which is given the λ
            offspring's and then the μ parents', and returns the indices of μ survivors.
        parent_selection: who breeds: "in-turn", "uniform", "tournament[:K]", a `parent_selection`
            of your own, or a plain function `(fitnesses, rng)`, which is given the μ parents' and
            returns the index of one. None leaves it to `selection` and `parents`.
        mutation: in place of `outer` and `inner`, a `mutation` of your own, or a plain function
            `(architecture, rng)` that returns an architecture.
        evaluator: "network", "forward", "polygons", "samples", "formula", a `NetworkEvaluator`, a
            `NoisyEvaluator`, or a function `(architecture)` or `(architecture, problem)` that
            returns a `Score` or an accuracy of which 1 is the optimum.
        placement: "paper", "best" or "trained"; or "inherited" or "free", under which an offspring
            inherits its weights. On `Shapes` and `Points` the default means "free".
        train_steps: T, the training steps of each offspring that inherits its weights. None means
            0 under "inherited", and 8 under "free".
        training: a `training` of your own, in place of the built-in step.
        target: the accuracy at which a run ends. None means a perfect network, or under "free"
            0.999, and more for small shapes. On `Points` it means none.
        max_blocks: an offspring with more blocks becomes a copy of its parent.
        validation: score on so many uniform points. None means exact areas.
        resample: when the points are drawn anew: "never" (as is None), "generation" or
            "evaluation".
        block_cost: how many training points a block must earn, where weights are learnt from
            points. None means ln(N)/4 on `Points`, and 0 on a validation set or under "gsemo".
        size: the second objective of "gsemo": "blocks" (as is None) or "neurons".
        init_max: initial counts are uniform in 1..init_max. None means r, or 1 under "free".
        max_generations: the budget. None means no limit for a search that is sure to end, and else
            the default in docs/search.md.
        name: its label in reports, tables and plots. It has no part in the random stream.
    """

    outer: str = "one-bit"
    inner: str | None = None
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
    parent_selection: str | ParentSelection | None = None
    train_steps: int | None = None
    target: float | None = None
    max_blocks: int | None = None
    name: str | None = None
    training: OwnPart | None = None
    block_cost: float | None = None

    def __post_init__(self) -> None:
        _check_custom_code(self)
        for field, value in _in_standard_form(self).items():
            object.__setattr__(self, field, value)
        _check_together(self)


class Parts(NamedTuple):
    """The operators and the evaluator that an algorithm's fields stand for."""

    outer: parts.Mutation
    inner: parts.Inner
    crossover: parts.Crossover
    selection: parts.Selection
    parent_selection: parts.ParentSelection
    evaluator: Evaluator

    @property
    def operators(self) -> tuple[parts.Operator, ...]:
        """Those of the operators that have a part in the search."""
        mutations = (self.outer, self.inner) if self.outer.uses_inner else (self.outer,)
        return *mutations, self.crossover, self.selection, self.parent_selection


def parts_of(algorithm: Algorithm, placement: Placement) -> Parts:
    """An algorithm's parts under a placement, which may be one that a problem implies."""
    usual_inner = placement.default_inner if algorithm.mutation is None else parts.INNERS.default
    mutation = algorithm.outer if algorithm.mutation is None else algorithm.mutation
    survival = parts.SELECTIONS.default if algorithm.selection is None else algorithm.selection
    selection: parts.Selection = _part(survival, parts.SELECTIONS, CustomSelection)
    if algorithm.parent_selection is not None:
        breeding = _part(algorithm.parent_selection, parts.PARENT_SELECTIONS, CustomParentSelection)
    elif selection.parent_selection is not None:
        breeding = selection.parent_selection
    else:
        breeding = InTurn() if algorithm.parents is None else Uniformly()
    return Parts(
        outer=_part(mutation, parts.OUTERS, CustomMutation),
        inner=parts.INNERS.parse(algorithm.inner or usual_inner),
        crossover=_part(algorithm.crossover, parts.CROSSOVERS, CustomCrossover),
        selection=selection,
        parent_selection=breeding,
        evaluator=evaluator_part(algorithm.evaluator, placement),
    )


def _part(value: object, registry: Any, custom: Callable[[Any], Any]) -> Any:
    """A user's function as a `custom` part, or the part that a name stands for."""
    return custom(value) if callable(value) else registry.parse(value)


def evaluator_part(evaluator: object, placement: Placement) -> Evaluator:
    """The part behind any kind of evaluator, if it goes with the placement."""
    part: Evaluator
    if isinstance(evaluator, NetworkEvaluator):
        part = Tabulated(evaluator.edit)
    elif isinstance(evaluator, NoisyEvaluator):
        part = CustomNoisyEvaluator(evaluator)
    else:
        part = _part(evaluator, EVALUATORS, CustomEvaluator)
    part.check_placement(placement)
    return part


def own_sources(algorithm: Algorithm) -> dict[str, Any]:
    """The user's own code in an algorithm, by the field that holds each."""
    values = {field: getattr(algorithm, field) for field in _CUSTOM_FIELDS}
    if isinstance(algorithm.evaluator, NetworkEvaluator):
        values["evaluator"] = algorithm.evaluator.edit
    return {field: code for field, code in values.items() if not isinstance(code, str | None)}


def _check_custom_code(algorithm: Algorithm) -> None:
    for field, code in own_sources(algorithm).items():
        if isinstance(code, OwnPart):
            if code.kind != field:
                raise InputError(f"{field} cannot be the {code!r}")
            code.arguments()  # refuses a parameter that has no value
    if not (algorithm.mutation is None or callable(algorithm.mutation)):
        raise InputError(f"mutation must be a function, not {quote(algorithm.mutation)}")
    if not isinstance(algorithm.training, OwnPart | None):
        raise InputError(
            f"training must be a function under @geonas.training, not {quote(algorithm.training)}"
        )


def _in_standard_form(algorithm: Algorithm) -> dict[str, object]:
    """Each field that is set, checked by itself and in its standard spelling."""
    clean: dict[str, object] = {}
    for field, registry in parts.REGISTRIES.items():
        value = getattr(algorithm, field)
        is_unset = value is None and field == "inner"
        if isinstance(value, str) or not (is_unset or field in _CUSTOM_FIELDS):
            clean[field] = registry.parse(value).spelled
    for field, (least, limit) in _NUMBERS.items():
        value = getattr(algorithm, field)
        if value is not None or field == "population":
            clean[field] = limit.check(whole(field, value, least))
    if clean.get("parents") == clean["population"] == 1:
        clean["parents"] = None  # there is nothing to draw
    if algorithm.resample is not None:
        clean["resample"] = choice("resample", algorithm.resample, RESAMPLES)
    if algorithm.size is not None:
        clean["size"] = check_measure(algorithm.size)
    if algorithm.target is not None:
        clean["target"] = _checked_target(algorithm.target)
    if algorithm.block_cost is not None:
        clean["block_cost"] = cost = finite("block_cost", algorithm.block_cost)
        if not 0 <= cost <= limits.POINTS.most:
            raise InputError(f"block_cost must be a number of points, from 0, not {cost:g}")
    if algorithm.name is not None:
        expect("name", algorithm.name, str, '"my search"')
        clean["name"] = algorithm.name.strip() or None
    return clean


def _checked_target(value: object) -> float:
    target = finite("target", value)
    if not 0 < target <= 1:
        raise InputError(
            f"target must be an accuracy above 0 and at most 1, such as 0.999, not {quote(value)}"
        )
    return target


def _check_together(algorithm: Algorithm) -> None:
    """Refuse fields that do not go together on any problem, and note those that do nothing."""
    chosen = parts_of(algorithm, PLACEMENTS.parse(algorithm.placement))
    if chosen.selection.archives:
        _check_archive(algorithm, chosen)
    else:
        _check_population(algorithm, chosen)
    if algorithm.validation is None and algorithm.resample is not None:
        raise InputError("resample goes with validation, the number of points")
    if algorithm.validation is not None and not chosen.evaluator.takes_points:
        raise InputError("validation needs the evaluator network or forward, which know the faces")
    _note_unused_mutations(algorithm, chosen.outer)


def _check_population(algorithm: Algorithm, chosen: Parts) -> None:
    parents = algorithm.parents or algorithm.population
    chosen.selection.check_sizes(parents, algorithm.population)
    chosen.parent_selection.check_sizes(parents, algorithm.population)
    if chosen.crossover.mates and parents == 1:
        field = "population" if algorithm.parents is None else "parents"
        raise InputError(f"crossover needs a mate: set {field} to 2 or more, not 1")
    if algorithm.size is not None:
        raise InputError("size is the second objective of the selection gsemo, and goes with it")
    if algorithm.parent_selection is not None and chosen.selection.parent_selection is not None:
        note(f"parent_selection takes the place of the tournament of {chosen.selection.spelled}")


def _check_archive(algorithm: Algorithm, chosen: Parts) -> None:
    reason = "selection gsemo has as many parents as its archive has members"
    if algorithm.parents is not None:
        raise InputError(f"{reason}. Leave out parents")
    if isinstance(chosen.parent_selection, InTurn):
        raise InputError(f"{reason}, so they cannot breed in-turn. Leave out parent_selection")


def _note_unused_mutations(algorithm: Algorithm, mutation: parts.Mutation) -> None:
    unused = []
    if algorithm.mutation is not None and algorithm.outer != parts.OUTERS.default:
        unused.append(f"outer={algorithm.outer}")
    if not mutation.uses_inner and algorithm.inner not in (None, parts.INNERS.default):
        unused.append(f"inner={algorithm.inner}")
    if unused:
        note(
            f"{' and '.join(unused)} will mutate nothing, as the mutation "
            f"{mutation.spelled.removeprefix('custom:')} does all of that. It only gives the runs "
            "another random stream, which their label does not show"
        )
