"""The layouts of the paper's Figures 3, 6 and 7."""

from collections.abc import Sequence

from matplotlib.figure import Figure

from geonas.experiments.statistics import Summary
from geonas.plots.legends import shared_legend
from geonas.plots.scaling import plot_scaling
from geonas.plots.style import new_figure, set_title
from geonas.search.parts import CROSSOVERS


def single_figure(along_classes: Sequence[Summary], along_r: Sequence[Summary]) -> Figure:
    """Figure 3: (1+1) with each mutation, along M and along r."""
    figure = new_figure(10, 4.4)
    left, right = figure.subplots(1, 2, gridspec_kw={"wspace": 0.08})
    plot_scaling(along_classes, left, along="classes", measure="time", log="none", legend=False)
    plot_scaling(along_r, right, along="r", measure="time", log="none", legend=False)
    shared_legend(figure, 4, f"(1+1), with the evaluator {along_r[0].evaluator}")
    return figure


def population_figure(settings: Sequence[Summary], along: str) -> Figure:
    """Figure 6 or 7: a row for each crossover, and a column for each λ."""
    sizes = sorted({summary.population for summary in settings})
    crossovers = list(dict.fromkeys(summary.crossover for summary in settings))
    figure = new_figure(12, 9.5)
    grid = figure.subplots(len(crossovers), len(sizes), sharex=True, sharey=True)
    for row, crossover in zip(grid, crossovers, strict=True):
        for ax, size in zip(row, sizes, strict=True):
            panel = [s for s in settings if (s.population, s.crossover) == (size, crossover)]
            plot_scaling(panel, ax, along=along, measure="time", log="none", legend=False)
            kind = "no" if crossover == CROSSOVERS.default else crossover
            set_title(ax, f"({size}+{size}), {kind} crossover, {ax.get_title()}")
            ax.label_outer()
    grid[0, 0].set_ylim(0, 1.05 * max(summary.ert or 0 for summary in settings))
    shared_legend(figure, 4)
    return figure
