"""A problem and an algorithm as plain values, the way a result file holds them."""

import math
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import KW_ONLY, dataclass, field, fields, replace
from typing import Any

from geonas.base.errors import InputError
from geonas.base.notes import collected_notes
from geonas.experiments.words import CUSTOM, WORDINGS, Word, Words
from geonas.placements.base import InheritingPlacement
from geonas.problem.disk import Problem
from geonas.problem.mcc import Mcc
from geonas.search.algorithm import Algorithm
from geonas.search.custom.identity import Value, arguments, digest, held_values, name_of
from geonas.search.evaluators.network import NetworkEvaluator
from geonas.search.parts import REGISTRIES, Selection
from geonas.search.plan import DEFAULT_BUDGET, FRONT_BUDGET, SearchPlan, default_block_cost
from geonas.search.records import Cost, run_record
from geonas.search.selection import Best

HELD = "held"
"""In place of a field, for a value in a user's closure or object, which no name shows."""

_DIGEST = "own:"  # begins a `code`. Formats 1 to 3 hold digests of another kind, without it


@dataclass(frozen=True)
class Setting:
    """One point of a grid. A user's own function stands as "custom:" and its name.

    Two settings are equal if they make the same runs, whatever they are called.

    Attributes:
        classes: M.
        r: that of Mcc; for another labelling ⌈n / 2M⌉, and for shapes 1.
        outer: as in `Algorithm`, with defaults filled in. So are `inner`, `population`, `parents`,
            `crossover`, `selection`, `parent_selection`, `evaluator`, `placement`, `train_steps`,
            `training`, `block_cost`, `target`, `max_blocks`, `validation`, `size`,
            `init_max` and `max_generations`. `train_steps` is None unless weights are inherited.
        code: a digest of a user's functions, so that results of two versions of one never mix.
            Those of one sweep that have the same digest are numbered, after a #.
        resample: for a `NoisyEvaluator`, "evaluation" if it scores parents again, else "never".
        labelling: the name of a problem other than Mcc. No two problems of a report share one.
        tag: what tells it from another setting of the report that has the same label otherwise.
        name: the algorithm's, if it was given one. It is then the label.
        imperfect_optimum: whether a run reached the optimum of a user's evaluator on a network
            that is not perfect. Its accuracies and successes are the evaluator's own.
        unrepeatable: whether a run that was made twice from one seed came out differently.
    """

    classes: int
    r: int
    outer: str
    inner: str
    population: int
    crossover: str
    evaluator: str
    selection: str
    placement: str
    init_max: int
    max_generations: int | None
    code: str
    _: KW_ONLY
    parents: int | None = None
    validation: int | None = None
    resample: str | None = None
    size: str | None = None
    labelling: str | None = field(default=None, compare=False)
    tag: str = field(default="", compare=False)
    train_steps: int | None = None
    target: float | None = None
    max_blocks: int | None = None
    parent_selection: str | None = None
    training: str | None = None
    block_cost: float | None = None
    name: str | None = field(default=None, compare=False)
    imperfect_optimum: bool = field(default=False, compare=False)
    unrepeatable: bool = field(default=False, compare=False)
    # The problem itself, unless it is Mcc.
    labels: Problem | None = field(default=None, repr=False)
    # The parameters of a user's code: the field that holds the code or `HELD`, a name and a value.
    parameters: tuple[tuple[str, str, Value], ...] = field(default=(), repr=False, compare=False)

    def may_have_code_of(self, other: "Setting") -> bool:
        """Whether the code of a stored setting may be another's. Only a replay can tell."""
        if self.code.startswith(_DIGEST):
            return self.code.partition("#")[0] == other.code.partition("#")[0]
        for _, name, value in self.parameters:
            theirs = [each for _, other_name, each in other.parameters if other_name == name]
            is_comparable = isinstance(value, float | int) and not math.isnan(value)
            if is_comparable and theirs and value not in theirs:
                return False
        return True

    @property
    def problem(self) -> Problem:
        """The problem that was searched."""
        return self.labels or Mcc(self.classes, self.r)

    @property
    def problem_name(self) -> str:
        """What tables and figures call the problem."""
        return self.labelling or str(self.problem)

    @property
    def inherits(self) -> bool:
        """Whether offspring inherit their weights."""
        return self.train_steps is not None

    @property
    def label(self) -> str:
        """The algorithm in a few words, or its `name`."""
        said = [self.name] if self.name else [word.label for word in self.words().values()]
        return " ".join(filter(None, [*said, self.tag]))

    def words(self, along: tuple[str, str] = ("", "")) -> Words:
        """A word for each field in `WORDINGS`.

        Args:
            along: the field and the symbol of a parameter along which a curve runs. In a word's
                text, that symbol stands in place of its value.
        """
        axis, symbol = along
        unlabelled = self._unlabelled_fields()
        words = {}
        for name, wording in WORDINGS.items():
            value = getattr(self, name)
            word = wording.word(value, self.arguments(name), symbol if name == axis else "")
            words[name] = replace(word, label="") if name in unlabelled else word
        words |= self._population_words(axis)
        if self.outer.startswith(CUSTOM):  # a user's mutation is the outer and the inner at once
            words["inner"] = Word()
        if self._selection.implied:
            words["selection"] = Word(self.selection, usual=True)
        for name in unlabelled & ({"init_max", "block_cost"} - {axis}):  # they follow the problem
            words[name] = Word(f"default {WORDINGS[name].symbol}", usual=True)
        return words

    def _population_words(self, axis: str) -> Words:
        """The words for λ and μ, which stand together in one notation, such as "(1+λ)"."""
        offspring = "λ" if axis == "population" else self.population
        parents = "μ" if axis == "parents" else self.parents
        notation = self._selection.notation.format(
            parents=parents or offspring, offspring=offspring
        )
        if self.size and offspring != 1:
            notation += " λ" if axis == "population" else f" λ={offspring}"
        drawn = "drawn parents" if parents == offspring else ""
        return {"population": Word(notation, notation), "parents": Word(drawn, drawn)}

    def _unlabelled_fields(self) -> set[str]:
        """The fields whose values go without saying in the label."""
        defaults = {name: wording.default for name, wording in WORDINGS.items()} | self._defaults
        names = {name for name, default in defaults.items() if getattr(self, name) == default}
        if self.block_cost is None:  # it does without, which is no default
            names.discard("block_cost")
        if self.validation is None:  # the name of a user's evaluator says how it resamples
            names.add("resample")
        if self._has_usual_budget:
            names.add("max_generations")
        return names

    def arguments(self, name: str) -> dict[str, Any]:
        """The parameters of the part in a field, built in or a user's own, or those `HELD`."""
        if part := self.part(name):
            return dict(part.parameters)
        found: dict[str, Value] = {}
        for holder, symbol, value in self.parameters:
            if holder != name:
                continue
            # Two functions may hold different values of one name, k. The second is then k'.
            while symbol in found and repr(found[symbol]) != repr(value):
                symbol += "'"
            found[symbol] = value
        return found

    @property
    def _selection(self) -> Selection | type[Selection]:
        """The selection, or for a user's own the base class, which has the usual notation."""
        return self.part("selection") or Selection

    @property
    def _defaults(self) -> dict[str, Any]:
        """The values that an algorithm with this placement has unless it asks for others."""
        placement = self.part("placement")
        if not isinstance(placement, InheritingPlacement):
            return {"init_max": self.r}
        return {
            "init_max": placement.default_init_max or self.r,
            "train_steps": placement.default_train_steps,
            "block_cost": None if self.size else default_block_cost(self.problem),
            "target": placement.target_for(self.problem),
            "max_generations": placement.default_budget(self.problem),
        }

    @property
    def own_budget(self) -> int | None:
        """The budget, or None if it is the one that the placement gives this problem."""
        is_default = self.max_generations == self._defaults.get("max_generations")
        return None if is_default else self.max_generations

    @property
    def chosen_budget(self) -> int | None:
        """The budget, or None if it is one that some algorithm has by default."""
        return None if self.own_budget in (DEFAULT_BUDGET, FRONT_BUDGET) else self.own_budget

    @property
    def _has_usual_budget(self) -> bool:
        """Whether the budget is none, or the one that the built-in parts come with."""
        if self.own_budget is None:
            return True
        is_papers_selection = type(self.part("selection")) is Best
        departures = (self.resample, self.labels, self.max_blocks)
        may_never_end = not is_papers_selection or any(each is not None for each in departures)
        is_default = self.chosen_budget is None
        return may_never_end and is_default and not self.code and not self.inherits

    def part(self, name: str) -> Any:
        """The registered part that a field names, or None if it is unset or a user's own."""
        spelled = getattr(self, name) if name in REGISTRIES else None
        if spelled is None or spelled.startswith(CUSTOM):
            return None
        try:
            return REGISTRIES[name].parse(spelled)
        except InputError:  # a later geonas stored it
            return None

    def cost(self, generations: Any) -> Any:
        """The evaluations of so many generations."""
        cost = Cost(
            parents=1 if self.size else self.parents or self.population,
            offspring=self.population,
            train_steps=self.train_steps or 0,
            rescores=self.resample not in (None, "never"),
        )
        return cost.evaluations(generations)

    @property
    def record(self) -> Any:
        """The NumPy type of its runs' records."""
        return run_record(
            noisy=self.resample is not None,
            archives=self.size is not None,
            inherits=self.inherits,
            on_points=self.labels is not None and not self.labels.has_areas,
        )


