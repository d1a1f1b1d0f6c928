"""The disk cache of compiled code holds what was imported, under a digest of the sources."""

import importlib.util
import sys

import numba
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
        assert jit._sources_digest.__wrapped__() is None
        monkeypatch.setattr(jit, "IMPORTED_AT", source.stat().st_mtime)
        digests.append(jit._sources_digest.__wrapped__())
    assert digests[0] == digests[2] != digests[1]
