"""What tables and legends call each algorithm: its `name`, or else only what sets it apart.

Settings with the same words are one algorithm, on different problems or at different values of the
parameter along which a curve runs.
"""

from collections import Counter
from collections.abc import Collection, Hashable, Sequence
from dataclasses import replace
from typing import Generic, NamedTuple, TypeVar

from geonas.experiments.grouping import grouped
from geonas.experiments.parameters import Parameter
from geonas.experiments.setting import HELD, Setting
from geonas.experiments.words import CUSTOM, WORDINGS, Word, Words, differing, parameter_word

Kind = TypeVar("Kind", bound=Setting)

_NO_AXIS = Parameter("", "")


class Series(NamedTuple, Generic[Kind]):
    """One algorithm: a column of a table, or an entry of a legend."""

    name: str
    settings: list[Kind]


class _Point(NamedTuple, Generic[Kind]):
    """A setting as a point of one algorithm.

    Attributes:
        setting: the problem and the algorithm.
        words: its description, in which the curve's parameter stands as a symbol.
        name: the user's, or "".
        place: its value of the curve's parameter, if it has one.
    """

    setting: Kind
    words: Words
    name: str
    place: float | None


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
        axis = _NO_AXIS if along is None or along.is_of_problem else along
        points = _without_names_of_points(_points(settings, axis))
        algorithms = _algorithms(points)
        firsts = [algorithm[0] for algorithm in algorithms]
        telling = differing(point.words for point in [*points, *firsts])
        common = {}
        if len(firsts) > 1 or any(point.name for point in firsts):  # or else the name says it all
            common = {field: w for field, w in points[0].words.items() if field not in telling}
        self.common = " ".join(w.text for w in common.values() if w.text and not w.usual)
        names = _names(firsts, common)
        self.series = [
            Series(name, [point.setting for point in algorithm])
            for name, algorithm in zip(_distinct(names), algorithms, strict=True)
        ]
        # The first series that holds a setting names it.
        self._names = {id(s): name for name, held in reversed(self.series) for s in held}

    def name_of(self, setting: Setting) -> str:
        """The name of one of the settings that were given."""
        return self._names[id(setting)]


def _points(settings: Sequence[Kind], along: Parameter) -> list[_Point[Kind]]:
    """Each setting with its words: twice, if it is a point of two algorithms.

    A setting's other readings count only where they are the plain reading of some setting. Its
    plain reading then stays only if a setting that has no other needs it.
    """
    contrasts = _contrasts(settings, along)
    readings = [
        [words | contrasts[id(setting)] for words in _readings(setting, along)]
        for setting in settings
    ]
    plain_keys = {_key(plain) for plain, *_ in readings}
    readings = [[words for words in each if _key(words) in plain_keys] for each in readings]
    needed_keys = {_key(plain) for plain, *others in readings if not others}
    points = []
    for setting, (plain, *others) in zip(settings, readings, strict=True):
        kept = [plain, *others] if _key(plain) in needed_keys else others
        place = along.value(setting)
        points += [_Point(setting, words, setting.name or "", place) for words in kept]
    return points


def _readings(setting: Setting, along: Parameter) -> list[Words]:
    """A setting's words, and then each other way in which they may have been meant.

    A result file holds an option's value, and not whether the user chose it. So s = 3 at r = 3 may
    be the default or a fixed s, and (1+1) may be the start of (λ+λ) or of (1+λ).
    """
    axis = _NO_AXIS if along.value(setting) is None else along.resolved(setting)
    variants = [setting]
    if along.field == "population" and setting.population == 1 and setting.parents is None:
        variants.append(replace(setting, parents=1))
    readings = []
    for variant in variants:
        # A default budget follows from the other fields and the problem: see `_algorithms`.
        words = variant.words(axis) | {"max_generations": Word()}
        readings.append(words)
        if words["init_max"].usual:
            readings.append(words | {"init_max": Word(f"s={setting.init_max}")})
    return readings


def _contrasts(settings: Sequence[Setting], along: Parameter) -> dict[int, Words]:
    """The words that each setting has only beside these others, by its `id`.

    They tell apart a user's functions of one name, by a value that they hold or else by a number.
    And they name even the paper's placement, if there is another.
    """
    has_other_placements = len({setting.placement for setting in settings}) > 1
    contrasts = {}
    for namesakes in grouped(settings, _own_parts).values():
        telling = differing(map(_held_words, namesakes))
        for alike in grouped(namesakes, lambda setting: _key(_held_words(setting))).values():
            codes = list(dict.fromkeys(setting.code for setting in alike))
            for setting in alike:
                word = _held_word(setting, telling, along)
                version = f"#{codes.index(setting.code) + 1}" if len(codes) > 1 else ""
                contrasts[id(setting)] = {HELD: word, "code": Word(version)}
    for setting in settings:
        if has_other_placements and setting.placement in WORDINGS["placement"].usual:
            contrasts[id(setting)]["placement"] = Word(setting.placement)
    return contrasts


