import io

import numpy as np
import pandas as pd
import pytest

from geonas import Architecture, InputError, read_points, read_table
from geonas.base.notes import Note
from geonas.files.text import decode_text
from geonas.problem.point_tables import read_point_table

pytestmark = pytest.mark.filterwarnings("error::geonas.base.notes.Note")
POINTS = [(0.5, 0.25), (-0.125, 0.75)]


@pytest.fixture
def file(tmp_path):
    def write(text):
        (tmp_path / "f").write_text(text.replace(" / ", "\n") + "\n", encoding="utf-8")
        return tmp_path / "f"

    return write


@pytest.mark.parametrize(
    "text",
    [
        "x1,x2,y / 0.5,0.25,1",
        "y,x_2,x_1 / 1,0.25,0.5",
        "x0,x1 / 0.5,0.25",
        "x0,x1,y / 0.5,0.25,2",
        "x1,x2,x,y / 7,8,0.5,0.25",
        "#,x,y / 1,0.5,0.25",
        "#,x,y,note / 1,0.5,0.25,",
        "#,x,y,note / 1,0.5,0.25",
        "#;x;y;note / 17;0,5;0,25;",
        "#\tx\ty\tnote / 1\t0.5\t0.25\t",
        "#\tx\ty / 0.5\t0.25",
        "# x y / 1 0.5 0.25",
        "# x y z / 0.5 0.25 1",
        "# x and y of my points / 0.5,0.25",
        "# x and y / 0.5 0.25",
        "# points x y / 0.5 0.25",
        "# samples, x, y, in the disk / 0.5,0.25",
        "# x y / # y x / 0.25 0.5",
        "0.5,0.25 / # those were x, y, in order",
        "Points in x and y / 0.5,0.25",
        "Points in x and y / 0.5 0.25",
        "Points x y 2026 / x y / 0.5 0.25",
        "Columns, x, y, below / Run 3 / y;x / 0,25;0,5",
        "y x plane / x,y / 0.5,0.25",
        '"x" "y" / "1" 0.5 0.25',
        '"y","x" / "p7",0.25,0.5',
        '"x"\t"y"\t"note" / "1"\t0.5\t0.25\t"a b"',
        '"","x","y" / "1",0.5,0.25',
        "| x | y | / |---|---:| / | 0.5 | 0.25 |",
        "0,5|0,25|",
        "kind,x,y / mean,0.5,0.25",
        "Columns,x,y / made,by,Ann / y,x / 0.25,0.5",
    ],
)
def test_a_point_is_found_under_any_header(file, text):
    assert read_points(file(text)) == [(0.5, 0.25)]


@pytest.mark.parametrize("mark", ["", "# "])
@pytest.mark.parametrize("end", ["", ","])
def test_two_exports_may_be_joined(file, mark, end):
    exports = [f"{mark}site,who,x,y{end} / north,Ann,{x},{y}{end}" for x, y in POINTS]
    assert read_points(file(" / ".join(exports))) == POINTS


def test_the_last_row_tells_the_delimiter_of_a_table_without_a_known_header(file):
    assert read_table(file("0 79,17 / 1 24,5")).accuracies.tolist() == [79.17, 24.5]
    assert read_points(file('a;0.5;0.25 / "two / lines";"-0.125";"0.75"'), "2,3") == POINTS


@pytest.mark.parametrize("delimiter", [" ", ",", "\t", ", ", ";"])
@pytest.mark.parametrize("header", ["y, x", "y x", "y,x", "y\tx"])
@pytest.mark.parametrize("comments", ["# ", ""])
def test_numpy_may_separate_its_header_in_another_way(file, delimiter, header, comments):
    text = io.StringIO()
    np.savetxt(text, np.fliplr(POINTS), delimiter=delimiter, header=header, comments=comments)
    assert read_points(file(text.getvalue())) == POINTS


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("x0,x1,x2 / 0.5,0.25,2", "line 1: the columns may be x1, x2 or x0, x1"),
        ("x1,y / 0.5,1", "line 1: the headings"),
        ("name,x,y / a,0.5,0.25 / Total,0.5,0.25", "line 3: the row 'Total'"),
        ("x;y;note / 0,5;0,25; / 1;1;Subtotal: / 0,5;0,25;", "line 3: the row 'Subtotal'"),
        (",x,y / 0,0.5,0.25 / mean,0.5,0.25", "line 3: the row 'mean'"),
        ("x,y / 0.5,0.25 / Total,0.25", "line 3.*'Total'"),
        ("#\tx\ty\tnote / 1\t0.5\t0.25", "line 1: # may head"),
        ("# x y / 0.5 0.25 1", "line 2"),
        ("# x and y / 0.5 0.25 1", "line 2: expected 2 fields"),
        ("x y / 1 0.5 0.25", "line 2: expected 2 fields, found 3"),
        ("id x y / 1 0.5", "line 2: expected 3 fields, found 2"),
        ('"x","y" / "0.5","0.25","1"', "line 2: expected 2 fields, found 3"),
        ("x,y / 1,5,2 / 2,5,3", "line 2.*decimal commas"),
        ("x,y / 0.5,1_0", "line 2: y must be"),
        ("0.5,0.25 / x,y / 0.5,0.25", "line 1: numbers stand above"),
    ],
)
def test_a_doubtful_table_is_refused(file, text, message):
    with pytest.raises(InputError, match=message):
        read_points(file(text))


