"""The main job in one call: evolve a real network, measure it, and draw it."""

from dataclasses import dataclass
from pathlib import Path

from geonas.base.checks import seed_or_draw
from geonas.files.output import check_picture, make_folder
from geonas.files.text import PathLike
from geonas.network.classifier import paper_network
from geonas.network.file import save_network
from geonas.plots.runs import journey_figure
from geonas.plots.style import save_figure
from geonas.problem.mcc import Mcc
from geonas.search.algorithm import Algorithm
from geonas.search.evolve import evolve
from geonas.search.result import SearchResult
from geonas.validation.evaluation import Evaluation, evaluate


@dataclass(frozen=True)
class Demo:
    """What `demo` did.

    Attributes:
        search: the run.
        start: the measurements of its first network.
        end: the measurements of its last network.
        files: the picture and the network file.
    """

    search: SearchResult
    start: Evaluation
    end: Evaluation
    files: list[Path]


def demo(folder: PathLike = "geonas-demo", *, seed: int | None = None) -> Demo:
    """Run (1+1)-ENAS for Mcc(4, 2), with a forward pass of the torch network for each candidate.

    Args:
        folder: where demo.png and network.json go.
        seed: without one, a seed is drawn.

    Returns:
        A `Demo`.
    """
    problem = Mcc(4, 2)
    seed = seed_or_draw(seed)
    picture = check_picture(make_folder(folder) / "demo.png")
    result = evolve(problem, Algorithm(evaluator="forward", init_max=1), seed=seed)
    start = evaluate(paper_network(result.start, problem.r), seed=seed)
    last_network = paper_network(result.architecture, problem.r)
    end = evaluate(last_network, seed=seed)
    save_figure(journey_figure(result, start.polygons, end.polygons, rim=True), picture)
    saved = picture.with_name("network.json")
    save_network(last_network, saved)
    return Demo(result, start, end, [picture, saved])
