"""Compiling with Numba. Its private names are used here alone.

There are two ways in: `Compiled` for a kernel's method, and `kernel` for a function of arrays.
Numba is taught four things, each in a section below:

1. A kernel (see `kernels`) is a pointer to its fields, which `layout` has put into memory. Its type
   is its `Form`. A `handle`, which compiled code makes for itself, is passed by value instead.
2. A call of compilable code compiles that code for the types of the arguments. Most functions are
   then inlined into their caller. A `subroutine` is machine code of its own, called by its name.
3. Machine code is kept on disk under a digest of geonas's sources, unless it has a user's code.
4. Code is linked and optimised once, when it becomes machine code, and not at each level of calls.
"""

import gc
import hashlib
import inspect
import re
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache, partial
from pathlib import Path
from types import FunctionType
from typing import Any, TypeVar

import numba
import numpy as np
from llvmlite import binding, ir
from numba import _helperlib, extending, types
from numba.core import cgutils, codegen, compiler
from numba.core.caching import FunctionCache, NullCache
from numba.core.errors import NumbaError, TypingError
from numba.core.registry import cpu_target
from numba.core.typing import templates

from geonas.base.errors import InputError
from geonas.base.version import IMPORTED_AT
from geonas.compiling import kernels
from geonas.compiling.kernels import COMPILABLE, Fixed
from geonas.compiling.layout import Form, Image, is_frozen

Function = TypeVar("Function", bound=Callable[..., Any])

DISABLED = bool(numba.config.DISABLE_JIT)
"""Whether NUMBA_DISABLE_JIT is set. Everything then runs as Python."""

# Numba's options for each kind of compilable code. `_nrt` is its counting of references, which only
# code that allocates needs. A user's code checks indices and divisions, as Python does.
_OURS = {
    "_nrt": False,
    "error_model": "numpy",
    "boundscheck": False,
    "forceinline": False,
    "no_cfunc_wrapper": True,
}
_OPTIONS: dict[str, dict[str, Any]] = {
    "compilable": _OURS | {"forceinline": True},
    "allocating": _OURS | {"_nrt": True},
    "subroutine": _OURS | {"no_cpython_wrapper": True},
    "entry": _OURS | {"nogil": True},
    "user's": _OURS
    | {"_nrt": True, "error_model": "python", "boundscheck": True, "forceinline": True},
}

_WORD = ir.IntType(64)
_NUMBERS = {"bool": types.boolean, "int": types.int64, "float": types.float64}


def kernel(function: Function) -> Function:
    """The compiled form of a function of numbers and arrays. It releases the GIL."""
    return function if DISABLED else _dispatcher(function, "entry")


class Compiled:
    """A function of a kernel and a whole number, compiled for a copy of one kernel.

    Calls release the GIL.

    Attributes:
        kernel: the copy, in which the calls work.
    """

    def __init__(self, function: Callable[[Any, int], None], original: Any) -> None:
        self._function = function
        if DISABLED:
            self.kernel = kernels.plain(original)
            return
        self._image = Image(original)
        self.kernel = self._image.kernel
        self._function = _entry_point(function, self._image.form)

    def __call__(self, number: int) -> None:
        if DISABLED:
            return self._function(self.kernel, number)
        self._image.write_numbers()
        try:
            self._function(self._image.address, number)
        finally:
            self._image.read_numbers()


@cache
def _entry_point(function: Any, form: Form) -> Any:
    was_collecting = gc.isenabled()
    gc.disable()  # collecting would walk through all of torch, time and again: a tenth of the wait
    try:
        return _machine_code(function, "entry", (_KernelType(form), types.int64)).entry_point
    finally:
        if was_collecting:
            gc.enable()


def users(function: Function) -> Function:
    """Let compiled code call a user's function, or hold it in a kernel's field."""
    COMPILABLE[function] = "user's"
    return function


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
    text = re.sub(r"\x1b\[\d*m", "", str(error))  # colours
    place = re.search(
        r'File "(?![^"]*(?:geonas.(?:search|streams)|numba)[/\\])[^"]*", line \d+', text
    )
    before_place = text[: place.start()] if place else text
    innermost = re.split(r"Failed in nopython mode.*", before_place)[-1]
    cause = next((line.strip() for line in innermost.splitlines() if line.strip()), "")
    cause = cause[:200].rstrip(":.")
    return f"{cause} ({place.group()})" if place else cause


# 1. Kernels and handles


