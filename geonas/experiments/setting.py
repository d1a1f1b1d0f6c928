"""A problem and an algorithm as plain values, the way a result file holds them."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from dataclasses import KW_ONLY, dataclass, field, fields, replace
from typing import Any, TypeVar

from geonas.base.errors import InputError
from geonas.base.notes import collected_notes
from geonas.placements.base import InheritingPlacement
from geonas.placements.paper import Paper
from geonas.problem.disk import Problem
from geonas.problem.mcc import Mcc
from geonas.registry import Part
from geonas.search.algorithm import Algorithm
from geonas.search.cost import Cost
from geonas.search.crossover.none import NoCrossover
from geonas.search.custom.identity import Value, arguments, digest, held_values, name_of
from geonas.search.evaluators.formula import Formula
from geonas.search.evaluators.network import NetworkEvaluator
from geonas.search.parts import REGISTRIES, Selection
from geonas.search.plan import SearchPlan
from geonas.search.records import run_record
from geonas.search.regimes.exact import DEFAULT_BUDGET
from geonas.search.regimes.pareto import FRONT_BUDGET
from geonas.search.selection.best import Best

CUSTOM = "custom:"
"""What stands before the name of a user's own function, in the field that holds it."""

HELD = "held"
"""In place of a field, for a value in a user's closure or object, which no name shows."""

_DIGEST = "own:"  # begins a `code`. Formats 1 to 3 hold digests of another kind, without it

_LEFT_UNSAID = (NoCrossover, Formula, Paper)
"""The paper's own choices, which a label does not mention."""


