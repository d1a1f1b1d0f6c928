"""Compiling with Numba, cached on disk. Numba's private names are used here alone."""

import hashlib
import inspect
import re
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import wraps
from pathlib import Path
from types import FunctionType
from typing import Any, TypeVar

import numba
import numpy as np
from llvmlite import ir
from numba import _helperlib, extending, types
from numba.core.caching import FunctionCache, NullCache
from numba.core.compiler import Compiler
from numba.core.errors import NumbaError as NumbaError
from numba.core.errors import TypingError
from numpy.typing import NDArray

from geonas.base.errors import InputError
from geonas.base.version import IMPORTED_AT
from geonas.compiling import kernels

Function = TypeVar("Function", bound=Callable[..., Any])

DISABLED = bool(numba.config.DISABLE_JIT)
"""Whether NUMBA_DISABLE_JIT is set. Everything then runs as Python."""

_CACHE_LINE_BYTES = 128  # the longest in common processors
_TAKING_APART = ("getitem", "static_getitem", "typed_getitem", "exhaust_iter", "getiter")

_COLOUR_CODE = re.compile(r"\x1b\[\d*m")
_PLACE_IN_USERS_FILE = re.compile(
    r'File "(?![^"]*(?:geonas.(?:search|streams|compiling)|numba)[/\\])[^"]*", line \d+'
)
_NO_IMPLEMENTATION = re.compile(r"<numba[\w.]*OverloadSelector object at \w+>,")


class _InliningCompiler(Compiler):  # type: ignore[misc]
    """For code that is inlined into a loop. Optimising only the whole loop compiles quicker."""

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


# No reference counting: compiled code works in arrays that its callers own.
_OPTIONS: dict[str, Any] = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
_INLINED = {"forceinline": True, "pipeline_class": _InliningCompiler, **_OPTIONS}

_introduced: set[Any] = set()
_dispatchers: dict[Any, Any] = {}
_specialisations: dict[Any, Any] = {}
_lock = threading.RLock()


def kernel(function: Function) -> Function:
    """The compiled form of a function, which releases the GIL.

    It is compiled when it is first called with arguments of some types, and then kept on disk
    under a digest of geonas's sources.
    """
    if DISABLED:
        return function
    with _lock:
        _introduce_registered()
        if function not in _dispatchers:
            dispatcher = numba.njit(nogil=True, **_OPTIONS)(function)
            dispatcher._cache = _DiskCache(function)
            _dispatchers[function] = dispatcher
        return _dispatchers[function]  # type: ignore[no-any-return]


def specialised(function: Function, arguments: tuple[Any, ...]) -> Function:
    """As `kernel`, but compiled at once for the types of `arguments`.

    The result must be called with exactly these types, as it does not look at them again.
    """
    if DISABLED:
        return function
    key = function, _type_key(arguments)
    with _lock:
        if key not in _specialisations:
            dispatcher: Any = kernel(function)
            _specialisations[key] = dispatcher.compile(tuple(map(numba.typeof, arguments)))
        return _specialisations[key]  # type: ignore[no-any-return]


def _type_key(value: Any) -> Any:
    """All that decides a value's Numba type, found in a tenth of the time of `numba.typeof`.

    That was half the time of a sweep over thousands of small settings (benchmarks/speed.py).
    """
    kind = type(value)
    if isinstance(value, tuple):
        return kind, *map(_type_key, value)
    if kind is np.ndarray:
        flags = value.flags
        layout = flags.c_contiguous, flags.f_contiguous, flags.writeable, flags.aligned
        return value.dtype, value.ndim, layout
    if kind in (bool, float) or (kind is int and value.bit_length() < 63):
        return kind
    return numba.typeof(value)


def guarded(function: Callable[..., Any], hidden_fields: Callable[[Any], list[str]]) -> Any:
    """A user's function, compiled so that it checks indices and divisions as Python does.

    It fails to compile if it takes a kernel apart, or uses one of the `hidden_fields` of its class.
    """

    class GuardedCompiler(_InliningCompiler):
        def compile_extra(self, function: Any) -> Any:
            result = super().compile_extra(function)
            _refuse_hidden(self.state.func_ir, self.state.typemap, hidden_fields)
            return result

    checks = {"boundscheck": True, "error_model": "python", "pipeline_class": GuardedCompiler}
    options = _INLINED | checks | {"_nrt": True}
    return function if DISABLED else numba.njit(nogil=True, **options)(function)