class _KernelType(types.Type):  # type: ignore[misc]
    """A pointer to the fields of a kernel of one form."""

    def __init__(self, form: Form) -> None:
        self.form = form
        self.python_class = form.detail
        # A user's function is told from its namesakes by its address. Ours need none, so that
        # their machine code has the same name in every process.
        described = re.sub(r" at 0x\w+", "", repr(form)), [id(code) for code in _users_code(form)]
        super().__init__(f"{form.detail.__name__}_{_short_digest(repr(described))}")

    def field(self, name: str) -> tuple[Form, int] | None:
        """The form of a field and the word at which it begins, if there is such a field."""
        names = _field_names(self.python_class)
        if name not in names:
            return None
        *before, form = self.form.members[: names.index(name) + 1]
        return form, sum(member.words for member in before)


class _HandleType(types.Type):  # type: ignore[misc]
    """The fields of a `handle` themselves."""

    def __init__(self, python_class: Any, members: tuple[Any, ...]) -> None:
        self.python_class = python_class
        self.members = dict(zip(_field_names(python_class), members, strict=True))
        super().__init__(f"{python_class.__name__}_{_short_digest(repr(members))}")


def _field_names(python_class: Any) -> list[str]:
    return list(
        getattr(python_class, "_fields", None) or getattr(python_class, "__dataclass_fields__", ())
    )


def _short_digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]


@extending.register_model(_KernelType)
class _KernelModel(extending.models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kernel_type: Any) -> None:
        super().__init__(manager, kernel_type, _WORD.as_pointer())


@extending.register_model(_HandleType)
class _HandleModel(extending.models.StructModel):  # type: ignore[misc]
    def __init__(self, manager: Any, handle_type: Any) -> None:
        super().__init__(manager, handle_type, list(handle_type.members.items()))


@extending.unbox(_KernelType)  # type: ignore[untyped-decorator]
def _from_address(_: Any, address: Any, unboxing: Any) -> Any:
    pointer = unboxing.pyapi.long_as_voidptr(address)
    return extending.NativeValue(unboxing.builder.bitcast(pointer, _WORD.as_pointer()))


def _type_of(form: Form) -> Any:
    """The type that compiled code sees in a field."""
    if form.kind == "kernel":
        return _KernelType(form)
    if form.kind == "tuple":
        named = form.detail if hasattr(form.detail, "_fields") else None
        return types.BaseTuple.from_types(list(map(_type_of, form.members)), named)
    if form.kind == "array":
        dtype, dimensions, is_writable = form.detail
        return types.Array(numba.from_dtype(np.dtype(dtype)), dimensions, "C", not is_writable)
    if form.kind == "constant":
        is_fixed = isinstance(form.detail, Fixed)
        return (
            types.int64 if is_fixed else cpu_target.typing_context.resolve_value_type(form.detail)
        )
    return _NUMBERS[form.kind]


def _load(context: Any, builder: Any, row: Any, form: Form, place: int, is_constant: bool) -> Any:
    """The code that reads a value from its place in a kernel's row."""

    def word(offset: int, kind: Any) -> Any:
        pointer = builder.bitcast(builder.gep(row, [_WORD(place + offset)]), kind.as_pointer())
        value = builder.load(pointer)
        if is_constant or form.kind not in _NUMBERS:  # LLVM may then read it once, before a loop
            value.set_metadata("invariant.load", builder.module.add_metadata([]))
        return value

    seen = _type_of(form)
    if form.kind == "constant":
        return context.get_constant_generic(builder, seen, form.detail)
    if form.kind == "bool":
        return builder.trunc(word(0, _WORD), ir.IntType(1))
    if form.kind == "tuple":
        members = []
        for member in form.members:
            members.append(_load(context, builder, row, member, place, is_constant=True))
            place += member.words
        return context.make_tuple(builder, seen, members)
    if form.kind != "array":
        return word(0, context.get_value_type(seen))
    array = context.make_array(seen)(context, builder)
    shape = [word(1 + axis, _WORD) for axis in range(seen.ndim)]
    strides = [_WORD(np.dtype(form.detail[0]).itemsize)]
    for length in shape[:0:-1]:
        strides.insert(0, builder.mul(strides[0], length))
    data = word(0, array.data.type)
    context.populate_array(
        array, data=data, shape=shape, strides=strides, itemsize=strides[-1], meminfo=None
    )
    return array._getvalue()


