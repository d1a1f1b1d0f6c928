"""Columns of text, aligned for a terminal."""

from collections.abc import Container, Iterable, Sequence

from rich.cells import cell_len


def aligned(columns: Iterable[Sequence[str]], left: Container[int]) -> list[str]:
    """A line for each row. The columns at the places `left` are flush left, the others right."""
    padded = []
    for place, cells in enumerate(columns):
        width = max(map(cell_len, cells))  # a Chinese character takes two places
        pad = str.ljust if place in left else str.rjust
        padded.append([pad(cell, width + len(cell) - cell_len(cell)) for cell in cells])
    return ["  ".join(row).rstrip() for row in zip(*padded, strict=True)]