def _own_parts(setting: Setting) -> Hashable:
    """The words for a setting's parts that are a user's own."""
    return tuple(
        (field, wording.word(getattr(setting, field), setting.arguments(field), along=""))
        for field, wording in WORDINGS.items()
        if str(getattr(setting, field)).startswith(CUSTOM)
    )


def _held_words(setting: Setting) -> Words:
    return {name: parameter_word(name, value) for name, value in setting.arguments(HELD).items()}


def _held_word(setting: Setting, telling: Collection[str], along: Parameter) -> Word:
    """As one word, the `telling` values that a user's functions hold, and the curve's symbol."""
    words = []
    for symbol, word in _held_words(setting).items():
        if along == (HELD, symbol) and along.value(setting) is not None:
            words.append(Word(symbol))
        elif symbol in telling:
            words.append(word)
    return Word(" ".join(word.text for word in words), values=tuple(words))


def _without_names_of_points(points: list[_Point[Kind]]) -> list[_Point[Kind]]:
    """Drop names such as "T = 0.5", which would cut a curve along T into points."""
    dropped = set()
    for alike in grouped(points, lambda point: _key(point.words)).values():
        if len({point.place for point in alike}) > 1:
            dropped |= {point.name for point in alike}
    for namesakes in grouped(points, lambda point: point.name).values():
        if len({point.place for point in namesakes}) > 1:
            dropped.discard(namesakes[0].name)
    return [point._replace(name="") if point.name in dropped else point for point in points]


def _algorithms(points: list[_Point[Kind]]) -> list[list[_Point[Kind]]]:
    """The points of each algorithm. Budgets split one only where two points would coincide."""
    algorithms = []
    for namesakes in grouped(points, lambda point: point.name).values():
        # A name holds an algorithm together, even if its options follow the problem's size.
        each_once = list({id(point.setting): point for point in namesakes}.values())
        if namesakes[0].name and not _coincide(each_once):
            algorithms.append(each_once)
            continue
        for alike in grouped(namesakes, lambda point: _key(point.words)).values():
            algorithms += _by_budget(alike) if _coincide(alike) else [alike]
    order = {id(point.setting): index for index, point in enumerate(points)}
    return sorted(algorithms, key=lambda algorithm: order[id(algorithm[0].setting)])


def _coincide(points: list[_Point[Kind]]) -> bool:
    """Whether two points have one problem and one place, and so cannot be one algorithm."""
    return len({(point.setting.problem, point.place) for point in points}) < len(points)


def _by_budget(points: list[_Point[Kind]]) -> list[list[_Point[Kind]]]:
    marked = []
    for point in points:
        budget = Word(point.setting.words()["max_generations"].text)
        marked.append(point._replace(words=point.words | {"max_generations": budget}))
    return list(grouped(marked, lambda point: point.setting.max_generations).values())


def _names(firsts: list[_Point[Kind]], common: Collection[str]) -> list[str]:
    """Each algorithm's name, from its first point: the user's, and what differs if need be."""
    names = []
    for _, words, given, _ in firsts:
        if not given:
            names.append(_spell(words, words.keys() - common) or _spell(words, words.keys()))
            continue
        telling = differing(other.words for other in firsts if other.name == given)
        names.append(f"{given} {_spell(words, telling)}".strip())
    return names


def _spell(words: Words, fields: Collection[str]) -> str:
    """Some fields as a name. Usual words stand in it only if there is nothing else to say."""
    chosen = [word for field, word in words.items() if field in fields and word.text]
    worth_saying = " ".join(word.text for word in chosen if not word.usual)
    return worth_saying or ", ".join(word.text for word in chosen)


def _distinct(names: list[str]) -> list[str]:
    """Number the names that occur more than once."""
    total = Counter(names)
    seen: Counter[str] = Counter()
    numbered = []
    for name in names:
        seen[name] += 1
        numbered.append(name if total[name] == 1 else f"{name} #{seen[name]}")
    return numbered


def _key(words: Words) -> Hashable:
    return frozenset(words.items())
