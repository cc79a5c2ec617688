"""A variable's functions from coarse to fine, freed of the confounders and orthonormal."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import combinations

import numpy as np
from scipy.special import ndtri

from ..arrays import FloatArray, Floats, gather, namespace, rows_at, stacked, to_device, to_host
from ..bases.ranks import mid_ranks, rank_bins
from ..bases.scaling import robustly_standardised
from ..groups import indicators
from ..linalg import mean_squares, orthonormal, principal_components, standardised
from .adjustment import Adjustment

# The levels of a sieve, by the number of functions that each numeric column has up to them. Level
# `VARYING` adds the line times functions of the confounders, for a trend that varies with them.
LINE, BEND, SMOOTH, VARYING = range(4)
ORDERS = (1, 2, 4, 4, 8, 16, 32, 64)
# A vector's columns share this many functions beyond their lines, and this many products of lines.
_MOST_FUNCTIONS, _MOST_PRODUCTS = 128, 32


@dataclass(frozen=True)
class Sieve:
    """`rows[: sizes[level]]` are the functions up to a level, with variance 1 (Grenander 1981).

    The lines are the normal scores of the numeric columns and the indicators of the others. For a
    lone numeric column, `ranks` and `values` are its line on those scales; otherwise the lines.
    """

    rows: FloatArray
    sizes: tuple[int, ...]
    ranks: FloatArray
    values: FloatArray

    @classmethod
    def of(
        cls,
        columns: Sequence[FloatArray],
        nominal: Sequence[bool],
        adjustment: Adjustment,
        modifiers: FloatArray,
        finest: int,
        most_lines: int,
    ) -> "Sieve":
        """Up to the order `finest`. Too many lines give way to their leading components."""
        xp = namespace(columns[0])
        finest = min(finest, 1 + _MOST_FUNCTIONS // len(columns))
        each = [functions(*pair, finest) for pair in zip(columns, nominal, strict=True)]
        own = [rows if coded else rows[:1, :] for rows, coded in zip(each, nominal, strict=True)]
        numeric = [rows for rows, coded in zip(each, nominal, strict=True) if not coded]
        lines = adjustment.residuals(xp.concat(own))
        if lines.shape[0] > most_lines:
            lines = xp.flip(principal_components(lines), axis=0)
            lines = lines[: min(most_lines, lines.shape[0]), :]
        levels = [[lines]] + [
            [rows[ORDERS[k - 1] : order, :] for rows in numeric if order <= finest]
            for k, order in enumerate(ORDERS)
            if k
        ]
        if len(columns) > 1 and lines.shape[0] ** 2 <= 2 * _MOST_PRODUCTS:
            products = [a * b for a, b in combinations(xp.unstack(standardised(lines)), 2)]
            levels[BEND].append(stacked(products, columns[0]))
        if lines.shape[0] == 1:
            levels[VARYING].append(standardised(lines) * modifiers)
        added = xp.concat([lines[:0, :], *(rows for level in levels[1:] for rows in level)])
        rows = orthonormal(xp.concat([lines, adjustment.residuals(added)]))
        present = to_host(mean_squares(rows)) > 0.5
        ends = np.cumsum([sum(rows.shape[0] for rows in level) for level in levels])
        sizes = np.append(0, np.cumsum(present))[ends]
        rows = rows if present.all() else rows_at(rows, np.flatnonzero(present))
        ranks = values = rows[: int(sizes[LINE]), :]
        if len(numeric) == len(columns) == sizes[LINE] == 1 and sizes[SMOOTH] > 1:
            scales = mid_ranks(columns[0]) / rows.shape[1], robustly_standardised(columns[0])[0]
            both = standardised(adjustment.residuals(standardised(xp.stack(scales))))
            ranks, values = both[:1, :], both[1:, :]
        return cls(rows, tuple(sizes.tolist()), ranks, values)


def functions(column: FloatArray, nominal: bool, count: int) -> FloatArray:
    """A nominal column's indicators; or a numeric one's normal scores, and then waves."""
    if nominal:
        return indicators(column)
    bins = rank_bins(column)
    return gather(to_device(_by_bin(bins.counts.tobytes(), count), column), bins.codes).T


@lru_cache(maxsize=8)
def _by_bin(counts: bytes, count: int) -> Floats:
    """Cosines on a scale halfway between the ranks and their normal scores, which suits the tails.

    The first is a bend and the second a line. All untied columns of one length share this table.
    """
    sizes = np.frombuffer(counts, dtype=np.int64)
    quantiles = (np.cumsum(sizes) - sizes / 2) / sizes.sum()
    scores = ndtri(quantiles)
    blend = (quantiles + 0.5 - scores / (2 * ndtri(0.5 / (sizes.sum() + 1)))) / 2
    half_waves = np.array([2, 1, 4, 3, *range(5, count)])[: count - 1]
    table: Floats = np.column_stack([scores, np.cos(np.pi * np.outer(blend, half_waves))])
    table[:, len(sizes) - 1 :] = 0  # so few values have no more functions
    return table
