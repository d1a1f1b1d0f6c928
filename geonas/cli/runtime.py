"""The command for exact runtimes."""

from typing import Annotated

import geonas
from geonas.cli import options as o
from geonas.cli.options import given, option
from geonas.cli.output import plain, progress_bar, show, table
from geonas.cli.source import read_problem
from geonas.files.text import parse_number


def runtime(
    classes: o.OptionalClasses = None,
    r: o.ArchR = None,
    problem: o.MccFile = None,
    inner: o.Inner = None,
    outer: Annotated[
        str, option(text="It must pick one cell: one-bit, or at M = 2 bit-wise.", value="NAME")
    ] = "one-bit",
    selection: Annotated[str | None, option(text="best (default) or strict.", value="NAME")] = None,
    init_max: o.InitMax = None,
    quantiles: Annotated[
        str | None, option(text="Their levels, such as 0.5,0.999.", value="LIST")
    ] = None,
    tolerance: Annotated[float, option(text="The relative error allowed.", value="X")] = 1e-6,
    as_json: o.Json = False,
) -> None:
    """Compute the exact runtime of (1+1)-ENAS.

    Example: geonas runtime -M 1000000 -r 10
    """
    from geonas.runtime.exact import LEVELS, check_levels

    levels = list(LEVELS)
    if quantiles is not None:
        levels = [parse_number("a quantile's level", level) for level in quantiles.split(",")]
        check_levels(levels)
    options = given(inner=inner, outer=outer, selection=selection, init_max=init_max)
    with progress_bar("Solving the cells' chains"):
        if problem is None and classes is not None and r is not None:  # M may exceed an Mcc's limit
            result = geonas.exact_runtime(classes, r, tolerance=tolerance, **options)
        else:
            named = read_problem(classes, r, problem)
            result = geonas.exact_runtime(named, tolerance=tolerance, **options)
    found = dict(zip(levels, result.quantile(levels).tolist(), strict=True))
    rows = [(f"{100 * level:.12g}%", f"{generation:,}") for level, generation in found.items()]
    search = f"(1+1) one-bit {result.inner}"
    if selection:
        search += f" {result.selection}"
    lines = [
        f"{search} on Mcc(M = {result.classes}, r = {result.r}), in generations",
        f"mean         {result.mean:,.4f}",
        f"sd           {result.sd:,.4f}",
        f"error bound  {result.error_bound:.2g}",
        "",
        *table(("runs done", "by generation"), rows, left=()),
        f"The distribution is right to within {result.cdf_error:.2g}.",
    ]
    show(as_json, plain(result) | {"quantiles": found}, lines)
