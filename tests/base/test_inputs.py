import json
import os
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import sized_architectures

import geonas
from geonas import Algorithm, Architecture, Encoding, InputError
from geonas.experiments.grid import parse_list, read_sweep_file
from geonas.files.output import replacing

CELLS = ((0, 3, 0), (1, 3, 0))


def table_of(path):
    table = geonas.read_table(path)
    return table.encoding, table.accuracies.tolist()


TABLES = {
    "architecture": (Architecture.read, "nA,nB,nC\n0,3,0\n1,3,0\n", CELLS),
    "points": (geonas.read_points, "x,y\n0.5,-0.25\n1e-3,0.125\n", [(0.5, -0.25), (0.001, 0.125)]),
    "fitness": (
        table_of,
        "genotype,accuracy\n00,0.5\n01,0.25\n10,0.75\n11,0.125\n",
        (Encoding(2, 0, 1), [0.5, 0.25, 0.75, 0.125]),
    ),
}
OTHER_FILES = {
    "network": (
        lambda path: geonas.load_network(path).blocks,
        '{"format": 1, "classes": 2, "r": 2,\n"cells": [[{"type": "C", "angle": 0.5}]]}\n',
        [[geonas.Block("C", 0.5)]],
    ),
    "sweep": (read_sweep_file, 'M = "2:4"\nr = [2, 3]\n', {"classes": "2:4", "r": [2, 3]}),
    "fitness-json": (
        table_of,
        '{"0": {"mean_acc": 1.5, "std": 1},\n"1": 2}\n',
        (Encoding(1, 0, 1), [1.5, 2]),
    ),
}


def columns(text, change):
    return "".join(
        ",".join(change(line.split(","), k)) + "\n" for k, line in enumerate(text.splitlines())
    )


SAVED = {
    "clean": str.encode,
    "bom": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "utf-16-be-without-bom": lambda text: text.encode("utf-16-be"),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "empty-lines": lambda text: ("\n" + text.replace("\n", "\n\n")).encode(),
    "fenced": lambda text: f"```text\n{text}```\n".encode(),
    "upper-case": lambda text: text.upper().encode(),
}
LAID_OUT = {
    "semicolons-and-decimal-commas": lambda text: text.replace(",", ";").replace(".", ","),
    "tabs": lambda text: text.replace(",", "\t"),
    "spaces": lambda text: text.replace(",", "  "),
    "padded": lambda text: text.replace(",", " , "),
    "title": lambda text: "Résultats (2026), run 3,\n,,\n" + text,
    "sep-line": lambda text: "sep=;\n" + text.replace(",", ";"),
    "empty-rows": lambda text: text.replace("\n", "\n,,\n"),
    "reversed": lambda text: columns(text, lambda row, k: row[::-1]),
    "index-column": lambda text: columns(text, lambda row, k: [str(k) if k else "", *row]),
    "note-column": lambda text: columns(
        text, lambda row, k: [*row, '"see (2), p. 3"' if k else "note"]
    ),
    "quoted": lambda text: columns(text, lambda row, k: [f'"{x.replace(".", ",")}"' for x in row]),
    "numpy-header": lambda text: "# " + text.replace(",", " "),
    "numpy-header-reversed": lambda text: (
        "# Mcc(3,2)\n# " + columns(text, lambda row, k: row[::-1])
    ),
    "numpy-header-extra-column": lambda text: (
        "# " + columns(text, lambda row, k: [*row, "7" if k else "total"]).replace(",", " ")
    ),
    "comment-without-header": lambda text: "# Mcc(3,2)\n" + text.split("\n", 1)[1],
    "no-header": lambda text: text.split("\n", 1)[1],
    "no-header-semicolons": lambda text: text.split("\n", 1)[1].replace(",", ";").replace(".", ","),
}


@pytest.mark.parametrize("saved", SAVED)
@pytest.mark.parametrize("kind", TABLES | OTHER_FILES)
def test_every_reader_takes_files_as_they_are_saved(tmp_path, kind, saved):
    read, text, expected = (TABLES | OTHER_FILES)[kind]
    (tmp_path / "f").write_bytes(SAVED[saved](text))
    assert read(tmp_path / "f") == expected


@pytest.mark.parametrize("layout", LAID_OUT)
@pytest.mark.parametrize("kind", TABLES)
def test_every_table_takes_any_layout(tmp_path, kind, layout):
    read, text, expected = TABLES[kind]
    (tmp_path / "f").write_bytes(LAID_OUT[layout](text).encode("cp1252"))
    assert read(tmp_path / "f") == expected


