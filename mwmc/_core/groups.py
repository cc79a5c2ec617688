"""Groups of rows that agree in every one of some columns: their codes, sizes and sums."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from .arrays import (
    Array,
    BoolArray,
    FloatArray,
    Floats,
    Indices,
    IntArray,
    arange,
    as_floats,
    as_ints,
    namespace,
    to_device,
    to_host,
)

# Rows a cell, on average, for conditioning on cells to beat a regression. Numbers with few values
# need more than categories, since a regression can use their order.
ROWS_A_CELL_OF_CATEGORIES = 2
ROWS_A_CELL_OF_NUMBERS = 10
MOST_DISCRETE_NUMBERS = 10


@dataclass(frozen=True)
class Groups:
    """A partition of the rows, held on their device.

    Attributes
    ----------
    codes
        Each row's group, from 0. Groups are in the lexicographic order of their values.
    sizes, representatives
        Each group's number of rows, and one of those rows.
    """

    codes: IntArray
    sizes: FloatArray
    representatives: IntArray

    @classmethod
    def of(cls, columns: Sequence[Array]) -> "Groups":
        """Rows are in one group if they are equal in every column."""
        xp = namespace(columns[0])
        order = xp.argsort(columns[0], stable=False)
        starts = run_starts(xp.take(columns[0], order))
        if len(columns) > 1 and not bool(xp.all(starts)):
            for column in reversed(columns):
                order = xp.take(order, xp.argsort(xp.take(column, order), stable=True))
            for column in columns[1:]:
                starts |= run_starts(xp.take(column, order))
        edges, codes = run_edges(starts), xp.cumulative_sum(as_ints(starts), include_initial=True)
        order_and_code = (order << 32) + codes
        return cls(scattered(order_and_code), as_floats(xp.diff(edges)), xp.take(order, edges[:-1]))

    @property
    def count(self) -> int:
        return self.sizes.shape[0]

    def sums(self, values: FloatArray) -> FloatArray:
        """Each group's sum, for values whose last axis runs over the rows."""
        return group_sums(values, self.codes, self.count)

    def at_rows(self, by_group: FloatArray) -> FloatArray:
        """Each row's value, from values whose last axis runs over the groups."""
        return namespace(by_group).take(by_group, self.codes, axis=-1)

    def means_and_deviations(self, values: FloatArray) -> tuple[FloatArray, FloatArray]:
        """Each group's mean, and each row's deviation from the mean of its group."""
        # Counted from one of its rows, a group's offset adds no rounding error to the running sums.
        origins = namespace(values).take(values, self.representatives, axis=-1)
        offsets = values - self.at_rows(origins)
        shifts = self.sums(offsets) / self.sizes
        return origins + shifts, offsets - self.at_rows(shifts)


def run_starts(ordered: Array) -> BoolArray:
    """Whether each of the sorted values but the first differs from the one before."""
    return ordered[1:] != ordered[:-1]


def run_edges(starts: BoolArray) -> IntArray:
    """From `run_starts`, the place at which each run of equal values begins, and then the end."""
    xp = namespace(starts)
    first, end = (to_device([place], starts) for place in (0, starts.shape[0] + 1))
    return xp.concat([first, xp.nonzero(starts)[0] + 1, end])


def scattered(keys: IntArray) -> IntArray:
    """The values of the keys (row << 32) + value, by row. The array API has no scatter."""
    values = namespace(keys).sort(keys, stable=False)
    values &= 2**32 - 1
    return values


def group_sums(values: FloatArray, codes: IntArray, count: int) -> FloatArray:
    """Sums along the last axis for each code below `count`, as a weighted `numpy.bincount`."""
    xp = namespace(values)
    order = xp.argsort(codes, stable=False)
    running = xp.cumulative_sum(xp.take(values, order, axis=-1), axis=-1, include_initial=True)
    edges = xp.searchsorted(xp.take(codes, order), arange(0, count + 1, codes))
    return xp.diff(xp.take(running, edges, axis=-1), axis=-1)


def count_distinct(column: Array) -> int:
    return namespace(column).unique_values(column).shape[0]


def same_partition(codes: FloatArray, other: FloatArray) -> bool:
    """Whether two columns of codes 0, 1, ... group the rows in the same way."""
    crossed = codes * (namespace(other).max(other) + 1) + other
    return count_distinct(codes) == count_distinct(other) == count_distinct(crossed)


def indicators(codes: Array, count: int | None = None) -> FloatArray:
    """A row of zeros and ones for each code below `count`, or else for each value that occurs."""
    values = as_floats(codes)
    if count is None:
        return as_floats(values == namespace(values).unique_values(values)[:, None])
    return as_floats(values == as_floats(arange(0, count, codes))[:, None])


def by_frequency(sizes: Indices | Floats, tiebreak: Indices | Floats | None = None) -> Indices:
    """Each group's place when the largest come first, and equals by `tiebreak` and then by code."""
    return np.argsort(np.lexsort([-sizes] if tiebreak is None else [tiebreak, -sizes]))


def by_appearance(codes: Indices, count: int) -> tuple[Indices, Indices]:
    """Of `count` codes, those that occur, in order of appearance; and each code's place."""
    first = np.full(count, len(codes))
    np.minimum.at(first, codes, np.arange(len(codes)))
    order = np.argsort(first)
    return order[first[order] < len(codes)], np.argsort(order)


def cells(columns: Sequence[Array]) -> Indices:
    """Each row's cell in the columns' cross-classification, on the host.

    Cells are numbered by first appearance, so that the values' names play no part.
    """
    groups = Groups.of([to_host(column) for column in columns])
    codes = to_host(groups.codes)
    return by_appearance(codes, groups.count)[1][codes]


def filled_cells(columns: Sequence[Array], categorical: Sequence[bool]) -> Indices | None:
    """`cells`, if every column is discrete and there are rows enough in a cell."""
    n = columns[0].shape[0]
    numbers = [column for column, coded in zip(columns, categorical, strict=True) if not coded]
    for rows in (slice(min(n, 100)), slice(n)):  # the first few rows rule most columns out
        if any(count_distinct(column[rows]) > MOST_DISCRETE_NUMBERS for column in numbers):
            return None
    codes = cells(columns)
    needed = ROWS_A_CELL_OF_NUMBERS if numbers else ROWS_A_CELL_OF_CATEGORIES
    return codes if (codes.max() + 1) * needed <= n or codes.max() == 0 else None
