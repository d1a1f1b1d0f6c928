"""Reports as people read them: names, curves, legends, LaTeX and notebooks.

The runs here are made up, so that no loop is compiled.
"""

import csv
import re
import shutil
import subprocess
import warnings
from dataclasses import replace
from html.parser import HTMLParser

import numpy as np
import pytest
import shapely
from hypothesis import given, settings
from hypothesis import strategies as st
from matplotlib import pyplot
from matplotlib.figure import Figure
from rich.cells import cell_len

import geonas
from geonas import Algorithm, InputError, Mcc, Note, Problem, Shapes
from geonas.experiments.exact import exact_law, exact_running_time
from geonas.experiments.groups import Chunk, Collector, Group, are_same_runs
from geonas.experiments.latex import written
from geonas.experiments.names import Naming
from geonas.experiments.reports import build_report
from geonas.experiments.samples import Statistic
from geonas.experiments.setting import describe
from geonas.plots.scaling import plot_ecdf, plot_scaling, report_figure
from geonas.plots.style import render
from geonas.search.plan import SearchPlan

BASE = describe(SearchPlan(Mcc(3, 2), Algorithm(evaluator="formula")))


def setting(problem=BASE.problem, **fields):
    where = {"classes": problem.classes, "r": problem.r, "init_max": problem.r}
    if not problem.has_formula:
        where |= {"labels": problem, "labelling": str(problem)}
    return replace(BASE, **where | fields)


def report_of(given, times=None):
    """Setting k has the runtimes 10(k + 1) + 0..9, or `times[k]`. A budget cuts them off."""
    found = Collector()
    for k, each in enumerate(given):
        generations = np.array(10 * (k + 1) + np.arange(10) if times is None else times[k])
        budget = each.max_generations or generations.max()
        records = np.zeros(len(generations), each.record)
        records["generations"] = np.minimum(generations, budget)
        records["reached_optimum"] = generations <= budget
        records["first_phase"] = 0 if each.problem.has_faces else -1
        group = Group(each, 1, None, [Chunk(np.arange(len(records)), records)])
        group.tally.add(records)
        found.groups[each, 1] = group
    return build_report(found)


def curves(report, **options):
    ax = plot_scaling(report, Figure().subplots(), **options)
    return {line.get_label(): line.get_xydata().tolist() for line in ax.lines}


def metropolis(temperature, **fields):
    name = f"custom:metropolis(T={temperature!r:.30}, k=2)"
    parameters = (("selection", "T", float(temperature)), ("selection", "k", 2))
    return setting(selection=name, code=str(temperature), parameters=parameters, **fields)


def closure(*held, **fields):
    parameters = tuple(("held", "heat", value) for value in held)
    return setting(selection="custom:f", code=str(held), parameters=parameters, **fields)


def labelled(classes, name, shift=1):
    triangles = [k % classes + 1 for k in range(4 * classes)]
    return Problem(triangles, np.roll(triangles, shift).tolist(), name=name)


def square(side, name):
    return Shapes([shapely.box(0, 0, side, side)], name=name)


@pytest.mark.parametrize(
    ("options", "names"),
    [
        ([{}], ["(1+1) one-bit local"]),
        ([{}, {"outer": "bit-wise:2"}], ["one-bit", "bit-wise:2"]),
        ([{}, {"selection": "strict", "max_generations": 10**6}], ["best", "strict"]),
        ([{}, {"max_generations": 15}], ["no budget", "budget=15"]),
        ([{}, {"max_blocks": 20}], ["no cap", "B=20"]),
        ([{}, {"target": 0.99}], ["no target", "target=0.99"]),
        ([{}, {"evaluator": "network"}], ["network", "formula"]),
        (
            [{}, {"evaluator": "network", "placement": "inherited", "train_steps": 4}],
            ["paper", "inherited T=4"],
        ),
        ([{}, {"population": 4, "parents": 1, "selection": "comma"}], ["(1+1)", "(1,4)"]),
        ([{}, {"inner": "global", "name": "ours"}], ["local", "ours"]),
        ([{"name": "a"}, {"inner": "global", "name": "a"}], ["a local", "a global"]),
        ([{}, {"inner": "global", "name": "local"}], ["local #1", "local #2"]),
        (
            [{"selection": "custom:f", "code": code} for code in "ab"],
            ["#1", "#2"],
        ),
    ],
)
def test_names_say_only_what_differs(options, names):
    assert report_of([setting(**each) for each in options]).names == names


