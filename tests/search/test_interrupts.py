"""Ctrl-C, or a failure after the last generation, loses nothing of a search."""

import json
import signal
import sys
import time
from dataclasses import replace

import pytest
from support import GEONAS, start

import geonas
from geonas import Algorithm, CheckFailed, InputError, Mcc, evolve
from geonas.search.plan import SearchPlan

ENDLESS = {
    "formula": (Mcc(4, 3), Algorithm(evaluator="formula", max_blocks=9, init_max=1)),
    "noise": (Mcc(4, 3), Algorithm(max_blocks=9, init_max=1, validation=9)),
    "free": (geonas.example_problem("star"), Algorithm(target=1, max_blocks=3)),
}


def press_ctrl_c(generation, accuracy):
    if generation > 0:
        raise KeyboardInterrupt


@pytest.mark.filterwarnings("ignore::geonas.Note")
@pytest.mark.parametrize("loop", ["plain", "compiled"])
@pytest.mark.parametrize("name", ENDLESS)
def test_the_interrupt_carries_the_best_so_far(name, loop):
    problem, algorithm = ENDLESS[name]
    algorithm = replace(algorithm, max_generations=10**12)
    with pytest.raises(KeyboardInterrupt) as caught:
        evolve(problem, algorithm, loop=loop, progress=press_ctrl_c)
    result = caught.value.result
    assert f"Seed {result.seed}" in caught.value.__notes__[0]
    assert result.stop_reason == "interrupted" and not result.reached_optimum
    measured = geonas.measure_polygons(result.network).accuracy
    assert measured == pytest.approx(result.accuracy, abs=1e-10)
    cut_off = replace(algorithm, max_generations=result.generations)
    assert evolve(problem, cut_off, seed=result.seed).history == result.history


@pytest.mark.parametrize(
    ("error", "code"), [(InputError("too many"), 2), (KeyboardInterrupt(), 130), (CheckFailed(), 1)]
)
def test_a_finished_search_is_saved_before_its_audit(cli, monkeypatch, error, code):
    def fail(*_):
        raise error

    line = "search -M 3 -r 2 --seed 7 --json --save"
    whole = cli(f"{line} whole.json").json
    monkeypatch.setattr(SearchPlan, "audit", fail)
    monkeypatch.setattr("os._exit", sys.exit)
    outcome = cli(f"{line} n.json")
    assert outcome.code == code
    assert geonas.load_network("n.json").architecture == geonas.Architecture(whole["architecture"])
    if code == 1:  # its figures are then not to be trusted
        assert outcome.out == "" and "seed 7. Wrote n.json" in outcome.err
    else:
        assert json.loads(outcome.out) == whole | {"by_class": None, "never_predicted": None}


@pytest.mark.slow
@pytest.mark.parametrize("evaluator", ["formula", "forward"])
def test_ctrl_c_prints_and_saves_the_best_so_far(cli, tmp_path, evaluator):
    line = f"search -M 4 -r 3 --init-max 1 --max-blocks 9 --evaluator {evaluator} --json"
    cli(f"{line} --evaluator formula --max-generations 1000000")  # compiles the loop
    endless = [*line.split(), "--max-generations", 10**14, "--save", "n.json"]
    with start(*GEONAS, *endless, cwd=tmp_path) as process:
        assert "goes on to its budget" in process.stderr.readline()
        time.sleep(15)
        process.send_signal(signal.SIGINT)
        out, err = process.communicate(timeout=60)
    result = json.loads(out)
    assert (process.returncode, err) == (130, "Interrupted.\n")
    assert result["stop_reason"] == "interrupted" and result["generations"] > 0
    saved = geonas.measure_polygons(geonas.load_network("n.json"))
    assert saved.accuracy == pytest.approx(result["accuracy"], abs=1e-12)


@pytest.mark.parametrize(
    ("placement", "method"),
    [
        ("inherited", "weights.network.WorkingNetwork.seal"),
        ("paper", "population.Population.replace_parents"),
    ],
)
def test_a_search_does_not_go_on_from_half_a_generation(placement, method, monkeypatch):
    search = geonas.Search(Mcc(3, 2), Algorithm(placement=placement, population=2), seed=1)
    search.step()
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(f"geonas.search.{method}", lambda _: press_ctrl_c(1, 0))
        search.step()
    with pytest.raises(InputError, match="damaged this search"):
        search.step()
    assert geonas.measure_probes(search.network).score == search.best_fitness


def test_an_interrupted_ask_is_no_generation(monkeypatch):
    search = geonas.Search(Mcc(3, 2), Algorithm(evaluator="formula"), seed=1)
    search.step()
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr("geonas.search.engine.run.Run.breed", lambda *_: press_ctrl_c(1, 0))
        search.ask()
    search.step()
    assert (search.generations, search.evaluations) == (1, 2)
