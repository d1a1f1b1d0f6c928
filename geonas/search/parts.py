"""What a search is made of: the contract of each kind of part, and the registry of their names.

A part is a frozen dataclass in a file of its own, which registers it. It says what it can do, and
makes a *record* (see `base.rules`) whose methods both loops call. Flags, help, sweep files, stored
settings, labels and the explorer's menus all come from the registries.
"""

import importlib
import pkgutil
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from dataclasses import astuple, dataclass
from decimal import Decimal
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar, Generic, NamedTuple, Protocol, TypeVar

from geonas.base.checks import choice
from geonas.base.errors import InputError, quote
from geonas.compiling.kernels import Vector
from geonas.files.text import located, parse_number
from geonas.problem.architecture import Architecture
from geonas.problem.disk import Problem, Score
from geonas.search.offspring import Mate, Offspring
from geonas.search.scores import Fitness
from geonas.streams.rng import Rng
from geonas.streams.splitmix import Stream

if TYPE_CHECKING:
    from geonas.search.evaluators.base import Judge
    from geonas.search.selection.gsemo import Archive


class Context(NamedTuple):
    """What a part needs to know to make its record."""

    problem: Problem
    parents: int
    offspring: int
    x: Offspring  # whose status tells the generation
    gauge: Any  # `gauge.accuracy(fitness)` is a float
    compiled: bool
    stream: Stream  # what plain functions share, with the state of their `Rng`


@dataclass(frozen=True)
class Part:
    """A named variant. Its field, if it has one, is the parameter that follows a colon.

    The first line of its docstring describes it in menus.
    """

    name: ClassVar[str]
    aliases: ClassVar[tuple[str, ...]] = ()
    symbol: ClassVar[str] = ""
    """The parameter's letter."""
    order: ClassVar[int] = 100
    """Its place in menus and reports. The paper's parts come first."""
    bare: ClassVar[bool] = False
    """Whether the default parameter is left out of the name, as in the paper's `bit-wise`."""

    @property
    def compiles(self) -> bool:
        """Whether the compiled loop can run its record."""
        return True

    @property
    def parameter(self) -> float | None:
        """The parameter's value."""
        return astuple(self)[0] if self.symbol else None

    @property
    def spelled(self) -> str:
        """The standard spelling, which is stored, and from which the run's stream derives."""
        if self.parameter is None or (self.bare and self == type(self)()):
            return self.name
        return f"{self.name}:{float(self.parameter)!r}".removesuffix(".0")


class MutationRule(Protocol):
    """The record of a mutation."""

    def mutate(self, x: Offspring, rng: Rng) -> None:
        """Change `x` through its methods or `offspring.write`, which log the cells."""


class CrossoverRule(Protocol):
    """The record of a crossover."""

    def cross(self, x: Offspring, mate: Mate, rng: Rng) -> None:
        """Change `x`, which is a copy of the parent."""


class SelectionRule(Protocol):
    """The record of a selection."""

    def survive(self, scores: Vector, survivors: Vector, rng: Rng) -> None:
        """Fill `survivors` with μ indices into `scores`: the λ offspring's, then the parents'."""


class Scorer(Protocol):
    """The record of an evaluator that can score incrementally. It holds one architecture."""

    @property
    def total(self) -> Vector:
        """One number: the packed score of what it holds."""

    @property
    def points(self) -> Any:
        """What the search sees of a score: `ExactAreas`, or a `ValidationSet`."""

    def put(self, cell: int, a: int, b: int, c: int) -> None:
        """Give one cell new counts."""

    def gain(self, x: Offspring) -> int:
        """What the logged changes of `x` add to its score, whatever the scorer held before."""


@dataclass(frozen=True)
class Inner(Part, ABC):
    """An inner mutation: how many operations a picked cell gets."""

    @abstractmethod
    def chances(self, r: int) -> Iterable[Decimal | float]:
        """The chance of 0 operations, of 1, and so on. It may go on for ever."""


@dataclass(frozen=True)
class Outer(Part, ABC):
    """An outer mutation: how many cells are picked, uniformly. Or else override `rule`."""

    @abstractmethod
    def chances(self, cells: int) -> Iterable[Decimal | float]:
        """The chance that 0 cells are picked, that 1 is, and so on."""

    def rule(self, context: Context, inner: Inner) -> MutationRule:
        """The whole mutation's record."""
        from geonas.search.outer_inner import counted

        return counted(context.problem, self, inner)

    def picks_one(self, cells: int) -> bool:
        """Whether it always picks exactly one of so many cells, which keeps them independent."""
        chances = iter(self.chances(cells))
        return type(self).rule is Outer.rule and next(chances) == 0 and next(chances) == 1


@dataclass(frozen=True)
class Crossover(Part, ABC):
    """A crossover, which comes before the mutation."""

    mates: ClassVar[bool] = True
    """Whether it needs a second parent."""

    @abstractmethod
    def rule(self, context: Context) -> CrossoverRule:
        """Its record."""