def _refuse_hidden(code: Any, types_of: Any, hidden_fields: Callable[[Any], list[str]]) -> None:
    """Look through Numba's typed form of a function, in which every variable's class is known."""
    for block in code.blocks.values():
        for expression in block.find_exprs():
            if expression.op not in ("getattr", *_TAKING_APART):
                continue
            owner: Any = getattr(types_of.get(expression.value.name), "instance_class", None)
            if owner not in kernels.REGISTERED:
                continue
            if expression.op in _TAKING_APART:
                message = f"it takes the {owner.__name__} apart, whose fields are the loop's own"
                raise TypingError(message, expression.loc)
            if expression.attr in hidden_fields(owner):
                message = f"it uses .{expression.attr}, which is the loop's own"
                raise TypingError(message, expression.loc)


@contextmanager
def generators_unused() -> Iterator[None]:
    """Raise `InputError` if compiled code draws from `random` or `numpy.random` in this block.

    Numba gives each thread generators of its own for them, which no seed of geonas sets.
    """
    before = _generator_states()
    yield
    if _generator_states() != before:
        raise InputError("it uses a generator of its own. Draw only from rng")


def _generator_states() -> list[Any]:
    helpers: Any = _helperlib
    pointers = (helpers.rnd_get_py_state_ptr(), helpers.rnd_get_np_state_ptr())
    return [helpers.rnd_get_state(pointer) for pointer in pointers]


def reason(error: Exception) -> str:
    """The innermost cause in one of Numba's long messages, and its place in a user's file."""
    text = _COLOUR_CODE.sub("", str(error))
    place = _PLACE_IN_USERS_FILE.search(text)
    before_place = text[: place.start()] if place else text
    innermost = re.split(r"Failed in nopython mode.*", before_place)[-1]
    cause = next((line.strip() for line in innermost.splitlines() if line.strip()), "")
    cause = _NO_IMPLEMENTATION.sub("it has no compiled form for the types", cause)
    cause = cause[:200].rstrip(":.")
    return f"{cause} ({place.group()})" if place else cause


def for_kernel(*originals: Any) -> tuple[Any, ...]:
    """Copies of some kernels, for one call of a compiled function."""
    return kernels.plain(*originals) if DISABLED else kernels.convert(originals, _padded_copy)


def _padded_copy(source: NDArray[Any]) -> NDArray[Any]:
    """A copy that shares no cache line with another thread's arrays."""
    margin = _CACHE_LINE_BYTES // source.itemsize
    padded = np.empty(source.size + 2 * margin, source.dtype)
    copy = padded[margin : margin + source.size].reshape(source.shape)
    copy[...] = source
    return copy


class _DiskCache(NullCache):  # type: ignore[misc]
    """Numba's cache, with each signature under a name that holds a digest of geonas.

    Numba by itself notices edits to the function's own file only. With one signature to a name,
    processes that compile at the same time cannot mix up their entries. A damaged entry, a full
    disk or a read-only install only costs a compilation.
    """

    def __init__(self, function: Any) -> None:
        self._function = function

    def load_overload(self, signature: Any, context: Any) -> Any:
        return self._attempt(signature, lambda entry: entry.load_overload(signature, context))

    def save_overload(self, signature: Any, compiled: Any) -> None:
        self._attempt(signature, lambda entry: entry.save_overload(signature, compiled))

    def _attempt(self, signature: Any, access: Callable[[Any], Any]) -> Any:
        entry = self._entry(signature)
        try:
            return access(entry)
        except Exception:  # a damaged pickle can raise anything
            with suppress(OSError):
                entry.flush()
            return None

    def _entry(self, signature: Any) -> Any:
        """The store for one signature. What holds a user's code is never kept on disk."""
        function = self._function
        members = list(_nested_types(signature))
        classes = [
            kind.instance_class for kind in members if isinstance(kind, types.BaseNamedTuple)
        ]
        digest = _sources_digest()
        has_functions = any(isinstance(kind, types.Callable) for kind in members)
        has_foreign_classes = any(not kind.__module__.startswith("geonas.") for kind in classes)
        if digest is None or has_functions or has_foreign_classes:
            return NullCache()
        name = hashlib.sha256(f"{digest} {signature}".encode()).hexdigest()[:16]
        renamed = FunctionType(
            function.__code__, function.__globals__, closure=function.__closure__
        )
        renamed.__qualname__ = f"{function.__name__}_{name}"
        try:
            return FunctionCache(renamed)
        except RuntimeError:  # no folder can be written
            return NullCache()


