"""Sums of products for a tile: every column of one block with every column of another."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import product
from typing import TypeAlias

import numpy as np

from ..arrays import FloatArray, Floats, Indices, IntArray, as_floats, namespace, to_device, to_host
from ..execution import cache_sized, spans
from .columns import BINS, MISSING, Block, bin_sizes
from .contrasts import LARGEST_VALUE

# Functions of a block's columns, for a stretch of rows: shape (functions, columns, rows).
BlockFunctions: TypeAlias = Callable[[slice], FloatArray]

# float32 holds every whole number up to 2^24, and so every sum over this many rows.
EXACT_ROWS = 2**24 // LARGEST_VALUE**2
# Narrow blocks take several such stretches at a time, up to this many values of their functions.
FEATURE_VALUES = 2**20


def summed_products(of_x: BlockFunctions, of_y: BlockFunctions, n: int) -> FloatArray:
    """Σ f g over the rows: shape (functions of x, columns of x, functions of y, columns of y)."""
    total, start, stretches = None, 0, 1
    while start < n:
        length = min(EXACT_ROWS, n - start)
        rows = slice(start, start + length * min(stretches, (n - start) // length))
        left = of_x(rows)
        right = left if of_y is of_x else of_y(rows)  # BLAS then fills half, and mirrors it
        xp = namespace(left)
        a, b = (
            xp.permute_dims(xp.reshape(f, (f.shape[0] * f.shape[1], -1, length)), (1, 0, 2))
            for f in (left, right)
        )
        sums = a @ b.mT
        sums = sums[0, ...] if a.shape[0] == 1 else xp.sum(sums, axis=0, dtype=xp.float64)
        total = sums if total is None else as_floats(total) + sums
        most = cache_sized(FEATURE_VALUES, a)
        start, stretches = rows.stop, 1 + most // (length * (a.shape[1] + b.shape[1]))
    assert total is not None
    return xp.reshape(total, (*left.shape[:2], *right.shape[:2]))


class TileSums:
    """The sums of f(x) g(y) over the rows that both have, for functions of two blocks' bins."""

    def __init__(self, x: Block, y: Block) -> None:
        self.x, self.y = x, y
        self._own: dict[tuple[bytes, bytes], FloatArray] = {}

    def of(self, f: Floats, g: Floats) -> FloatArray:
        """Shape (len(f), len(g), columns of x, columns of y)."""
        xp = namespace(self.x.codes)
        if len(f) > f.shape[1]:  # fewer products go through the bins
            return combined(f, self.of(np.eye(BINS), g))
        if len(g) > g.shape[1]:
            by_bin = xp.permute_dims(self.of(f, np.eye(BINS)), (1, 0, 2, 3))
            return xp.permute_dims(combined(g, by_bin), (1, 0, 2, 3))
        if min(len(f), len(g)) > BINS:  # only categories are so many
            return _crosstabs(self.x.codes, self.y.codes, len(f), len(g))
        key = f.tobytes(), g.tobytes()
        if key[::-1] in self._own:
            return xp.permute_dims(self._own[key[::-1]], (1, 0, 3, 2))
        of_x = looked_up(self.x.codes, f)
        of_y = of_x if self.x is self.y and key[0] == key[1] else looked_up(self.y.codes, g)
        sums = xp.permute_dims(summed_products(of_x, of_y, self.x.codes.shape[1]), (0, 2, 1, 3))
        if self.x is self.y:
            self._own[key] = sums
        return sums

    def margins(self) -> tuple["Margin", "Margin"]:
        """The margins of x and of y in each pair."""
        x, y = self.x, self.y
        of_x, of_y = (to_device(c, x.codes) for c in (x.counts[:, :, None], y.counts[:, None, :]))
        if not y.complete:
            of_x = self.of(np.eye(len(x.counts)), np.ones((1, len(y.counts))))[:, 0, ...]
        if not x.complete:
            of_y = self.of(np.ones((1, len(x.counts))), np.eye(len(y.counts)))[0, ...]
        return Margin.of(as_floats(of_x)), Margin.of(as_floats(of_y))


def _crosstabs(x: IntArray, y: IntArray, x_size: int, y_size: int) -> FloatArray:
    """Each pair's table of counts. Counting beats a matrix product once the tables are large."""
    xp, tables = namespace(x), np.empty((x_size, y_size, x.shape[0], y.shape[0]))
    for (i, a), (j, b) in product(enumerate(xp.unstack(x)), enumerate(xp.unstack(y))):
        cells = (a * y_size + b)[(a != MISSING) & (b != MISSING)]
        tables[..., i, j] = bin_sizes(cells, x_size * y_size).reshape(x_size, y_size)
    return to_device(tables, x)


def looked_up(codes: IntArray, functions: Floats) -> BlockFunctions:
    """Functions of the bins, in float32, as 0 where the value is missing."""
    xp, size = namespace(codes), len(functions)
    if np.array_equal(functions, np.eye(size)):  # comparing is several times as fast
        places = np.arange(size).astype(np.int8) if size <= BINS else np.arange(size)
        bins = to_device(places[:, None, None], codes)
        return lambda rows: xp.astype(codes[:, rows] == bins, xp.float32)
    table = to_device(np.pad(functions.astype(np.float32), ((0, 0), (1, 0))), codes)

    def at(rows: slice) -> FloatArray:
        places = xp.reshape(xp.astype(codes[:, rows], xp.int64) - MISSING, (-1,))
        return xp.reshape(xp.take(table, places, axis=1), (size, codes.shape[0], -1))

    return at


def combined(functions: Floats, by_bin: FloatArray) -> FloatArray:
    """Linear combinations along the first axis, such as sums of functions from sums by bin."""
    xp = namespace(by_bin)
    flat = to_device(functions, by_bin) @ as_floats(xp.reshape(by_bin, (by_bin.shape[0], -1)))
    return xp.reshape(flat, (len(functions), *by_bin.shape[1:]))


@dataclass(frozen=True)
class Margin:
    """The margin of one column in each pair: its bins' `counts`, their sum `n`, and bins `filled`.

    Only the rows that both columns have are counted. The pairs' axes come last, and have length 1
    where the other block misses nothing.
    """

    counts: FloatArray
    n: FloatArray
    filled: FloatArray

    @classmethod
    def of(cls, counts: FloatArray) -> "Margin":
        xp = namespace(counts)
        n = xp.clip(xp.sum(counts, axis=0), 1.0, None)
        return cls(counts, n, xp.sum(as_floats(counts > 0), axis=0))

    def sums_and_scales(self, functions: Floats) -> tuple[FloatArray, FloatArray]:
        """Each function's sum, and 1 / its sum of squared deviations, or 0 if it is constant."""
        totals = combined(functions, self.counts)
        scatter = combined(functions**2, self.counts) - totals * totals / self.n
        # Whole numbers that differ at all have a scatter of 1/2 or more.
        return totals, 1 / namespace(totals).where(scatter > 0.25, scatter, np.inf)


def at_pairs(array: FloatArray, pairs: tuple[Indices, Indices]) -> Floats:
    """`array[..., i, j]` for some pairs, on the host. An axis of length 1 serves every pair."""
    axes = [*np.ix_(*map(range, array.shape[:-2]))]
    places = [index % length for index, length in zip(pairs, array.shape[-2:], strict=True)]
    index = tuple(to_device(part, array) for part in (*(a[..., None] for a in axes), *places))
    return to_host(as_floats(array[index]))


def strips(count: int, each: int) -> list[slice]:
    """Slices of an axis, short enough for arrays of `each` values an entry to stay in cache."""
    return [slice(*span) for span in spans(count, 2**16 // each)]