def test_near_values_are_rounded_in_names_and_stay_two_algorithms():
    closures = [closure(heat) for heat in (1 / 3, 0.33333334, 0.5)]
    assert report_of(closures).names == ["heat=0.333333 #1", "heat=0.333333 #2", "heat=0.5"]
    arguments = report_of([metropolis(0.10000001), metropolis(0.10000002)])
    assert sorted(curves(arguments).values()) == [[[3, 14.5]], [[3, 24.5]]]


def test_the_label_stays_whole_and_the_table_says_what_is_left_out():
    report = report_of([setting(), setting(outer="bit-wise")])
    assert report.ratios[0].algorithm == report.settings[1].label == "(1+1) bit-wise local"
    assert "In every setting: (1+1) local\n" in str(report)


OPTIONS = st.fixed_dictionaries(
    {},
    optional={
        "problem": st.sampled_from([Mcc(3, 3), Mcc(4, 2)]),
        "outer": st.sampled_from(["bit-wise", "bit-wise:2"]),
        "population": st.sampled_from([2, 4]),
        "parents": st.just(2),
        "init_max": st.sampled_from([2, 3]),
        "max_generations": st.sampled_from([500, 900]),
        "max_blocks": st.sampled_from([30, 40]),
        "name": st.sampled_from(["a", "one-bit"]),
    },
)


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.lists(OPTIONS, min_size=1, max_size=8))
def test_no_setting_is_lost_and_no_two_share_a_cell(options):
    given = list(dict.fromkeys(setting(**each) for each in options))
    series = Naming(given).series
    assert len({name for name, _ in series}) == len(series)
    assert {each for _, members in series for each in members} == set(given)
    for _, members in series:
        assert len({each.problem for each in members}) == len(members)


def test_a_fixed_init_max_is_one_curve_through_the_r_that_equals_it():
    fixed = [setting(Mcc(3, r), init_max=3) for r in (2, 3, 4)]
    assert list(curves(report_of(fixed), along="r").values()) == [[[2, 14.5], [3, 24.5], [4, 34.5]]]
    both = curves(report_of([*fixed, setting(Mcc(3, 2)), setting(Mcc(3, 4))]), along="r")
    assert both == {
        "default s": [[2, 44.5], [3, 24.5], [4, 54.5]],
        "s=3": [[2, 14.5], [3, 24.5], [4, 34.5]],
    }


def test_one_plus_one_begins_the_curves_of_populations():
    given = [setting(), setting(population=4, parents=1)]
    assert list(curves(report_of(given), along="lambda").values()) == [[[1, 14.5], [4, 24.5]]]
    assert curves(report_of([*given, setting(population=2)]), along="λ") == {
        "(λ+λ)": [[1, 14.5], [2, 34.5]],
        "(1+λ)": [[1, 14.5], [4, 24.5]],
    }


def test_a_name_holds_options_together_that_follow_the_problem():
    given = [setting(Mcc(m, 2), max_blocks=7 * m, name="tight cap") for m in (3, 4)]
    assert curves(report_of(given)) == {"tight cap": [[3, 14.5], [4, 24.5]]}


def test_curves_run_along_a_users_own_parameter():
    cut_short = metropolis(np.float64(1.2345678901234567e-05))
    given = [metropolis(0.5), metropolis(np.float64(0.25)), cut_short, setting()]
    drawn = curves(report_of(given), along="T")
    assert drawn["metropolis(T, k=2)"] == [
        [1.2345678901234568e-05, 34.5],
        [0.25, 24.5],
        [0.5, 14.5],
    ]
    assert [y for _, y in drawn["best"]] == [44.5, 44.5]
    named = [metropolis(t, name=f"T is {t}") for t in (1, 2)]
    assert list(curves(report_of(named), along="T").values()) == [[[1, 14.5], [2, 24.5]]]
    closures = [closure(3), closure(1)]
    assert list(curves(report_of(closures), along="heat").values()) == [[[1, 24.5], [3, 14.5]]]


