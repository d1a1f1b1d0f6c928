"""The numbers that describe a setting, along any of which a curve can run."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from geonas.base.errors import InputError, quote
from geonas.experiments.families import PROBLEM_SYMBOLS, coordinates
from geonas.experiments.setting import CUSTOM, Setting
from geonas.search.parts import REGISTRIES

_FIELD_SYMBOLS = {
    "population": "λ",
    "parents": "μ",
    "validation": "N",
    "init_max": "s",
    "train_steps": "T",
    "target": "target",
    "max_blocks": "B",
    "max_generations": "budget",
}
_GREEK = {"lambda": "λ", "mu": "μ", "beta": "β"}
_NUMBER = r"-?\d+(?:\.\d+)?(?:e[-+]\d+)?"
# An argument in a name such as "metropolis(T=0.5, k=2)". NumPy spells 0.5 as "np.float64(0.5)".
_ARGUMENT = re.compile(r"(?:(?<=\()|(?<=, ))(\w+)=(np\.\w+\([^(),]*\)?|[^(),]*)(?=, |\)$)")
_PLAIN_OR_NUMPY_NUMBER = re.compile(rf"({_NUMBER})|np\.\w+\(({_NUMBER})\)")


class Parameter(NamedTuple):
    """One numeric parameter.

    Attributes:
        field: the field of a `Setting` that holds it, or that names the part which has it. It is
            "held" for a value in a user's closure or object.
        symbol: its name, such as "C". Empty stands for the first parameter of whichever part the
            field names.
    """

    field: str
    symbol: str

    def __str__(self) -> str:
        return self.field if self.is_plain_field else f"{self.field}.{self.symbol}"

    @property
    def is_of_problem(self) -> bool:
        """Whether it describes the problem, and not the algorithm."""
        return self.field in PROBLEM_SYMBOLS

    @property
    def is_plain_field(self) -> bool:
        """Whether the field holds the number itself, and not a part that has it."""
        return self.is_of_problem or self.field in _FIELD_SYMBOLS

    def resolved(self, setting: Setting) -> "Parameter":
        """The same, with an empty symbol replaced by that of this setting's part."""
        if self.symbol:
            return self
        return self._replace(symbol=next(iter(part_parameters(setting, self.field)), ""))

    def value(self, setting: Setting) -> float | None:
        """Its value in a setting, or None if the setting has no such parameter."""
        return parameters_of(setting).get(self.resolved(setting))


def parameters_of(setting: Setting) -> dict[Parameter, float]:
    """Every numeric parameter of a setting's problem and algorithm."""
    found: dict[Parameter, float] = {}
    for name, size in coordinates(setting.problem).items():
        found[Parameter(name, PROBLEM_SYMBOLS[name])] = size
    for name, symbol in _FIELD_SYMBOLS.items():
        if (value := getattr(setting, name)) is not None:
            found[Parameter(name, symbol)] = value
    if setting.parents is None and setting.population == 1:
        found[Parameter("parents", "μ")] = 1  # (μ+1) begins at (1+1)
    for name in REGISTRIES:
        for symbol, value in part_parameters(setting, name).items():
            found[Parameter(name, symbol)] = value
    for symbol, text in held_values(setting).items():
        if (value := number_in(text)) is not None:
            found[Parameter("held", symbol)] = value
    return found


def own_name(setting: Setting, field: str) -> str | None:
    """The name of the user's part in a field, such as "burst(k=2)". None for a built-in part."""
    spelled = getattr(setting, field) or ""
    return spelled.removeprefix(CUSTOM) if spelled.startswith(CUSTOM) else None


def part_parameters(setting: Setting, field: str) -> dict[str, float]:
    """The numeric parameters of the part that a field names, be it built in or a user's own."""
    name = own_name(setting, field)
    if name is None:
        part = setting.part(field)
        return {} if part is None else dict(part.parameters)
    if field == "inner":
        return {}  # a user's mutation stands in both `outer` and `inner`
    found = {}
    for symbol, text in _ARGUMENT.findall(name):
        value = number_in(text)
        if value is None:
            value = number_in(_completed(setting, symbol, text))
        if value is not None:
            found[symbol] = value
    return found


def _completed(setting: Setting, symbol: str, text: str) -> str:
    """A long NumPy number in full, which a name cuts short. Empty if the setting lacks it."""
    _, _, digits = text.partition("(")
    whole = (held for name, held in setting.held if name == symbol and held.startswith(digits))
    return next(whole, "") if digits else ""


def held_values(setting: Setting) -> dict[str, str]:
    """What the user's functions hold beyond the arguments that their names show."""
    names = [own_name(setting, field) or "" for field in REGISTRIES]
    shown = {symbol for name in names for symbol, _ in _ARGUMENT.findall(name)}
    return {symbol: text for symbol, text in setting.held if symbol not in shown}


def with_arguments(name: str, texts: dict[str, str]) -> str:
    """The name of a user's part, with other texts for some of its arguments.

    >>> with_arguments("cooling(T=np.float64(0.5), steps=20)", {"T": "T=0.5"})
    'cooling(T=0.5, steps=20)'
    """
    return _ARGUMENT.sub(lambda match: texts.get(match[1], match[0]), name) if texts else name


def number_in(text: str) -> float | None:
    """The number of which `text` is Python's or NumPy's repr, or None if it is anything else."""
    match = _PLAIN_OR_NUMPY_NUMBER.fullmatch(text)
    return float(match[1] or match[2]) if match else None


def find_parameter(settings: Sequence[Setting], along: object) -> Parameter:
    """The parameter that a user means.

    Args:
        settings: those that will be drawn.
        along: a symbol ("C", "beta", "T"), a field ("max_blocks", "outer"), or both
            ("selection.T"). Of several parameters with one symbol, it means the one that varies.
    """
    values: dict[Parameter, set[float]] = {}
    for setting in settings:
        for parameter, value in parameters_of(setting).items():
            values.setdefault(parameter, set()).add(value)
    varying = [parameter for parameter, seen in values.items() if len(seen) > 1]

    text = str(along).strip()
    named = [parameter for parameter in values if text in _spellings(parameter)]
    if not named:  # flags and fields, unlike symbols, may be written in any case
        text = text.lower().replace("-", "_")
        named = [parameter for parameter in values if text in _spellings(parameter, symbol=False)]
    candidates = [parameter for parameter in named if parameter in varying] or named
    if len(candidates) == 1:
        return candidates[0]
    if text in REGISTRIES and candidates and _have_one_parameter(settings, text):
        return Parameter(text, "")
    if candidates:
        raise InputError(
            f"along {quote(along)} could be {' or '.join(map(str, candidates))}. Name one of them"
        )
    choices = ", ".join(dict.fromkeys(parameter.symbol for parameter in varying or values))
    raise InputError(
        f"along {quote(along)}: no setting has such a parameter. "
        f"These settings {'differ in' if varying else 'have'} {choices}"
    )


def _spellings(parameter: Parameter, *, symbol: bool = True) -> set[str]:
    spellings = {parameter.field}
    spellings |= {word for word, letter in _GREEK.items() if letter == parameter.symbol}
    if symbol:
        spellings |= {parameter.symbol, str(parameter)}
    return spellings


def _have_one_parameter(settings: Sequence[Setting], field: str) -> bool:
    return all(len(part_parameters(setting, field)) <= 1 for setting in settings)