@pytest.mark.parametrize(
    "text",
    [
        "{(0,3,0),(1,3,0)}",
        "x = { (0, 3, 0), (1, 3, 0) }.",
        r"$\bm{x}_0=\left\{(0,3,0),\,(1,3,0)\right\}$",
        r"\[ \{(n_{A}^{1}=0,n_{B}^{1}=3,n_{C}^{1}=0),(n_A^2=1,n_B^2=3,n_C^2=0)\} \]",
        "[[0,3,0],[1,3,0]]",
        "[[0 3 0]\n [1 3 0]]",
        "[0 3 0; 1 3 0]",
        " 0, 3, 0 ; 1, 3, 0 ;",
        "My best\n(0,3,0)\n(1,3,0)",
        '"(0,3,0)"\n"(1,3,0)"',
        "# best so far\n0.0\t3.0\t0\n1\t3\t0",
        "0,3,0;\n1,3,0;",
    ],
)
def test_architectures_as_people_paste_them(text):
    assert Architecture(text) == CELLS


@pytest.mark.parametrize(
    "text",
    [
        "",
        "(0,3)",
        "0,3,0,1,3,0",
        "{(0,3,0),(1,3,0)",
        "(0,3,0) 7 (1,3,0)",
        "0,3,0\n(1,3,0)",
        "0,,3,0",
        "-1,3,0",
        "0,3,0.5",
        "nan,1,1",
        "1.000;2;3\n1;2;3",
        "(nB=1,nA=2,nC=3)",
        "[" * 500,
        "0,3,O\n1,3,0",
    ],
)
def test_doubtful_architectures_are_refused(text):
    with pytest.raises(InputError):
        Architecture(text)


@pytest.mark.parametrize(
    ("kind", "text", "message"),
    [
        ("points", "x,y\n0,5,0,25\n", "line 2.*semicolons"),
        ("points", "0,5,0,25\n", "line 1.*semicolons"),
        ("points", "x,y\n0.1,0.2\n0.1,\n", "line 3: y must be a finite number"),
        ("points", "x,y\n0.1,nan\n", "line 2.*finite"),
        ("points", "x,y\n0.1,1e999\n", "line 2.*finite"),
        ("points", "lat,lon\n0.1,0.2\n", "line 1.*headings"),
        ("points", "y z\n0.1 0.2\n", "line 1.*headings"),
        ("points", "x,y,x\n1,2,3\n", "two columns"),
        ("points", 'x,y,note\n1,2,"open\n3,4,x\n', "line"),
        ("points", "x,y\n", "no rows"),
        ("points", "0.1 0.2\n0.3\t0.4\n", "line 1"),
        ("points", "Y_coord X_coord\n0.1 0.2\n", "line 1.*headings"),
        ("points", "my id x y z\n1 0.1 0.2 0.3\n", "line 2: expected 5 fields, found 4"),
        ("architecture", "0 3 0\n1,3,0\n", "line 1"),
        ("points", "x,y\n#DIV/0!,1\n2,3\n", "line 2.*#DIV/0!"),
        ("architecture", "#N/A,3,0\n1,3,0\n", "line 1.*#N/A"),
        ("architecture", "(0,3,0)\n#REF!\n(1,3,0)\n", "between the cells"),
        ("architecture", "\n\n0,3,0\n1,x,0\n", "line 4"),
        ("points", "PK\3\4\0\0\0", "not a text file"),
        ("architecture", "A,B,C\n1,2,3\n1,2.5,3\n", "line 3.*nB"),
        ("fitness", "genotype,accuracy\n0,1\n1,1\n10,1\n11,1\n", "line 4.*leading zeros"),
        ("fitness", "genotype,accuracy\n00,1\n01,1\n11,1\n", "10 is missing"),
        ("fitness", "genotype,accuracy\n0,1\n1,1\n0,2\n", "line 4.*repeated from line 2"),
        ("fitness", '{"0": 1, "1": 1, "0": 2}', "repeated"),
        ("fitness", '{"0": 1, "1": NaN}', "finite"),
        ("fitness", '[{"genotype": "0", "top1": 1}]', "--column"),
        ("network", '{"format": 1, "classes": 2,', "line 1.*JSON"),
        ("network", '{"format": 99, "classes": 2, "r": 2, "cells": [[]]}', "newer"),
        ("network", '{"format": 99}', "newer"),
        ("network", '{"format": 1, "classes": 3, "r": 2, "cells": [[]]}', "need 2 cells"),
        (
            "network",
            '{"format": 1, "classes": 2, "r": 2, "cells": [[{"type": "A", "angle": NaN}]]}',
            "cell 1, block 1: angle",
        ),
        (
            "network",
            '{"format": 1, "classes": 2, "r": 2, "cells": [[{"type": "D", "angle": 1}]]}',
            "type",
        ),
        ("network", "[" * 100_000, "levels of brackets"),
        ("sweep", "runz = 3", "unknown key 'runz'"),
        ("sweep", "M = 2\nclasses = 3", "twice"),
        ("sweep", "r = 2\nM = 2:8", "line 2"),
    ],
)
def test_doubtful_files_name_the_place_and_the_cause(tmp_path, kind, text, message):
    (tmp_path / "f").write_text(text)
    with pytest.raises(InputError, match=f"f: .*{message}"):
        (TABLES | OTHER_FILES)[kind][0](tmp_path / "f")


