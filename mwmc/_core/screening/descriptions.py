"""The sample size and the correlations of each pair in a tile."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from ..arrays import Array, Floats, as_floats, namespace, to_device, to_host
from ..statistics import largest, mapped
from ..wavelets import splines, wavelet_system
from .columns import Screened, block_of
from .spearman import reranked
from .tables import looked_up, summed_products

# The paper's level, as in `independence_test`.
LEVEL = 2
# A scatter below this share of the sum of squares is rounding.
ROUNDING = 1e-11

Features = Callable[[slice], Array]


@dataclass(frozen=True)
class Functions:
    """Functions of a block's columns: `weights` times `features`, which are 0 in missing rows.

    `features` gives a stretch of rows the shape (rows, columns, features).
    """

    features: Features
    weights: Floats | None = None

    def values(self, rows: slice) -> Array:
        features = self.features(rows)
        return features if self.weights is None else features @ to_device(self.weights.T, features)


class Side:
    """A block's columns, side by side."""

    def __init__(self, columns: Sequence[Screened]) -> None:
        xp = self.xp = namespace(columns[0].ranks)
        self.columns, self.n = columns, int(columns[0].ranks.shape[0])
        self.complete = all(column.complete for column in columns)
        self.ranks = as_floats(xp.stack([column.ranks for column in columns], axis=1))
        self.present = self.ranks >= 0
        low = xp.min(xp.where(self.present, self.ranks, np.inf), axis=0)
        reach = xp.clip((xp.max(self.ranks, axis=0) - low) / 2, 0.5, None)
        self.scaled = (self.ranks - low) / reach - 1

    def masked(self, features: Features) -> Features:
        if self.complete:
            return features
        return lambda rows: self.xp.where(self.present[rows, :, None], features(rows), 0.0)

    def ones(self, rows: slice) -> Array:
        """1 in the rows that are present; in one column for all, if they miss none."""
        return as_floats(self.present[rows, : 1 if self.complete else self.ranks.shape[1], None])

    def line(self) -> Functions:
        return Functions(self.masked(lambda rows: self.scaled[rows, :, None]))

    def data(self) -> Functions:
        values = self.xp.stack([_located(column) for column in self.columns], axis=1)
        return Functions(lambda rows: values[rows, :, None])

    def wavelets(self) -> Functions:
        """Of the ranks; for categories, their indicators."""
        if self.columns[0].nominal:
            block = block_of(self.columns)
            indicators = looked_up(block.codes, np.eye(len(block.counts)))
            return Functions(lambda rows: as_floats(indicators(rows)))

        def hats(rows: slice) -> Array:
            values = splines(self.scaled[rows, :], "linear", LEVEL)
            return self.xp.permute_dims(values[:-1, ...], (1, 2, 0))

        # The hats add up to 1, so a correlation can do without the last.
        weights = wavelet_system("linear", LEVEL).weights
        return Functions(self.masked(hats), weights[:, :-1] - weights[:, -1:])


def _located(column: Screened) -> Array:
    """Values from -2 to 2 about their median, so that squares neither overflow nor cancel."""
    xp, present = namespace(column.ranks), column.ranks >= 0
    values = xp.where(present, as_floats(column.values), 0.0)
    median = values[
        xp.argmin(
            xp.abs(column.ranks - column.present)
            + 2 * column.present * xp.astype(~present, xp.int64)
        )
    ]
    offsets = xp.where(present, values, median) / 2 - median / 2
    return offsets / (float(xp.max(xp.abs(offsets))) or 1.0)


def describe(x_columns: Sequence[Screened], y_columns: Sequence[Screened]) -> Floats:
    """n, Eq. 5 on the ranks, and Pearson's and Spearman's correlation: shape (4, x, y)."""
    x, y = Side(x_columns), Side(y_columns)
    n = summed_products(x.ones, y.ones, x.n)

    def correlations(f: Functions, g: Functions) -> Array:
        rows = x.xp.clip(n, 1.0, None)
        f_sums, f_scales = _moments(f, y, rows)
        g_sums, g_scales = (x.xp.permute_dims(m, (1, 0, 3, 2)) for m in _moments(g, x, rows.mT))
        sums = summed_products(f.features, g.features, x.n)
        flat = mapped(x.xp.reshape(sums, (*sums.shape[:2], -1)), f.weights, g.weights)
        sums = x.xp.reshape(flat, (*flat.shape[:2], *sums.shape[2:]))
        sums -= f_sums * (g_sums / rows)
        sums *= f_scales
        sums *= g_scales
        return sums

    coefficient = largest(correlations(x.wavelets(), y.wavelets()))
    pearson = correlations(x.data(), y.data())[0, 0, ...]
    if x.complete and y.complete:
        spearman = correlations(x.line(), y.line())[0, 0, ...]
    else:
        spearman = reranked([c.ranks for c in x_columns], [c.ranks for c in y_columns])
    found = [np.clip(to_host(r), -1, 1) + 0.0 for r in (coefficient, pearson, spearman)]
    return np.array(np.broadcast_arrays(to_host(n[0, 0, ...]), *found))


def _moments(f: Functions, other: Side, n: Array) -> tuple[Array, Array]:
    """Over the rows that `other` has: each function's sum, and 1 / the root of its scatter."""
    xp = other.xp

    def powers(rows: slice) -> Array:
        values = f.values(rows)
        return xp.concat([values, values * values], axis=2)

    both = summed_products(powers, other.ones, other.n)
    sums, squares = both[: both.shape[0] // 2, ...], both[both.shape[0] // 2 :, ...]
    scatter = squares - sums * sums / n
    floor = ROUNDING * (squares if f.weights is None else squares + n * 0.1)
    return sums, 1 / xp.sqrt(xp.where(scatter > floor, scatter, np.inf))