@pytest.mark.parametrize("text", ["x,y / 0.5,0.25,1", "0.5,0.25,1", "x y / 1 2 3", "x;y / 0,5;1;2"])
def test_decimal_commas_are_blamed_only_where_they_could_be(file, text):
    with pytest.raises(InputError) as caught:
        read_points(file(text))
    assert "decimal" not in str(caught.value).split("f: ")[1]


@pytest.mark.parametrize(
    "text",
    [
        "#,nA,nB,nC,note / 1,0,3,0, / 2,1,3,0,",
        "A,B,C,NA / 0,3,0,7 / 1,3,0,7",
        '"nA" "nB" "nC" / "1" 0 3 0 / "2" 1 3 0',
        "# nA, nB, nC / 0 3 0 / 1 3 0",
        "# the A B C counts / 0,3,0 / 1,3,0",
        "# counts nA nB nC / (0,3,0) / (1,3,0)",
        ",0,1,2 / 0,0,3,0 / 1,1,3,0",
    ],
)
def test_architectures_are_read_by_the_same_rules(file, text):
    assert Architecture.read(file(text)) == ((0, 3, 0), (1, 3, 0))


def test_what_may_be_meant_otherwise_gets_a_note(file):
    with pytest.warns(Note, match="f: line 1: 0,1,2 is read as data.*name the columns"):
        assert Architecture.read(file("0,1,2 / 1,3,0")) == ((0, 1, 2), (1, 3, 0))
    with pytest.warns(Note, match="line 1 is no header.*order x, y"):
        assert read_points(file("# first y and then x / 0.5,0.25")) == [(0.5, 0.25)]
    with pytest.warns(Note, match="x3 is left out"):
        assert read_points(file("x1,x2,x3 / 0.5,0.25,1")) == [(0.5, 0.25)]
    with pytest.warns(Note, match="row numbers"):
        assert read_points(file(pd.DataFrame(POINTS, columns=["x", "y"]).to_string())) == POINTS
    assert read_points(file(pd.DataFrame(POINTS).to_csv())) == POINTS


@pytest.mark.parametrize(
    ("text", "labels"),
    [
        ("x1,x2,y / 0.5,0.25,1 / -0.125,0.75,2", [1, 2]),
        ("Class;x;y / 0;0,5;0,25 / # more / 3,0;-0,125;0,75", [0, 3]),
        ("# x y target / 0.5 0.25 2.0e+00 / -0.125 0.75 1.0e+00", [2, 1]),
        ("x,y,z / 0.5,0.25,1 / -0.125,0.75,2", None),
        ("0.5,0.25 / -0.125,0.75", None),
    ],
)
def test_labels(file, text, labels):
    points, found = read_point_table(file(text))
    assert np.array_equal(points, POINTS) and (found if found is None else list(found)) == labels


@pytest.mark.parametrize("label", ["cat", "", "1.5", "1e300"])
def test_labels_that_are_no_classes_are_left_out(file, label):
    path = file(f"x,y,label / 0.5,0.25,1 / -0.125,0.75,{label}")
    with pytest.warns(Note, match="'label' is left out: point 2"):
        assert read_point_table(path).labels is None
    assert read_points(path) == POINTS


def test_a_long_table_is_read_to_the_last_bit(file):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(5000, 2)), columns=["x1", "x2"])
    text = frame.assign(y=np.arange(5000) % 3).to_csv()
    points, labels = read_point_table(file(text))
    assert np.array_equal(points, frame) and np.array_equal(labels, np.arange(5000) % 3)
    with pytest.raises(InputError, match="line 5002: x1 must be"):
        read_point_table(file(text + "5000,nan,1,1"))


@pytest.mark.parametrize(
    "name", ["Zürich café", "Genève, −0.5", "\x1b[32mZürich café", "東京", "µ²"]
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32"])
def test_a_name_survives_decoding(name, encoding):
    text = f'{{"name": "{name}", "triangles": [1, 2]}}'
    assert decode_text(text.encode(encoding)) == text.replace("−", "-")
