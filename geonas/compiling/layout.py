"""Laying a kernel out in memory, where compiled code finds its fields.

Each kernel becomes a row of 64-bit words, with its fields one after another. What a field takes is
told by its *form*, which is also all that compiled code depends on. This module needs no Numba.
"""

import struct
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from geonas.compiling.kernels import COMPILABLE, Fixed, convert, fields_of

_CACHE_LINE_BYTES = 128  # the longest in common processors


class Form(NamedTuple):
    """How a value is laid out.

    Attributes:
        kind: "bool", "int" or "float", in one word; "array", as its address and then its shape;
            "kernel", as the address of its own row; "tuple", as its members; or "constant", in no
            word, since it is compiled into the code.
        detail: an array's type, dimensions and whether it is writable; the class of a kernel or a
            tuple; a constant itself.
        members: the forms of a kernel's fields, or of a tuple's members.
    """

    kind: str
    detail: Any = None
    members: tuple["Form", ...] = ()

    @property
    def words(self) -> int:
        """How many words it takes."""
        if self.kind == "tuple":
            return sum(member.words for member in self.members)
        if self.kind == "array":
            return int(1 + self.detail[1])
        return int(self.kind != "constant")

    def nested(self) -> list["Form"]:
        """This form, and all within it."""
        return [self, *(form for member in self.members for form in member.nested())]


class Image:
    """A copy of a kernel, laid out in memory.

    Attributes:
        kernel: the copy. Compiled code works in its very arrays. Its numbers are exchanged with
            the memory by `write_numbers` and `read_numbers`. An array within a plain tuple is not
            copied, and so stays shared with whoever made the kernel.
        form: its form.
        address: that of its row.
    """

    def __init__(self, kernel: Any) -> None:
        self.kernel = convert(kernel, _padded_copy)
        self._rows: dict[int, tuple[Form, NDArray[np.int64]]] = {}
        self._numbers: list[tuple[dict[str, Any], str, NDArray[Any]]] = []
        self.form, row = self._row(self.kernel)
        self.address: int = row.ctypes.data

    def write_numbers(self) -> None:
        """Bring the memory in line with the kernel, before a call of compiled code."""
        for fields, name, word in self._numbers:
            word[0] = fields[name]

    def read_numbers(self) -> None:
        """Bring the kernel in line with the memory, after the call."""
        for fields, name, word in self._numbers:
            fields[name] = type(fields[name])(word[0])

    def _row(self, kernel: Any) -> tuple[Form, NDArray[np.int64]]:
        if id(kernel) not in self._rows:
            fields = fields_of(kernel)
            words: list[int] = []
            places = {}
            forms = []
            for name, value in fields.items():
                places[name] = len(words)
                forms.append(self._append(value, words))
            row = _padded_copy(np.array(words, np.int64))
            for (name, place), form in zip(places.items(), forms, strict=True):
                if form.kind in ("bool", "int", "float") and not is_frozen(type(kernel)):
                    word = row[place : place + 1].view(float if form.kind == "float" else np.int64)
                    self._numbers.append((fields, name, word))
            self._rows[id(kernel)] = Form("kernel", type(kernel), tuple(forms)), row
        return self._rows[id(kernel)]

    def _append(self, value: Any, words: list[int]) -> Form:
        """Append a value's words to a row, and return its form."""
        if isinstance(value, np.ndarray):
            words += value.ctypes.data, *value.shape
            return Form("array", (value.dtype.str, value.ndim, value.flags.writeable))
        if type(value) in COMPILABLE:
            form, row = self._row(value)
            words.append(row.ctypes.data)
            return form
        if isinstance(value, tuple):
            return Form("tuple", type(value), tuple(self._append(each, words) for each in value))
        if isinstance(value, float | np.floating):
            words += struct.unpack("q", struct.pack("d", value))
            return Form("float")
        if isinstance(value, int | np.integer | np.bool_) and not isinstance(value, Fixed):
            words.append(int(value))
            return Form("bool" if isinstance(value, bool | np.bool_) else "int")
        return Form("constant", value)


def is_frozen(kernel_class: Any) -> bool:
    """Whether none of a kernel's numbers can change."""
    return issubclass(kernel_class, tuple) or kernel_class.__dataclass_params__.frozen


def _padded_copy(source: NDArray[Any]) -> NDArray[Any]:
    """A copy that shares no cache line with another thread's arrays."""
    margin = _CACHE_LINE_BYTES // source.itemsize
    padded = np.empty(source.size + 2 * margin, source.dtype)
    copy = padded[margin : margin + source.size].reshape(source.shape)
    copy[...] = source
    return copy
