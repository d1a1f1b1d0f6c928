import pytest
import torch

from geonas import Mcc, Problem, build_network, measure_polygons, train_placement

IRREGULAR = Problem([1, 1, 2, 3, 2, 1, 3, 2, 2, 3], [1, 2, 2, 1, 3, 3, 3, 1, 2, 2])


def test_a_seed_gives_what_it_gave_in_release_1():
    fit = train_placement("1,1,1;0,1,5", 2, start="random", jumps=False, seed=3)
    assert fit.accuracy == pytest.approx(0.7424882764252289, abs=1e-12)


@pytest.mark.parametrize("mode", [torch.inference_mode, torch.no_grad])
def test_training_ignores_the_callers_gradient_mode(mode):
    options = {"start": "random", "jumps": False, "restarts": 1, "seed": 0}
    with mode():
        fit = train_placement("0,1,0", 2, **options)
        assert not torch.is_grad_enabled()
    assert fit.network.blocks == train_placement("0,1,0", 2, **options).network.blocks
    assert fit.accuracy > fit.start_accuracy


@pytest.mark.parametrize("start", ["paper", "random"])
def test_training_on_wedges_that_are_no_multiple_of_the_classes(start):
    paper = measure_polygons(build_network("3,0,1;0,2,4", IRREGULAR)).accuracy
    fit = train_placement("3,0,1;0,2,4", IRREGULAR, start=start, seed=0)
    assert fit.network.problem == IRREGULAR
    assert fit.accuracy == measure_polygons(fit.network).accuracy >= paper - 1e-14


def test_mccs_own_labels_train_as_mcc():
    problem = Problem(*Mcc(2, 2).face_labels.reshape(2, -1))
    one, other = (train_placement("0,1,1", r, start="random", seed=0) for r in (problem, 2))
    assert one.network.blocks == other.network.blocks


@pytest.mark.parametrize("start", ["paper", "random"])
def test_blocks_that_can_only_harm_stay_out(start):
    problem = Problem([1, 3] * 4, [1, 3] * 4)  # class 2 has no face
    fit = train_placement("0,3,0;0,2,0", problem, start=start, seed=0)
    assert fit.network.architecture == ((0, 3, 0), (0, 0, 0))
    assert fit.accuracy == pytest.approx(7 / 8)


def test_a_block_that_the_paper_leaves_out_comes_in_where_it_gains():
    """Class 1 has one segment and no triangle. Its B takes it, as cell 2 outvotes it within."""
    problem = Problem([2] + [3] * 7, [1] + [3] * 7)
    assert build_network("0,1,0;0,0,1", problem).architecture == ((0, 0, 0), (0, 0, 1))
    fit = train_placement("0,1,0;0,0,1", problem, seed=0)
    assert fit.start_accuracy < fit.accuracy == 1


def test_training_with_every_block_left_out():
    problem = Problem([2] * 8, [3] * 8)
    assert train_placement("1,1,1;0,0,0", problem, seed=0).network.architecture.blocks == 0
