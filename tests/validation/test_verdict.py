"""Each comparison behind the verdict of `evaluate` fails by itself, with all else in order."""

from dataclasses import replace

import pytest

from geonas import Block, Network, Score, build_network, evaluate, measure_polygons, measure_samples
from geonas.validation import evaluation
from geonas.validation.evaluation import compare


def test_samples_alone_check_a_network_off_the_bisectors():
    network = Network([[Block("B", 0.3)], [Block("B", 0.8)]], r=2)
    empty = Network([[], []], r=2)
    polygons = measure_polygons(network)
    assert compare(network, polygons, measure_samples(network, 5000, seed=0)).consistent
    assert not compare(network, polygons, measure_samples(empty, 5000, seed=0)).consistent


def test_the_samples_must_give_the_score_of_the_probes(example):
    polygons = measure_polygons(example)
    samples = measure_samples(example, 500, seed=0)
    assert samples.score == (10, 8) and compare(example, polygons, samples).consistent
    assert not compare(example, polygons, replace(samples, score=Score(10, 7))).consistent


@pytest.mark.parametrize(("field", "error"), [("segments", 1), ("accuracy", 1e-11)])
def test_the_probes_must_give_the_score_and_the_accuracy_of_the_polygons(
    example, monkeypatch, field, error
):
    honest = evaluate(example, samples=500, stratified=False, seed=0)  # these samples have no score
    wrong = replace(honest.network, **{field: getattr(honest.network, field) + error})
    monkeypatch.setattr(evaluation, "measure_probes", lambda network, progress: wrong)
    assert honest.consistent
    assert not compare(example, honest.polygons, honest.samples).consistent


@pytest.mark.parametrize(("placement", "passed"), [("trained", False), ("custom", True)])
def test_only_a_fitted_network_fails_for_being_below_the_lemma(placement, passed):
    network = build_network("0,1,0;0,1,0", r=2)
    swapped = Network(network.blocks[::-1], r=2, placement=placement)
    result = evaluate(swapped, samples=500, seed=0)
    assert result.agree and result.versus_formula == "below"
    assert result.passed is passed
