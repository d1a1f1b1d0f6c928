"""Problems of labelled points: their scaling, their tables, their files and their commands."""

import math
import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from matplotlib.figure import Figure

import geonas
from geonas import Algorithm, FreeBlock, InputError, Mcc, Network, Note, Points
from geonas.base.limits import POINTS
from geonas.experiments import store
from geonas.experiments.grid import _problems, read_sweep_file
from geonas.experiments.setting import describe
from geonas.problem.file import parse_problem, problem_text
from geonas.search.plan import SearchPlan

pytestmark = pytest.mark.filterwarnings("ignore::geonas.Note")

XY = [(1.5, 100), (2.5, 300), (3.5, 200), (8.5, 100), (9.5, 300)]
LABELS = ["oak", "oak", "oak", "elm", "elm"]
TREES = Points(XY, LABELS, columns=("girth", "age", "kind"))
HELD_OUT = TREES.with_test([(9, 9000), (1, 0), (2, 0)], ["elm", "elm", "oak"])
GIRTH_OVER_THE_MEAN = [[FreeBlock([0], [0])]]

NUMBERS = st.floats(-1e9, 1e9, allow_subnormal=False) | st.integers(0, 2)
ROWS = st.lists(st.tuples(NUMBERS, NUMBERS, st.sampled_from([-1, 0, "a", 2.5])), max_size=30)


def problem_of(rows):
    rows = [(0, 0, "a"), (1, 3, "a"), (1, 0, -1), (2, 1, -1), *rows]
    return Points([row[:2] for row in rows], [row[2] for row in rows])


def rows_of(points, classes, problem):
    return [(*xy, problem.class_names[k - 1]) for xy, k in zip(points, classes, strict=True)]


@given(ROWS)
def test_training_points_fill_the_disk_with_the_commonest_class_last(rows):
    problem = problem_of(rows)
    assert 0.9 - 1e-9 < np.hypot(*problem.train_xy.T).max() <= 0.9
    counts = np.bincount(problem.train_labels)
    assert len(counts) == problem.classes + 1 and counts[-1] == counts.max() and counts[1:].all()
    again = parse_problem(problem_text(problem))
    assert again == problem == pickle.loads(pickle.dumps(problem))
    assert again.xy.tolist() == problem.xy.tolist()


def test_each_axis_is_standardised_whatever_one_outlier_does():
    xy = np.random.default_rng(0).normal((5, -3000), (0.01, 40), (400, 2))
    labels = np.arange(400) % 2
    standard = (xy - xy.mean(0)) / xy.std(0)
    expected = 0.9 * standard / np.hypot(*standard.T).max()
    assert np.allclose(Points(xy, labels).train_xy, expected)
    xy[0, 0] = 9999
    with pytest.warns(Note, match=r"the point \(9999, .* far out"):
        across, up = Points(xy, labels).train_xy[1:].std(0)
    assert across == pytest.approx(up, rel=0.1)