@dataclass(frozen=True)
class Setting:
    """One point of a grid. A user's own function stands as "custom:" and its name.

    Two settings are equal if they make the same runs, whatever they are called.

    Attributes:
        classes: M.
        r: that of Mcc; for another labelling ⌈n / 2M⌉, and for shapes 1.
        outer: as in `Algorithm`, with defaults filled in. So are `inner`, `population`, `parents`,
            `crossover`, `selection`, `parent_selection`, `evaluator`, `placement`, `train_steps`,
            `target`, `max_blocks`, `validation`, `size`, `init_max` and `max_generations`.
            `train_steps` is None unless weights are inherited.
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
    name: str | None = field(default=None, compare=False)
    imperfect_optimum: bool = field(default=False, compare=False)
    unrepeatable: bool = field(default=False, compare=False)
    # The problem itself, unless it is Mcc.
    labels: Problem | None = field(default=None, repr=False)
    # The parameters of a user's code: the field that holds the code or `HELD`, a name and a value.
    parameters: tuple[tuple[str, str, Value], ...] = field(default=(), repr=False, compare=False)

    @property
    def held(self) -> tuple[tuple[str, str], ...]:
        """The parameters as text."""
        return tuple((name, repr(value)) for _, name, value in self.parameters)

    def may_have_code_of(self, other: "Setting") -> bool:
        """Whether the code of a stored setting may be another's. Only a replay can tell."""
        if self.code.startswith(_DIGEST):
            return self.code.partition("#")[0] == other.code.partition("#")[0]
        values = {name: value for _, name, value in other.parameters}
        numbers = [(name, v) for _, name, v in self.parameters if isinstance(v, float | int)]
        return all(values.get(name, value) == value for name, value in numbers)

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
        return self.label_without()

    def label_without(self, *hidden: str) -> str:
        """The label, with a letter in place of each field in `hidden`, along which a curve runs."""
        words = [self.name] if self.name else self.label_words(hidden).values()
        return " ".join(word for word in [*words, self.tag] if word)

    def label_words(self, hidden: Collection[str] = ()) -> dict[str, str]:
        """The words that describe the algorithm, in the label's order, by the field behind each.

        A field with nothing to say has the empty word. "population" stands for μ and λ together.
        """
        selection = self.part("selection") or Selection
        offspring = "λ" if "population" in hidden else self.population
        parents = "μ" if self.parents and "parents" in hidden else self.parents
        notation = selection.notation.format(parents=parents or offspring, offspring=offspring)
        points = self._number_word("validation", "N", hidden)
        breeding = self._part_word("parent_selection", hidden)
        return {
            "population": notation,
            "outer": self._part_word("outer", hidden),
            # A user's mutation is the outer and the inner one at once.
            "inner": "" if self.outer.startswith(CUSTOM) else self._part_word("inner", hidden),
            "crossover": self._part_word("crossover", hidden),
            "selection": "" if selection.implied else self._part_word("selection", hidden),
            "parents": "drawn parents" if parents == offspring else "",
            # By its name alone it could be taken for a selection or a crossover.
            "parent_selection": f"parents by {breeding}" if breeding else "",
            "size": self.size or "",
            "evaluator": self._part_word("evaluator", hidden),
            "validation": f"{points} resample={self.resample}" if points else "",
            "placement": self._part_word("placement", hidden),
            "train_steps": self._number_word("train_steps", "T", hidden),
            "target": self._number_word("target", "target", hidden),
            "max_blocks": self._number_word("max_blocks", "B", hidden),
            "init_max": "" if "init_max" in hidden else self._number_word("init_max", "s", hidden),
            "max_generations": "" if self._has_usual_budget else f"budget={self.max_generations}",
        }

    def _part_word(self, name: str, hidden: Collection[str]) -> str:
        spelled: str | None = getattr(self, name)
        part = self.part(name)
        if spelled is None or type(part) in _LEFT_UNSAID:
            return ""
        if name in hidden and part is not None and part.symbols:
            return f"{part.name}:{':'.join(part.symbols)}"
        return spelled.removeprefix(CUSTOM)

    def _number_word(self, name: str, symbol: str, hidden: Collection[str]) -> str:
        value = getattr(self, name)
        if value is None:
            return ""
        if name in hidden:
            return symbol
        return "" if value == self._defaults.get(name) else f"{symbol}={value}"

    @property
    def _defaults(self) -> dict[str, Any]:
        """The values that an algorithm with this placement has unless it asks for others."""
        placement = self.part("placement")
        if not isinstance(placement, InheritingPlacement):
            return {"init_max": self.r}
        return {
            "init_max": placement.default_init_max or self.r,
            "train_steps": placement.default_train_steps,
            "target": placement.default_target,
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
        spelled = getattr(self, name)
        if spelled is None or spelled.startswith(CUSTOM):
            return None
        try:
            return REGISTRIES[name].parse(spelled)
        except InputError:  # a later geonas stored it
            return None

    def cost(self, generations: Any) -> Any:
        """The evaluations of so many generations."""
        cost = Cost(
            parents=self.parents or self.population,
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
        )


Kind = TypeVar("Kind", bound=Setting)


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
        resample=plan.regime.resample,
        size=plan.regime.size,
        train_steps=plan.train_steps if plan.placement.inherits else None,
        target=plan.target,
        max_blocks=algorithm.max_blocks,
        parent_selection=parts.parent_selection.spelled if chooses_parents else None,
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


def rivals(settings: Iterable[Kind]) -> list[list[Kind]]:
    """The settings that have one goal: the same problem, target and, for GSEMO, measure of size."""
    by_goal = defaultdict(list)
    for setting in settings:
        by_goal[setting.problem, setting.target, setting.size].append(setting)
    return list(by_goal.values())


def arranged(settings: Iterable[Setting]) -> list[Setting]:
    """Distinct settings as a report lists them, each with a label and a problem's name of its own.

    They are ordered by problem, with inherited weights last, then by the menus' order of parts,
    and else as given. The first with each goal is the baseline of the others.
    """
    return _with_problem_names(_with_tags(_in_order(list(dict.fromkeys(settings)))))


def _in_order(settings: list[Setting]) -> list[Setting]:
    of_problem = ["labels", "classes", "r"]
    of_algorithm = [f.name for f in fields(Setting) if f.compare and f.name not in of_problem]
    first_seen: dict[str, dict[object, int]] = defaultdict(dict)
    first_seen["labels"][None] = -1  # Mcc comes before other problems

    def place(setting: Setting, name: str) -> tuple[float, int]:
        value = getattr(setting, name)
        if isinstance(value, int | float):
            rank = value
        elif name in REGISTRIES and value is not None:
            rank = (setting.part(name) or Part).order
        else:
            rank = 0
        return rank, first_seen[name].setdefault(value, len(first_seen[name]))

    def key(setting: Setting) -> tuple[object, ...]:
        problem = [place(setting, name) for name in of_problem]
        algorithm = [place(setting, name) for name in of_algorithm]
        return problem, setting.inherits, algorithm

    return sorted(settings, key=key)


def _with_tags(settings: list[Setting]) -> list[Setting]:
    """Tag the settings that would share a label.

    One name may stand for other options on each problem, such as a cap that grows with M. It is
    tagged only if two settings of one problem have it.
    """
    described = _with_version_tags([replace(setting, name=None, tag="") for setting in settings])
    tagged = [
        replace(setting, tag="") if setting.name else unnamed
        for setting, unnamed in zip(settings, described, strict=True)
    ]
    uses = Counter((setting.label, setting.problem) for setting in tagged)
    shared = {label for (label, _), count in uses.items() if count > 1}
    return [
        replace(setting, tag=f"[{unnamed.label}]") if setting.name in shared else setting
        for setting, unnamed in zip(tagged, described, strict=True)
    ]


def _with_version_tags(settings: list[Setting]) -> list[Setting]:
    """Tag the settings whose labels hide that they differ in a user's code or in the budget."""

    def version(setting: Setting) -> tuple[str, int | None]:
        return setting.code, setting.own_budget

    namesakes: dict[str, dict[object, Setting]] = defaultdict(dict)
    for setting in settings:
        namesakes[setting.label].setdefault(version(setting), setting)
    tags = {
        label: dict(zip(versions, _version_tags(list(versions.values())), strict=True))
        for label, versions in namesakes.items()
    }
    return [replace(setting, tag=tags[setting.label][version(setting)]) for setting in settings]


def _version_tags(namesakes: list[Setting]) -> list[str]:
    """The values in which they differ, such as "k=4", or else their numbers."""
    if len(namesakes) == 1:
        return [""]
    held = [dict(setting.held, budget=str(setting.own_budget)) for setting in namesakes]
    differing = [name for name in held[0] if len({values.get(name) for values in held}) > 1]
    tags = [" ".join(f"{name}={values.get(name)}" for name in differing) for values in held]
    if len(set(tags)) == len(tags):
        return tags
    return [f"#{number}" for number in range(1, len(tags) + 1)]


def _with_problem_names(settings: list[Setting]) -> list[Setting]:
    """Give each problem one name, and problems that share one the start of their digests too."""
    names: dict[Problem, str] = {}
    for setting in settings:
        if setting.labels is not None:
            names.setdefault(setting.labels, str(setting.labels))
    uses = Counter(names.values())
    for problem, name in names.items():
        if uses[name] > 1:
            names[problem] = f"{name} #{problem.digest[:8]}"
    return [
        setting if setting.labels is None else replace(setting, labelling=names[setting.labels])
        for setting in settings
    ]
