"""Compiling kernels with Numba, cached on disk."""

import hashlib
import inspect
import threading
from collections.abc import Callable
from pathlib import Path
from types import FunctionType
from typing import Any, TypeVar

import numba
from numba.extending import register_jitable

Function = TypeVar("Function", bound=Callable[..., Any])

# No reference counting: kernels work in arrays that their callers own.
OPTIONS: dict[str, Any] = {"_nrt": False, "error_model": "numpy"}

_rules: set[Callable[..., Any]] = set()
_kernels: dict[str, Any] = {}
_lock = threading.Lock()


def share(*rules: Callable[..., Any]) -> None:
    """Let kernels call these plain Python functions, which stay as they are for plain callers."""
    for rule in set(rules) - _rules:
        register_jitable(forceinline=True, **OPTIONS)(rule)
        _rules.add(rule)


def kernel(function: Function, *uses: Callable[..., Any], variant: str = "") -> Function:
    """The compiled form of a function, which releases the GIL.

    Numba's cache notices edits to the function's own file only. The files of the rules that it
    `uses` therefore go into its cached name, as does `variant`: with one signature to a name,
    processes that compile at the same time cannot mix up their entries.
    """
    name = f"{function.__name__}_{variant}"
    with _lock:
        if name not in _kernels:
            digest = hashlib.sha256()
            for source in sorted({inspect.getfile(rule) for rule in (kernel, *uses)}):
                digest.update(Path(source).read_bytes())
            copy = FunctionType(function.__code__, function.__globals__)
            copy.__qualname__ = f"{name}_{digest.hexdigest()[:12]}"
            _kernels[name] = compiled = numba.njit(nogil=True, **OPTIONS)(copy)
            _enable_cache(compiled)
        return _kernels[name]  # type: ignore[no-any-return]


def _enable_cache(compiled: Any) -> None:
    """Cache where that is possible. A read-only or full disk only costs a compilation."""
    try:
        compiled.enable_caching()
    except RuntimeError:
        return
    save = compiled._cache.save_overload

    def try_to_save(*entry: Any) -> None:
        try:
            save(*entry)
        except OSError:
            compiled._cache.disable()

    compiled._cache.save_overload = try_to_save
