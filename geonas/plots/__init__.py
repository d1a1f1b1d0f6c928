"""Pictures. Each `plot_*` draws on the axes that it is given, or on new ones, and returns them."""

from typing import TYPE_CHECKING

from geonas.base.lazy import lazy_names

if TYPE_CHECKING:
    from geonas.plots.blocks import plot_blocks
    from geonas.plots.charts import plot_ecdf, plot_hitting_times, plot_parity, plot_scaling
    from geonas.plots.diagram import plot_network
    from geonas.plots.faces import plot_faces, plot_wedge
    from geonas.plots.matrices import plot_confusion, plot_landscape
    from geonas.plots.regions import plot_comparison, plot_regions
    from geonas.plots.runs import animate_search, plot_history
    from geonas.plots.style import save_figure
    from geonas.plots.views import view_figure
else:
    __getattr__ = lazy_names(
        __name__,
        {
            "blocks": "plot_blocks",
            "charts": "plot_ecdf plot_hitting_times plot_parity plot_scaling",
            "diagram": "plot_network",
            "faces": "plot_faces plot_wedge",
            "matrices": "plot_confusion plot_landscape",
            "regions": "plot_comparison plot_regions",
            "runs": "animate_search plot_history",
            "style": "save_figure",
            "views": "view_figure",
        },
    )

__all__ = [
    "animate_search",
    "plot_blocks",
    "plot_comparison",
    "plot_confusion",
    "plot_ecdf",
    "plot_faces",
    "plot_history",
    "plot_hitting_times",
    "plot_landscape",
    "plot_network",
    "plot_parity",
    "plot_regions",
    "plot_scaling",
    "plot_wedge",
    "save_figure",
    "view_figure",
]


def __dir__() -> list[str]:
    return __all__