class _Attributes(templates.AttributeTemplate):  # type: ignore[misc]
    """The types of the fields, properties and methods of kernels and handles."""

    def generic_resolve(self, owner: Any, name: str) -> Any:
        if isinstance(owner, _HandleType) and name in owner.members:
            return owner.members[name]
        if isinstance(owner, _KernelType) and (field := owner.field(name)):
            return _type_of(field[0])
        member = getattr(owner.python_class, name, None)
        if isinstance(member, property):
            return _compiled(member.fget, (owner,)).signature.return_type
        if inspect.isfunction(member):
            return types.BoundFunction(_calls_of(member), owner)
        raise TypingError(f"{owner.python_class.__name__} has no attribute {name!r}")


def _get_attribute(context: Any, builder: Any, owner: Any, value: Any, name: str) -> Any:
    if isinstance(owner, _HandleType) and name in owner.members:
        return builder.extract_value(value, list(owner.members).index(name))
    if isinstance(owner, _KernelType) and (field := owner.field(name)):
        return _load(context, builder, value, *field, is_frozen(owner.python_class))
    return _call(getattr(owner.python_class, name).fget, context, builder, (owner,), [value])


@extending.lower_setattr_generic(_KernelType)  # type: ignore[untyped-decorator]
def _set_number(context: Any, builder: Any, signature: Any, values: Any, name: str) -> None:
    owner, given = signature.args
    form, place = owner.field(name)
    stored = types.float64 if form.kind == "float" else types.int64
    number = context.cast(builder, values[1], given, _NUMBERS[form.kind])
    number = context.cast(builder, number, _NUMBERS[form.kind], stored)
    pointer = builder.gep(values[0], [_WORD(place)])
    builder.store(number, builder.bitcast(pointer, number.type.as_pointer()))


for _owner in (_KernelType, _HandleType):
    extending.infer_getattr(type("Attributes", (_Attributes,), {"key": _owner}))
    extending.lower_getattr_generic(_owner)(_get_attribute)


