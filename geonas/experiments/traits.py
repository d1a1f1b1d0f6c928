"""A setting in words: one for each trait, such as the outer mutation or the validation set."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from geonas.experiments.parameters import (
    Parameter,
    held_values,
    number_in,
    own_name,
    part_parameters,
    with_arguments,
)
from geonas.experiments.setting import Setting
from geonas.placements.base import PLACEMENTS
from geonas.search.parts import REGISTRIES, Selection


class Word(NamedTuple):
    """One trait of a setting.

    Attributes:
        text: as it stands in a name.
        usual: whether it goes without saying, as "no crossover" does.
        numbers: those that the text rounds, in full, so that near values stay different traits.
    """

    text: str
    usual: bool = False
    numbers: tuple[float, ...] = ()


Traits = dict[str, Word]
"""A word for each trait that applies. A setting without a validation set has no "resample"."""


def readings(setting: Setting, along: Parameter | None) -> list[Traits]:
    """A setting's traits, and then each other way in which they may have been meant.

    A result file holds an option's value, and not whether the user chose it. So s = 3 at r = 3 may
    be the default or a fixed s, and (1+1) may be the start of (λ+λ) or of (1+λ).

    Args:
        setting: what is described.
        along: a parameter for which its symbol stands, in place of its value.
    """
    along = None if along is None else along.resolved(setting)
    found = [_traits(setting, along)]
    if found[0]["init_max"].usual:
        found.append(found[0] | {"init_max": Word(f"s={setting.init_max}")})
    if along is not None and along.field == "population" and _is_single(setting):
        scheme = Word(_selection(setting).notation.format(parents=1, offspring="λ"))
        found += [traits | {"scheme": scheme} for traits in found]
    return found


def _traits(setting: Setting, along: Parameter | None) -> Traits:
    axis = None if along is None else along.field

    def option(field: str, symbol: str, *, absent: str) -> Word:
        value = getattr(setting, field)
        if value is None:
            return Word(absent, usual=True)
        return Word(symbol if field == axis else f"{symbol}={value}")

    def part(field: str, *, usual: bool = False) -> Word:
        return _part_word(setting, field, along)._replace(usual=usual)

    traits = {"scheme": Word(_scheme(setting, along)), "outer": part("outer")}
    if own_name(setting, "outer") is None:
        traits["inner"] = part("inner")
    if setting.crossover == REGISTRIES["crossover"].default:
        traits["crossover"] = Word("no crossover", usual=True)
    else:
        traits["crossover"] = part("crossover")
    traits["selection"] = part("selection", usual=_selection(setting).implied)
    if setting.parent_selection is not None:
        chooser = part("parent_selection")
        traits["parent_selection"] = chooser._replace(text=f"parents by {chooser.text}")
    if setting.size is not None:
        traits["size"] = Word(setting.size)
    traits["evaluator"] = part("evaluator", usual=_has_usual_evaluator(setting))
    traits["validation"] = option("validation", "N", absent="exact areas")
    if setting.resample is not None:
        traits["resample"] = Word(f"resample={setting.resample}", setting.resample == "never")
    placement = setting.part("placement")
    traits["placement"] = part("placement", usual=placement.by_rule)
    if setting.train_steps is not None:
        traits["train_steps"] = option("train_steps", "T", absent="")
    traits["target"] = option("target", "target", absent="no target")
    traits["max_blocks"] = option("max_blocks", "B", absent="no cap")
    has_default_start = setting.init_max == (placement.default_init_max or setting.r)
    if has_default_start and axis != "init_max":
        traits["init_max"] = Word("default s", usual=True)
    else:
        traits["init_max"] = option("init_max", "s", absent="")
    return traits


def _has_usual_evaluator(setting: Setting) -> bool:
    """Whether it is one that a sweep takes by itself: those that compile for the paper's search."""
    evaluator = setting.part("evaluator")
    return evaluator is not None and evaluator.compiles_under(PLACEMENTS.parse(PLACEMENTS.default))


