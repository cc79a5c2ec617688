"""Groups of rows that agree in every one of some columns."""

from collections.abc import Sequence

import numpy as np

from .arrays import Array, Indices, to_host

# Rows a cell, on average, for conditioning on cells to beat a regression. Numbers with few values
# need more than categories, since a regression can use their order.
ROWS_A_CELL_OF_CATEGORIES = 2
ROWS_A_CELL_OF_NUMBERS = 10
MOST_DISCRETE_NUMBERS = 10


def cells(columns: Sequence[Array]) -> Indices:
    """Each row's cell, numbered by first appearance, so that the values' names play no part."""
    codes = np.zeros(columns[0].shape[0], dtype=np.int64)
    for column in columns:
        values, inverse = np.unique(to_host(column), return_inverse=True)
        distinct, codes = np.unique(codes * len(values) + inverse, return_inverse=True)
    return by_appearance(codes, len(distinct))[1][codes]


def by_appearance(codes: Indices, count: int) -> tuple[Indices, Indices]:
    """Of `count` codes, those that occur, in order of appearance; and each code's place."""
    first = np.full(count, len(codes))
    np.minimum.at(first, codes, np.arange(len(codes)))
    order = np.argsort(first)
    return order[first[order] < len(codes)], np.argsort(order)


def filled_cells(columns: Sequence[Array], categorical: Sequence[bool]) -> Indices | None:
    """`cells`, if every column is discrete and there are rows enough in a cell."""
    n = columns[0].shape[0]
    numbers = [column for column, coded in zip(columns, categorical, strict=True) if not coded]
    for rows in (slice(min(n, 100)), slice(n)):  # the first few rows rule most columns out
        if any(len(np.unique(to_host(c[rows]))) > MOST_DISCRETE_NUMBERS for c in numbers):
            return None
    codes = cells(columns)
    needed = ROWS_A_CELL_OF_NUMBERS if numbers else ROWS_A_CELL_OF_CATEGORIES
    return codes if (codes.max() + 1) * needed <= n or codes.max() == 0 else None
