"""The sample size and the correlations of each pair in a tile."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from ..arrays import ArrayT, FloatArray, Floats, as_floats, namespace, to_device, to_host
from ..bases.hats import knots, wavelets_at_knots
from .columns import BINS, MISSING, Screened, block_of, screened, shared_rows
from .spearman import reranked
from .tables import BlockFunctions, combined, looked_up, strips, summed_products

# The paper's wavelet level, as in `independence_test`. Its wavelets are linear between these knots.
LEVEL = 2
KNOTS = knots(LEVEL)
# A scatter below this share of the sum of squares is rounding.
NO_SCATTER = 1e-12
# Below this share, or this size, it has too few digits left for Pearson's correlation.
FEW_DIGITS, UNDERFLOW = 1e-6, 1e-280


@dataclass(frozen=True)
class Combinations:
    """Linear combinations, with these `weights`, of `features` that are 0 in missing rows."""

    features: BlockFunctions
    weights: Floats


class BlockReader:
    """A block's columns. A stretch of rows is read at a time, so that tall blocks can be wide."""

    def __init__(self, columns: Sequence[Screened]) -> None:
        self.xp, self.n = namespace(columns[0].ranks), int(columns[0].ranks.shape[0])
        self.columns, self.ranks = columns, [column.ranks for column in columns]
        self.complete = all(column.complete for column in columns)
        extents = np.array([column.extent for column in columns], dtype=np.float64).T[:, :, None]
        self.extent = self.xp.unstack(to_device(extents, columns[0].ranks))

    def ones(self, rows: slice) -> FloatArray:
        """1 where a value is present, else 0. One column stands for all if none has gaps."""
        columns = self.columns[:1] if self.complete else self.columns
        return as_floats(self._stacked([c.codes[rows] for c in columns]) != MISSING)

    def line(self) -> Combinations:
        """The ranks, on [-1, 1]."""
        return self._masked(self._scaled, np.eye(1))

    def data(self) -> Combinations:
        """The values, about their median and within [-1, 1]."""

        def at(rows: slice) -> FloatArray:
            halves = self._stacked([as_floats(c.values[rows]) for c in self.columns]) / 2
            if not self.complete:  # a missing row may hold anything
                halves = self.xp.where(self.ones(rows) > 0, halves, self.extent[2])
            return (halves - self.extent[2]) / self.extent[3]

        return Combinations(at, np.eye(1))

    def wavelets(self) -> Combinations:
        """The wavelets of the ranks or, for categories, their indicators."""
        if self.columns[0].nominal:
            block = block_of(self.columns)
            identity, codes = np.eye(min(len(block.counts), BINS)), block.codes
            if len(block.counts) > BINS:  # they are dealt into so many groups
                codes = self.xp.where(codes == MISSING, codes, codes % BINS)
            indicators = looked_up(codes, identity)
            return Combinations(lambda rows: as_floats(indicators(rows)), identity)
        kinks = to_device(KNOTS[:-1, None, None], self.ranks[0])
        return self._masked(lambda rows: self.xp.abs(self._scaled(rows) - kinks), _from_kinks())

    def _scaled(self, rows: slice) -> FloatArray:
        ranks = as_floats(self._stacked([ranks[rows] for ranks in self.ranks]))
        scaled: FloatArray = (ranks - self.extent[0]) / self.extent[1]
        return scaled

    def _stacked(self, parts: list[ArrayT]) -> ArrayT:
        return self.xp.reshape(self.xp.concat(parts), (1, len(parts), -1))

    def _masked(self, features: BlockFunctions, weights: Floats) -> Combinations:
        if self.complete:
            return Combinations(features, weights)
        return Combinations(lambda rows: features(rows) * self.ones(rows), weights)


