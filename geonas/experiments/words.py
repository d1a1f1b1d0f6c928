"""How each field of a setting is put into words. Labels, tables and legends all use these.

A setting's *label* describes it by itself. Its *name* says only what sets it apart from the
settings that a reader sees beside it.
"""

import math
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

CUSTOM = "custom:"
"""What stands before the name of a user's own function, in the field that holds it."""

_LONGEST_VALUE = 30  # characters


@dataclass(frozen=True)
class Word:
    """What one field says of a setting. Settings with equal words have the same value there.

    Attributes:
        text: as it stands in a name.
        label: as it stands in a label. It is empty if labels leave it out.
        usual: whether a name leaves it out too, unless it has nothing else to say.
        values: those that `text` rounds or cuts short, so that near ones stay different words.
    """

    text: str = ""
    label: str = field(default="", compare=False)
    usual: bool = False
    values: tuple[object, ...] = ()


Words = dict[str, Word]
"""A word for each field."""


class Wording(NamedTuple):
    """How one field is put into words.

    Attributes:
        symbol: that of a field which holds a number. Any other field holds text, such as a part.
        prefix: what stands before its text.
        unset: the value that means to do without.
        absent: what a name calls that value. A label leaves it out.
        default: another value that a label leaves out.
        usual: the values that a name leaves out.
    """

    symbol: str = ""
    prefix: str = ""
    unset: str | None = None
    absent: str = ""
    default: str | None = None
    usual: tuple[str, ...] = ()

    def word(self, value: Any, arguments: Mapping[str, Any], along: str) -> Word:
        """The word for a value of the field.

        Args:
            value: a number, or a part as a result file spells it.
            arguments: the part's parameters, by their symbols.
            along: a symbol that stands in place of its value, as a curve runs along it, or "".
        """
        if value == self.unset:
            return Word(self.absent, usual=True)
        if self.symbol:
            label = f"{self.symbol}={value}"
            return Word(along or label, label)
        along = along if is_number(arguments.get(along)) else ""
        return Word(
            text=self.prefix + _part_text(value, arguments, along),
            label=self.prefix + value.removeprefix(CUSTOM),
            usual=value in self.usual,
            values=tuple(_exact(each) for symbol, each in arguments.items() if symbol != along),
        )


WORDINGS = {
    "population": Wording(symbol="λ"),
    "outer": Wording(),
    "inner": Wording(),
    "crossover": Wording(unset="none", absent="no crossover"),
    "selection": Wording(),
    "parents": Wording(symbol="μ"),
    "parent_selection": Wording(prefix="parents by "),
    "size": Wording(),
    "evaluator": Wording(default="formula", usual=("formula", "network")),
    "validation": Wording(symbol="N", absent="exact areas"),
    "resample": Wording(prefix="resample=", usual=("never",)),
    "placement": Wording(default="paper", usual=("paper",)),
    "train_steps": Wording(symbol="T"),
    "training": Wording(absent="built-in training"),
    "block_cost": Wording(symbol="cost"),
    "target": Wording(symbol="target", absent="no target"),
    "max_blocks": Wording(symbol="B", absent="no cap"),
    "init_max": Wording(symbol="s"),
    "max_generations": Wording(symbol="budget", absent="no budget"),
}
"""The fields of a `Setting` that describe its algorithm, in the order in which they are said.

A line here puts a field into labels and names. A curve can then run along its number, or along the
parameters of its part.
"""


def parameter_word(symbol: str, value: object) -> Word:
    """The word for one parameter of a user's code.

    >>> parameter_word("T", 1 / 3).text
    'T=0.333333'
    """
    label = f"{symbol}={repr(value)[:_LONGEST_VALUE]}"
    text = f"{symbol}={_short(value)}" if is_number(value) else label
    return Word(text, label, values=(_exact(value),))


def differing(described: Iterable[Words]) -> set[str]:
    """The fields for which some settings have different words."""
    seen = defaultdict(set)
    for words in described:
        for name, word in words.items():
            seen[name].add(word)
    return {name for name, words in seen.items() if len(words) > 1}


def is_number(value: object) -> bool:
    """Whether a parameter's value has a place on an axis."""
    return isinstance(value, int | float) and not isinstance(value, bool) and abs(value) < math.inf


def _part_text(spelled: str, arguments: Mapping[str, Any], along: str) -> str:
    """A part in a name, with the symbol `along` in place of its value."""
    if spelled.startswith(CUSTOM):
        return _with_short_numbers(spelled.removeprefix(CUSTOM), arguments, along)
    if not along:
        return spelled
    values = [along if symbol == along else _short(value) for symbol, value in arguments.items()]
    return ":".join([spelled.partition(":")[0], *values])


def _with_short_numbers(call: str, arguments: Mapping[str, Any], along: str) -> str:
    """A user's part, with each numeric argument written anew from its value.

    >>> _with_short_numbers("cooling(T=np.float64(0.5), k=20)", {"T": 0.5, "k": 20}, along="k")
    'cooling(T=0.5, k)'
    """
    for symbol, value in arguments.items():
        if is_number(value):
            argument = rf"\b{re.escape(symbol)}=\S+?(?=, |\) |\)$)"
            text = symbol if symbol == along else parameter_word(symbol, value).text
            call = re.sub(argument, text, call, count=1)
    return call


def _short(value: Any) -> str:
    """A whole number with all its digits, if a float holds them, and any other with six."""
    is_whole = value % 1 == 0 and abs(value) < 2**53
    return str(int(value)) if is_whole else f"{value:g}"


def _exact(value: object) -> object:
    """A value in a form that equals itself, which NaN does not."""
    return value if is_number(value) else repr(value)
