"""Sums of products for a tile: every column of one block with every column of another."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ..arrays import Array, Floats, Indices, as_floats, gather, namespace, to_device, to_host
from ..execution import spans
from .columns import BINS, MISSING, Block
from .shapes import LARGEST_VALUE

# float32 holds every whole number up to 2^24, and so every sum over this many rows.
EXACT_ROWS = 2**24 // LARGEST_VALUE**2
# Values in the features of a stretch of rows.
FEATURE_VALUES = 2**22


def summed_products(
    of_x: Callable[[slice], Array], of_y: Callable[[slice], Array], n: int
) -> Array:
    """From features (stretches, rows, columns, functions), sums (functions, functions, x, y)."""
    total, start, step = None, 0, EXACT_ROWS
    while start < n:
        rows = slice(start, min(start + step, n))
        if rows.stop - start > EXACT_ROWS:
            rows = slice(start, rows.stop - (rows.stop - start) % EXACT_ROWS)
        left, right = of_x(rows), of_y(rows)
        xp, length = namespace(left), min(rows.stop - start, EXACT_ROWS)
        a, b = (xp.reshape(f, (-1, length, f.shape[1] * f.shape[2])) for f in (left, right))
        products = a.mT @ b
        sums = products[0, ...] if a.shape[0] == 1 else xp.sum(products, axis=0, dtype=xp.float64)
        total = sums if total is None else as_floats(total) + as_floats(sums)
        start = rows.stop
        step = EXACT_ROWS * max(1, FEATURE_VALUES // (EXACT_ROWS * (a.shape[2] + b.shape[2])))
    assert total is not None
    ordered = xp.permute_dims(xp.reshape(total, (*left.shape[1:], *right.shape[1:])), (1, 3, 0, 2))
    return xp.reshape(as_floats(xp.reshape(ordered, (-1,))), ordered.shape)


def cross(x: Block, f: Floats, y: Block, g: Floats) -> Array:
    """The sums of f(x) g(y) over the rows that both have: shape (len(f), len(g), x, y)."""
    if len(f) > BINS:  # fewer products go through the bins
        return applied(f, cross(x, np.eye(BINS), y, g))
    if len(g) > BINS:
        return namespace(x.codes).permute_dims(cross(y, g, x, f), (1, 0, 3, 2))
    return summed_products(looked_up(x.codes, f), looked_up(y.codes, g), x.codes.shape[0])


def looked_up(codes: Array, functions: Floats) -> Callable[[slice], Array]:
    """Functions of the bins, as 0 where the value is missing."""
    xp, table = namespace(codes), np.zeros((MISSING + 1, len(functions)), dtype=np.float32)
    table[: functions.shape[1]] = functions.T
    on_device = to_device(table, codes)
    return lambda rows: gather(on_device, xp.astype(codes[rows, :], xp.int64))


def applied(functions: Floats, by_bin: Array) -> Array:
    """Sums of functions, from sums by bin along the first axis."""
    xp = namespace(by_bin)
    flat = to_device(functions, by_bin) @ xp.reshape(by_bin, (by_bin.shape[0], -1))
    return xp.reshape(flat, (len(functions), *by_bin.shape[1:]))


@dataclass(frozen=True)
class Margin:
    """One side's bin `counts` among each pair's rows, `n` in all, in so many filled `levels`.

    The pairs' axes come last, and have length 1 where the other side misses nothing.
    """

    counts: Array
    n: Array
    levels: Array

    @classmethod
    def of(cls, counts: Array) -> "Margin":
        xp = namespace(counts)
        n = xp.clip(xp.sum(counts, axis=0), 1.0, None)
        return cls(counts, n, xp.sum(as_floats(counts > 0), axis=0))

    def moments(self, functions: Floats) -> tuple[Array, Array]:
        """Each function's sum, and 1 / its sum of squared deviations, or 0 if it is constant."""
        totals = applied(functions, self.counts)
        scatter = applied(functions**2, self.counts) - totals * totals / self.n
        # Whole numbers that differ at all have a scatter of 1/2 or more.
        return totals, 1 / namespace(totals).where(scatter > 0.25, scatter, np.inf)


def margins(x: Block, y: Block) -> tuple[Margin, Margin]:
    def counts(own: Block, other: Block) -> Array:
        if other.complete:
            return to_device(own.counts[:, :, None], own.codes)
        return cross(own, np.eye(len(own.counts)), other, np.ones((1, BINS)))[:, 0, ...]

    return Margin.of(counts(x, y)), Margin.of(counts(y, x).mT)


def picked(array: Array, pairs: tuple[Indices, Indices]) -> Floats:
    """`array[..., i, j]` for some pairs, on the host."""
    xp, (height, width) = namespace(array), array.shape[-2:]
    places = to_device(pairs[0] % height * width + pairs[1] % width, array)
    return to_host(xp.take(xp.reshape(array, (*array.shape[:-2], -1)), places, axis=-1))


def strips(count: int, each: int) -> list[slice]:
    """Slices of an axis, short enough for arrays of `each` values an entry to stay in cache."""
    return [slice(*span) for span in spans(count, 2**16 // each)]
