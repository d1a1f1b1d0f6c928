"""The settings of a report beside each other: their order, their rivals, and distinct labels."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import fields, replace
from typing import TypeVar

from geonas.experiments.grouping import grouped
from geonas.experiments.setting import Setting
from geonas.experiments.words import differing, parameter_word
from geonas.problem.disk import Problem
from geonas.registry import Part

Kind = TypeVar("Kind", bound=Setting)


def rivals(settings: Iterable[Kind]) -> list[list[Kind]]:
    """The settings that have one goal: the same problem, target and, for GSEMO, measure of size."""
    by_goal = grouped(settings, lambda setting: (setting.problem, setting.target, setting.size))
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
        elif isinstance(value, str):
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
    described = []
    for setting in namesakes:
        values = [(symbol, value) for _, symbol, value in setting.parameters]
        values.append(("budget", setting.own_budget))
        described.append({symbol: parameter_word(symbol, value) for symbol, value in values})
    telling = differing(described)
    tags = [
        " ".join(word.label for symbol, word in words.items() if symbol in telling)
        for words in described
    ]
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
    seen: Counter[str] = Counter()
    for problem, name in names.items():
        if uses[name] > 1:
            tagged = f"{name} #{problem.digest[:8]}"
            seen[tagged] += 1  # points that differ only in those held out share a digest
            names[problem] = tagged if seen[tagged] == 1 else f"{tagged}.{seen[tagged]}"
    return [
        setting if setting.labels is None else replace(setting, labelling=names[setting.labels])
        for setting in settings
    ]
