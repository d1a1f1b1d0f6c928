"""Each guard of the proof, with a fault that it alone can notice."""

from functools import partial
from types import SimpleNamespace

import numpy as np
import pytest
import shapely

import geonas
from geonas import InputError, Mcc, Problem, Score
from geonas.proof import comparison, run
from geonas.proof.decomposition import box, cells, decompose, family
from geonas.proof.decomposition.audit import audit
from geonas.proof.decomposition.obstacle import NotDecomposable

prove = partial(geonas.prove, max_count=1, audits=2, seed=0, workers=1)
SMALL = Mcc(2, 2)
LABELLING = Problem([1, 2, 2, 1] * 2, [1, 1, 2, 2] * 2)


def test_polygons_that_disagree_with_the_probes_stop_a_proof(monkeypatch):
    assert prove(SMALL).proved and prove(LABELLING).proved
    measure = family.measure_polygons
    monkeypatch.setattr(
        family, "measure_polygons", lambda x: SimpleNamespace(accuracy=measure(x).accuracy + 1e-9)
    )
    refuted = prove(SMALL)
    assert not refuted.proved and "polygons and the probes disagree" in refuted.rests_on[0]
    with pytest.raises(InputError, match="polygons and the probes disagree"):
        prove(LABELLING)


def test_the_audit_notices_each_measurement_by_itself():
    networks = family.NetworkFamily(SMALL)
    terms = decompose.decompose(networks, 1, [], 0, 1, None).terms
    true = networks.measure(geonas.Architecture("1,1,0"), seed=0)
    assert audit(true, terms, SMALL, 1) == true.score
    other_score = Score(true.score.triangles, true.score.segments - 1)
    for fault, message in [
        ({"score": None}, "part of a face"),
        ({"outputs": 1 - true.outputs}, "cell 1 depends"),
        ({"predicted": np.roll(true.predicted, 1)}, "the decision depends"),
        ({"score": other_score, "polygons": None}, "the decision depends"),
        ({"polygons": true.polygons - 1e-11}, "polygons and the probes"),
    ]:
        with pytest.raises(NotDecomposable, match=message):
            audit(true._replace(**fault), terms, SMALL, 1)


def test_a_formula_that_is_not_the_sum_of_its_terms_is_not_proved(monkeypatch):
    def lemma(architecture, r):
        right = geonas.lemma(architecture, r)
        if architecture.blocks < 3:
            return right
        return SimpleNamespace(score=Score(0, 0), accuracy=0.0)

    monkeypatch.setattr(run, "lemma", lemma)
    assert prove(SMALL, audits=8).examples[0].architecture == ((1, 1, 1),)


def test_a_wrong_term_gives_no_false_counterexample(monkeypatch):
    monkeypatch.setattr(comparison, "cell_score", lambda a, b, c, r, last: (a, 0))
    with pytest.raises(InputError, match="not the sum of its terms"):
        prove(SMALL)


def test_a_score_that_is_off_by_a_constant_is_refuted_by_its_terms():
    def edit(network):
        """Cell 1 also fires on a segment of class 2, which none of its own blocks covers."""

        def also_there(_, points, fired):
            there = SMALL.faces_at(points[0].numpy()) == SMALL.n + 1
            return fired.maximum(fired.new_tensor(there))

        network.cells[0].register_forward_hook(also_there)

    result = prove(SMALL, edit=edit)
    assert result.sum_over_cells and result.examples[0].architecture.blocks == 0


@pytest.mark.parametrize("function", ["paper_seats", "cell_terms"])
def test_higher_counts_are_not_claimed_if_one_changes_anything(monkeypatch, function):
    true = getattr(run, function)
    monkeypatch.setattr(run, function, lambda a, *rest, **k: (true(a, *rest, **k), min(a, 99)))
    result = prove(SMALL, max_count=None)
    assert result.proved and not result.higher_counts


def test_a_seat_that_splits_a_face_is_noticed_outside_the_audit(monkeypatch):
    def paper_cell(*arguments):
        return [geonas.Block(b.type, b.angle + 1e-3) for b in box.paper_cell(*arguments)]

    monkeypatch.setattr(cells, "paper_cell", paper_cell)
    with pytest.raises(InputError, match="part of a face"):
        prove(LABELLING)


def test_an_edit_that_splits_a_face_is_noticed_outside_the_audit():
    def edit(network):
        if network.architecture[0] == (0, 1, 0):
            network.cells[0].b.neurons.angle[:] += 1e-3

    with pytest.raises(InputError, match=r"part of a face.*\(0,1,0\)"):
        prove(LABELLING, edit=edit, audits=1)


def test_a_hook_on_the_whole_network_is_noticed_outside_the_audit():
    def edit(network):
        if network.architecture[0] == (0, 1, 0):
            network.register_forward_hook(lambda _, points, output: output.flip(-1))

    with pytest.raises(InputError, match="more than its cells"):
        prove(LABELLING, edit=edit, audits=1)


def test_too_many_cells_on_a_face_are_refused(monkeypatch):
    monkeypatch.setattr(decompose, "MOST_CELLS_ON_A_FACE", 1)
    with pytest.raises(InputError, match="2 cells can fire on one face"):
        prove(Mcc(3, 2), max_count=3)


def test_the_audit_draws_every_kind_of_architecture():
    drawn = np.array(box.draw_architectures(30, 21, 40, seed=0, beyond=True))
    assert not drawn[0].any() and (drawn[8] == 21).all() and (drawn[16] == drawn[16, 0]).all()
    assert drawn.max() > 21 and 0 < (drawn[1::8] == 0).all(-1).mean() < 1
    assert np.max(box.draw_architectures(30, 21, 40, seed=0, beyond=False)) == 21


@pytest.mark.parametrize("check", [geonas.prove, geonas.validate, geonas.map_weights])
def test_a_problem_without_faces_is_refused(check):
    with pytest.raises(InputError, match=r"faces.*with evaluate"):
        check(geonas.Shapes([shapely.box(-0.5, -0.5, 0.5, 0.5)]))
