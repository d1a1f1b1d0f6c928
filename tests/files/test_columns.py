import bz2
import gzip
import io
import lzma
import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from geonas import InputError, Note, load_network, read_point_table, read_points, read_table

pytestmark = pytest.mark.filterwarnings("error::geonas.base.notes.Note")
POINTS = [[0.5, 0.25], [-0.125, 0.75]]
ARFF = """% Two points
@RELATION toy
@ATTRIBUTE a NUMERIC
@ATTRIBUTE b NUMERIC
@ATTRIBUTE class {1,2}
@DATA
0.5,0.25,2
-0.125,0.75,1"""


@pytest.fixture
def file(tmp_path):
    def write(text):
        data = text if isinstance(text, bytes) else text.replace(" / ", "\n").encode()
        (tmp_path / "f").write_bytes(data)
        return tmp_path / "f"

    return write


@pytest.mark.parametrize(
    ("text", "columns"),
    [
        ("lat,kind,lon / 0.25,2,0.5 / 0.75,1,-0.125", "lon,lat,kind"),
        ("lat,kind,lon / 0.25,2,0.5 / 0.75,1,-0.125", (3, 1, 2)),
        ("Site A;; / Lat (°);Kind;Lon (°) / 0,25;2;0,5 / 0,75;1;-0,125", " lon, lat, kind"),
        ("Site A;; / Lat (°);Kind;Lon (°) / 0,25;2;0,5 / 0,75;1;-0,125", "3,1,2"),
        ("x,y,label,u,v,k / 9,9,9,0.5,0.25,2 / 9,9,9,-0.125,0.75,1", ["u", "v", "k"]),
        ("x0,x1,x2 / 0.5,0.25,2 / -0.125,0.75,1", "x0,x1,x2"),
        ("x,x,x / 0.5,0.25,2 / -0.125,0.75,1", "1,2,3"),
        ("0.5,0.25,2 / -0.125,0.75,1", "1,2,3"),
        ("a,b,0.5,0.25,2, / c,d,-0.125,0.75,1,e", "3,4,5"),
        ("# k u v / 2 0.5 0.25 / # more / 1 -0.125 0.75", "2,3,1"),
        ("# k u v / 2 0.5 0.25 / 1 -0.125 0.75", "u,v,k"),
        ("u,v,k,note / 0.5,0.25,2 / -0.125,0.75,1,seen", "1,2,3"),
        ('"u" "v" "k" / "1" 0.5 0.25 2 / "2" -0.125 0.75 1', "2,3,4"),
        (",0,1,2 / 0,0.5,0.25,2 / 1,-0.125,0.75,1", "2,3,4"),
        (ARFF, "1,2,3"),
    ],
)
def test_chosen_columns_are_the_ones_read(file, text, columns):
    points, labels = read_point_table(file(text), columns=columns)
    assert points.tolist() == POINTS and labels.tolist() == [2, 1]
    assert read_points(file(text), columns) == list(map(tuple, POINTS))


def test_no_label_is_guessed_beside_chosen_columns(file):
    points, labels = read_point_table(file("x,y,label / 0.25,0.5,1"), "y,x")
    assert points.tolist() == [[0.5, 0.25]] and labels is None


@given(
    st.permutations(range(5)),
    st.sampled_from([",", ";", "\t", " "]),
    st.booleans(),
    st.booleans(),
)
def test_any_three_columns_of_a_saved_frame(file, order, delimiter, header, by_name):
    values = np.random.default_rng(0).integers(10, 99, (300, 5))
    frame = pd.DataFrame(values, columns=["y", "label", "x", "a", "b"])
    chosen = list(order[:3])
    columns = list(frame.columns[chosen]) if header and by_name else [k + 1 for k in chosen]
    path = file(frame.to_csv(sep=delimiter, header=header, index=False))
    assert np.array_equal(np.column_stack(read_point_table(path, columns)), values[:, chosen])


@pytest.mark.parametrize(
    ("text", "columns", "message"),
    [
        ("a,b / 1,2", "a", "X,Y or X,Y,LABEL"),
        ("a,b / 1,2", "1,2,3,4", "X,Y or X,Y,LABEL"),
        ("a,b / 1,2", "0,1", "numbered from 1"),
        ("a,b / 1,2", "a,2", "all names or all numbers"),
        ("a,b / 1,2", "a,A", "must differ"),
        ("a,b / 1,2", "1,01", "must differ"),
        ("a,b / 1,2", "a,", "names or numbers"),
        ("a,b / 1,2", (1.5, 2), "names or numbers"),
        ("a,b / 1,2", {1, 2}, "names or numbers"),
        ("a,b / 1,2", "a,c", r"columns a, c. The headings are \['a', 'b'\].*--columns"),
        ("1,2", "a,b", "has no header.*--columns.*numbers"),
        ("a,b / 1,2", "1,3", "line 2: --columns asks for column 3"),
        ("a,b / c,d", "1,2", "no rows with numbers"),
        ("a,b / NA,NA / 1,2", "1,2", "lines 1 and 2 both have no numbers"),
        ("O.5,2 / 1,2", "1,2", "line 1: column 1 must be"),
        ("lon,lat / 1,2 / 1,N", "lon,lat", "line 3: lat must be"),
        ("1,2,3 / 1,2", "1,2", "line 2: expected 3 fields, found 2"),
        ("a,b / 0,5,0,25", "1,2", "line 2: expected 2 fields, found 4.*decimal commas"),
        ('"a" "b" / "1" 5 6', "1,2", "line 2: expected 2 fields, found 3"),
        ("n,a,b / p,1,2 / Total,1,2", "2,3", "line 3: the row 'Total'"),
        ("a,b,k / 1,2,1 / 1,2,cat", "a,b,k", "line 3: a label.*'cat'.*leave k out"),
        ("a,b,k / 1,2,1 / 1,2,", "1,2,3", "line 3: no value for k"),
    ],
)
def test_a_doubtful_choice_is_refused(file, text, columns, message):
    with pytest.raises(InputError, match=message):
        read_point_table(file(text), columns)


def test_headings_that_are_numbers_get_a_note(file):
    with pytest.warns(Note, match="0,1,2 is read as data"):
        assert read_points(file("0,1,2 / 5,6,7"), "1,2") == [(0, 1), (5, 6)]
    with pytest.warns(Note, match="counts columns from 1"):
        assert read_points(file(",0,1,2 / 0,5,6,7"), "1,2") == [(0, 5)]


@pytest.mark.parametrize(
    "text", ["lon,lat / 1,2", "0.5,0.25,1", "x0,x1,x2 / 1,2,3", "x,y,x / 1,2,3", "nothing"]
)
def test_a_failure_to_find_the_columns_names_the_option(file, text):
    with pytest.raises(InputError, match="--columns"):
        read_point_table(file(text))


def as_npy(array):
    saved = io.BytesIO()
    np.save(saved, array)
    return saved.getvalue()


@pytest.mark.parametrize("read", [read_points, read_table, load_network])
@pytest.mark.parametrize("pack", [gzip.compress, bz2.compress, lzma.compress, as_npy, pickle.dumps])
def test_a_binary_file_is_refused_as_such(file, read, pack):
    with pytest.raises(InputError, match=r"f: it is not a text file. Unzip it"):
        read(file(pack(b"x,y\n1,2\n")))
