"""A whole figure for each of `geonas plot`'s views."""

from matplotlib.figure import Figure
from numpy.typing import ArrayLike

from geonas.base.checks import choice
from geonas.base.errors import InputError
from geonas.network.classifier import Network, problem_of
from geonas.plots.blocks import blocks_size, plot_blocks
from geonas.plots.diagram import diagram_size, plot_network
from geonas.plots.faces import WEDGE_SIZE, faces_size, plot_faces, plot_wedge
from geonas.plots.matrices import CONFUSION_SIZE, LANDSCAPE_SIZE, plot_confusion, plot_landscape
from geonas.plots.regions import REGIONS_SIZE, plot_comparison, plot_regions
from geonas.plots.style import new_figure, render

_OPTIONS = {
    "regions": ("compare",),
    "blocks": ("cell",),
    "network": ("point",),
    "faces": ("wedge",),
    "wedge": ("wedge",),
    "landscape": ("cell",),
    "confusion": (),
}


def check_view(view: str, **options: object) -> str:
    """A view's standard name, if it takes all the options that are given."""
    view = choice("view", view, list(_OPTIONS))
    for name, value in options.items():
        if value is not None and name not in _OPTIONS[view]:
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
) -> Figure:
    """A figure of the right size, with one view of a network on it."""
    problem = problem_of(network)
    view = check_view(view, compare=compare, point=point, cell=cell, wedge=wedge)
    if view == "regions":
        figure = new_figure(*REGIONS_SIZE)
        if compare is None:
            plot_regions(network, figure.subplots(1, 3))
        else:
            plot_comparison(network, compare, figure.subplots(1, 3))
    elif view == "blocks":
        figure = new_figure(*blocks_size(network, cell))
        plot_blocks(network, figure.subplots(), cell=cell)
    elif view == "network":
        figure = new_figure(*diagram_size(network))
        plot_network(network, figure.subplots(), point=point)
    elif view == "faces":
        width, height = faces_size(problem)
        figure = new_figure(width, height + WEDGE_SIZE[1])
        rows = figure.add_gridspec(2, height_ratios=[height, WEDGE_SIZE[1]])
        strip, zoom = map(figure.add_subfigure, (rows[0], rows[1]))
        plot_faces(network, strip.subplots())
        plot_wedge(network, zoom.subplots(), wedge=wedge)
    elif view == "wedge":
        figure = new_figure(*WEDGE_SIZE)
        plot_wedge(network, figure.subplots(), wedge=wedge)
    elif view == "landscape":
        figure = new_figure(*LANDSCAPE_SIZE)
        plot_landscape(network.architecture, problem.r, figure.subplots(1, 2), cell=cell)
    else:
        figure = new_figure(*CONFUSION_SIZE)
        plot_confusion(network, figure.subplots())
    return figure


def notebook_picture(network: Network) -> bytes | None:
    """The regions as a PNG, or None for a network too large to draw at a glance."""
    return render(view_figure(network), "png", dpi=80) if network.problem.n <= 480 else None
