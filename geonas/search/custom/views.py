"""What a decorated part may see of the kernels that it receives, such as `x` and `rng`.

Their other fields belong to the loop. A write to `x.genes`, say, would bypass the log by which a
change is scored and undone. The plain loop therefore hands out views without those fields, and
`jit.guarded` refuses to compile a use of them.
"""

import inspect
from collections.abc import Callable
from functools import cache
from operator import attrgetter
from typing import Any

from geonas.base.errors import InputError

_PUBLIC_FIELDS = ("cells", "r", "memory", "offspring", "parents")


def hidden_fields(kernel_class: Any) -> list[str]:
    """The fields of a kernel class that are the loop's own."""
    return [name for name in kernel_class._fields if name not in _PUBLIC_FIELDS]


class _View:
    """A kernel's methods, properties and public fields. Each kernel class has a subclass."""

    __slots__ = ("_kernel",)

    def __init__(self, kernel: Any) -> None:
        self._kernel = kernel


def view_of(kernel: Any) -> Any:
    """A kernel as a user's function gets it in the plain loop."""
    kernel_class: Any = type(kernel)
    return _view_class(kernel_class)(kernel)


@cache
def _view_class(kernel_class: Any) -> type[_View]:
    hidden = hidden_fields(kernel_class)
    members: dict[str, Any] = {"__slots__": (), "__doc__": kernel_class.__doc__}
    for name, member in inspect.getmembers(kernel_class):
        if name in hidden:
            members[name] = _refusal(name)
        elif name in kernel_class._fields or isinstance(member, property):
            members[name] = property(attrgetter(f"_kernel.{name}"))
        elif inspect.isfunction(member) and not name.startswith("_"):
            members[name] = _on_kernels(member)
    return type(kernel_class.__name__, (_View,), members)


def _refusal(name: str) -> property:
    def refuse(_: _View) -> None:
        raise InputError(f"it uses .{name}, which is the loop's own")

    return property(refuse)


def _on_kernels(method: Callable[..., Any]) -> Callable[..., Any]:
    """A kernel's method that takes views, and passes on the kernels behind them."""

    def call(*values: Any, **named: Any) -> Any:
        if named:
            named = {name: getattr(value, "_kernel", value) for name, value in named.items()}
        return method(*[getattr(value, "_kernel", value) for value in values], **named)

    call.__doc__ = method.__doc__
    return call