def describe(plan: SearchPlan) -> Setting:
    """The setting of a search."""
    problem, algorithm, parts = plan.problem, plan.algorithm, plan.parts
    functions = list(plan.own.values())
    is_edit = isinstance(algorithm.evaluator, NetworkEvaluator)
    chooses_parents = algorithm.parent_selection is not None
    return Setting(
        classes=problem.classes,
        r=problem.r,
        outer=parts.outer.spelled,
        inner=parts.outer.spelled if "mutation" in plan.own else parts.inner.spelled,
        population=algorithm.population,
        crossover=parts.crossover.spelled,
        evaluator=CUSTOM + name_of(plan.own["evaluator"]) if is_edit else parts.evaluator.spelled,
        selection=parts.selection.spelled,
        placement=plan.placement.spelled,
        init_max=plan.init_max,
        max_generations=plan.budget,
        code=_DIGEST + digest(functions) if functions else "",
        parents=algorithm.parents,
        validation=algorithm.validation,
        resample=plan.resample,
        size=plan.size,
        train_steps=plan.train_steps if plan.placement.inherits else None,
        target=plan.target,
        max_blocks=algorithm.max_blocks,
        parent_selection=parts.parent_selection.spelled if chooses_parents else None,
        training=CUSTOM + name_of(algorithm.training) if algorithm.training else None,
        block_cost=plan.block_cost,
        name=algorithm.name,
        labelling=None if problem.has_formula else str(problem),
        labels=None if problem.has_formula else problem,
        parameters=tuple(_parameters(plan)),
    )


def _parameters(plan: SearchPlan) -> Iterator[tuple[str, str, Value]]:
    for name, code in plan.own.items():
        holder = "outer" if name == "mutation" else name
        yield from ((holder, *item) for item in arguments(code).items())
        yield from ((HELD, *item) for item in held_values(code).items())


def plan_of(setting: Setting, at_hand: Iterable[Algorithm] = ()) -> SearchPlan | None:
    """The search behind a setting. One with a user's code needs its algorithm to be `at_hand`."""
    with collected_notes():  # the sweep gave them
        if not setting.code:
            names = [option.name for option in fields(Algorithm) if option.name != "mutation"]
            algorithm = Algorithm(**{name: getattr(setting, name) for name in names})
            return SearchPlan(setting.problem, algorithm)
        plans = []
        for algorithm in at_hand:
            with suppress(InputError):  # it is meant for another problem
                plans.append(SearchPlan(setting.problem, algorithm))
    namesakes = [
        plan
        for plan in plans
        if replace(asked := describe(plan), code=setting.code) == setting
        and setting.may_have_code_of(asked)
    ]
    number = int(setting.code.partition("#")[2] or 1)
    return namesakes[min(number, len(namesakes)) - 1] if namesakes else None
