"""A problem and an algorithm as plain values, the way a result file holds them."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import KW_ONLY, dataclass, field, fields, replace
from typing import Any, TypeVar

from geonas.base.errors import InputError
from geonas.problem.disk import Problem
from geonas.problem.mcc import Mcc
from geonas.search.algorithm import Algorithm
from geonas.search.custom.identity import digest, held_values, name_of
from geonas.search.evaluators.network import NetworkEvaluator
from geonas.search.parts import REGISTRIES, SELECTIONS, Part, Selection
from geonas.search.plan import DEFAULT_BUDGET, FRONT_BUDGET, Job
from geonas.search.result import run_record


@dataclass(frozen=True)
class Setting:
    """One point of a grid. A user's own function stands as "custom:" and its name.

    Attributes:
        classes: M.
        r: that of Mcc, or for another problem ⌈n / 2M⌉.
        outer: as in `Algorithm`, with defaults filled in. So are `inner`, `population`, `parents`,
            `crossover`, `selection`, `evaluator`, `placement`, `validation`, `size`, `init_max` and
            `max_generations`.
        code: a digest of a user's functions, so that results of two versions of one never mix.
        resample: for a `NoisyEvaluator`, "evaluation" if it scores parents again, else "never".
        labelling: the name of a problem other than Mcc.
        tag: what tells it from another setting of the report that has the same label otherwise.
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
    labels: Problem | None = field(default=None, repr=False)
    held: tuple[tuple[str, str], ...] = field(default=(), repr=False, compare=False)

    @property
    def problem(self) -> Problem:
        """The problem that was searched."""
        return self.labels or Mcc(self.classes, self.r)

    @property
    def label(self) -> str:
        """The algorithm, in a few words."""
        return self.label_without()

    def label_without(self, *hidden: str) -> str:
        """The label, with a letter in place of each field in `hidden`, along which a curve runs."""
        spelled = {name: getattr(self, name) for name in REGISTRIES}
        for name in set(hidden) & set(spelled):
            if (part := self.part(name)) and part.symbol:
                spelled[name] = f"{part.name}:{part.symbol}"
        offspring = "λ" if "population" in hidden else self.population
        parents = (
            offspring if self.parents is None else "μ" if "parents" in hidden else self.parents
        )
        selection = self.part("selection") or Selection
        words = [selection.notation.format(parents=parents, offspring=offspring)]
        words += [spelled["outer"], spelled["inner"]][
            : 1 if self.outer.startswith("custom:") else 2
        ]
        words += [spelled["crossover"]] * (self.crossover != "none")
        words += [spelled["selection"]] * (not selection.implied)
        words += ["drawn parents"] * (self.parents is not None and parents == offspring)
        words += [self.size or "", spelled["evaluator"] * (self.evaluator != "formula")]
        points = "N" if "validation" in hidden else f"N={self.validation}"
        words += [f"{points} resample={self.resample}"] * (self.validation is not None)
        words += [self.placement] * (self.placement != "paper")
        words += [f"s={self.init_max}"] * (self.init_max != self.r and "init_max" not in hidden)
        beyond = self.selection != SELECTIONS.default or self.resample or self.labels
        usual = beyond and not self.code and self.max_generations in (DEFAULT_BUDGET, FRONT_BUDGET)
        words += [f"budget={self.max_generations}"] * (
            self.max_generations is not None and not usual
        )
        return " ".join(word.removeprefix("custom:") for word in [*words, self.tag] if word)

    def part(self, name: str) -> Any:
        """The registered part that a field names, or None for a user's own."""
        try:
            part: Part = REGISTRIES[name].parse(getattr(self, name))
        except InputError:
            return None
        return part

    def cost(self, generations: Any) -> Any:
        """The evaluations of so many generations."""
        parents, again = self.parents or self.population, self.resample not in (None, "never")
        return parents + generations * (self.population + parents * again)

    @property
    def record(self) -> Any:
        """The NumPy type of its runs' records."""
        return run_record(noisy=self.resample is not None, archives=self.size is not None)


Kind = TypeVar("Kind", bound=Setting)