def test_two_functions_that_hold_one_name_are_not_taken_for_each_other():
    drawn = curves(report_of([closure(1, 7), closure(2, 7), closure(3, 8)]), along="heat")
    assert drawn == {"heat heat'=7": [[1, 14.5], [2, 24.5]], "heat heat'=8": [[3, 34.5]]}


def test_one_value_in_two_spellings_is_two_algorithms():
    given = [metropolis(1), metropolis(1.0)]
    assert report_of(given).names == ["#1", "#2"]


@pytest.mark.parametrize(
    ("field", "along", "values"),
    [
        ("max_blocks", "max-blocks", [20, 30]),
        ("max_blocks", "B", [20, 30]),
        ("train_steps", "T", [0, 64]),
        ("target", "target", [0.9, 0.99]),
        ("max_generations", "budget", [100, 200]),
        ("init_max", "s", [2, 5]),
    ],
)
def test_curves_run_along_any_numeric_field(field, along, values):
    report = report_of([setting(**{field: value}) for value in values])
    assert list(curves(report, along=along).values()) == [[[values[0], 14.5], [values[1], 24.5]]]


def test_a_parameter_is_never_guessed_and_never_mixed_with_another():
    report = report_of([metropolis(t, train_steps=steps) for t in (1, 2) for steps in (0, 4)])
    with pytest.raises(InputError, match=r"could be train_steps or selection\.T"):
        curves(report, along="T")
    assert len(curves(report, along="selection.T")) == len(curves(report, along="train_steps")) == 2
    with pytest.raises(InputError, match="differ in T"):
        curves(report, along="heat")
    outers = ("bit-wise", "bit-wise:2", "heavy-tailed:1.5")
    drawn = curves(report_of([setting(outer=outer) for outer in outers]), along="C")
    assert [y for _, y in drawn["heavy-tailed:1.5"]] == [34.5, 34.5]


def test_a_family_of_problems_is_a_curve():
    mirrored = [labelled(classes, "mirrored") for classes in (3, 4, 5)]
    shifts = [labelled(7, f"shift {k}", k) for k in (-1, 2)]
    stars = [square(0.1 * k, f"star-{k}") for k in (5, 7)]
    strangers = [square(0.2, "house"), labelled(6, "")]
    report = report_of([setting(problem) for problem in (*mirrored, *shifts, *stars, *strangers)])
    *panels, rest, _ = report_figure(report).axes
    assert {ax.get_title(): ax.lines[0].get_xydata().tolist() for ax in panels} == {
        "mirrored": [[3, 14.5], [4, 24.5], [5, 34.5]],
        "shift #": [[-1, 44.5], [2, 54.5]],
        "star-#": [[5, 64.5], [7, 74.5]],
    }
    assert [text.get_text() for text in rest.get_xticklabels()] == list(map(str, strangers))


def test_namesakes_at_one_size_are_not_joined():
    report = report_of([setting(labelled(4, "twin", shift)) for shift in (1, 2)])
    assert sorted(curves(report).values()) == [[[4, 14.5]], [[4, 24.5]]]


@pytest.mark.parametrize(
    ("placement", "column", "change", "same"),
    [
        ("free", "accuracy", 1e-15, True),
        ("free", "accuracy", 1e-9, False),
        ("free", "generations", 1, False),
        ("inherited", "accuracy", 1e-15, False),
    ],
)
def test_only_an_area_may_differ_between_two_files_of_one_seed(placement, column, change, same):
    each = setting(placement=placement, train_steps=8)
    here = np.ones(3, each.record)
    there = here.copy()
    there[column][1] -= change
    assert are_same_runs(each, here, there) == same


def test_shapes_have_no_phases_and_no_exact_runtime(tmp_path):
    report = report_of(
        [setting(square(0.5, "box"), target=0.99, outer=o) for o in ("one-bit", "bit-wise")]
    )
    assert "phase" not in str(report) and "box" in str(report)
    with pytest.warns(Note, match="no setting in the plot has an exact runtime"):
        figure = report_figure(report, exact=True)
    assert figure.axes[-1].get_ylabel() == "share of runs at their goal"
    report.write_latex(tmp_path / "t.tex")
    report.write_csv(tmp_path / "r.csv")
    row = next(csv.DictReader((tmp_path / "r.csv").read_text().splitlines()))
    assert (row["target"], row["generations"], row["first_phase"]) == ("0.99", "10", "")


