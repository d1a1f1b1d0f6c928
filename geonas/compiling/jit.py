"""Compiling kernels with Numba, cached on disk. Numba's private names are used here alone."""

import hashlib
import inspect
import re
import threading
from collections.abc import Callable, Iterator
from functools import cache, wraps
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any, TypeVar

import numba
import numpy as np
from llvmlite import ir
from numba import extending, types
from numba.core.compiler import Compiler
from numba.core.errors import NumbaError as NumbaError
from numpy.typing import NDArray

from geonas.compiling import kernels as rules

Function = TypeVar("Function", bound=Callable[..., Any])


class _RuleCompiler(Compiler):  # type: ignore[misc]
    """Only inlines what a rule calls. The kernel is optimised as a whole, which is quicker."""

    def compile_extra(self, function: Any) -> Any:
        codegen = self.state.targetctx.codegen()
        library = self.state.library = codegen.create_library(function.__qualname__)

        def inline() -> None:
            passes, builder = codegen._module_pass_manager(
                loop_vectorize=False, slp_vectorize=False, opt=0, cost="cheap"
            )
            passes.run(library._final_module, builder)

        library._optimize_final_module = inline
        return super().compile_extra(function)


# No reference counting: kernels work in arrays that their callers own.
_OPTIONS: dict[str, Any] = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
_INLINED = {"forceinline": True, "pipeline_class": _RuleCompiler, **_OPTIONS}

DISABLED = bool(numba.config.DISABLE_JIT)
"""Whether NUMBA_DISABLE_JIT is set. Kernels then run as Python."""

_known: set[Any] = set()
_kernels: dict[Any, Any] = {}
_lock = threading.RLock()


def kernel(function: Function, *uses: Callable[..., Any] | ModuleType) -> Function:
    """The compiled form of a function, which releases the GIL.

    Numba's cache notices edits to the function's own file only, so name the functions and the
    packages that it `uses`.
    """
    with _lock:
        if function not in _kernels:
            _kernels[function] = _dispatcher(function, uses, "")
        return _kernels[function]  # type: ignore[no-any-return]


def specialised(
    function: Function, arguments: tuple[Any, ...], *uses: Callable[..., Any] | ModuleType
) -> Function:
    """As `kernel`, but compiled at once for the records in `arguments`, and for no others.

    With one signature to a cached name, processes that compile at the same time cannot mix up
    their entries. A kernel with a user's code in it is never kept on disk.
    """
    if DISABLED:
        return function
    with _lock:
        _introduce()
        signature = tuple(map(numba.typeof, arguments))
        if (function, signature) not in _kernels:
            variant = None if any(_foreign(arguments)) else str(signature)
            dispatcher = _dispatcher(function, uses, variant)
            _kernels[function, signature] = dispatcher.compile(signature), dispatcher
        return _kernels[function, signature][0]  # type: ignore[no-any-return]


def guarded(function: Callable[..., Any]) -> Any:
    """A user's function for kernels to call. It checks indices and divisions as Python does."""
    options = _INLINED | {"boundscheck": True, "error_model": "python", "_nrt": True}
    return function if DISABLED else numba.njit(nogil=True, **options)(function)


def reason(error: Exception) -> str:
    """The innermost cause in one of Numba's long messages, and its place in a user's file."""
    text = re.sub(r"\x1b\[\d*m", "", str(error))
    place = re.search(
        r'File "(?![^"]*(?:geonas.(?:search|base|compiling)|numba)[/\\])[^"]*", line \d+', text
    )
    inner = re.split(r"Failed in nopython mode.*", text[: place.start() if place else None])[-1]
    cause = next((line.strip() for line in inner.splitlines() if line.strip()), "")
    return cause[:200].rstrip(":.") + (f" ({place.group()})" if place else "")


def for_kernel(*records: Any) -> tuple[Any, ...]:
    """Copies of some records for one call of a kernel."""
    return rules.plain(*records) if DISABLED else rules.convert(records, _private)


def _private(source: NDArray[Any]) -> NDArray[Any]:
    """A copy that shares no cache line with another thread's arrays."""
    copy = np.empty(source.size + 32, source.dtype)[16 : 16 + source.size].reshape(source.shape)
    copy[...] = source
    return copy


def _foreign(value: Any) -> Iterator[bool]:
    yield callable(value)
    if isinstance(value, tuple):
        yield type(value) is not tuple and not type(value).__module__.startswith("geonas.")
        for member in value:
            yield from _foreign(member)


