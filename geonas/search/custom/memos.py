"""Telling an evaluator that has only remembered more from one that has changed.

The digest of a function covers what it holds, so a function that memoises has another digest after
every call. Its *state* tells the two cases apart. That is the digest of its outline, which leaves
out the *variables* that it holds, and then a digest of each variable. A variable is a dict, list
or set, or a number that may be a counter.

Only an evaluator has variables. What an operator remembers is part of the algorithm.
"""

import copy
import hashlib
import inspect
import itertools
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple, NoReturn

from geonas.compiling.fingerprints import global_names
from geonas.search.custom.identity import DEEP_LEVELS, Describer, digest
from geonas.search.evolve import evolve
from geonas.search.plan import SearchPlan
from geonas.search.result import SearchResult

_CONTAINERS = (dict, list, set)
_MOST_NAMES = 64  # more than an object has attributes; a larger dict is one variable as a whole
_TRIAL_GENERATIONS = 8  # enough to miss a cache several times, and cheap for a costly evaluator

# An `lru_cache` answers a run that it has seen without calling the function. So each trial has a
# seed of its own, from beyond those that people type.
_trial_seeds = itertools.count(10**9)


def state_of(plan: SearchPlan) -> str:
    """The state of a plan's own functions, as digests with spaces between them."""
    memory = _Memory(plan)
    return " ".join([memory.outline, *memory.digests])


def differs_only_in_memos(stored: str, plan: SearchPlan) -> bool:
    """Whether a plan's own functions differ from a `stored` state only in caches and counters.

    This is tried out by short runs, after which the variables are as they were.
    """
    memory = _Memory(plan)
    stored_outline, *stored_digests = stored.split()
    if memory.outline != stored_outline or len(memory.digests) != len(stored_digests):
        return False
    differing = [k for k, own in enumerate(memory.digests) if own != stored_digests[k]]
    try:
        return _are_memos(plan, memory, differing)
    except Exception:  # it needs what was taken out of a container, or reads a counter
        return False


def _are_memos(plan: SearchPlan, memory: "_Memory", differing: list[int]) -> bool:
    """Whether a run writes to the `differing` variables, and does not depend on what they hold."""
    run = _new_trial(plan)
    with memory.restored():
        memory.empty(differing)
        before = _Memory(plan).digests
        from_empty = run()
        repeated = run()  # it finds the caches filled, and may count its hits
        after = _Memory(plan).digests
        counters = memory.changed_numbers()
    if len(after) != len(before) or any(after[k] == before[k] for k in differing):
        return False

    with memory.restored():
        from_full = run()
    if not from_empty == repeated == from_full:
        return False

    # A counter might act only after more calls than any trial makes, so it may not be read at all.
    run = _new_trial(plan)
    with memory.restored():
        memory.empty(differing)
        for counter in counters:
            counter.set(_WriteOnly())
        run()
        run()
    # A counter that was not restored is one that could not be replaced either.
    return _Memory(plan).number_values() == memory.number_values()


def _new_trial(plan: SearchPlan) -> Callable[[], SearchResult]:
    """A short run, which is the same at every call unless the user's code remembers."""
    short = replace(plan.algorithm, max_generations=_TRIAL_GENERATIONS)
    return partial(evolve, plan.problem, short, seed=next(_trial_seeds), loop="plain")


class _WriteOnly:
    """In place of a counter: it can be added to, and any use of its value raises TypeError."""

    def __add__(self, _: object) -> "_WriteOnly":
        return self

    __radd__ = __add__

    def __bool__(self) -> NoReturn:
        raise TypeError("a counter is read")

    def __eq__(self, _: object) -> NoReturn:
        raise TypeError("a counter is read")


class _Number(NamedTuple):
    """A place that holds a number: an attribute, a dict's entry, a global or a closure's cell."""

    original: float
    get: Callable[[], Any]
    set: Callable[[Any], None]


class _Memory:
    """What a plan's own functions hold at one moment.

    Attributes:
        outline: the digest of all but the variables.
        digests: that of each variable.
    """

    def __init__(self, plan: SearchPlan) -> None:
        outliner = _Outliner()
        text = " ".join(
            outliner.describe(code, DEEP_LEVELS) if field == "evaluator" else digest(code)
            for field, code in plan.own.items()
        )
        self.outline = hashlib.sha256(text.encode()).hexdigest()[:16]
        self.digests = [digest(variable) for variable in outliner.variables]
        self._variables = outliner.variables
        self._numbers = outliner.numbers

    def number_values(self) -> list[float]:
        """The variables that are numbers."""
        return [value for value in self._variables if not isinstance(value, _CONTAINERS)]

    def changed_numbers(self) -> list[_Number]:
        """The places that now hold another number."""
        return [number for number in self._numbers if number.get() is not number.original]

    def empty(self, indices: list[int]) -> None:
        """Clear those of these variables that are containers."""
        for index in indices:
            if isinstance(self._variables[index], _CONTAINERS):
                self._variables[index].clear()

    @contextmanager
    def restored(self) -> Iterator[None]:
        """After this block, the containers have their members back, and the numbers are reset."""
        saved = [copy.copy(variable) for variable in self._variables]
        try:
            yield
        finally:
            for number in self.changed_numbers():
                number.set(number.original)
            for variable, members, was in zip(self._variables, saved, self.digests, strict=True):
                if digest(variable) != was:
                    variable.clear()
                    refill = variable.extend if isinstance(variable, list) else variable.update
                    refill(members)


class _Outliner(Describer):
    """Describes all but the variables, which it collects in the order in which it meets them."""

    def __init__(self) -> None:
        super().__init__(deep=True)
        self.variables: list[Any] = []
        self.numbers: list[_Number] = []
        self._holder: Any = None

    def describe(self, value: Any, levels: int) -> str:
        is_container = isinstance(value, _CONTAINERS) and not _is_namespace(value)
        can_be_assigned = isinstance(self._holder, dict) or inspect.isfunction(self._holder)
        if is_container or (isinstance(value, int | float) and can_be_assigned):
            self.variables.append(value)
            return "variable"
        return super().describe(value, levels)

    def describe_contents(self, value: Any, levels: int) -> list[str]:
        self.numbers += _numbers_in(value)
        outer = self._holder
        self._holder = value
        texts = super().describe_contents(value, levels)
        self._holder = outer
        return texts


def _numbers_in(holder: Any) -> list[_Number]:
    """The places in which a function, a dict or an object itself holds numbers."""
    places: list[tuple[Callable[[], Any], Callable[[Any], None]]] = []
    if inspect.isfunction(holder):
        namespace = holder.__globals__
        names = global_names(holder.__code__)
        for cell in holder.__closure__ or ():
            get = partial(getattr, cell, "cell_contents")
            places.append((get, partial(setattr, cell, "cell_contents")))
    else:
        namespace = holder if isinstance(holder, dict) else getattr(holder, "__dict__", {})
        names = list(namespace) if isinstance(namespace, dict) else []  # a class's is read-only
    for name in names:
        places.append((partial(namespace.get, name), partial(namespace.__setitem__, name)))
    return [_Number(get(), get, put) for get, put in places if isinstance(get(), int | float)]


def _is_namespace(value: Any) -> bool:
    """Whether this is a small dict of names, such as an object's attributes or {"hits": 0}."""
    if not isinstance(value, dict) or not 0 < len(value) <= _MOST_NAMES:
        return False
    return all(isinstance(key, str) and key.isidentifier() for key in value)