COLUMNS = [column.name for column in fields(Setting) if column.repr and column.name != "code"]
"""The fields that tables show."""


def describe(job: Job, *, deep: bool = True) -> Setting:
    """The setting of a search. Format 1 of the result file has digests that are not `deep`."""
    problem, algorithm, parts, own = job.problem, job.algorithm, job.parts, job.own
    edited, foreign = isinstance(algorithm.evaluator, NetworkEvaluator), not problem.has_formula
    resample = job.sampling.resample if job.sampling else "evaluation" if job.rescores else "never"
    return Setting(
        problem.classes,
        problem.r,
        parts.outer.spelled,
        (parts.outer if "mutation" in own else parts.inner).spelled,
        algorithm.population,
        parts.crossover.spelled,
        f"custom:{name_of(own['evaluator'])}" if edited else parts.evaluator.spelled,
        parts.selection.spelled,
        algorithm.placement,
        job.init_max,
        job.budget,
        digest([edited, *own.values()], deep=deep) if own else "",
        parents=algorithm.parents,
        validation=algorithm.validation,
        resample=resample if job.noisy else None,
        size=job.size,
        labelling=str(problem) if foreign else None,
        labels=problem if foreign else None,
        held=tuple(item for code in own.values() for item in held_values(code).items()),
    )


def job_of(setting: Setting, at_hand: Iterable[Algorithm] = ()) -> Job | None:
    """The search behind a setting. One with a user's code needs its algorithm to be `at_hand`."""
    if not setting.code:
        given = {
            f.name: getattr(setting, f.name) for f in fields(Algorithm) if f.name != "mutation"
        }
        return Job(setting.problem, Algorithm(**given))
    for algorithm in at_hand:
        try:
            job = Job(setting.problem, algorithm)
        except InputError:  # it is meant for another problem
            continue
        if setting in (describe(job), describe(job, deep=False)):
            return job
    return None


def rivals(settings: Iterable[Kind]) -> list[list[Kind]]:
    """The settings that have one goal: the same problem, and for GSEMO the same measure of size."""
    found = defaultdict(list)
    for setting in settings:
        found[setting.problem, setting.size].append(setting)
    return list(found.values())


def grid_point(setting: Setting) -> Setting:
    """A setting without the options that a grid does not range over."""
    return replace(setting, placement="", init_max=0, max_generations=None, code="")


def arranged(settings: Iterable[Setting]) -> list[Setting]:
    """Distinct settings by problem, then by the menus' order of parts, and else as given.

    Those that would have one label get a `tag`.
    """
    given, seen = list(dict.fromkeys(settings)), defaultdict(dict)  # type: ignore[var-annotated]

    def place(setting: Setting, name: str) -> tuple[int, ...]:
        value = getattr(setting, name)
        if name in REGISTRIES:
            order = (setting.part(name) or Part).order
        else:
            order = value if isinstance(value, int) else 0
        return order, seen[name].setdefault(value, len(seen[name]))

    names = [column.name for column in fields(Setting) if column.compare]
    names.insert(0, names.pop())  # the problem's labels
    seen["labels"][None] = -1
    given.sort(key=lambda setting: [place(setting, name) for name in names])
    versions: dict[str, dict[tuple[Any, ...], Setting]] = defaultdict(dict)
    for setting in given:
        versions[setting.label].setdefault((setting.code, setting.max_generations), setting)
    tags = {
        (label, key): tag
        for label, namesakes in versions.items()
        for key, tag in zip(namesakes, _tags(list(namesakes.values())), strict=True)
    }
    return [replace(s, tag=tags[s.label, (s.code, s.max_generations)]) for s in given]


def _tags(namesakes: list[Setting]) -> list[str]:
    if len(namesakes) == 1:
        return [""]
    held = [dict(s.held, budget=str(s.max_generations)) for s in namesakes]
    telling = [name for name in held[0] if len({values.get(name) for values in held}) > 1]
    tags = [" ".join(f"{name}={values.get(name)}" for name in telling) for values in held]
    return tags if len(set(tags)) == len(tags) else [f"#{k + 1}" for k in range(len(tags))]
