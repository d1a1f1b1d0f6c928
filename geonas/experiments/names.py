"""What tables and legends call each algorithm: its `name`, or else only what sets it apart.

Settings with the same traits are one algorithm, on different problems or at different values of the
parameter along which a curve runs.
"""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import Generic, NamedTuple, TypeVar

from geonas.experiments.parameters import Parameter
from geonas.experiments.setting import Setting
from geonas.experiments.traits import Traits, Word, contrasts, readings

Kind = TypeVar("Kind", bound=Setting)
Item = TypeVar("Item")


class Series(NamedTuple, Generic[Kind]):
    """One algorithm: a column of a table, or an entry of a legend."""

    name: str
    settings: list[Kind]


class _Member(NamedTuple, Generic[Kind]):
    """A setting as a point of one algorithm. `name` is the user's, or empty."""

    setting: Kind
    traits: Traits
    name: str


class Naming(Generic[Kind]):
    """The algorithms among some settings, each with a name of its own.

    Args:
        settings: those that a reader will see together.
        along: a parameter whose values do not tell algorithms apart, as a curve runs along it.

    Attributes:
        series: the algorithms, in the order of their first settings. A setting may belong to two:
            with r = 3, s = 3 is a point both of "s=3" and of the default, "s=r".
        common: what all have in common, which the names leave out. It may be empty.
    """

    def __init__(self, settings: Sequence[Kind], along: Parameter | None = None) -> None:
        self._along = None if along is None or along.is_of_problem else along
        members = self._without_names_of_points(_members(settings, self._along))
        groups = self._group(members)
        common = _common([member.traits for member in members])
        if len(groups) == 1 and not groups[0][0].name:
            common = {}  # nothing differs, so the name says it all
        self.common = " ".join(word.text for word in common.values() if not word.usual)
        names = _distinct(_names(groups, common))
        self.series = [
            Series(name, [member.setting for member in group])
            for name, group in zip(names, groups, strict=True)
        ]
        # A `Summary` cannot be hashed. The first series that holds a setting names it.
        self._names = {id(s): name for name, held in reversed(self.series) for s in held}

    def name_of(self, setting: Setting) -> str:
        """The name of one of the settings that were given."""
        return self._names[id(setting)]

    def _without_names_of_points(self, members: list[_Member[Kind]]) -> list[_Member[Kind]]:
        """Drop names such as "T = 0.5", which would cut a curve along T into points."""
        dropped = set()
        for alike in _split(members, lambda member: _key(member.traits)):
            if len({self._value(member) for member in alike}) > 1:
                dropped |= {member.name for member in alike}
        for namesakes in _split(members, lambda member: member.name):
            if len({self._value(member) for member in namesakes}) > 1:
                dropped.discard(namesakes[0].name)
        return [m._replace(name="") if m.name in dropped else m for m in members]

    def _group(self, members: list[_Member[Kind]]) -> list[list[_Member[Kind]]]:
        """The members of each algorithm, of which no two stand at the same point."""
        groups = []
        for namesakes in _split(members, lambda member: member.name):
            # A name holds an algorithm together, even if its options follow the problem's size.
            each_once = list({id(member.setting): member for member in namesakes}.values())
            if namesakes[0].name and not self._overlap(each_once):
                groups.append(each_once)
                continue
            for alike in _split(namesakes, lambda member: _key(member.traits)):
                groups += _by_budget(alike) if self._overlap(alike) else [alike]
        places = {id(member.setting): place for place, member in enumerate(members)}
        return sorted(groups, key=lambda group: places[id(group[0].setting)])

    def _value(self, member: _Member[Kind]) -> float | None:
        return None if self._along is None else self._along.value(member.setting)

    def _overlap(self, members: list[_Member[Kind]]) -> bool:
        """Whether two of them stand at the same point, and so cannot be one algorithm."""
        points = {(member.setting.problem, self._value(member)) for member in members}
        return len(points) < len(members)


def _members(settings: Sequence[Kind], along: Parameter | None) -> list[_Member[Kind]]:
    """Each setting with its traits: twice, if it is a point of two algorithms.

    A setting's other readings count only where they are the plain reading of some setting. Its
    plain reading then stays only if a setting that has no other needs it.
    """
    plain_readings = []
    other_readings = []
    for setting, contrast in zip(settings, contrasts(settings, along), strict=True):
        plain, *others = (traits | contrast for traits in readings(setting, along))
        plain_readings.append(plain)
        other_readings.append(others)

    plain_keys = set(map(_key, plain_readings))
    needed_keys = set()
    for plain, others in zip(plain_readings, other_readings, strict=True):
        others[:] = [traits for traits in others if _key(traits) in plain_keys]
        if not others:
            needed_keys.add(_key(plain))

    members = []
    for setting, plain, others in zip(settings, plain_readings, other_readings, strict=True):
        kept = [plain, *others] if _key(plain) in needed_keys else others
        members += [_Member(setting, traits, setting.name or "") for traits in kept]
    return members


def _by_budget(members: list[_Member[Kind]]) -> list[list[_Member[Kind]]]:
    """Split by budget. It is a trait only here, because its default follows from other traits."""
    marked = []
    for member in members:
        budget = member.setting.max_generations
        word = Word("no budget" if budget is None else f"budget={budget}")
        marked.append(member._replace(traits=member.traits | {"budget": word}))
    return _split(marked, lambda member: member.setting.max_generations)


def _names(groups: list[list[_Member[Kind]]], common: Traits) -> list[str]:
    """The user's name for each group, with what differs if groups share it or have none."""
    names = []
    for group in groups:
        _, traits, given = group[0]
        if not given:
            names.append(_spell(traits, without=common) or _spell(traits, without={}))
            continue
        namesakes = [other[0].traits for other in groups if other[0].name == given]
        differences = _spell(traits, without=_common(namesakes)) if len(namesakes) > 1 else ""
        names.append(f"{given} {differences}".strip())
    return names


def _common(described: list[Traits]) -> Traits:
    """The words that all settings share. For a usual word it is enough that none opposes it."""
    words: dict[str, list[Word]] = {}
    for traits in described:
        for trait, word in traits.items():
            words.setdefault(trait, []).append(word)
    return {
        trait: seen[0]
        for trait, seen in words.items()
        if len(set(seen)) == 1 and (len(seen) == len(described) or seen[0].usual)
    }


def _spell(traits: Traits, *, without: Traits) -> str:
    """Some traits as a name. Usual words stand in it only if there is nothing else to say."""
    words = [word for trait, word in traits.items() if trait not in without]
    telling = [word.text for word in words if not word.usual]
    return " ".join(telling) or ", ".join(word.text for word in words)


def _distinct(names: list[str]) -> list[str]:
    """Number the names that occur more than once."""
    total = Counter(names)
    seen: Counter[str] = Counter()
    numbered = []
    for name in names:
        seen[name] += 1
        numbered.append(name if total[name] == 1 else f"{name} #{seen[name]}")
    return numbered


def _key(traits: Traits) -> Hashable:
    return frozenset(traits.items())


def _split(items: Iterable[Item], key: Callable[[Item], Hashable]) -> list[list[Item]]:
    """The items in groups with one key each, in the order in which the keys first occur."""
    groups: dict[Hashable, list[Item]] = {}
    for item in items:
        groups.setdefault(key(item), []).append(item)
    return list(groups.values())
