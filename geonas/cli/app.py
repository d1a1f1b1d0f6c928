"""The list of commands."""

from typing import Annotated

import typer

from geonas.base.version import __version__
from geonas.cli import (
    experiments,
    explore,
    front,
    hitting,
    networks,
    plot,
    reports,
    runtime,
    search,
    validate,
)

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)


def _version(wanted: bool) -> None:
    if wanted:
        print(f"geonas {__version__}")
        raise typer.Exit


@app.callback()
def geonas(
    version: Annotated[
        bool, typer.Option("--version", callback=_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Build the network behind the Mcc benchmark, measure it exactly, and run ENAS on it.

    Example: geonas demo
    """


for command in (
    search.demo,
    networks.evaluate,
    networks.classify,
    plot.plot,
    explore.explore,
    validate.validate,
    search.search,
    experiments.sweep,
    reports.report,
    experiments.reproduce,
    runtime.runtime,
    front.front,
    hitting.transitions,
    hitting.hitting_time,
):
    app.command()(command)