@given(ROWS, st.floats(0.2, 0.9), st.integers(0, 9))
def test_a_share_is_drawn_by_class_and_steers_nothing(rows, share, seed):
    whole = problem_of([*((k, k * k, "b") for k in range(20)), *rows])
    problem = whole.split(share, seed=seed)
    training = rows_of(problem.xy.tolist(), problem.train_labels, problem)
    held_out = rows_of(problem.held_out.tolist(), problem.test_labels, problem)
    everything = rows_of(whole.xy.tolist(), whole.train_labels, whole)
    assert sorted(training + held_out) == sorted(everything)
    for name in whole.class_names:
        held, total = (sum(row[2] == name for row in each) for each in (held_out, everything))
        assert abs(held - share * total) <= 1 and held < total
    alone = Points(problem.xy, [row[2] for row in training])
    assert (alone.digest, alone.transform) == (problem.digest, problem.transform)
    assert alone != problem == whole.split(share, seed=seed)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Points(XY, LABELS[1:]), "5 points but 4 labels"),
        (lambda: Points(XY, ["oak"] * 5), "needs two classes"),
        (lambda: Points([], []), "needs training points"),
        (lambda: Points(XY, LABELS, class_names=["oak", "oak"]), "class_names must be"),
        (lambda: Points(XY, LABELS, class_names=["oak", "ash"]), "labels must name the classes"),
        (lambda: Points(XY, [1, 2, math.nan, 1, 1]), "point 3 has no label"),
        (lambda: Points(XY, np.eye(5)), "a name or a number"),
        (lambda: Points([(0, 0, 0)], [1]), r"\[N, 2\]"),
        (lambda: Points([(0, 0), (1, math.inf)], [1, 2]), "point 2 has a coordinate"),
        (lambda: Points([(1, 1)] * 2, [1, 2]), "one place"),
        (lambda: Points(np.eye(40, 2), range(40)), "nearly all different"),
        (lambda: Points(np.eye(90, 2), np.arange(90) % 20 / 8), "measurements"),
        (lambda: Points(np.eye(POINTS.most + 1, 2), [1] * (POINTS.most + 1)), "over the limit"),
        (lambda: TREES.with_test([(0, 0)], ["ash"]), "'ash', which none has"),
        (lambda: TREES.split(30, seed=1), "from 0 to under 1"),
        (lambda: TREES.split(0.01, seed=1), "holds out no point"),
        (lambda: TREES.regions, "needs true areas"),
        (lambda: geonas.build_network("1,1,1", TREES), "made of points"),
        (lambda: geonas.evaluate(Network([[]], TREES)), "Use measure_points"),
        (lambda: geonas.measure_polygons(Network([[]], TREES)).accuracy, "Use measure_points"),
    ],
)
def test_refusals(make, message):
    with pytest.raises(InputError, match=message):
        make()


def table(header, row):
    rows = [row.format(k=k, x=x, y=y, c=c) for k, ((x, y), c) in enumerate(zip(XY, LABELS))]  # noqa: B905
    return "\n".join([header, *rows])


@pytest.mark.parametrize(
    ("text", "columns"),
    [
        (table("", "{x},{y},{c}"), None),
        (table("", "{c} {x} {y}"), None),
        (table("girth;age;kind", "{x};{y};{c}").replace(".", ","), None),
        (table("kind,y,x", "{c},{y},{x}"), None),
        (table(",girth,age,kind", "{k},{x},{y},{c}"), None),
        (table("0,1,kind", "{x},{y},{c}"), None),
        (table("id,class,x,y", "{k},{c},{x},{y}"), None),
        (table("a,b,c,d", "{y},{k},{c},{x}"), "d,a,c"),
        (table("", "{y},{k},{c},{x}"), "4,1,3"),
    ],
)
def test_tables_as_they_are_published(text, columns):
    assert parse_problem(text, columns=columns) == TREES


@pytest.mark.parametrize(
    ("oak", "elm"), [("0", "1"), ("-1", "+1"), ("1.0e+00", "2.0"), ("True", "FALSE")]
)
def test_labels_of_any_kind(oak, elm):
    problem = parse_problem(table("", "{x},{y},{c}").replace("oak", oak).replace("elm", elm))
    assert problem.digest == TREES.digest
    traced = geonas.classify(Network(GIRTH_OVER_THE_MEAN, problem), [(1, 0), (9, 0)], [oak, elm])
    assert traced.accuracy == 1


def test_labels_that_look_alike():
    with pytest.warns(Note, match="'Oak' and 'oak' are two classes"):
        assert Points(XY, ["oak", "Oak", "é", "e\N{COMBINING ACUTE ACCENT}", "oak"]).classes == 3


def test_rows_with_a_gap_are_counted():
    text = table("x,y,label\n,1,oak", "{x},{y},{c}") + "\n1,NA,elm\n2,2,\n3,3"
    assert parse_problem(text) == TREES
    assert parse_problem(text).notes == ("4 rows with a gap are skipped, the first on line 2",)


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        (table("a,b,c,d", "{k},{x},{y},{c}"), {}, "its columns are a, b, c, d. .* --columns"),
        (table("", "{k},{x},{y},{c}"), {}, "its columns are 1, 2, 3, 4"),
        (table("x,y", "{x},{y}"), {}, "its columns are x, y"),
        (table("x,y,label", "{x},{y},{c}") + "\n1,two,oak", {}, "line 7: y must be"),
        (table("a,b,c", "{x},{y},{c}"), {"columns": "a,b"}, "X,Y,LABEL"),
        (table("a,b,c", "{x},{y},{c}"), {"fit": True}, "--fit goes with shapes"),
        ("POLYGON ((0 0, 1 0, 0 1, 0 0))", {"test_share": 0.3}, "--test-share goes with a table"),
        (problem_text(TREES).replace("[2, 2, 2, 1, 1]", "[0, 2, 2, 1, 1]"), {}, "classes from 1"),
        (problem_text(TREES).replace('"format": 3', '"format": 4'), {}, "newer"),
    ],
)
def test_bad_tables_are_named(text, options, message):
    with pytest.raises(InputError, match=message):
        parse_problem(text, **options)


