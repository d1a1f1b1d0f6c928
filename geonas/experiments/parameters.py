"""The numbers that describe a setting, along any of which a curve can run."""

from collections.abc import Sequence
from typing import NamedTuple

from geonas.base.errors import InputError, quote
from geonas.experiments.families import PROBLEM_SYMBOLS, coordinates
from geonas.experiments.setting import HELD, Setting
from geonas.experiments.words import WORDINGS, is_number

_FIELD_SYMBOLS = {name: wording.symbol for name, wording in WORDINGS.items() if wording.symbol}
_GREEK = {"lambda": "λ", "mu": "μ", "beta": "β"}


class Parameter(NamedTuple):
    """One numeric parameter.

    Attributes:
        field: the field of a `Setting` that holds it, or that names the part which has it. It is
            `HELD` for a value in a user's closure or object.
        symbol: its name, such as "C". Empty stands for the first parameter of whichever part the
            field names.
    """

    field: str
    symbol: str

    def __str__(self) -> str:
        is_whole_field = self.is_of_problem or self.field in _FIELD_SYMBOLS
        return self.field if is_whole_field else f"{self.field}.{self.symbol}"

    @property
    def is_of_problem(self) -> bool:
        """Whether it describes the problem, and not the algorithm."""
        return self.field in PROBLEM_SYMBOLS

    def resolved(self, setting: Setting) -> "Parameter":
        """The same, with an empty symbol replaced by that of this setting's part."""
        if self.symbol:
            return self
        return self._replace(symbol=next(iter(_numbers(setting, self.field)), ""))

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
    for name in (*WORDINGS, HELD):
        for symbol, value in _numbers(setting, name).items():
            found[Parameter(name, symbol)] = value
    return found


def _numbers(setting: Setting, field: str) -> dict[str, float]:
    """The numeric parameters of the part in a field, by their symbols."""
    return {symbol: value for symbol, value in setting.arguments(field).items() if is_number(value)}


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
    if text in WORDINGS and candidates and _have_one_parameter(settings, text):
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
    return all(len(_numbers(setting, field)) <= 1 for setting in settings)
