import json
import random
from itertools import product
from pathlib import Path

import pandas as pd
import pytest

from geonas import Encoding, FitnessTable, InputError, hitting_time, read_table

OPERATIONS = ["none", "skip_connect", "nor_conv_1x1", "nor_conv_3x3", "avg_pool_3x3"]
SPELLINGS = {
    "digits": lambda g: "".join(map(str, g)),
    "from-1": lambda g: "".join(str(value + 1) for value in g),
    "list": lambda g: str([value + 1 for value in g]),
    "201": lambda g: "|{}~0|+|{}~0|{}~1|".format(*(OPERATIONS[value] for value in g)),
}
GENOTYPES = list(product(range(3), repeat=3))
ACCURACIES = [(7 * k % 27) / 32 for k in range(27)]
BEST = GENOTYPES[ACCURACIES.index(max(ACCURACIES))]


def frame(spelling):
    """Shuffled, with trials beside their mean as in Channel-Bench-Macro."""
    trials = [[value, 2.0] for value in ACCURACIES]
    names = list(map(SPELLINGS[spelling], GENOTYPES))
    columns = {"net": names, "acc": trials, "mean": ACCURACIES, "flops": range(27)}
    return pd.DataFrame(columns).sample(frac=1, random_state=0)


WRITERS = {
    "csv": pd.DataFrame.to_csv,
    "tsv": lambda data: data.to_csv(sep="\t"),
    "json": pd.DataFrame.to_json,
    **{
        orient: lambda data, orient=orient: data.to_json(orient=orient, indent=1)
        for orient in ("index", "split", "table")
    },
}
WITHOUT_INDEX = {
    "records": lambda data: data.to_json(orient="records"),
    "lines": lambda data: data.to_json(orient="records", lines=True),
    "lists": lambda data: json.dumps(data.to_dict("list")),
}


def read(tmp_path, text, **options):
    (tmp_path / "f").write_text(text)
    return read_table(tmp_path / "f", **options)


def check(table, spelling):
    assert table.encoding == Encoding(0, 3, 2) and table.accuracies.tolist() == ACCURACIES
    assert table.optima == [BEST] and table.spell(BEST) == SPELLINGS[spelling](BEST)
    assert table.genotype(SPELLINGS[spelling](BEST)) == table.genotype(BEST) == BEST


@pytest.mark.parametrize("spelling", SPELLINGS)
@pytest.mark.parametrize("writer", WRITERS | WITHOUT_INDEX)
def test_the_genotype_in_a_column_of_any_name(tmp_path, spelling, writer):
    write, data = (WRITERS | WITHOUT_INDEX)[writer], frame(spelling)
    check(read(tmp_path, write(data), key="net"), spelling)
    check(read(tmp_path, write(data.rename(columns={"net": "Arch"}))), spelling)
    with pytest.raises(InputError, match="--key"):
        read(tmp_path, write(data))


@pytest.mark.parametrize("spelling", SPELLINGS)
@pytest.mark.parametrize("writer", WRITERS)
def test_the_genotype_as_the_index(tmp_path, spelling, writer):
    data = frame(spelling).set_index("net").rename_axis(None)
    check(read(tmp_path, WRITERS[writer](data)), spelling)


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_two_columns_without_names(tmp_path, spelling):
    pairs = dict(zip(map(SPELLINGS[spelling], GENOTYPES), ACCURACIES, strict=True))
    series, unnamed = pd.Series(pairs), pd.DataFrame(pairs.items())
    for text in (
        series.to_csv(),
        series.to_json(),
        unnamed.to_csv(),
        unnamed.to_csv(header=False, index=False, sep="\t"),
        unnamed.to_csv(header=False, index=False),
        "".join(json.dumps({key: value}) + "\n" for key, value in pairs.items()),
    ):
        check(read(tmp_path, text), spelling)