def test_stored_points_keep_opening(root):
    data = root / "tests" / "data"
    problem = geonas.load_problem(data / "problem-3.json")
    assert problem == HELD_OUT == geonas.load_network(data / "network-4-points.json").problem
    assert problem.digest == "5c487a8a0e17d793"  # it seeds the search
    options = read_sweep_file(data / "sweep-3.toml")
    assert _problems(options, 1) == [TREES.split(0.4, seed=2026)]


def test_a_result_file_tells_held_out_points_apart():
    setting = describe(SearchPlan(Mcc(2, 2), Algorithm()))
    rows = [store.row_of(type(setting)(**vars(setting) | {"labels": p})) for p in (TREES, HELD_OUT)]
    stored = [store._setting_from(row, store.Remarks()) for row in rows]
    assert [each.problem for each in stored] == [TREES, HELD_OUT] and len(set(stored)) == 2


def test_the_commands_work_in_the_users_terms(cli, tmp_path):
    geonas.save_network(Network(GIRTH_OVER_THE_MEAN, HELD_OUT), tmp_path / "n.json")
    result = cli("evaluate --network n.json --json").json
    keys = ("accuracy", "test_accuracy", "baseline", "test_baseline")
    assert [result[key] for key in keys] == [1, 2 / 3, 3 / 5, 1 / 3]
    elm = {"class": 1, "name": "elm", "share": 2 / 3, "accuracy": 0.5, "predicted": 1 / 3}
    assert result["test_by_class"][0] == elm
    assert "always oak" in cli("evaluate --network n.json").out

    (tmp_path / "new.csv").write_text("kind,site,age,girth\nelm,1,5,20\noak,2,5,20\noak,3,,1\n")
    assert cli("evaluate --network n.json --test new.csv --json").json["test_accuracy"] == 0.5
    counted = cli("classify --network n.json --points new.csv --summary --json").json
    assert (counted["accuracy"], counted["outside"], counted["by_class"]) == (0.5, 0, [2, 0])
    assert cli("classify --network n.json --point 9,100").out.split()[-1] == "elm"
    for view in ("blocks", "network --point 9,100"):
        assert cli(f"plot --network n.json --view {view} -o n.svg").code == 0
    assert "(9, 100): predicted 1" in (tmp_path / "n.svg").read_text()


def test_the_picture_rings_the_wrong_points_in_the_users_units():
    network = Network(GIRTH_OVER_THE_MEAN, HELD_OUT)
    alone, training, held_out = geonas.plots.plot_regions(network, Figure().subplots(1, 3))
    assert training.lines[0].get_xydata().size == 0
    assert held_out.lines[0].get_xydata().tolist() == [[1, 0]]
    assert alone.get_xlabel() == "girth" and alone.get_ylim()[1] > 9000
    row = alone.images[0].get_array()[0]
    left, right = alone.get_xlim()
    border = left + (right - left) * np.mean((row == row[0]).all(1))
    assert border == pytest.approx(5.1, abs=0.02)


def test_a_given_order_of_the_classes_is_kept_and_the_baseline_is_still_the_commonest():
    problem = Points(XY, list("aaabb"), class_names=["a", "c", "b"]).with_test(XY[:4], list("abbb"))
    assert parse_problem(problem_text(problem)) == problem
    assert problem.train_labels.tolist() == [1, 1, 1, 3, 3]
    result = geonas.measure_points(geonas.Network([[], []], problem))
    assert (result.accuracy, result.baseline, result.test_baseline) == (0.4, 0.6, 0.25)