def _dispatcher(function: Any, uses: tuple[Any, ...], variant: str | None) -> Any:
    if DISABLED:
        return function
    _introduce()
    copy = FunctionType(function.__code__, function.__globals__)
    digest = hashlib.sha256(_sources(uses) + (variant or "").encode()).hexdigest()
    copy.__qualname__ = f"{function.__name__}_{digest[:16]}"
    dispatcher = numba.njit(nogil=True, **_OPTIONS)(copy)
    if variant is not None:
        _enable_cache(dispatcher)
    return dispatcher


@cache
def _sources(uses: tuple[Any, ...]) -> bytes:
    files = {Path(__file__), *(Path(inspect.getfile(code)) for code in (rules, *uses))}
    files |= {f for init in files if init.stem == "__init__" for f in init.parent.rglob("*.py")}
    return hashlib.sha256(b"".join(path.read_bytes() for path in sorted(files))).digest()


def _enable_cache(dispatcher: Any) -> None:
    """Cache where that is possible. A damaged entry or a full disk only costs a compilation."""
    try:
        dispatcher.enable_caching()
    except RuntimeError:
        return
    store = dispatcher._cache

    def forgiving(access: Callable[..., Any]) -> Callable[..., Any]:
        def attempt(*entry: Any) -> Any:
            try:
                return access(*entry)
            except Exception:  # a damaged pickle can raise anything
                try:
                    store.flush()
                except OSError:
                    store.disable()

        return attempt

    store.load_overload = forgiving(store.load_overload)
    store.save_overload = forgiving(store.save_overload)


def _introduce() -> None:
    """Tell Numba of the rules that it has not yet met."""
    for code in list(rules.RULES):
        if code not in _known:
            _known.add(code)
            if inspect.isclass(code):
                _introduce_record(code)
            else:
                extending.register_jitable(**_INLINED | rules.RULES[code])(code)


class _RecordModel(extending.models.TupleModel):  # type: ignore[misc]
    """A record is passed as one value, not as hundreds, and its arrays are never counted.

    The first saves time in the compiler, and the second in a user's function, which may allocate.
    """

    def get_argument_type(self) -> Any:
        return self.get_value_type()

    def as_argument(self, builder: Any, value: Any) -> Any:
        return value

    from_argument = as_argument

    def traverse(self, builder: Any) -> list[Any]:
        return []


def _introduce_record(record: Any) -> None:
    """Give a record a type of its own, to which its methods and properties belong."""
    home = {"__module__": record.__module__, "__qualname__": f"{record.__qualname__}.compiled"}
    truthy = {"__bool__": lambda _: True}  # Numba takes an empty receiver for none at all
    kind = type(record.__name__, (types.NamedTuple,), home | truthy)
    record.compiled = kind  # so that it pickles into the cache's index
    extending.register_model(kind)(_RecordModel)
    extending.typeof_impl.register(record)(
        lambda value, _: kind(tuple(map(numba.typeof, value)), record)
    )
    for name, member in inspect.getmembers(record):
        if isinstance(member, property):
            extending.overload_attribute(kind, name, jit_options=_INLINED)(_giving(member.fget))
        elif inspect.isfunction(member) and not name.startswith("_"):
            extending.overload_method(kind, name, jit_options=_INLINED)(_giving(member))


def _giving(implementation: Any) -> Any:
    return wraps(implementation)(lambda *_, **__: implementation)


# The primitives of `rules`, which alone have one form for Python and another for Numba.


@extending.intrinsic  # type: ignore[untyped-decorator]
def _high_word(_: Any, word: Any, size: Any) -> Any:
    def generate(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        wide = ir.IntType(128)
        product = builder.mul(*(builder.zext(argument, wide) for argument in arguments))
        return builder.trunc(builder.lshr(product, wide(64)), ir.IntType(64))

    return types.int64(types.uint64, types.int64), generate


@extending.intrinsic  # type: ignore[untyped-decorator]
def _with_first(_: Any, record: Any, value: Any) -> Any:
    def generate(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        return builder.insert_value(*arguments, 0)

    return record(record, record[0]), generate


def _copy(source: Any, target: Any) -> None:
    for k in range(len(source)):
        target[k] = source[k]


for _primitive, _form in (
    (rules.copy, _copy),
    (rules.with_first, lambda record, value: _with_first(record, value)),
    (rules.wrap, lambda value: types.uint64(value)),
    (rules.scale, lambda word, size: _high_word(word, size)),
):
    extending.overload(_primitive, jit_options=_INLINED)(_giving(_form))