def test_a_nested_accuracy(tmp_path):
    text = '{"0": {"c10": {"acc": 1}, "c100": {"acc": 2}}, "1": {"c100": {"acc": 4}}}'
    assert read(tmp_path, text, column="c100.acc").accuracies.tolist() == [2, 4]


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        (",net,accuracy\n0,00,1\n1,01,2\n2,10,3\n3,11,4", {}, "numbers the rows.*'net'.*--key"),
        (
            '{"0": {"net": "1", "acc": 1}, "1": {"net": "0", "acc": 2}}',
            {},
            "numbers the rows.*'net'.*--key",
        ),
        ('{"0": {"acc": [1, 2]}, "1": {"acc": [1, 2]}}', {}, "no single accuracy.*--column"),
        ('{"0": {"acc": 1}, "1": {"test_acc": 2}}', {}, "entry 2: it has no acc"),
        ('{"arch": "0", "acc": 1}\n\n{"arch": "1" "acc": 1}', {}, "line 3, column"),
        (
            '{"net": {"0": "1"}, "top1": {"0": 1}}',
            {"key": "net"},
            r"'top1'\]. Name it with --column",
        ),
        ('{"arch": ["0", "1"], "acc": [1]}', {}, "one length"),
        ('{"0": 1, "1": 2}', {"key": "net"}, "no single net among.*--key"),
        ("arch,acc\n0,1\n1,2", {"key": "net"}, r"\['arch', 'acc'\] do not name the columns net"),
        ("arch,acc\n64-0,1\n64-1,2", {}, "position 1 of 64-0 is the same in every genotype"),
        ("arch,acc\n" + "".join(f"{k},1\n" for k in range(16)), {}, "line 12.*numbers.*--key"),
        ("arch,acc\n11,1\n12,1\n22,1", {}, "genotype 21 is missing"),
        ("arch,acc\n1,1\n2,1\n3,1", {"encoding": Encoding(1, 0, 1)}, "line 4.*between 1 and 2"),
        ("arch,acc\n|a~0|a~1|,1\n|b~0|b~1|,1", {}, r"genotype \|a~0\|b~1\| is missing"),
        ("arch,acc\n|a~0|a~1|,1\n|b~1|a~0|,1", {}, r"line 3.*written as \|a~0\|a~1\|"),
    ],
)
def test_a_doubtful_benchmark_is_refused(tmp_path, text, options, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, text, **options)


CELLS = [SPELLINGS["201"](genotype) for genotype in product(range(2), repeat=3)]


@pytest.mark.parametrize("genotypes", [CELLS, list(map(SPELLINGS["digits"], GENOTYPES))])
@pytest.mark.parametrize("writer", WRITERS | WITHOUT_INDEX)
def test_row_numbers_under_a_usual_name_are_not_searched(tmp_path, genotypes, writer):
    rows = range(len(genotypes))
    data = pd.DataFrame({"arch": rows, "cellstr": genotypes, "accuracy": rows})
    text = (WRITERS | WITHOUT_INDEX)[writer](data)
    with pytest.raises(InputError, match=r"'arch' only numbers the rows.*--key"):
        read(tmp_path, text)
    assert read(tmp_path, text, key="cellstr").encoding.n == 3
    if len(rows) <= 10:
        assert read(tmp_path, text, key="arch").encoding == Encoding(0, 1, 7)


def test_transnas_cells_are_searched_by_their_edges(tmp_path):
    cells = list(product(range(4), repeat=6))
    names = ["64-41414-{}_{}{}_{}{}{}".format(*cell) for cell in cells]
    rows = [f"{name},{k == 1234:d}" for k, name in enumerate(names)]
    table = read(tmp_path, "\n".join(["arch,acc", *rows]))
    assert table.encoding == Encoding(0, 6, 3) and table.optima == [cells[1234]]
    assert table.spell(cells[1234]) == names[1234] and table.genotype(names[77]) == cells[77]
    for other in ("64-1234-basic", "32-41414-0_00_000", "64-41414-0_000_00"):
        with pytest.raises(InputError, match=r"line 3.*written as 64-41414-0_00_000"):
            read(tmp_path, f"arch,acc\n{rows[0]}\n{other},1")


