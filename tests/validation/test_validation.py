import csv

import numpy as np
import pytest

import geonas
from geonas import InputError, Mcc, validate
from geonas.validation.rows import ROW_TYPE, Row
from geonas.validation.task import ValidationTask, counted_placement


def test_a_whole_box(tmp_path):
    result = validate(Mcc(2, 2), seed=0, workers=1)
    assert result.routes == {"probes": 216, "polygons": 216, "samples": 216}
    assert result.mismatches == 0 and result.max_polygon_error < 1e-14
    result.write_csv(tmp_path / "v.csv")
    rows = list(csv.DictReader((tmp_path / "v.csv").read_text().splitlines()))
    assert len({row["architecture"] for row in rows}) == 216
    for row in rows:
        assert float(row["polygons"]) == pytest.approx(
            geonas.lemma(row["architecture"], 2).accuracy
        )


def test_every_network_is_in_one_batch():
    task = ValidationTask(Mcc(3, 2), 9, False, counted_placement("paper"), 0)
    batches = list(task.batches(10**6))
    assert np.array_equal(np.sort(np.concatenate(batches)), np.arange(10**6))
    assert max(map(len, batches)) < 10**4


def test_rows_that_share_their_tallies_are_those_of_each_network_alone(monkeypatch):
    """With an OR that two blocks switch off, doubled blocks matter and rows must not be shared."""
    from geonas.network.layers import OrNeuron

    monkeypatch.setattr(OrNeuron, "forward", lambda self, *bits: sum(x.sum(1) for x in bits) % 2)
    result = validate(Mcc(2, 2), seed=3, workers=1)
    assert 0 < result.failures < 216
    for index in range(0, 216, 5):
        network = geonas.build_network(result._task.architecture(index), 2)
        alone, row = geonas.evaluate(network, samples=64, seed=3), result.rows[index]
        assert (row["probes"], row["samples"], row["polygons"], row["passed"]) == (
            alone.network.accuracy,
            alone.samples.accuracy,
            alone.polygons.accuracy,
            alone.passed,
        )


def test_random_draws_cover_the_hard_cases():
    result = validate(Mcc(24, 10), random=8, seed=0, workers=1)
    drawn = [result._task.architecture(index) for index in range(8)]
    assert result.mismatches == 0
    assert any((0, 0, 0) in x for x in drawn)
    assert any(geonas.lemma(x, 10).epsilon for x in drawn)
    assert np.max(drawn) == 21


@pytest.mark.slow
def test_gaps_are_findings_whatever_the_workers(cli):
    one, two = (
        validate(Mcc(4, 2), random=240, placement="best", seed=1, workers=w) for w in (1, 2)
    )
    assert one == two and one.rows.tobytes() == two.rows.tobytes()
    assert one.failures == 0 and 0.05 < one.gap_share < 0.3
    blocks = [example.architecture.blocks for example in one.examples]
    assert blocks[0] == one.rows["blocks"][one.rows["versus_formula"] == "above"].min()
    shown = cli(one.examples[0].command.removeprefix("geonas") + " --json").json
    assert shown["agree"] and shown["network"]["segments"] > shown["formula"]["segments"]


def test_a_wrong_lemma_fails_with_commands_that_show_it(cli, monkeypatch):
    from geonas.problem import formula

    terms = formula.cell_terms
    monkeypatch.setattr(formula, "cell_terms", lambda *cell: (*terms(*cell)[:2], 0))
    outcome = cli("validate -M 2 -r 2 --max-count 3 --workers 1")
    assert outcome.code == 1 and "Mismatches: 8" in outcome.out  # nB = 3, nC < 2, any nA
    command = outcome.out.split("geonas ")[1].splitlines()[0]
    assert cli(command).code == 1


def test_a_box_too_large_is_refused_with_its_size():
    with pytest.raises(InputError, match=r"22\^69 ≈ 10\^93.*--random"):
        validate(Mcc(24, 10))


def test_a_row_is_not_shared_by_networks_whose_polygons_differ(monkeypatch):
    """A doubled C that is turned a little changes no probe and no sample, but only the polygons."""

    def build(architecture):
        network = geonas.build_network(architecture, 2)
        if architecture == ((3, 3, 3),):
            network.cells[0].c.neurons.angle[2:] += 1e-7
        return network

    monkeypatch.setattr("geonas.validation.checker.PaperNetworks", lambda problem: build)
    result = validate(Mcc(2, 2), max_count=3, seed=0, workers=1)
    assert np.flatnonzero(abs(result.rows["polygons"] - result.rows["formula"]) > 1e-9) == [63]


@pytest.mark.parametrize("flags", ["", "--all", "--random 5"])
def test_an_inheriting_placement_is_refused(cli, flags):
    outcome = cli(f"validate -M 2 -r 2 --placement inherited {flags}")
    assert outcome.code == 2 and "cannot be validated" in outcome.err and "--save" in outcome.err


def test_the_rows_have_the_fields_that_are_documented():
    assert ROW_TYPE.names == Row._fields
