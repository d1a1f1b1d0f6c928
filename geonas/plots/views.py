"""A whole figure for each of `geonas plot`'s views."""

from matplotlib.figure import Figure
from numpy.typing import ArrayLike

from geonas.base.checks import choice
from geonas.base.errors import InputError
from geonas.measure.polygons import measure_polygons
from geonas.network.classifier import Network, problem_of
from geonas.plots.blocks import blocks_size, plot_blocks
from geonas.plots.diagram import diagram_size, plot_network
from geonas.plots.faces import WEDGE_SIZE, draw_faces, draw_wedge, faces_size, plot_wedge
from geonas.plots.matrices import CONFUSION_SIZE, LANDSCAPE_SIZE, plot_confusion, plot_landscape
from geonas.plots.regions import REGIONS_SIZE, plot_comparison, plot_regions
from geonas.plots.style import new_figure, render

_OPTIONS = {
    "regions": ("compare", "rim", "points", "labels"),
    "blocks": ("cell", "rim"),
    "network": ("point", "rim"),
    "faces": ("wedge",),
    "wedge": ("wedge",),
    "landscape": ("cell",),
    "confusion": (),
}


def check_view(view: str, **options: object) -> str:
    """A view's standard name, if it takes all the options that are given."""
    view = choice("view", view, list(_OPTIONS))
    for name, value in options.items():
        if value is not None and value is not False and name not in _OPTIONS[view]:
            takers = " or ".join(other for other, known in _OPTIONS.items() if name in known)
            raise InputError(f"{name} goes with the view {takers}, not with {view}")
    return view


def view_figure(
    network: Network,
    view: str = "regions",
    *,
    compare: Network | None = None,
    point: ArrayLike | None = None,
    cell: int | None = None,
    wedge: int | None = None,
    rim: bool = False,
    points: ArrayLike | None = None,
    labels: ArrayLike | None = None,
) -> Figure:
    """Make a figure of the right size, with one view of a network on it.

    Args:
        network: with any weights, on any problem.
        view: "regions", "blocks", "network", "faces", "wedge", "landscape" or "confusion".
            Shapes have no faces, wedge, landscape or magnified rim, and points no confusion either.
        compare: for regions, a second network on the same problem.
        point: for network, a pair (x, y) to trace.
        cell: for blocks and landscape, the one to show, from 1.
        wedge: for faces and wedge, the one to zoom on, from 1.
        rim: for regions, blocks and network, whether to magnify the rim.
        points: for regions, your own points to draw over the decisions, [..., 2].
        labels: the class that each of those should get, as for `classify`. Wrong ones are ringed.

    Returns:
        A figure for `save_figure`.
    """
    problem = problem_of(network)
    view = check_view(view, compare=compare, point=point, cell=cell, wedge=wedge, rim=rim)
    check_view(view, points=points, labels=labels)
    if view == "regions":
        figure = new_figure(*REGIONS_SIZE)
        axes = figure.subplots(1, 3)
        if compare is None:
            plot_regions(network, axes, rim=rim, points=points, labels=labels)
        else:
            plot_comparison(network, compare, axes, rim=rim, points=points, labels=labels)
    elif view == "blocks":
        figure = new_figure(*blocks_size(network, cell))
        plot_blocks(network, figure.subplots(), cell=cell, rim=rim)
    elif view == "network":
        figure = new_figure(*diagram_size(network))
        plot_network(network, figure.subplots(), point=point, rim=rim)
    elif view == "faces":
        width, height = faces_size(problem)
        figure = new_figure(width, height + WEDGE_SIZE[1])
        rows = figure.add_gridspec(2, height_ratios=[height, WEDGE_SIZE[1]])
        strip, zoom = map(figure.add_subfigure, (rows[0], rows[1]))
        polygons = measure_polygons(network)
        draw_faces(strip.subplots(), polygons)
        draw_wedge(zoom.subplots(), polygons, wedge)
    elif view == "wedge":
        figure = new_figure(*WEDGE_SIZE)
        plot_wedge(network, figure.subplots(), wedge=wedge)
    elif view == "landscape":
        figure = new_figure(*LANDSCAPE_SIZE)
        plot_landscape(network.architecture, problem, figure.subplots(1, 2), cell=cell)
    else:
        figure = new_figure(*CONFUSION_SIZE)
        plot_confusion(network, figure.subplots())
    return figure


def notebook_picture(network: Network) -> bytes | None:
    """The regions as a PNG, or None for a network too large to draw at a glance."""
    if network.problem.has_faces and network.problem.n > 480:
        return None
    return render(view_figure(network), "png", dpi=80)