def test_the_exact_running_time_under_a_budget_counts_the_restarts():
    (summary,) = report_of([setting(max_generations=15, name="short")]).settings
    done = geonas.exact_runtime(3, 2).cdf(np.arange(16))
    ends = np.diff(done, prepend=0)
    spent = ends @ np.arange(16) + 15 * (1 - done[-1])
    assert exact_running_time(summary, "generations") == pytest.approx(spent / done[-1])
    assert exact_running_time(summary, "evaluations") == pytest.approx((1 + spent) / done[-1])
    assert exact_law(metropolis(1)) is None


def test_axes_are_logarithmic_when_asked_or_wide():
    given = [setting(Mcc(classes, 2)) for classes in (3, 4)]
    narrow, wide = report_of(given), report_of(given, [[1, 2], [900, 1000]])
    for report, log, scales in (
        (narrow, None, ("linear", "linear")),
        (narrow, "xy", ("log", "log")),
        (wide, None, ("linear", "log")),
        (wide, "x", ("log", "linear")),
    ):
        ax = plot_scaling(report, Figure().subplots(), log=log)
        assert (ax.get_xscale(), ax.get_yscale()) == scales
        assert [text.get_text() for text in ax.get_legend().get_texts()] == ["(1+1) one-bit local"]
    with pytest.raises(InputError, match="log"):
        plot_scaling(narrow, log="z")


def test_a_setting_without_a_success_is_not_dropped_in_silence():
    report = report_of([setting(), setting(max_generations=9000)], [[10, 20], [9001, 9002]])
    runtimes, distributions = report_figure(report).axes
    assert [text.get_text() for text in runtimes.texts] == ["not drawn: 1 without a success"]
    assert distributions.get_xscale() == "log"


def test_a_wide_range_of_sizes_is_logarithmic_only_if_the_time_is():
    given = [setting(Mcc(classes, 2)) for classes in (3, 300)]
    for times, scale in (([[1, 2], [90, 100]], "linear"), ([[1, 2], [900, 1000]], "log")):
        assert plot_scaling(report_of(given, times), Figure().subplots()).get_xscale() == scale


@pytest.mark.parametrize("words", [8, pytest.param(40, marks=pytest.mark.slow)])
def test_a_legend_of_long_names_fits_and_hides_nothing(words):
    names = [f"_{k} $" + "Wide words " * words for k in range(12)]
    report = report_of([setting(max_blocks=20 + k, name=name) for k, name in enumerate(names)])
    for figure in (report_figure(report), plot_ecdf(report).figure):
        figure.draw_without_rendering()
        (legend,) = figure.legends
        box = legend.get_window_extent()
        assert len(legend.get_texts()) == 12
        assert 0 <= box.x0 < box.x1 <= figure.bbox.width and box.y0 >= 0
        for ax in figure.axes:
            assert box.y1 <= ax.get_tightbbox().y0 and ax.bbox.height > 2 * figure.dpi
    pyplot.close("all")


def drawing_warnings(name):
    report = report_of([setting(labelled(3, name), name=name)])
    with warnings.catch_warnings(record=True, action="always") as caught:
        figure = report_figure(report)
        render(figure, "png", dpi=30)
    return figure.legends[0].get_texts()[0].get_text(), {str(w.message) for w in caught}


def test_letters_come_from_an_installed_font_or_else_there_is_one_note(monkeypatch):
    monkeypatch.setattr("geonas.plots.fonts._FALLBACKS", ["STIXGeneral"])  # it has this hiragana
    assert drawing_warnings("の") == ("の", set())
    shown, (message,) = drawing_warnings("棋の")
    assert shown == "□の" and message.startswith("no installed font")