def _sources_digest() -> str | None:
    """A digest of geonas's sources, or None if one has changed since geonas was imported."""
    sources = sorted(Path(__file__).parents[1].rglob("*.py"))
    if any(IMPORTED_AT < source.stat().st_mtime <= time.time() for source in sources):
        return None
    return hashlib.sha256(b"".join(source.read_bytes() for source in sources)).hexdigest()


def _nested_types(numba_types: Iterable[Any]) -> Iterator[Any]:
    """Some of Numba's types, and those of the members of every tuple among them."""
    for numba_type in numba_types:
        yield numba_type
        if isinstance(numba_type, types.BaseTuple):
            yield from _nested_types(numba_type.types)


def _introduce_registered() -> None:
    """Tell Numba of the compilable functions and kernel classes that it has not yet met."""
    if len(_introduced) == len(kernels.REGISTERED):
        return
    for code, options in list(kernels.REGISTERED.items()):
        if code not in _introduced:
            _introduced.add(code)
            if inspect.isclass(code):
                _introduce_class(code)
            else:
                extending.register_jitable(**_INLINED | options)(code)


class _KernelModel(extending.models.TupleModel):  # type: ignore[misc]
    """A kernel is passed as one value, not as hundreds, and its arrays are never counted.

    The first saves time in the compiler, and the second in a user's function, which may allocate.
    """

    def get_argument_type(self) -> Any:
        return self.get_value_type()

    def as_argument(self, builder: Any, value: Any) -> Any:
        return value

    from_argument = as_argument

    def traverse(self, builder: Any) -> list[Any]:
        return []


def _introduce_class(kernel_class: Any) -> None:
    """Give a kernel class a Numba type of its own, to which its methods and properties belong."""
    namespace = {
        # The cache's index pickles the type, and finds it again as `kernel_class.compiled`.
        "__module__": kernel_class.__module__,
        "__qualname__": f"{kernel_class.__qualname__}.compiled",
        "__bool__": lambda _: True,  # or Numba takes a kernel with no fields for no receiver
    }
    numba_type = type(kernel_class.__name__, (types.NamedTuple,), namespace)
    kernel_class.compiled = numba_type
    extending.register_model(numba_type)(_KernelModel)
    extending.typeof_impl.register(kernel_class)(
        lambda value, _: numba_type(tuple(map(numba.typeof, value)), kernel_class)
    )
    for name, member in inspect.getmembers(kernel_class):
        if isinstance(member, property):
            overload = extending.overload_attribute(numba_type, name, jit_options=_INLINED)
            overload(_as_overload(member.fget))
        elif inspect.isfunction(member) and not name.startswith("_"):
            overload = extending.overload_method(numba_type, name, jit_options=_INLINED)
            overload(_as_overload(member))


def _as_overload(implementation: Any) -> Any:
    """What Numba's `overload` takes: a function that picks this implementation for any types."""
    return wraps(implementation)(lambda *_, **__: implementation)


# The compiled forms of the four functions at the end of `kernels`.


@extending.intrinsic  # type: ignore[untyped-decorator]
def _high_word(_: Any, word: Any, size: Any) -> Any:
    """The upper half of a product of 128 bits."""

    def generate(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        wide = ir.IntType(128)
        product = builder.mul(*(builder.zext(argument, wide) for argument in arguments))
        return builder.trunc(builder.lshr(product, wide(64)), ir.IntType(64))

    return types.int64(types.uint64, types.int64), generate


@extending.intrinsic  # type: ignore[untyped-decorator]
def _with_first(_: Any, kernel: Any, value: Any) -> Any:
    def generate(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        return builder.insert_value(*arguments, 0)

    return kernel(kernel, kernel[0]), generate


def _copy(source: Any, target: Any) -> None:
    for k in range(len(source)):
        target[k] = source[k]


for _primitive, _form in (
    (kernels.copy, _copy),
    (kernels.with_first, lambda kernel, value: _with_first(kernel, value)),
    (kernels.wrap, lambda value: types.uint64(value)),
    (kernels.scale, lambda word, size: _high_word(word, size)),
):
    extending.overload(_primitive, jit_options=_INLINED)(_as_overload(_form))