def _introduce_handle(python_class: Any) -> None:
    """Let compiled code make objects of a class, from their fields by position."""

    class Construction(templates.AbstractTemplate):  # type: ignore[misc]
        key = python_class

        def generic(self, given: Any, _named: Any) -> Any:
            members = tuple(map(types.unliteral, given))
            return _HandleType(python_class, members)(*members)

    def construct(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        made = cgutils.make_anonymous_struct(builder, values)
        if context.enable_nrt:
            context.nrt.incref(builder, signature.return_type, made)
        return made

    templates.infer_global(python_class, types.Function(Construction))
    extending.lower_builtin(python_class, types.VarArg(types.Any))(construct)


# 2. Calls

_introduced: set[Any] = set()


def _introduce_compilable() -> None:
    """Tell Numba of the functions and handles that it has not yet met."""
    for code, kind in list(COMPILABLE.items()):
        if code not in _introduced:
            _introduced.add(code)
            if kind == "handle":
                _introduce_handle(code)
            elif inspect.isfunction(code):
                templates.infer_global(code, types.Function(_calls_of(code)))


@cache
def _calls_of(function: Any) -> Any:
    """Numba's template for the calls of a compilable function or method."""

    class Calls(templates.AbstractTemplate):  # type: ignore[misc]
        key = function
        this = None  # for a method, Numba sets it to the type of `self`

        def generic(self, given: Any, named: Any) -> Any:
            receiver = () if self.this is None else (self.this,)
            parameters = list(inspect.signature(function).parameters.values())
            written = inspect.Signature(parameters[len(receiver) :])
            try:
                bound = written.bind(*given, **named).arguments
            except TypeError as error:
                raise TypingError(f"{function.__qualname__}: {error}") from None
            argument_types = tuple(
                types.unliteral(bound[name]) if name in bound else numba.typeof(each.default)
                for name, each in written.parameters.items()
            )
            returned = _compiled(function, (*receiver, *argument_types)).signature.return_type
            return templates.Signature(returned, argument_types, self.this, written)

    def call(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return _call(function, context, builder, signature.args, values)

    extending.lower_builtin(function, types.VarArg(types.Any))(call)
    return Calls


def _call(function: Any, context: Any, builder: Any, argument_types: Any, values: Any) -> Any:
    """The code that calls a function, and passes on any exception."""
    result = _compiled(function, argument_types)
    returned = result.signature.return_type
    if COMPILABLE.get(function) != "subroutine":
        context.add_linking_libs([result.library, *result.library._linking_libraries])
        return context.call_internal(builder, result.fndesc, result.signature, values)
    # A caller that is loaded from disk must first load what it calls.
    context.active_code_library._reload_init.add(partial(_compiled, function, argument_types))
    machine_type = context.call_conv.get_function_type(returned, argument_types)
    callee = cgutils.get_or_insert_function(
        builder.module, machine_type, _symbol(function, argument_types)
    )
    status, value = context.call_conv.call_function(
        builder, callee, returned, argument_types, values
    )
    with cgutils.if_unlikely(builder, status.is_error):
        context.call_conv.return_status_propagate(builder, status)
    return value


def _symbol(function: Any, argument_types: Any) -> str:
    return f"{function.__module__}.{function.__qualname__}.{_short_digest(repr(argument_types))}"


def _compiled(function: Any, argument_types: tuple[Any, ...]) -> Any:
    """Numba's result of compiling a function for some types."""
    result = _result_or_error(function, argument_types)
    if isinstance(result, NumbaError):
        raise TypingError(str(result))
    return result


@cache
def _result_or_error(function: Any, argument_types: tuple[Any, ...]) -> Any:
    """Errors are remembered too. Numba tries a call twice before it gives up, at each depth."""
    try:
        return _compile(function, argument_types)
    except NumbaError as error:
        return error


def _compile(function: Any, argument_types: tuple[Any, ...]) -> Any:
    kind = COMPILABLE.get(function, "compilable")
    if kind == "subroutine":
        result = _machine_code(function, kind, argument_types)
        address = result.library.get_pointer_to_function(result.fndesc.llvm_func_name)
        binding.add_symbol(_symbol(function, argument_types), address)
        return result
    flags = compiler.Flags()
    cpu_target.options.parse_as_flags(flags, {"nopython": True, **_OPTIONS[kind]})
    flags.no_compile = flags.no_cpython_wrapper = True
    contexts = cpu_target.typing_context, cpu_target.target_context
    return compiler.compile_extra(
        *contexts, function, argument_types, None, flags, {}, pipeline_class=_Compiler
    )


def _machine_code(function: Any, kind: str, argument_types: tuple[Any, ...]) -> Any:
    """Numba's result of compiling a function with all that it inlines, or of loading it."""
    dispatcher = _dispatcher(function, kind)
    dispatcher.compile(argument_types)
    result = dispatcher.overloads[argument_types]
    # To print or to raise, a function needs its "environment". Numba sets only the outermost.
    for environment in result._find_referenced_environments():
        result.library.codegen.set_env(environment.env_name, environment)
    return result


@cache
def _dispatcher(function: Any, kind: str) -> Any:
    """Numba's own compiled function, which becomes machine code for each set of types."""
    dispatcher = numba.njit(pipeline_class=_Compiler, **_OPTIONS[kind])(function)
    dispatcher._cache = _DiskCache(function)
    return dispatcher


# The compiled forms of the functions at the end of `kernels`.


@extending.intrinsic  # type: ignore[untyped-decorator]
def _high_word(_: Any, word: Any, size: Any) -> Any:
    """The upper half of a product of 128 bits."""

    def generate(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        wide = ir.IntType(128)
        product = builder.mul(*(builder.zext(argument, wide) for argument in arguments))
        return builder.trunc(builder.lshr(product, wide(64)), _WORD)

    return types.int64(types.uint64, types.int64), generate


def _copy(source: Any, target: Any) -> None:
    for k in range(len(source)):
        target[k] = source[k]


def _make_room(vector: Any, length: int) -> None:
    if len(vector) < length:
        raise kernels.OutOfRoom


@kernels.allocating
def _window(vector: Any, start: int, length: int) -> Any:
    return vector[start : start + length]


for _primitive, _form in (
    (kernels.copy, _copy),
    (kernels.make_room, _make_room),
    (kernels.window, _window),
    (kernels.wrap, lambda value: types.uint64(value)),
    (kernels.scale, lambda word, size: _high_word(word, size)),
):
    templates.infer_global(_primitive, types.Function(_calls_of(_form)))


# 3. The disk cache


class _DiskCache(NullCache):  # type: ignore[misc]
    """Numba's cache, with each signature under a name that holds a digest of geonas.

    Numba by itself notices edits to the function's own file only. With one signature to a name,
    processes that compile at the same time cannot mix up their entries. A damaged entry, a full
    disk or a read-only install only costs a compilation.
    """

    def __init__(self, function: Any) -> None:
        self._function = function

    def load_overload(self, signature: Any, context: Any) -> Any:
        result = self._attempt(signature, lambda entry: entry.load_overload(signature, context))
        if result is None:  # Numba now compiles it
            _introduce_compilable()
            _say_compiling()
        return result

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
        """The store for one signature."""
        function = self._function
        digest = _sources_digest()
        if digest is None or not all(map(_is_ours, signature)):
            return NullCache()
        renamed = FunctionType(
            function.__code__, function.__globals__, closure=function.__closure__
        )
        renamed.__qualname__ = f"{function.__name__}_{_short_digest(f'{digest} {signature}')}"
        try:
            return FunctionCache(renamed)
        except RuntimeError:  # no folder can be written
            return NullCache()


def _is_ours(numba_type: Any) -> bool:
    """Whether a type has no function or class from outside geonas in it."""
    if isinstance(numba_type, _HandleType):
        return all(map(_is_ours, numba_type.members.values()))
    if isinstance(numba_type, _KernelType):
        return not _users_code(numba_type.form)
    if isinstance(numba_type, types.BaseNamedTuple):
        return _is_our_code(numba_type.instance_class)
    return not isinstance(numba_type, types.Dispatcher)


def _users_code(form: Form) -> list[Any]:
    """The functions and classes from outside geonas in a form."""
    code = [each.detail for each in form.nested() if callable(each.detail)]
    return [each for each in code if not _is_our_code(each)]


def _is_our_code(code: Any) -> bool:
    return COMPILABLE.get(code) != "user's" and code.__module__.startswith(("geonas.", "builtins"))


@cache
def _sources_digest() -> str | None:
    """A digest of geonas's sources, or None if one has changed since geonas was imported.

    It is first asked for when all that is to be compiled has been imported.
    """
    sources = sorted(Path(__file__).parents[1].rglob("*.py"))
    if any(IMPORTED_AT < source.stat().st_mtime <= time.time() for source in sources):
        return None
    return hashlib.sha256(b"".join(source.read_bytes() for source in sources)).hexdigest()


@cache
def _say_compiling() -> None:
    """Explain the wait on a terminal, once."""
    if sys.stderr is not None and sys.stderr.isatty():
        print("Compiling. What is built in is kept for the next time.", file=sys.stderr, flush=True)


# 4. Compiling sooner
#
# By itself, Numba links each function with all that it calls, and optimises the result three times:
# function by function, cheaply as a whole, and fully. Here only machine code gets the last of
# those. The first search on shapes compiles a quarter sooner, and the code runs as fast.

# Numba's passes for what a user's code may have, but geonas's has not.
_USERS_PASSES = {"inline_closure_likes", "inline_overloads", "nopython_rewrites"}


class _Compiler(compiler.CompilerBase):  # type: ignore[misc]
    """Takes one function from its bytecode to a *library*, as Numba calls its LLVM code."""

    def define_pipelines(self) -> list[Any]:
        state = self.state
        is_inlined = state.flags.no_compile  # Numba's flag for "make no machine code"
        library = _InlinedCode if is_inlined else _MachineCode
        state.library = library(state.targetctx.codegen(), state.func_id.func_qualname)
        state.library.enable_object_caching()
        pipeline = compiler.DefaultPassBuilder.define_nopython_pipeline(state)
        if _is_our_code(state.func_id.func):
            pipeline.passes = [one for one in pipeline.passes if one[0].name() not in _USERS_PASSES]
            pipeline.finalize()
        return [pipeline]


class _InlinedCode(codegen.JITCodeLibrary):  # type: ignore[misc]
    """A library that stays as it was written. `_call` lists in it all the libraries it reaches."""

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout

    def finalize(self) -> None:
        self._finalized = True


class _MachineCode(_InlinedCode):
    """A library that links in all that it calls, and optimises the whole in one go."""

    _linking_libraries: list[Any]

    def finalize(self) -> None:
        # The linker drops what nothing calls yet, so each library comes after its last caller.
        latest_first = dict.fromkeys(reversed(self._linking_libraries))
        self._linking_libraries = list(reversed(latest_first))
        codegen.JITCodeLibrary.finalize(self)

    def _optimize_final_module(self) -> None:
        passes, builder = self._codegen._module_pass_manager()
        passes.run(self._final_module, builder)
