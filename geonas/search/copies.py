"""Copying a user's code for a run, so that what one run does to it reaches no other.

Open files and locks cannot be copied, and the runs share them. They share an `lru_cache` too.
"""

import copy
import io
import pickle
import threading
from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache
from typing import Any

import cloudpickle

from geonas.base.notes import note
from geonas.search.algorithm import Algorithm, own_sources
from geonas.search.custom.decorators import OwnPart
from geonas.search.custom.evaluators import NoisyEvaluator

_CACHED_FUNCTION = type(lru_cache(len))
_SHARED = (io.IOBase, type(threading.Lock()), type(threading.RLock()), _CACHED_FUNCTION)
_FAILURES = (TypeError, AttributeError, RuntimeError, copy.Error, pickle.PickleError)


def fresh_objects(algorithm: Algorithm) -> Algorithm:
    """An algorithm with copies of its operator objects. Methods of one object stay those of one.

    Functions stay as they are. So does an exact evaluator, unless it belongs to such an object.
    """
    sources = own_sources(algorithm)
    evaluator = algorithm.evaluator if sources.pop("evaluator", None) else None
    originals = {name: code for name, code in sources.items() if not isinstance(code, OwnPart)}
    if isinstance(evaluator, NoisyEvaluator):
        originals["evaluator"] = evaluator
    if not originals:
        return algorithm
    try:
        copies, copied = _deep_copy(originals)
    except _FAILURES as error:
        note(f"your code cannot be copied, so all runs share its state: {error}")
        return algorithm
    evaluators_object = getattr(evaluator, "__self__", evaluator)
    if id(evaluators_object) in copied:
        copies["evaluator"] = copy.deepcopy(evaluator, copied)
    return replace(algorithm, **copies)


def _deep_copy(originals: dict[str, Any]) -> tuple[dict[str, Any], dict[int, Any]]:
    """A deep copy, and by the id of each object in the original, what stands for it in the copy."""
    copied: dict[int, Any] = {}
    try:
        return copy.deepcopy(originals, copied), copied
    except TypeError:  # there is a file or a lock in it, which then stands for itself
        _, copied = _pickled(originals)
        return copy.deepcopy(originals, copied), copied


def fresh_everything(algorithm: Algorithm) -> Callable[[], Algorithm]:
    """A maker of copies with all that a worker would be sent, closures and evaluators too."""

    class Reader(pickle.Unpickler):  # of what is pickled just below, never of a file
        def persistent_load(self, key: Any) -> Any:
            return shared[key]

    def load() -> Any:
        return Reader(io.BytesIO(data)).load()

    try:
        data, shared = _pickled(algorithm)
        load()
    except _FAILURES:  # its objects are still copied, by each search
        return lambda: algorithm
    return load


def portable(value: object) -> bytes:
    """A pickle of a value with a user's code in it, which a worker can load."""
    buffer = io.BytesIO()
    _Pickler(buffer).dump(value)
    return buffer.getvalue()


class _Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    def reducer_override(self, value: Any) -> Any:
        """Pickle sends a function under `lru_cache` by a name, which a worker may not know."""
        if isinstance(value, _CACHED_FUNCTION):
            function = value.__wrapped__
            if function.__module__ == "__main__" or "<" in function.__qualname__:
                return _cached, (function, value.cache_parameters())
        return super().reducer_override(value)


def _cached(function: Callable[..., Any], parameters: dict[str, Any]) -> Any:
    return lru_cache(**parameters)(function)


def _pickled(value: object) -> tuple[bytes, dict[int, Any]]:
    """A value's bytes, and by their ids the shared objects that were left out."""
    shared = {}

    class Writer(_Pickler):
        def persistent_id(self, member: Any) -> int | None:
            if not isinstance(member, _SHARED):
                return None
            shared[id(member)] = member
            return id(member)

    buffer = io.BytesIO()
    Writer(buffer).dump(value)
    return buffer.getvalue(), shared
