"""The disk cache of compiled code holds what was imported, under a digest of the sources."""

import importlib.util
import sys

import numba
import numpy as np
import pytest

from geonas.compiling import jit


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


def test_the_digest_follows_the_sources_and_is_void_after_an_edit(tmp_path, monkeypatch):
    source = tmp_path / "deep" / "rule.py"
    source.parent.mkdir()
    monkeypatch.setattr(jit, "__file__", tmp_path / "compiling" / "jit.py")
    digests = []
    for text in ("STEP = 1", "STEP = 2", "STEP = 1"):
        source.write_text(text)
        monkeypatch.setattr(jit, "IMPORTED_AT", source.stat().st_mtime - 1)
        assert jit._sources_digest() is None
        monkeypatch.setattr(jit, "IMPORTED_AT", source.stat().st_mtime)
        digests.append(jit._sources_digest())
    assert digests[0] == digests[2] != digests[1]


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