@dataclass(frozen=True)
class Selection(Part, ABC):
    """A selection of survivors, and perhaps of parents."""

    accepts_ties: ClassVar[bool | None] = None
    """None unless the best always survive. Then, whether an offspring replaces an equal parent,
    and its record has `accepts(offspring, parent)`, which (1+1) calls in place of `survive`."""
    archives: ClassVar[bool] = False
    """Whether it keeps an archive for two objectives, in a loop of its own."""
    notation: ClassVar[str] = "({parents}+{offspring})"
    """How a label begins."""
    implied: ClassVar[bool] = False
    """Whether `notation` alone tells it, so that a label need not name it."""

    @property
    def contestants(self) -> int:
        """A parent is the best of so many uniform draws. With 0, `parents` decides."""
        return 0

    def check(self, parents: int, offspring: int) -> None:
        """Refuse a μ or λ that it cannot work with."""

    @abstractmethod
    def rule(self, context: Context) -> "SelectionRule | Archive":
        """Its record: an `Archive` if it `archives`."""


@dataclass(frozen=True)
class Evaluator(Part, ABC):
    """A way to give an architecture its fitness."""

    fits: ClassVar[bool] = True
    """Whether it measures a real network, and so can follow a fitted placement."""
    seconds: ClassVar[float] = 3e-3
    """Roughly what one evaluation takes in the plain loop, for planning."""

    def check(self, problem: Problem, placement: str, blocks: int) -> None:
        """Refuse, quickly, a problem or a number of blocks that it cannot take."""

    def is_incremental(self, placement: str) -> bool:
        """Whether it expects to have a `scorer`, which the compiled loop needs."""
        return False

    def takes_points(self, placement: str) -> bool:
        """Whether it can score on a validation set."""
        return False

    def scorer(self, problem: Problem, points: Any) -> Scorer | None:
        """A record that holds the architecture with no blocks, or None if there can be none."""
        return None

    @abstractmethod
    def bind(self, problem: Problem, placement: str) -> Callable[[Architecture], Fitness]:
        """The function that scores architectures exactly, for one thread at a time."""

    def judge(self, problem: Problem, placement: str, validation: Any) -> "Judge":
        """What scores for the plain loop. `validation` is None unless it `takes_points`."""
        from geonas.search.evaluators.base import Judge

        return Judge(self.bind(problem, placement))

    def stands_in(self, placement: str) -> bool:
        """Whether it claims the network's score without running it, and so has an `audit`."""
        return False

    def audit(self, problem: Problem, claim: Architecture, score: Score) -> None:
        """Raise `CheckFailed` if the real network has another score."""


Kind = TypeVar("Kind", bound=Part)
Variant = TypeVar("Variant", bound=type[Part])


class Registry(Generic[Kind]):
    """The parts of one kind, found in the files of one package, which import nothing heavy."""

    def __init__(self, option: str, package: str) -> None:
        self.option, self._package = option, f"geonas.search.{package}"
        self._variants: dict[str, Any] = {}
        self._parsed: dict[str, Kind] = {}

    def register(self, variant: Variant) -> Variant:
        """A class decorator that gives a part its name."""
        self._variants[variant.name] = variant
        return variant

    def __iter__(self) -> Iterator[type[Kind]]:
        """The variants, the default first."""
        self._discovered  # noqa: B018
        return iter(sorted(self._variants.values(), key=lambda part: (part.order, part.name)))

    @cached_property
    def _discovered(self) -> list[Any]:
        files = pkgutil.iter_modules(importlib.import_module(self._package).__path__)
        return [importlib.import_module(f"{self._package}.{file.name}") for file in files]

    @property
    def default(self) -> str:
        """The name of the first variant."""
        return next(iter(self)).name

    @property
    def usage(self) -> str:
        """The names, as help shows them."""
        return ", ".join(part.name + f"[:{part.symbol}]" * bool(part.symbol) for part in self)

    def parse(self, text: object) -> Kind:
        """The part that a name such as "bit-wise:2" stands for, however it is spelled."""
        if isinstance(text, str) and text in self._parsed:
            return self._parsed[text]
        part = self._parsed[str(text)] = self._parse(text)
        return part

    def _parse(self, text: object) -> Kind:
        known = {name: part for part in self for name in (part.name, *part.aliases)}
        name, colon, value = text.partition(":") if isinstance(text, str) else (text, "", "")
        try:
            variant = known[choice(self.option, name, list(known))]
        except InputError:
            raise InputError(
                f"{self.option} must be one of {self.usage}, not {quote(text)}"
            ) from None
        if not colon:
            return variant()
        if not variant.symbol:
            raise InputError(f"{self.option} {variant.name} takes no parameter, not {quote(value)}")
        with located(f"{self.option} {variant.name}"):
            return variant(parse_number(variant.symbol, value))  # type: ignore[call-arg]


OUTERS: Registry[Outer] = Registry("outer", "mutation")
INNERS: Registry[Inner] = Registry("inner", "mutation")
CROSSOVERS: Registry[Crossover] = Registry("crossover", "crossover")
SELECTIONS: Registry[Selection] = Registry("selection", "selection")
EVALUATORS: Registry[Evaluator] = Registry("evaluator", "evaluators")
REGISTRIES: dict[str, Registry[Any]] = {
    registry.option: registry for registry in (OUTERS, INNERS, CROSSOVERS, SELECTIONS, EVALUATORS)
}
"""Each registry, by the field of `Algorithm` that names one of its parts."""