@given(
    sized_architectures(),
    st.sampled_from([",", ", ", "\t", " "]),
    st.sampled_from([";", "\n", "\r\n"]),
)
def test_architectures_survive_every_notation(sized, within, between):
    cells = tuple(sized[0])
    plain = between.join(within.join(map(str, cell)) for cell in cells)
    for text in (plain, str(Architecture(cells)), json.dumps(cells), repr(cells)):
        assert Architecture(text) == cells


@given(
    st.lists(st.tuples(*[st.floats(allow_nan=False, allow_infinity=False)] * 2), min_size=1),
    st.sampled_from(list(LAID_OUT.values())),
)
def test_points_survive_every_layout(tmp_path, points, layout):
    text = "x,y\n" + "".join(f"{x!r},{y!r}\n" for x, y in points)
    (tmp_path / "f").write_text(layout(text), encoding="utf-8")
    assert geonas.read_points(tmp_path / "f") == points


@settings(max_examples=300)
@given(
    st.sampled_from(list((TABLES | OTHER_FILES).values())),
    st.integers(0, 90),
    st.integers(0, 5),
    st.text('{}[]()",;:=#\\ \n.-e019xy²', max_size=4),
)
def test_a_damaged_file_raises_nothing_but_an_input_error(tmp_path, kind, place, cut, junk):
    read, text, expected = kind
    (tmp_path / "f").write_text(text[:place] + junk + text[place + cut :], encoding="utf-8")
    with suppress(InputError):
        assert isinstance(read(tmp_path / "f"), type(expected))


def test_a_named_column_is_the_one_that_is_read(tmp_path):
    (tmp_path / "f").write_text("genotype,accuracy (val),accuracy (test)\n0,1,2\n1,3,4\n")
    assert geonas.read_table(tmp_path / "f", column="accuracy (test)").accuracies.tolist() == [2, 4]
    (tmp_path / "f").write_text("0,2\n1,3\n")
    with pytest.raises(InputError, match="no header"):
        geonas.read_table(tmp_path / "f", column="top1")


@pytest.mark.parametrize(
    ("call", "named"),
    [
        (lambda: geonas.evaluate("0,3,0"), "network"),
        (lambda: geonas.measure_polygons(None), "network"),
        (lambda: geonas.validate((3, 2)), "problem"),
        (lambda: geonas.Objective((3, 2)), "problem"),
        (lambda: geonas.hitting_time((2, 2, 2), 1), "space"),
        (lambda: geonas.FitnessTable([1, 2]), "accuracies"),
        (lambda: geonas.theorem_bounds(1, 2), "classes"),
        (lambda: geonas.theorem_bounds(4, 2, "nonsense"), "outer"),
    ],
)
def test_arguments_of_the_wrong_kind_are_named(call, named):
    with pytest.raises(InputError, match=named):
        call()


def test_lists_and_spellings():
    assert parse_list("M", "2:24:2") == list(range(2, 25, 2))
    assert parse_list("M", " 8, 2..4,8") == [8, 2, 3, 4]
    for bad in ("", "4:2", "2:8:0", "2.5", "2:1000000000000", "1:2:3:4", [2.5], True):
        with pytest.raises(InputError):
            parse_list("M", bad)
    spelled = Algorithm(outer="BitWise", population=2, crossover="one_point", inner=" Global")
    assert spelled == Algorithm(
        outer="bit-wise", population=2, crossover="one-point", inner="global"
    )
    assert Algorithm(outer="onebit") == Algorithm(outer="1-bit") == Algorithm()


def test_an_oversized_file_is_refused_unread(tmp_path):
    (tmp_path / "f").touch()
    os.truncate(tmp_path / "f", 2**36)
    with pytest.raises(InputError, match="bytes in an input file"):
        geonas.read_points(tmp_path / "f")


def test_a_failed_write_keeps_the_old_file(tmp_path):
    path = tmp_path / "f"
    path.write_text("old")
    with pytest.raises(InputError, match="No space"), replacing(path) as scratch:
        scratch.write_text("ne")
        raise OSError(28, "No space left on device")
    assert path.read_text() == "old" and list(tmp_path.iterdir()) == [path]
