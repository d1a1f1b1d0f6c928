"""Makes the search's rules callable from compiled kernels."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic, overload

from geonas.base.jit import OPTIONS, share
from geonas.network.placement import paper_seats
from geonas.problem.formula import cell_score, cell_terms
from geonas.search import operators, scorers, stream

RULES = (
    stream.mix,
    stream.draw,
    stream.put_back,
    stream.below,
    stream.other_than,
    stream.draw_count,
    stream.run_state,
    operators.initialise,
    operators.pick_move,
    operators.operate,
    operators.pick_cell,
    operators.mutate_cell,
    operators.mutate,
    operators.cross,
    operators.select,
    operators.first_best,
    cell_terms,
    cell_score,
    paper_seats,
    scorers.formula_part,
    scorers.move_end,
)
share(*RULES)


def put_cell(scorer: Any, cell: int, a: int, b: int, c: int) -> None:
    """In a kernel: whichever rule puts a cell into this kind of scorer."""
    raise NotImplementedError("only kernels call this")


@overload(put_cell, jit_options={"forceinline": True, **OPTIONS}, strict=False)  # type: ignore[untyped-decorator]
def _put_cell(scorer: Any, cell: int, a: int, b: int, c: int) -> Any:
    formula = scorer.instance_class is scorers.FormulaScorer
    return scorers.put_formula_cell if formula else scorers.put_network_cell


# Python's integers have no width, so these two primitives alone have a form for each loop.


@intrinsic  # type: ignore[untyped-decorator]
def _high_word(_: Any, word: Any, size: Any) -> Any:
    def generate(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        wide = ir.IntType(128)
        product = builder.mul(*(builder.zext(argument, wide) for argument in arguments))
        return builder.trunc(builder.lshr(product, wide(64)), ir.IntType(64))

    return types.int64(types.uint64, types.int64), generate


overload(stream.scale, jit_options=OPTIONS, strict=False)(
    lambda word, size: lambda word, size: _high_word(word, size)
)
overload(stream.wrap, jit_options=OPTIONS, strict=False)(
    lambda value: lambda value: types.uint64(value)
)