def test_a_loss_is_minimised_as_its_negative_is_maximised(cli):
    names = list(map(SPELLINGS["digits"], GENOTYPES))
    data = pd.DataFrame({"arch": names, "loss": ACCURACIES})
    data.assign(gain=-data.loss).to_csv("f.csv", index=False)
    line = "hitting-time --table f.csv --mutation 4 --runs 50 --seed 1 --column"
    down = cli(f"{line} loss --minimise --json").json
    assert down == cli(f"{line} gain --json").json | {"minimise": True}
    assert down["target"] == names[ACCURACIES.index(0)]
    assert "Minimising loss, whose lowest is 0." in cli(f"{line} loss --minimise").out
    assert "Maximising loss, whose highest is 0.8125.\n" in cli(f"{line} loss --maximise").out
    assert "Maximising gain" in cli(f"{line} gain --json").err
    assert cli(f"{line} loss --minimise --population 1,2 --json").json["minimise"] is True
    assert "not both" in cli(f"{line} loss --minimise --maximise").err
    assert "go with --table" in cli("hitting-time --bits 3 --mutation 1 --minimise").err


@pytest.mark.parametrize(
    "text", ["arch,loss\n0,1\n1,low", '[{"arch": "0", "loss": 1}, {"arch": "1", "loss": "low"}]']
)
def test_a_bad_value_is_called_by_its_column(tmp_path, text):
    with pytest.raises(InputError, match=r" loss must be a finite number.*, not .low"):
        read(tmp_path, text, column="loss")


def test_the_spelling_does_not_change_the_search():
    tables = [
        FitnessTable(dict(zip(map(spell, GENOTYPES), ACCURACIES, strict=True)))
        for spell in SPELLINGS.values()
    ]
    results = [hitting_time(t, 4, target=t.spell(BEST), runs=50, seed=1) for t in tables]
    assert len({result.mean for result in results}) == 1
    assert [result.target for result in results] == [spell(BEST) for spell in SPELLINGS.values()]
    with pytest.raises(InputError, match="'011' must count from 1"):
        hitting_time(tables[1], 4, target="011")
    with pytest.raises(InputError, match=f"target 111 is not.*Use {SPELLINGS['from-1'](BEST)}"):
        hitting_time(tables[1], 4, target="111")


def test_nas_bench_201_at_its_own_size(cli):
    cell = "|{}~0|+|{}~0|{}~1|+|{}~0|{}~1|{}~2|"
    names, rng = [cell.format(*edges) for edges in product(OPERATIONS, repeat=6)], random.Random(0)
    rows = [f"{k},{name},{100 if k in (7, 9000) else rng.random()}" for k, name in enumerate(names)]
    Path("f.csv").write_text("\n".join(["index,cell,cifar10", *rows]))
    line = "hitting-time --table f.csv --key cell --column cifar10 --mutation 4 --runs 2 --seed 1"
    tied = cli(line + " --json").json
    assert (tied["genes"], tied["L"], tied["target"]) == (6, 4, None)
    assert f"{names[7]} or {names[9000]}" in tied["notes"][0]
    assert f"Target {names[9000]}" in cli(f"{line} --target '{names[9000]}'").out


@pytest.mark.parametrize("column", ["loss", "Error", "val_loss", "valLoss", "TEST-ERR", "c10.loss"])
def test_a_loss_or_an_error_needs_its_direction(cli, tmp_path, column):
    (tmp_path / "f.csv").write_text(f"arch,{column},gloss\n0,0.5,1\n1,0.25,2\n")
    line = "hitting-time --table f.csv --mutation 1 --runs 2 --json --column"
    refused = cli(f"{line} {column}")
    assert refused.code == 2 and "--minimise or --maximise" in refused.err
    assert cli(f"{line} {column} --minimise").json["target"] == "1"
    assert cli(f"{line} {column} --maximise").json["target"] == "0"
    assert cli(f"{line} gloss").json["minimise"] is False