@pytest.mark.parametrize(
    ("value", "reach", "source"),
    [
        (42826.4, 8032.8, r"$43\,000 \pm 8\,000$"),
        (895.2, 2.96, r"$895 \pm 3$"),
        (895.24, 2.94, r"$895.2 \pm 2.9$"),
        (43.03, 0.097, r"$43.03 \pm 0.10$"),
        (123_456_789, 4_000_000, r"$(1.23 \pm 0.04){\cdot}10^{8}$"),
        (2.34e-6, 5e-7, r"$(2.3 \pm 0.5){\cdot}10^{-6}$"),
        (7.0, 0.0, r"$7 \pm 0$"),
        (0.0, 0.0, r"$0 \pm 0$"),
        (0.031234, 1e-17, r"$0.0312 \pm 0$"),
        (7.0, None, "$7$"),
        (12_345_678.0, None, r"$1.2345678{\cdot}10^{7}$"),
        (3.217e-7, None, r"$3.22{\cdot}10^{-7}$"),
    ],
)
def test_values_are_rounded_to_their_uncertainty(value, reach, source):
    ends = () if reach is None else (value - reach, value + reach)
    assert written(Statistic(value, *ends)) == source


def test_the_latex_table_marks_what_the_rank_tests_find(tmp_path):
    times = [np.arange(100, 130), np.arange(50, 80), np.arange(101, 131), np.arange(200, 230)]
    given = [setting(max_blocks=20 + k) for k in range(4)]
    report_of([*given, setting(Mcc(4, 2), max_blocks=21)], [*times, [5]]).write_latex(
        tmp_path / "t"
    )
    table = (tmp_path / "t").read_text()
    assert table.count(r"\toprule") == 1
    cells = re.findall(r"& \$(.*?)\$\\makebox\S*?\[l\]\{(\S*)\}", table)
    assert cells == [
        (r"116 \pm 3", ""),
        (r"\mathbf{66} \pm 3", "$^{+}$"),
        (r"116 \pm 3", r"$^{\approx}$"),
        (r"216 \pm 3", "$^{-}$"),
        ("6", ""),
    ]


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex, with booktabs")
def test_the_latex_table_compiles_and_fits_the_page(tmp_path):
    names = [r"\input{x} & 5% #_^~ [a] <|>", "β Ω é ß ą 重尾", "W" * 60, "* a long name" * 6, "[x"]
    names += [f"metropolis(T={k}, steps=2000)" for k in range(7)]
    problems = [Mcc(3, 2), labelled(3, "M" * 40), square(0.5, "[棋盘")]
    problems += [Mcc(classes, 3) for classes in range(2, 30)]
    given = [
        setting(problem, max_blocks=20 + k, name=name, max_generations=10 ** (2 + k // 2))
        for problem in problems
        for k, name in enumerate(names)
        if k < 2 or problem in problems[:3]
    ]
    times = [np.geomspace(1, 3 * each.max_generations, 50).astype(int) for each in given]
    with pytest.warns(Note, match="pdfLaTeX lacks"):
        report_of(given, times).write_latex(tmp_path / "table.tex")
    (tmp_path / "paper.tex").write_text(
        r"\documentclass[11pt]{article}\usepackage{booktabs,graphicx}"
        r"\begin{document}\input{table}\end{document}"
    )
    command = ["pdflatex", "-interaction=nonstopmode", "-draftmode", "paper.tex"]
    run = subprocess.run(command, cwd=tmp_path, capture_output=True, encoding="latin-1")
    assert run.returncode == 0 and "Overfull" not in run.stdout, run.stdout


class Page(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags = set()
        self.texts = []
        self.feed(text)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)

    def handle_data(self, data):
        self.texts.append(data)


def test_a_notebook_shows_the_tables_and_names_stay_text():
    name = "<script>alert(1)</script>"
    problem = labelled(3, "<img src=x> 棋盘")
    report = report_of([setting(problem, name=name), setting(problem, outer="bit-wise")])
    page = Page(report._repr_html_())
    assert page.tags == {"div", "table", "thead", "tbody", "tr", "th", "td", "p"}
    assert {name, str(problem), "14.5"} <= set(page.texts)
    assert repr(report) == str(report)
    assert len(set(map(cell_len, str(report).splitlines()[:3]))) == 1


def test_a_long_report_is_shortened_at_the_prompt_and_printed_whole():
    report = report_of([setting(Mcc(classes, 2)) for classes in range(2, 72)])
    assert "print(report)" in repr(report) and "704.5" not in repr(report)
    assert "704.5" in str(report)
