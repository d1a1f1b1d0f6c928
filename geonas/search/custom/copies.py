"""Copying a user's code for a run, so that what one run does to it reaches no other.

Open files and locks cannot be copied, and the runs share them.
"""

import copy
import io
import pickle
import threading
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import cloudpickle

from geonas.base.notes import note
from geonas.search.algorithm import Algorithm, own_sources
from geonas.search.custom.decorators import OwnPart
from geonas.search.custom.evaluators import NoisyEvaluator

_SHARED = (io.IOBase, type(threading.Lock()), type(threading.RLock()))
_FAILURES = (TypeError, AttributeError, RuntimeError, copy.Error, pickle.PickleError)


def fresh_objects(algorithm: Algorithm) -> Algorithm:
    """An algorithm with copies of its operator objects. Parts of one object stay parts of one.

    Functions stay as they are, and so does an exact evaluator, unless it is such a part.
    """
    held = {k: v for k, v in own_sources(algorithm).items() if not isinstance(v, OwnPart)}
    evaluator = held.pop("evaluator", None) and algorithm.evaluator
    if isinstance(evaluator, NoisyEvaluator):
        held["evaluator"] = evaluator
    if not held:
        return algorithm
    memo: dict[int, Any] = {}
    try:
        try:
            copies = copy.deepcopy(held, memo)
        except TypeError:
            memo = _pickled(held)[1]
            copies = copy.deepcopy(held, memo)
    except _FAILURES as error:
        note(f"your code cannot be copied, so all runs share its state: {error}")
        return algorithm
    if id(getattr(evaluator, "__self__", evaluator)) in memo:
        copies["evaluator"] = copy.deepcopy(evaluator, memo)
    return replace(algorithm, **copies)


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


def _pickled(value: object) -> tuple[bytes, dict[int, Any]]:
    """A value's bytes, and by their ids the files and locks that were left out."""
    shared, buffer = {}, io.BytesIO()

    class Writer(cloudpickle.Pickler):  # type: ignore[misc]
        def persistent_id(self, part: Any) -> int | None:
            if not isinstance(part, _SHARED):
                return None
            shared[id(part)] = part
            return id(part)

    Writer(buffer).dump(value)
    return buffer.getvalue(), shared
