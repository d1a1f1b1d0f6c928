"""A search's frames, held against the run that `evolve` makes."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

import geonas
from geonas.explorer import recording, searches
from geonas.explorer.networks import network_of
from geonas.explorer.requests import Run, State
from geonas.search.evaluators.validation import RESAMPLES
from geonas.search.frames import thinned


def search(classes, r, seed=1, **settings):
    """The server's reply, uncached, and the result of the same run."""
    request = Run(classes=classes, r=r, seed=seed, **settings)
    for cached in (searches._begin, searches.whole):
        cached.cache_clear()
    beginning = searches.beginning(request)
    reply = searches.whole(request)
    assert reply["frames"][: len(beginning["frames"])] == beginning["frames"]
    assert (beginning["stop"] == "unfinished") == (beginning != reply)
    return spelled_out(reply), lambda **more: geonas.evolve(
        geonas.Mcc(classes, r), geonas.Algorithm(**settings | more), seed=seed
    )


def spelled_out(reply):
    """With each frame's network in the frame, and each member as its size and its accuracy."""

    def frame_of(frame):
        archive = frame["archive"] and [member[:2] for member in frame["archive"]]
        return frame | reply["networks"][frame["network"]] | {"archive": archive}

    return reply | {"frames": list(map(frame_of, reply["frames"]))}


def assert_ends_as(reply, result):
    last = reply["frames"][-1]
    assert last["generation"] == reply["generations"] == result.generations
    assert last["architecture"] == str(result.architecture)
    assert last["accuracy"] == result.accuracy
    generations = [frame["generation"] for frame in reply["frames"]]
    assert generations == sorted(set(generations)) and generations[0] == 0


def members(result):
    return [(member.size, member.accuracy) for member in result.archive]


def test_gsemo_plays_to_its_last_generation_with_the_archive_and_the_front():
    reply, evolve = search(4, 2, selection="gsemo")
    assert reply["generations"] == 3036
    assert_ends_as(reply, evolve())
    front = [(point.size, point.accuracy) for point in geonas.pareto_front(geonas.Mcc(4, 2)).points]
    assert reply["frames"][-1]["archive"] == reply["front"] == front
    midway = reply["frames"][len(reply["frames"]) // 2]
    assert midway["archive"] == members(evolve(max_generations=midway["generation"])) != front


def test_a_run_that_spends_its_budget_ends_on_that_generation():
    reply, evolve = search(5, 3, max_generations=37)
    assert reply["stop"] == "budget"
    assert_ends_as(reply, evolve())


def test_a_run_that_is_cut_short_for_time_ends_where_it_was_cut(monkeypatch):
    clock = iter(range(1000))
    monkeypatch.setattr(recording, "monotonic", lambda: next(clock))
    reply, evolve = search(4, 3, placement="best")
    assert (reply["stop"], reply["generations"]) == ("time", recording.MOST_PLAIN_SECONDS)
    assert_ends_as(reply, evolve(max_generations=reply["generations"]))


@pytest.mark.filterwarnings("ignore::geonas.Note")
def test_a_blind_walk_is_noted_and_ends_on_the_last_network_that_fits_the_page():
    reply, _ = search(8, 10, selection="comma")
    assert reply["stop"] == "blocks" and "a blind walk" in reply["notes"][0]
    walk = geonas.Search(geonas.Mcc(8, 10), geonas.Algorithm(selection="comma"), seed=1)
    walk.step()
    while max(map(max, walk.parents[0])) <= 60:
        fitting = {"generation": walk.generations, "architecture": str(walk.parents[0])}
        walk.step()
    assert fitting.items() <= reply["frames"][-1].items()


def test_a_population_is_in_every_frame():
    reply, evolve = search(4, 2, selection="aging:3", parents=6)
    assert_ends_as(reply, evolve())
    for frame in reply["frames"]:
        assert len(frame["population"]) == 6 and max(frame["population"]) == frame["accuracy"]


@pytest.mark.parametrize("resample", RESAMPLES)
def test_frames_under_noise_give_true_accuracies_that_may_fall(resample):
    reply, evolve = search(4, 2, validation=30, resample=resample)
    result = evolve()
    assert_ends_as(reply, result)
    accuracies = [frame["accuracy"] for frame in reply["frames"]]
    true = [geonas.lemma(frame["architecture"], 2).accuracy for frame in reply["frames"]]
    assert accuracies == true != sorted(true) and true[-1] == 1
    points = [30 * frame["validated"] for frame in reply["frames"]]
    assert points == pytest.approx([round(count) for count in points])
    perfect = {"generation": result.validated_at, "accuracy": result.validated_accuracy}
    assert reply["validatedAt"] == perfect


@pytest.mark.slow
@pytest.mark.parametrize(
    "settings",
    [
        {"placement": "inherited", "train_steps": 2},
        {"placement": "inherited", "selection": "aging:4", "parents": 5, "max_generations": 900},
        {"selection": "gsemo"},
        {"validation": 40, "resample": "generation"},
    ],
    ids=str,
)
def test_a_run_that_outlasts_the_plain_loop_is_thinned_and_plays_to_its_end(monkeypatch, settings):
    for name in ("WATCHED_ON_COUNTS", "WATCHED_ON_ARCHIVES", "WATCHED_ON_BISECTORS"):
        monkeypatch.setattr(recording, name, 20)
    for name in ("MOST_FRAMES", "MOST_LARGE_FRAMES"):
        monkeypatch.setattr(recording, name, 12)
    reply, evolve = search(4, 2, **settings)
    frames = reply["frames"]
    assert_ends_as(reply, evolve())
    assert 5 < len(frames) <= 12 and frames[-2]["generation"] > 20
    for frame in frames:
        state = State(r=2, architecture=frame["architecture"], angles=frame.get("angles"))
        measured = geonas.measure_polygons(network_of(state)).accuracy
        assert measured == pytest.approx(frame["accuracy"], abs=1e-12)
    if frames[-2]["archive"]:
        assert frames[-2]["archive"] == members(evolve(max_generations=frames[-2]["generation"]))


@given(st.lists(st.floats(0, 1), min_size=1, max_size=60), st.integers(2, 20))
def test_thinning_keeps_the_ends_and_the_order(accuracies, most):
    kept = thinned(accuracies, most)
    assert len(kept) <= most and kept == sorted(set(kept))
    assert (kept[0], kept[-1]) == (0, len(accuracies) - 1)


def test_thinning_keeps_the_few_large_gains_among_many_small_ones():
    accuracies = [0.2, 0.4, 0.6, 0.8, *(0.8 + k * 1e-6 for k in range(5000))]
    kept = thinned(accuracies, 20)
    assert kept[:4] == [0, 1, 2, 3] and len(kept) > 12
