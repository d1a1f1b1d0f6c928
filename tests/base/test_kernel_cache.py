"""The disk cache of compiled code holds what was imported, under a digest of just that."""

import importlib.util
import os
import subprocess
import sys
import textwrap
from collections import namedtuple

import numba
import numpy as np
import pytest

from geonas.compiling import jit
from geonas.compiling.fingerprints import fingerprint

LIBRARY = """
from typing import NamedTuple
import numpy as np
from geonas.compiling.kernels import compilable

class Limit(NamedTuple):
    most: int

STEP, TABLE, LIMIT, UNUSED = 1, np.array([2, 3]), Limit(4), 50

@compilable
def helper(value, shift=6):
    return sum([value * STEP + shift for _ in range(7)])

def unused():
    return 60

@compilable
class Base(NamedTuple):
    value: int

    @property
    def doubled(self):
        return self.value * 8

    def method(self):
        return self.doubled + 9

@compilable
class Part(Base):
    pass
"""
LOOP = """
def loop(part):
    return library.helper(part.method()) + library.TABLE[0] + library.LIMIT.most
"""


def module(source, **names):
    made = importlib.util.module_from_spec(importlib.machinery.ModuleSpec("made", None))
    vars(made).update(names)
    exec(source, vars(made))
    return made


def digest_of(source):
    library = module(source)
    return fingerprint([module(LOOP, library=library).loop, library.Part])


@pytest.mark.parametrize("number", ["= 1", "[2", "(4", "=6", "(7", "* 8", "+ 9"])
def test_whatever_a_loop_can_reach_is_in_its_digest(number):
    assert digest_of(LIBRARY.replace(number, f"{number}0")) != digest_of(LIBRARY)


def test_the_order_of_a_tuples_fields_is_in_its_digest():
    assert fingerprint([namedtuple("Pair", "a b")]) != fingerprint([namedtuple("Pair", "b a")])


def test_a_closures_values_are_in_its_digest():
    def adding(step):
        return lambda x: x + step

    assert fingerprint([adding(1)]) == fingerprint([adding(1)]) != fingerprint([adding(2)])


def test_other_edits_leave_the_digest_alone():
    edited = "\n\n# a comment\n" + LIBRARY.replace("50", "51").replace("60", "61")
    assert digest_of(edited) == digest_of(LIBRARY) is not None


def test_code_that_is_redefined_in_memory_has_no_digest():
    library = module(LIBRARY)
    loop = module(LOOP, library=library).loop
    assert fingerprint([loop])
    library.helper.__code__ = module(LIBRARY.replace("(7", "(70")).helper.__code__
    assert fingerprint([loop]) is None


@pytest.fixture
def imported(tmp_path, monkeypatch):
    """Makes a module of some source, whose kernels are cached beside it in `tmp_path`."""

    def load(source):
        (tmp_path / "loops.py").write_text(source)
        spec = importlib.util.spec_from_file_location("loops", tmp_path / "loops.py")
        loops = importlib.util.module_from_spec(spec)
        monkeypatch.setitem(sys.modules, "loops", loops)
        monkeypatch.setattr("numba.config.CACHE_DIR", "")
        spec.loader.exec_module(loops)
        return loops

    return load


def test_a_loop_around_a_users_function_or_tuple_is_not_stored(imported, tmp_path):
    loops = imported(
        "from collections import namedtuple\n"
        "Pair = namedtuple('Pair', 'a b')\n"
        "def call(function): return function(1)\n"
        "def first(pair): return pair[0]\n"
    )
    assert jit.kernel(loops.call)(numba.njit(lambda x: x + 1)) == 2
    assert jit.kernel(loops.first)(loops.Pair(3, 4)) == 3
    assert not list(tmp_path.rglob("*.nbi"))
    assert jit.kernel(loops.first)((3, 4)) == 3
    assert len(list(tmp_path.rglob("*.nbi"))) == 1


def test_a_redefined_helper_is_not_stored_under_the_new_digest(imported, tmp_path):
    """Numba keeps the helper that it compiled first, so the second loop is a mixture."""
    loops = imported(
        "from geonas.compiling.kernels import compilable\n"
        "STEP = 1\n"
        "@compilable\n"
        "def helper(x): return x + STEP\n"
        "def first(x): return helper(x)\n"
        "def second(x): return -helper(x)\n"
    )
    assert jit.kernel(loops.first)(1) == 2
    loops.STEP = 5
    jit.kernel(loops.second)(1)
    assert [entry.name[:11] for entry in tmp_path.rglob("*.nbi")] == ["loops.first"]


@pytest.mark.slow
def test_an_edit_after_the_import_does_not_poison_the_cache(tmp_path, root):
    def helper(step):
        return (
            "from geonas.compiling.kernels import compilable\n"
            f"@compilable\ndef helper(x): return x + {step}\n"
        )

    (tmp_path / "helpers.py").write_text(helper(1))
    (tmp_path / "loops.py").write_text("import helpers\ndef loop(x): return helpers.helper(x)")
    script = """
        import pathlib, sys, loops
        pathlib.Path("helpers.py").write_text(sys.argv[1])
        from geonas.compiling.jit import kernel
        print(kernel(loops.loop)(0), len(kernel(loops.loop).stats.cache_hits))
    """
    command = [sys.executable, "-B", "-c", textwrap.dedent(script), helper(20)]
    env = os.environ | {"PYTHONPATH": str(root)}
    printed = [subprocess.check_output(command, cwd=tmp_path, env=env, text=True) for _ in range(3)]
    assert printed == ["1 0\n", "20 0\n", "20 1\n"]


def test_values_of_unlike_types_never_share_a_specialisation():
    table = np.zeros((3, 3))
    frozen = np.zeros(3)
    frozen.flags.writeable = False
    arrays = [table, table.T, table[::2, ::2], table[0], table[:, 0], frozen, np.zeros(3, int)]
    numbers = [True, 1, 2**62, 2**63, 1.0, np.int32(1), np.uint64(1), None]
    values = [*arrays, *numbers, (1, 2), (1, 2.0), (1, (2, table)), (1, (2, table.T))]
    types_by_key = {}
    for value in values:
        numba_type = numba.typeof(value)
        assert types_by_key.setdefault(jit._type_key(value), numba_type) == numba_type, value
