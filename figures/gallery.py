"""The pictures of the README and of docs/pictures.md."""

import shutil
from pathlib import Path

import idea

import geonas
from geonas import Algorithm, Mcc, plots
from geonas.problem.front import pareto_front

EXAMPLES = Path(__file__).parent.parent / "examples"


def views(out: Path, scratch: Path) -> None:
    shutil.copy(geonas.demo(scratch, seed=1).files[0], out)
    plots.save_figure(idea.figure(), out / "idea.png", dpi=100)
    example = geonas.load_network(EXAMPLES / "figure2b.json")
    for view, options in {
        "regions": {"rim": True},
        "blocks": {},
        "network": {"rim": True, "point": (-0.96, -0.25)},
        "landscape": {},
        "confusion": {},
    }.items():
        plots.save_figure(plots.view_figure(example, view, **options), out / f"{view}.png", dpi=100)
    irregular = geonas.build_network(
        "3,0,1;0,2,4", geonas.load_problem(EXAMPLES / "irregular.json")
    )
    plots.save_figure(plots.view_figure(irregular, rim=True), out / "irregular.png", dpi=100)
    plots.save_figure(
        plots.front_figure(pareto_front(Mcc(3, 2), "neurons")), out / "front.png", dpi=100
    )
    one_short = geonas.build_network([(10, 10, 10)] * 10 + [(9, 10, 10)] + [(10, 10, 10)] * 12, 10)
    plots.save_figure(plots.view_figure(one_short, "faces"), out / "faces.png", dpi=80)
    problem, algorithm = Mcc(4, 2), Algorithm(init_max=1)
    result = geonas.evolve(problem, algorithm, seed=1)
    plots.animate_search(problem, algorithm, result, out / "search.gif", rim=True)
