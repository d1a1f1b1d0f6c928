"""Named parts, such as the mutation "bit-wise:2", and the registries that find them by name.

A part is a frozen dataclass that registers itself. Flags, help, sweep files,
stored settings, labels and the explorer's menus all come from the registries.
"""

import importlib
import re
from collections.abc import Iterator
from dataclasses import dataclass, fields
from typing import Any, ClassVar, Generic, TypeVar

from geonas.base.checks import choice
from geonas.base.errors import InputError, quote
from geonas.base.notes import note
from geonas.files.text import located, parse_number

_THOUSANDS = re.compile(r"\s*[1-9]\d{0,2},\d{3}\s*")


@dataclass(frozen=True)
class Part:
    """One variant of a step of the search. Its first fields are its numeric parameters.

    The first line of a part's docstring describes it in menus.

    Attributes:
        name: what users call it.
        aliases: other names that are accepted.
        symbols: the name of each parameter, in the order of the fields, such as ("C",).
        order: its place in menus and reports. The paper's parts come first.
        omits_defaults: whether default parameters are left out of its spelling, as in the
            paper's "bit-wise" for "bit-wise:1".
    """

    name: ClassVar[str]
    aliases: ClassVar[tuple[str, ...]] = ()
    symbols: ClassVar[tuple[str, ...]] = ()
    order: ClassVar[int] = 100
    omits_defaults: ClassVar[bool] = False

    @property
    def compiles(self) -> bool:
        """Whether the compiled loop can run this part."""
        return True

    @property
    def parameters(self) -> dict[str, float]:
        """The value of each parameter, by its symbol."""
        named = zip(self.symbols, fields(self), strict=False)
        return {symbol: getattr(self, field.name) for symbol, field in named}

    @property
    def spelled(self) -> str:
        """The standard spelling. Result files store it, and the run's stream derives from it."""
        if self.omits_defaults and self == type(self)():
            return self.name
        values = [repr(float(value)).removesuffix(".0") for value in self.parameters.values()]
        return ":".join([self.name, *values])


Kind = TypeVar("Kind", bound=Part)
Variant = TypeVar("Variant", bound=type[Part])


class Registry(Generic[Kind]):
    """The parts of one kind.

    Args:
        option: the field of `Algorithm`, and the flag, that names one of them.
        modules: those that define the parts. Each is imported when the registry is first read,
            even for help, so none may import torch or Numba at the top.
    """

    def __init__(self, option: str, *modules: str) -> None:
        self.option = option
        self._modules = modules
        self._is_loaded = False
        self._variants: dict[str, Any] = {}
        self._by_spelling: dict[str, Kind] = {}

    def register(self, variant: Variant) -> Variant:
        """A class decorator that makes a part known by its `name`."""
        if self._variants.setdefault(variant.name, variant) is not variant:
            raise ValueError(f"two parts of {self.option} have the name {variant.name}")
        return variant

    def __iter__(self) -> Iterator[type[Kind]]:
        """The classes of the parts, the default first."""
        if not self._is_loaded:
            for module in self._modules:
                importlib.import_module(module)
            self._is_loaded = True
        return iter(sorted(self._variants.values(), key=lambda part: (part.order, part.name)))

    @property
    def default(self) -> str:
        """The name of the part that is used unless another is asked for."""
        return next(iter(self)).name

    @property
    def usage(self) -> str:
        """All names with their parameters, as help shows them."""
        return ", ".join(map(_usage, self))

    def parse(self, text: object) -> Kind:
        """The part that a text stands for, however it is spelled.

        Args:
            text: a name, and after a colon any parameters: "bit-wise:2". Several are separated by
                colons or commas, and may be named: "cooling:3:20" or "cooling:T=3,N=20".
        """
        if isinstance(text, str) and text in self._by_spelling:
            return self._by_spelling[text]
        name, colon, values = text.partition(":") if isinstance(text, str) else (text, "", "")
        known = {alias: part for part in self for alias in (part.name, *part.aliases)}
        try:
            variant = known[choice(self.option, name, list(known))]
        except InputError:
            raise InputError(
                f"{self.option} must be one of {self.usage}, not {quote(text)}"
            ) from None
        if colon and not variant.symbols:
            raise InputError(
                f"{self.option} {variant.name} takes no parameter, not {quote(values)}"
            )
        with located(f"{self.option} {variant.name}"):
            part = variant(**_parse_parameters(variant, values)) if colon else variant()
        self._by_spelling[part.spelled] = part
        return part


def _usage(variant: type[Part]) -> str:
    if not variant.symbols:
        return variant.name
    return f"{variant.name}[:{':'.join(variant.symbols)}]"


def _parse_parameters(variant: type[Part], text: str) -> dict[str, float]:
    """The values after a part's name, by the names of its dataclass fields."""
    symbols = variant.symbols
    field_of = {symbol: field.name for symbol, field in zip(symbols, fields(variant), strict=False)}
    if len(symbols) > 1 and _THOUSANDS.fullmatch(text):
        raise InputError(f"{quote(text)} may be one value or two. Put a colon between two")
    # A comma can be a decimal comma only where it cannot separate two parameters.
    items = re.split("[:,]" if len(symbols) > 1 else ":", text)
    if len(items) > len(symbols):
        raise InputError(f"{quote(text)} has too many values for {_usage(variant)}")
    values: dict[str, float] = {}
    for symbol, item in zip(symbols, items, strict=False):
        named, equals, number = item.rpartition("=")
        if equals:
            symbol = choice("a parameter's name", named, symbols)
        if field_of[symbol] in values:
            raise InputError(f"{symbol} is given twice in {quote(text)}")
        values[field_of[symbol]] = _parse_value(symbol, number)
    return values


def _parse_value(symbol: str, text: str) -> float:
    value = parse_number(symbol, text)
    if _THOUSANDS.fullmatch(text):
        without_comma = text.strip().replace(",", "")
        raise InputError(f"{symbol} = {text} may mean {without_comma} or {value:g}. Write that")
    if "," in text:
        note(f"{symbol} = {text} is read with a decimal comma, as {value:g}")
    return value