def _selection(setting: Setting) -> Selection | type[Selection]:
    """The selection, or for a user's own the base class, which has the usual notation."""
    return setting.part("selection") or Selection


def _is_single(setting: Setting) -> bool:
    return setting.population == 1 and setting.parents is None


def _scheme(setting: Setting, along: Parameter | None) -> str:
    """The numbers of parents and offspring, as in "(1+λ)"."""
    axis = None if along is None else along.field
    offspring = "λ" if axis == "population" else setting.population
    parents = offspring if setting.parents is None else setting.parents
    if axis == "parents" and (setting.parents is not None or _is_single(setting)):
        parents = "μ"
    scheme = _selection(setting).notation.format(parents=parents, offspring=offspring)
    if setting.parents is not None and parents == offspring:
        return f"{scheme} drawn parents"
    return scheme


def _part_word(setting: Setting, field: str, along: Parameter | None) -> Word:
    """A part with its parameters, of which the one along the curve stands as its symbol."""
    values = part_parameters(setting, field)
    axis = along.symbol if along is not None and along.field == field else None
    fixed = {symbol: value for symbol, value in values.items() if symbol != axis}
    name = own_name(setting, field)
    if name is not None:
        arguments = {symbol: symbol for symbol in values}
        arguments |= {symbol: f"{symbol}={_short(value)}" for symbol, value in fixed.items()}
        text = with_arguments(name, arguments)
    elif axis in values:
        spelled = [_short(fixed[symbol]) if symbol in fixed else symbol for symbol in values]
        text = ":".join([setting.part(field).name, *spelled])
    else:
        text = getattr(setting, field)
    return Word(text, numbers=tuple(fixed.values()))


def _held_word(symbol: str, text: str) -> Word:
    value = number_in(text)
    if value is None:
        return Word(f"{symbol}={text}")
    return Word(f"{symbol}={_short(value)}", numbers=(value,))


def _short(value: float) -> str:
    """A whole number with all its digits, if a float holds them, and any other with six."""
    is_whole = value % 1 == 0 and abs(value) < 2**53
    return str(int(value)) if is_whole else f"{value:g}"


def contrasts(settings: Sequence[Setting], along: Parameter | None) -> list[Traits]:
    """For each setting, the traits that it has only beside these others.

    They tell a user's functions apart, and name even the paper's placement if there is another.
    """
    described = _traits_of_own_code(settings, along)
    if len({setting.placement for setting in settings}) > 1:
        for setting, traits in zip(settings, described, strict=True):
            traits["placement"] = _part_word(setting, "placement", along)
    return described


class _OwnCode(NamedTuple):
    """A setting's functions of the user's: their names by field, and the values that they hold."""

    names: tuple[str | None, ...]
    held: tuple[tuple[str, str], ...]


def _traits_of_own_code(settings: Sequence[Setting], along: Parameter | None) -> list[Traits]:
    """For each setting, what tells a user's functions from other functions of the same names.

    That is a value that they hold, or else the number of their version.
    """
    own_codes = [_own_code(setting) for setting in settings]
    texts_seen: dict[tuple[object, str], set[str]] = defaultdict(set)  # by names and symbol
    digests: dict[_OwnCode, list[str]] = defaultdict(list)
    for setting, own in zip(settings, own_codes, strict=True):
        for symbol, text in own.held:
            texts_seen[own.names, symbol].add(text)
        if setting.code not in digests[own]:
            digests[own].append(setting.code)

    described = []
    for setting, own in zip(settings, own_codes, strict=True):
        traits = {}
        for symbol, text in own.held:
            if along == Parameter("held", symbol):
                traits[f"held {symbol}"] = Word(symbol)
            elif len(texts_seen[own.names, symbol]) > 1:
                traits[f"held {symbol}"] = _held_word(symbol, text)
        if len(digests[own]) > 1:
            traits["version"] = Word(f"#{digests[own].index(setting.code) + 1}")
        described.append(traits)
    return described


def _own_code(setting: Setting) -> _OwnCode:
    names = tuple(own_name(setting, field) for field in REGISTRIES)
    return _OwnCode(names, tuple(held_values(setting).items()))
