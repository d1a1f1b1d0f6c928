"""Commands on the supplement's encoding."""

from collections.abc import Sequence
from functools import partial
from itertools import product
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import geonas
from geonas.base import limits
from geonas.base.checks import seed_or_draw
from geonas.base.errors import InputError, quote
from geonas.base.notes import note
from geonas.cli import options as o
from geonas.cli.options import given, option
from geonas.cli.output import interval, number, progress_bar, show, table, wrote
from geonas.files.output import check_picture

if TYPE_CHECKING:
    from geonas.hitting.encoding import Encoding
    from geonas.hitting.table import FitnessTable
    from geonas.hitting.times import HittingTime

_HEADER = (
    *("bits", "genes", "mutation", "λ", "hits"),
    *("mean", "95% interval", "lower bound", "95% interval"),
)


def _encoding(bits: int | None, genes: int | None, values: int | None) -> "Encoding":
    if (bits is None and genes is None) or (genes and values is None):
        raise InputError("give the encoding, as in --bits 21 --genes 5 -L 2")
    return geonas.Encoding(bits or 0, genes or 0, 1 if values is None else values)


def transitions(
    mutation: Annotated[int, option(text="1, 2, 3 or 4.", value="K")],
    distance: Annotated[str, option(text="The parent's wrong bits and genes.", value="D1,D2")],
    bits: Annotated[int | None, option(text="Binary positions.", value="N1")] = None,
    genes: Annotated[int | None, option(text="Positions with values 0..L.", value="N2")] = None,
    values: o.L = None,
    q: o.Q = None,
    as_json: o.Json = False,
) -> None:
    """Give the law of an offspring's distance.

    Example: geonas transitions --bits 21 --genes 5 -L 2 --mutation 4 --distance 3,1
    """
    try:
        d1, d2 = map(int, distance.strip("()[] ").split(","))
    except ValueError:
        raise InputError(
            f"distance must be two counts, such as 3,1, not {quote(distance)}"
        ) from None
    law = geonas.transitions(_encoding(bits, genes, values), mutation, (d1, d2), q=q)
    rows = [(d, f"{chance:.12g}") for d, chance in enumerate(law) if chance > 0]
    show(as_json, {"probabilities": law}, table(("distance", "probability"), rows, left=(1,)))


def hitting_time(
    mutation: Annotated[str, option(text="1, 2, 3 or 4.", value="LIST")],
    bits: Annotated[str | None, option(text="Binary positions.", value="LIST")] = None,
    genes: Annotated[str | None, option(text="Positions with values 0..L.", value="LIST")] = None,
    values: o.L = None,
    file: Annotated[
        Path | None, option("--table", text="Fitness, as CSV or JSON (Lines).", value="FILE")
    ] = None,
    key: Annotated[str | None, option(text="The table's genotype.", value="NAME")] = None,
    column: Annotated[str | None, option(text="The table's accuracy.", value="NAME")] = None,
    minimise: Annotated[
        bool, option("--minimise", "--minimize", text="With --table: lower is better.")
    ] = False,
    maximise: Annotated[
        bool, option("--maximise", "--maximize", text="With --table: higher is better.")
    ] = False,
    target: Annotated[
        str | None, option(text="The optimum to hit, as the table spells it.", value="GENOTYPE")
    ] = None,
    q: o.Q = None,
    population: Annotated[str, option(text="The λ of (λ+λ).", value="LIST")] = "1",
    runs: Annotated[int, option(text="Runs of each setting.", value="N")] = 1000,
    max_generations: o.Budget = 100_000,
    plot: o.Plot = None,
    workers: o.Workers = None,
    seed: o.Seed = None,
    as_json: o.Json = False,
) -> None:
    """Measure hitting times, beside their lower bounds.

    Lists give several results, which --json prints under "results".

    Example: geonas hitting-time --bits 21 --genes 5 -L 2 --mutation 4 --population 1,4,16
    """
    from geonas.experiments.grid import parse_list

    if plot is not None:
        check_picture(plot)
    mutations = parse_list("mutation", mutation)
    populations = parse_list("population", population)
    bit_counts = [None] if bits is None else parse_list("bits", bits)
    gene_counts = [None] if genes is None else parse_list("genes", genes)
    limits.SETTINGS.check(len(mutations) * len(populations) * len(bit_counts) * len(gene_counts))
    if file is None and (key is not None or column is not None or minimise or maximise):
        raise InputError("--key, --column, --minimise and --maximise go with --table FILE")
    if minimise and maximise:
        raise InputError("give --minimise or --maximise, not both")
    has_direction = minimise or maximise
    encodings: list[Encoding] = []
    if file is None or (bits, genes, values) != (None, None, None):
        encodings = [_encoding(n1, n2, values) for n1, n2 in product(bit_counts, gene_counts)]
    tables: list[FitnessTable] = []
    if file is not None:
        stated = minimise if has_direction else None
        read = partial(geonas.read_table, file, column=column, key=key, minimise=stated)
        tables = [read(encoding=encoding) for encoding in encodings] or [read()]
    spaces: Sequence[Encoding | FitnessTable] = tables or encodings
    seed = seed_or_draw(seed)
    results: list[HittingTime] = []
    options = given(runs=runs, target=target, max_generations=max_generations, workers=workers)
    settings = list(product(spaces, mutations, populations))
    with progress_bar("Running") as progress:

        def advance(done: float, total: float) -> None:
            if progress is not None:
                progress(len(results) + done / total, len(settings))

        for space, kind, size in settings:
            own_q = None if kind != 3 and 3 in mutations else q  # in a list, -q is Mutation 3's
            result = geonas.hitting_time(
                space, kind, q=own_q, population=size, seed=seed, progress=advance, **options
            )
            results.append(result)
    if plot is not None:
        from geonas.plots.charts import hitting_figure

        geonas.plots.save_figure(hitting_figure(results), plot)
    lines = table(_HEADER, map(_row, results), left=())
    lines += dict.fromkeys(note for result in results for note in result.notes)
    if tables:
        direction = _direction(tables[0])
        if not has_direction:
            direction += " If lower is better, add --minimise."
            if as_json:
                note(direction)
        lines.append(direction)
        if results[0].target is not None:
            lines.append(f"Target {results[0].target}")
    several = {"results": results, "minimise": minimise, "seed": seed}
    data = results[0] if len(results) == 1 else several
    show(as_json, data, [*lines, f"Seed {seed}", *wrote(plot)])


def _row(result: "HittingTime") -> tuple[object, ...]:
    return (
        result.bits,
        result.genes,
        result.mutation,
        result.population,
        f"{result.successes}/{result.runs}",
        number(result.mean, 2),
        interval(result.low, result.high, 2),
        number(result.lower_bound, 2),
        interval(result.lower_bound_low, result.lower_bound_high, 2),
    )


def _direction(fitness: "FitnessTable") -> str:
    """The line that says which way the search goes."""
    if fitness.minimise:
        return f"Minimising {fitness.column}, whose lowest is {fitness.accuracies.min():g}."
    return f"Maximising {fitness.column}, whose highest is {fitness.accuracies.max():g}."