@cache
def _from_kinks() -> Floats:
    """Each wavelet, but for a constant, as a sum of |u - knot|, which are quicker than hats."""
    wavelets = wavelets_at_knots(LEVEL, LEVEL)
    kinks = np.vstack([np.abs(KNOTS - KNOTS[:-1, None]), np.ones(len(KNOTS))])
    return np.linalg.solve(kinks.T, wavelets.T).T[:, :-1].astype(np.float64)


def describe(
    x_columns: Sequence[Screened], y_columns: Sequence[Screened], wavelets: bool = True
) -> Floats:
    """n, Eq. 5 on the ranks, and Pearson's and Spearman's correlation: shape (4, x, y).

    The second takes most of the time, and is 0 without `wavelets`.
    """
    x = BlockReader(x_columns)
    y = x if y_columns is x_columns else BlockReader(y_columns)
    xp, n = x.xp, summed_products(x.ones, y.ones, x.n)[0, :, 0, :]

    def correlations(functions: Callable[[BlockReader], Combinations]) -> Iterator[FloatArray]:
        """The correlations, a strip of x's columns at a time: (functions, x, functions, y)."""
        f, rows = functions(x), xp.clip(n, 1.0, None)
        g = f if y is x else functions(y)
        of_x = _summaries(f, y, rows)
        of_y = of_x if y is x else _summaries(g, x, rows.mT)
        g_means, g_scales = (xp.permute_dims(m, (2, 0, 1)) for m in of_y[1:])
        sums, weights = summed_products(f.features, g.features, x.n), to_device(g.weights, n)
        for strip in strips(sums.shape[1], len(f.weights) * len(g.weights) * sums.shape[3]):
            other = strip if g_means.shape[0] > 1 else slice(None)
            values = weights @ combined(f.weights, sums[:, strip, ...])
            values -= of_x[0][:, strip, None, :] * g_means[other, ...]
            values *= g_scales[other, ...]
            yield values * of_x[2][:, strip, None, :]

    def single(functions: Callable[[BlockReader], Combinations]) -> FloatArray:
        return xp.concat([r[0, :, 0, :] for r in correlations(functions)])

    coefficient = xp.zeros_like(n)
    if wavelets:
        each = correlations(BlockReader.wavelets)
        coefficient = xp.concat([xp.max(xp.max(xp.abs(r), axis=0), axis=1) for r in each])
    pearson, complete = np.array(to_host(single(BlockReader.data))), x.complete and y.complete
    spearman = to_host(single(BlockReader.line) if complete else reranked(x.ranks, y.ranks))
    # Shared rows that span a tiny part of a column's range look constant, except to the ranks.
    for i, j in np.argwhere((pearson == 0) & (spearman != 0) & (not complete)):
        pair = x_columns[i], y_columns[j]
        alone = [[screened(c.values[shared_rows(*pair)], None, nominal=False)] for c in pair]
        pearson[i, j] = describe(alone[0], alone[1], wavelets=False)[2, 0, 0]
    found = [np.clip(r, -1, 1) + 0.0 for r in (to_host(coefficient), pearson, spearman)]
    return np.array(np.broadcast_arrays(to_host(n), *found))


def _summaries(
    f: Combinations, other: BlockReader, n: FloatArray
) -> tuple[FloatArray, FloatArray, FloatArray]:
    """Each function's sum, mean and 1 / the root of its scatter, in the rows that `other` has."""
    xp = other.xp

    def squared(rows: slice) -> FloatArray:
        values = combined(f.weights, f.features(rows))
        values *= values
        return values

    sums = combined(f.weights, summed_products(f.features, other.ones, other.n)[:, :, 0, :])
    squares = summed_products(squared, other.ones, other.n)[:, :, 0, :]
    means = sums / n
    scatter = squares - sums * means
    # Wavelets are sums of features that may cancel, and leave their rounding behind.
    floor = NO_SCATTER * (squares + n) if len(f.weights) > 1 else FEW_DIGITS * squares + UNDERFLOW
    return sums, means, 1 / xp.sqrt(xp.where(scatter > floor, scatter, np.inf))
