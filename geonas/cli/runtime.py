"""The command for exact runtimes."""

from typing import Annotated

import geonas
from geonas.cli import options as o
from geonas.cli.options import given, option
from geonas.cli.output import progress_bar, show


def runtime(
    classes: o.Classes,
    r: o.R,
    inner: o.Inner = None,
    outer: Annotated[
        str, option(text="Only one-bit has an exact method.", value="NAME")
    ] = "one-bit",
    init_max: o.InitMax = None,
    tolerance: Annotated[float, option(text="The relative error allowed.", value="X")] = 1e-6,
    as_json: o.Json = False,
) -> None:
    """Compute the exact runtime of (1+1)-ENAS.

    Example: geonas runtime -M 1000000 -r 10
    """
    options = given(inner=inner, outer=outer, init_max=init_max, tolerance=tolerance)
    with progress_bar("Solving the cells' chains"):
        result = geonas.exact_runtime(classes, r, **options)
    lines = [
        f"(1+1) one-bit {result.inner} on Mcc(M = {classes}, r = {r}), in generations",
        f"mean         {result.mean:,.4f}",
        f"sd           {result.sd:,.4f}",
        f"error bound  {result.error_bound:.2g}",
    ]
    show(as_json, result, lines)
