"""A user's code as data: its name, its parameters, and a digest of its version.

The digest covers the code's own source and its parameters, and nothing that it calls or reads.
Replaying stored runs catches the rest.
"""

import hashlib
import inspect
import json
import re
from functools import partial
from typing import Any, TypeAlias

import numpy as np

Value: TypeAlias = float | str | None
"""A parameter as a result file holds it."""

_LONGEST_SHOWN = 30  # characters of a value in a name
_PLAIN = int | float | str | np.generic


def name_of(code: Any) -> str:
    """What to call a function or a callable object in a report."""
    if isinstance(code, partial):
        given = [shown(value) for value in code.args]
        given += [f"{key}={shown(value)}" for key, value in code.keywords.items()]
        return f"{name_of(code.func)}({', '.join(given)})"
    return str(getattr(code, "__name__", type(code).__name__))


def shown(value: object) -> str:
    """A parameter's value in a name. Result files know a setting by that name."""
    return _text(value)[:_LONGEST_SHOWN]


def _text(value: Any) -> str:
    """A value as text that is the same in every process: no address or set order is in it."""
    if isinstance(value, _PLAIN | bytes | range | None):
        return repr(value)
    if hasattr(value, "tolist"):
        return _hash(repr(value.tolist()))
    if isinstance(value, dict):
        return _text([half for item in value.items() for half in item])
    if isinstance(value, set | frozenset):
        return f"({', '.join(sorted(map(_text, value)))})"
    if isinstance(value, list | tuple):
        return f"({', '.join(map(_text, value))})"
    return name_of(value)


def _hash(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def arguments(code: Any) -> dict[str, Value]:
    """The arguments that were bound to a decorated part or a `partial`, which its name shows."""
    if isinstance(code, partial):
        return _as_data(code.keywords)
    return _as_data(code.parameters) if _is_wrapper(code) else {}


def held_values(code: Any) -> dict[str, Value]:
    """The numbers and words among a function's defaults and closure, or an object's attributes."""
    if isinstance(code, partial) or _is_wrapper(code):
        held = held_values(code.func if isinstance(code, partial) else code.function)
        return {name: value for name, value in held.items() if name not in arguments(code)}
    code = inspect.unwrap(getattr(code, "__self__", code))
    if inspect.isfunction(code):
        parameters = inspect.signature(code).parameters
        values = {name: parameter.default for name, parameter in parameters.items()}
        values |= inspect.getclosurevars(code).nonlocals
    else:
        names = [*getattr(code, "__slots__", ()), *getattr(code, "__dict__", ())]
        values = {name: getattr(code, name, None) for name in names}
    return _as_data({name: value for name, value in values.items() if isinstance(value, _PLAIN)})


def _is_wrapper(code: Any) -> bool:
    """Whether it is geonas's own wrapper of a `function`, with `parameters`."""
    return type(code).__module__.startswith("geonas.")


def _as_data(values: dict[str, Any]) -> dict[str, Value]:
    def plain(value: Any) -> Value:
        value = value.item() if isinstance(value, np.generic) else value
        return value if isinstance(value, int | float | str | None) else _text(value)

    return {name: plain(value) for name, value in values.items()}


def digest(codes: list[Any]) -> str:
    """A digest of some functions' or objects' own source, and of their parameters."""
    described = []
    for code in codes:
        source = _source(code)
        held = held_values(code).items()
        # What the code counts up, such as the misses of its cache, is no parameter.
        settled = {name: v for name, v in held if not re.search(rf"\b{name} *\+=", source)}
        described.append([source, arguments(code), settled])
    return _hash(json.dumps(described))[:16]


def _source(code: Any) -> str:
    if isinstance(code, partial):
        return _source(code.func) + _text(code.args)
    if _is_wrapper(code):
        return _source(code.function)
    code = inspect.unwrap(getattr(code, "__self__", code))
    members = [code] if inspect.isfunction(code) else vars(type(code)).values()
    return "".join(map(_function_source, filter(inspect.isfunction, members)))


def _function_source(function: Any) -> str:
    try:
        return inspect.getsource(function)
    except OSError:  # it was typed at a prompt
        return _text([function.__code__.co_code, function.__code__.co_consts])
