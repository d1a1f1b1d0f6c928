"""Labels as users write them, such as "setosa", 311, "2.0" or true, and the classes they name."""

import math
import numbers
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from typing import Any

import numpy as np

from geonas.base.arrays import Ints
from geonas.base.errors import InputError, quote
from geonas.problem.disk import Problem

_NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d{1,2})?", re.ASCII)
_LEADING_ZERO = re.compile(r"0\d")  # as in the postal code 01067, which is no mere number
_EXACT_INTEGERS = 2**53  # a float holds every whole number below this


def label_name(label: object) -> str:
    """One text for all the spellings of a label. That of a missing label is empty.

    >>> [label_name(label) for label in (2, 2.0, " 2.0", "+1", True, "TRUE", "007", "oak", None)]
    ['2', '2', '2', '1', 'true', 'true', '007', 'oak', '']
    """
    if label is None or (isinstance(label, numbers.Real) and label != label):
        return ""
    if not isinstance(label, str | numbers.Real | np.bool_):
        raise InputError(f"a label must be a name or a number, not {quote(label)}")
    text = unicodedata.normalize("NFC", str(label)).strip()
    if text.lower() in ("true", "false"):
        return text.lower()
    value = _value(text)
    if value.is_integer() and abs(value) < _EXACT_INTEGERS and not _LEADING_ZERO.match(text):
        return str(int(value))
    return text


def label_names(labels: Iterable[Any]) -> list[str]:
    """The `label_name` of each of many labels, of which few differ."""
    known: dict[object, str] = {}
    names = []
    for label in labels:
        key = type(label), str(label)
        if key not in known:
            known[key] = label_name(label)
        names.append(known[key])
    return names


def is_code(name: str) -> bool:
    """Whether a label is a number or a truth value, and so has a place in an order."""
    return name in ("true", "false") or not math.isnan(_value(name))


def in_order(names: Iterable[str]) -> list[str]:
    """The distinct labels: first the numbers by size, and then the others by the alphabet."""
    return sorted(set(names), key=lambda name: (np.nan_to_num(_value(name), nan=math.inf), name))


def _value(name: str) -> float:
    return float(name.replace(",", ".")) if _NUMBER.fullmatch(name) else math.nan


def named_classes(problem: Problem, labels: Iterable[Any]) -> Ints:
    """The class that each label means on a problem whose classes have names.

    A label is a class's name. On shapes it may also be the number of a class, unless a code is that
    class's name: beside the classes named 0 and 1, the label 2 is a mistake.
    """
    names = label_names(problem.class_names)
    uses = Counter(names)
    classes = {}
    if problem.has_areas:
        classes = {str(k): k for k, name in enumerate(names, 1) if not is_code(name)}
    classes |= {name: k for k, name in enumerate(names, 1) if name and uses[name] == 1}
    given = label_names(labels)
    for point, name in enumerate(given, 1):
        if name not in classes:
            cause = "which several have" if name and uses[name] else "which none has"
            raise InputError(
                f"labels must name the classes {quote(list(filter(None, names)))}, but that of "
                f"point {point:,} is {quote(name)}, {cause}"
            )
    return np.array([classes[name] for name in given], dtype=np.int64)
