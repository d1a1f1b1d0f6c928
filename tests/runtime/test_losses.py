"""Whatever a cut of the chain drops must show in `lost`, which is all that bounds the error."""

from functools import partial

import pytest

from geonas import exact_runtime
from geonas.runtime import chain, jumps, solving
from geonas.runtime.cell import cell_chain

DIGITS = 7


def survival(inner):
    return chain.survival.__wrapped__(cell_chain(2, inner, "best", None), True, DIGITS)


@pytest.mark.parametrize(
    ("inner", "cut", "coarse"),
    [
        ("local", "_drift", lambda *_: 1),
        ("global", "_drift", lambda *_: 1),
        ("heavy-tailed", "_drift", lambda *_: 1),
        ("local", "_LEAST_LOCAL_MASS", 1e3),
        ("global", "_LEAST_JUMP_FLOW", 1e2),
        ("heavy-tailed", "_LEAST_SPREAD_FLOW", 1e2),
        ("heavy-tailed", "_LEAST_TAIL", 1e6),
    ],
)
def test_a_coarse_cut_shows_in_the_loss(monkeypatch, inner, cut, coarse):
    fine = chain.survival(cell_chain(2, inner, "best", None), True, DIGITS)
    monkeypatch.setattr(chain, cut, coarse)
    rough = survival(inner)
    visits = min(len(fine.alive), len(rough.alive))
    missing = (fine.alive[:visits] - rough.alive[:visits]).max()
    assert fine.lost < 10**-DIGITS < missing <= rough.lost < 1


@pytest.mark.parametrize("inner", ["local", "global", "heavy-tailed"])
def test_all_probability_is_absorbed_or_counted_as_lost(monkeypatch, inner):
    """With every cut coarse, the optima and `lost` must still add up to what there was."""
    for cut in ("_LEAST_LOCAL_MASS", "_LEAST_JUMP_FLOW", "_LEAST_SPREAD_FLOW"):
        monkeypatch.setattr(chain, cut, 1e2)
    monkeypatch.setattr(chain, "_drift", lambda *_: 2)
    made = []

    def spy(make, cube, *arguments):
        visit = make(cube, *arguments)
        made.append((cube, visit))
        return visit

    for name in ("_local_visit", "_jump_visit", "_spread_visit"):
        monkeypatch.setattr(chain, name, partial(spy, getattr(chain, name)))
    result = survival(inner)
    ((cube, visit),) = made
    absorbed = visit.grids[:, cube.levels == cube.levels.max()].sum()
    # Spreading counts a dropped offspring that is rejected both as lost and as staying.
    excess = absorbed + result.lost - result.alive[0]
    assert -1e-12 < excess < (result.lost if inner == "heavy-tailed" else 1e-12)


def test_jumps_that_are_not_followed_are_counted():
    law = cell_chain(2, "global:12", "best", None).law
    found = jumps._jumps_from((15, 15, 15), law)
    assert found.tails[-1] > 1e-4 and found.tails[0] == pytest.approx(1, abs=1e-12)


def test_chains_are_refined_until_the_tolerance_is_met(monkeypatch):
    true = exact_runtime(3, 2, tolerance=1e-10).mean
    monkeypatch.setattr(solving, "survival", lambda *a: chain.survival(*a[:2], a[2] - 4))
    solution = solving.solve.__wrapped__(cell_chain(2, "local", "best", None), 2, 1e-4)
    assert 0 < true - solution.mean <= solution.mean_error <= 1e-4 * solution.mean
